"""Decide when two names, or two rows before and after an edit, are the same outcome."""

from collections import Counter
from collections.abc import Sequence

from logitgui.betting.offers import InputRows

_SYNONYMS = {"home win": "home", "away win": "away", "tie": "draw"}
# Initials in general are unsafe: H and A would match Hull and Arsenal, whichever team is at home.
_LETTER_CODES = {"h": "home", "d": "draw", "a": "away"}
_COUPON_CODES = {"1": "home", "x": "draw", "2": "away"}


def _normalize_name(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").split())


def _index_unique_keys(keys: Sequence[str]) -> dict[str, int]:
    counts = Counter(keys)
    return {key: index for index, key in enumerate(keys) if key and counts[key] == 1}


def _index_outcomes(names: Sequence[str]) -> dict[str, int]:
    """Return the index of each unique outcome. A code is expanded only beside others of its scheme."""
    keys = [_normalize_name(name) for name in names]
    codes = {key for key in keys if len(key) == 1}
    aliases = _SYNONYMS
    if len(codes) > 1 and codes <= _LETTER_CODES.keys():
        aliases = aliases | _LETTER_CODES
    elif codes == _COUPON_CODES.keys():
        aliases = aliases | _COUPON_CODES
    return _index_unique_keys([aliases.get(key, key) for key in keys])


def match_names(names: Sequence[str], candidates: Sequence[str]) -> dict[int, int]:
    """Return the index in `candidates` for each index in `names` that has exactly one match."""
    left, right = _index_outcomes(names), _index_outcomes(candidates)
    # Class 1 of a 0/1 model is not runner 1, so a number matches only if every candidate does.
    is_complete = right.keys() <= left.keys()
    return {
        index: right[key]
        for key, index in left.items()
        if key in right and (is_complete or not key.isdigit())
    }


def align_rows(old: InputRows, new: InputRows) -> dict[int, int]:
    """Return the new index of each old row after one cell edit or one deletion, else of unchanged rows.

    Only the unchanged rows before the first difference count, since a paste replaces all later ones.
    """
    changed = [index for index, row in enumerate(old) if new[index : index + 1] != (row,)]
    first = min(changed, default=len(old))
    if len(new) == len(old) and len(changed) == 1:
        if sum(before != after for before, after in zip(old[first], new[first], strict=True)) == 1:
            return {index: index for index in range(len(old))}
    elif changed and new == old[:first] + old[first + 1 :]:
        # Any one of several identical rows may have been deleted.
        return {index: index - (index > first) for index, row in enumerate(old) if row != old[first]}
    return {index: index for index in range(first)}


def match_rows(old: InputRows, new: InputRows) -> dict[int, int]:
    """Return the new index of each old row that is still the same outcome. A renamed row is not."""
    before, after = ([_normalize_name(row[0]) for row in rows] for rows in (old, new))
    aligned = {
        index: target for index, target in align_rows(old, new).items() if before[index] == after[target]
    }
    targets = _index_unique_keys(after)
    by_name = {index: targets[key] for key, index in _index_unique_keys(before).items() if key in targets}
    return by_name | aligned
