"""Assign codes to a column's distinct texts in order of first appearance. The empty text is -1."""

from collections.abc import Iterable, Sequence
from itertools import compress, repeat

import numpy as np

from logitgui.core.arrays import Ints
from logitgui.core.progress import throttle_task

# Resizing a dict holds the GIL, for up to 0.1 s at a million texts.
MAX_DICT_SIZE = 150_000
_MIN_REPEAT_RATIO = 1.25  # Texts added per distinct text.
_UNKNOWN = -2


def encode_texts(texts: Iterable[str], index: dict[str, int]) -> Ints:
    """Return the codes of `texts`, adding new texts to `index`."""
    return np.array([index.setdefault(text, len(index) - 1) for text in texts], dtype=np.int32)


def remap_codes(codes: Ints, code_map: Ints | Sequence[int]) -> Ints:
    """Return `code_map[codes]`, preserving -1."""
    return np.concatenate((code_map, [-1]), dtype=np.int32, casting="unsafe").take(codes)


class TextIndex:
    """Maps texts to codes with a dict.

    Once it is full and texts rarely repeat, new texts go to a list that is deduplicated at the end.
    """

    def __init__(self) -> None:
        self._code_by_text = {"": -1}
        self._added_count = 0
        self._overflow: list[str] = []
        self._hashes: list[Ints] = []

    def __del__(self) -> None:
        throttle_task()  # Otherwise many columns of strings are freed without releasing the GIL.

    def add_texts(self, texts: Sequence[str]) -> Ints:
        """Return provisional codes for `texts`, valid until `finalize_codes`."""
        has_repeats = self._added_count > _MIN_REPEAT_RATIO * len(self._code_by_text)
        if len(self._code_by_text) < MAX_DICT_SIZE or has_repeats:
            self._added_count += len(texts)
            return encode_texts(texts, self._code_by_text)
        codes = np.fromiter(map(self._code_by_text.get, texts, repeat(_UNKNOWN)), np.int32, len(texts))
        is_new = codes == _UNKNOWN
        new_texts = list(compress(texts, is_new.tolist()))
        codes[is_new] = len(self._code_by_text) - 1 + len(self._overflow) + np.arange(len(new_texts))
        self._overflow += new_texts
        self._hashes.append(np.fromiter(map(hash, new_texts), np.int64, len(new_texts)))
        return codes

    def finalize_codes(self, codes: Ints) -> tuple[Ints, list[str]]:
        """Return the final `codes` and the texts that they index."""
        texts = list(self._code_by_text)[1:]
        if not self._overflow:
            return codes, texts
        first = self._find_first_occurrences()
        is_first = first == np.arange(len(first))
        code_map = np.append(np.arange(len(texts)), len(texts) + np.cumsum(is_first)[first] - 1)
        texts.extend(compress(self._overflow, is_first.tolist()))
        return remap_codes(codes, code_map), texts

    def _find_first_occurrences(self) -> Ints:
        """Return the index of each overflow text's first occurrence, comparing only equal hashes."""
        hashes = np.concatenate(self._hashes)
        ordered = np.sort(hashes)
        collisions = np.flatnonzero(np.isin(hashes, ordered[1:][ordered[1:] == ordered[:-1]]))
        seen: dict[str, int] = {}
        first = np.arange(len(hashes))
        first[collisions] = [seen.setdefault(self._overflow[index], index) for index in collisions.tolist()]
        return first
