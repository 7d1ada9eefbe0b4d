"""Convert a text column to categories."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from shlex import join

from logitgui.core.formatting import format_count, format_list, quote_name
from logitgui.data.dataset import ReadAlternative, ReadDiagnostic, ReadOptions
from logitgui.data.escaping import unescape_formula
from logitgui.data.parsing.cells import Cells
from logitgui.data.parsing.spellings import (
    MISSING_LABELS,
    SHEET_ERRORS,
    compute_spelling_key,
    normalize_text,
    sort_levels,
)
from logitgui.data.parsing.text_index import remap_codes
from logitgui.data.scales import order_levels
from logitgui.data.table import CategoricalColumn

# More levels than this are identifiers or free text, which are not worth merging or sorting.
MAX_ORDERED_LEVELS = 50_000
WORD_BY_INITIAL = {"y": "yes", "n": "no", "t": "true", "f": "false"}


def parse_categories(
    name: str, cells: Cells, options: ReadOptions, training_column: CategoricalColumn | None = None
) -> tuple[CategoricalColumn, list[ReadDiagnostic]]:
    """Convert text-only `cells` to categories, mapping variant spellings to the training levels."""
    not_missing = {text for column, text in options.not_missing if column == name}
    missing = {""} if cells.declared else {"", *MISSING_LABELS} - not_missing
    # A labelled file can have a level such as NA, which is saved as that text.
    if training_column is not None:
        missing.difference_update(training_column.levels)
    if len(cells.texts) > MAX_ORDERED_LEVELS:
        return _build_identifier_column(name, cells, missing), []
    labels = [normalize_text(text) for text in cells.texts]
    diagnostics = list(_diagnose_missing_tokens(name, cells, labels, missing, options))
    labels = ["" if label in missing else label for label in labels]
    if name in options.exact_spelling:
        labels = [label and text for label, text in zip(labels, cells.texts, strict=True)]
    elif not cells.declared:
        labels, merged = _merge_spellings(cells, labels, training_column, name not in options.as_text)
        diagnostics += [_build_merge_diagnostic(name, merged, options)] if merged else []
    levels = [label for label in dict.fromkeys(labels) if label]
    if not cells.declared:
        levels = order_levels(levels) or sort_levels(levels)
    return _encode_labels(name, cells, labels, levels), diagnostics


def _build_identifier_column(name: str, cells: Cells, missing: set[str]) -> CategoricalColumn:
    labels = ["" if (label := text.strip()) in missing else label for text in cells.texts]
    if labels == cells.texts:
        return CategoricalColumn(name, cells.codes, tuple(labels))
    # Unlike dict.fromkeys, a comprehension lets the UI thread run.
    return _encode_labels(name, cells, labels, list({label: None for label in labels if label}))


def _encode_labels(name: str, cells: Cells, labels: list[str], levels: list[str]) -> CategoricalColumn:
    code_by_level = {level: code for code, level in enumerate(levels)}
    code_map = [code_by_level.get(label, -1) for label in labels]
    return CategoricalColumn(name, remap_codes(cells.codes, code_map), tuple(levels))


def build_not_missing_alternative(name: str, token: str, options: ReadOptions) -> ReadAlternative:
    new_options = replace(options, not_missing=(*options.not_missing, (name, token)))
    flag = join(["--not-missing", name, token])
    return ReadAlternative(f"Keep {quote_name(token)} as a category", new_options, flag)


def _diagnose_missing_tokens(
    name: str, cells: Cells, labels: list[str], missing: set[str], options: ReadOptions
) -> Iterator[ReadDiagnostic]:
    for token in sorted(missing.intersection(labels) - SHEET_ERRORS - {""}):
        cell_count = int(cells.counts[[label == token for label in labels]].sum())
        text = f"In {quote_name(name)}, {quote_name(token)} was read as missing"
        text += f" ({format_count(cell_count, 'cell')})."
        alternative = build_not_missing_alternative(name, token, options)
        yield ReadDiagnostic("read-as-missing", text, (alternative,), name)


def _merge_spellings(
    cells: Cells, labels: list[str], training_column: CategoricalColumn | None, merges_initials: bool
) -> tuple[list[str], list[list[str]]]:
    """Map each label to its most frequent spelling. Return the labels and the groups of merged spellings."""
    keys = [compute_spelling_key(label) for label in labels]
    distinct = set(keys) - {""}
    if len(distinct) == 1 and len(min(distinct)) == 1:  # The only levels are like A and a.
        keys = labels
    initials = {key for key in distinct if merges_initials and WORD_BY_INITIAL.get(key) in distinct}
    is_initial = [key in initials for key in keys]
    keys = [WORD_BY_INITIAL[key] if key in initials else key for key in keys]
    order = list(range(len(keys)))
    if len(set(keys)) < len(keys):  # Counting takes a pass over all the rows.
        order.sort(key=lambda code: (is_initial[code], -cells.counts[code], not labels[code].istitle()))
    groups = defaultdict(list)
    for code in order:
        groups[keys[code]].append(code)
    canonical = [labels[groups[key][0]] for key in keys]
    if training_column is not None and len(training_column.levels) <= MAX_ORDERED_LEVELS:
        level_by_key = {_compute_match_key(level): level for level in training_column.levels}
        for initial, word in WORD_BY_INITIAL.items():
            if level := level_by_key.get(word) or level_by_key.get(initial):
                level_by_key = {initial: level, word: level} | level_by_key
        levels = set(training_column.levels)
        return [
            label if label in levels else level_by_key.get(_compute_match_key(label), fallback)
            for label, fallback in zip(labels, canonical, strict=True)
        ], []
    merged = [[cells.texts[code] for code in codes] for key, codes in groups.items() if key and codes[1:]]
    return canonical, merged


def _compute_match_key(label: str) -> str:
    """A stored project's levels can still have the apostrophe that escapes a formula."""
    return compute_spelling_key(unescape_formula(label))


def _build_merge_diagnostic(name: str, merged: list[list[str]], options: ReadOptions) -> ReadDiagnostic:
    groups = "; ".join(format_list([quote_name(text) for text in group], 3) for group in merged[:3])
    suffix = f"; and {len(merged) - 3:,} more" if merged[3:] else ""
    new_options = replace(options, exact_spelling=(*options.exact_spelling, name))
    return ReadDiagnostic(
        "levels-merged",
        f"In {quote_name(name)}, spellings of the same label were read as one: {groups}{suffix}.",
        (ReadAlternative("Keep them apart", new_options, join(["--exact-spelling", name])),),
        name,
    )
