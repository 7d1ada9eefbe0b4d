"""Split a block pasted from a web page, a spreadsheet or a message into named prices or pay-offs."""

import csv
import re
from itertools import groupby

from logitgui.core.messages import InputError

MAX_LIST_ROWS = 200
_MAX_BLOCK_LENGTH = 100 * MAX_LIST_ROWS

_NUMBER = r"[-+−–]?[$€£]?\.?\d[\d.,]*"
_VALUE = re.compile(rf"\(?({_NUMBER}([/:-]{_NUMBER})?%?|ev|evs|evens?|pk)\)?", re.IGNORECASE)
_HEADING = re.compile(
    r".*\b(price|odds|moneyline|line|decimal|probability|chance|pay-?off)s?\b.*", re.IGNORECASE
)
# A slash separates when surrounded by spaces or followed by a sign; otherwise it is part of a fraction.
_SEPARATOR = re.compile(r"[;|]|(?<=[\d%)]),\s|\s/\s|[/,](?=[-+−–])")
_SPACED_FRACTION = re.compile(r"(?<=\d)(?: to (?=\d)| / (?=\d\d?\s*$))", re.MULTILINE)
_COMMA_SEPARATED = re.compile(r"[^\d\s],\S|,[^\d\s]|\.\d+,")  # These mark neither decimals nor thousands.


def split_block(text: str, width: int = 1, max_rows: int = MAX_LIST_ROWS) -> list[tuple[str, ...]]:
    """Split `text` into at most `max_rows` rows, each a name (possibly empty) and `width` value strings."""
    if len(text) > _MAX_BLOCK_LENGTH:
        raise InputError(f"That is too much text: a list holds at most {MAX_LIST_ROWS} rows.")
    lines = [line.strip() for line in _SPACED_FRACTION.sub("/", text).splitlines() if line.strip()]
    table = [_split_cells(line, width if len(lines) > 1 else None) for line in lines]
    table = [cells for cells in table if cells]
    if not any(_is_value(cell) for cells in table for cell in cells):
        raise InputError("No rows were found in that text. Give each line a name and then its numbers.")
    if _HEADING.fullmatch(lines[0]) and not any(map(_is_value, table[0])):
        del table[0]
    rows = _group_rows(_orient_table(table, width), width)
    if len(rows) > max_rows:
        raise InputError(f"That is too many rows: a list holds at most {MAX_LIST_ROWS}.")
    return rows


def _is_value(text: str) -> bool:
    return bool(_VALUE.fullmatch(text))


def _split_cells(line: str, max_values: int | None) -> list[str]:
    """Split `line` into names and values.

    Numbers before the last `max_values` are part of the name, like 2.5 in "Over 2.5 1.91".
    """
    if "\t" in line:
        return [cell.strip() for cell in line.split("\t") if cell.strip()]
    segments = _SEPARATOR.split(line)
    if len(segments) == 1 and _COMMA_SEPARATED.search(line):
        segments = next(csv.reader([line]))
    cells: list[str] = []
    for tokens in map(str.split, segments):
        if max_values and not all(map(_is_value, tokens)):
            name_token_count = max(len(tokens) - max_values, 1)
            tokens = [" ".join(tokens[:name_token_count]), *tokens[name_token_count:]]
        for is_value_run, run in groupby(tokens, _is_value):
            phrase = " ".join(run)
            cells += phrase.split() if is_value_run else [phrase.rstrip(" :@=,-–")]
    return cells


def _orient_table(table: list[list[str]], width: int) -> list[list[str]]:
    """Transpose `table` if its names are in the first line."""
    first, *values = table
    for names in first, " ".join(first).split():
        aligned = all(len(cells) == len(names) and all(map(_is_value, cells)) for cells in values)
        if len(values) == width and aligned and not all(map(_is_value, names)):
            return [list(cells) for cells in zip(names, *values, strict=True)]
    return table


def _group_rows(table: list[list[str]], width: int) -> list[tuple[str, ...]]:
    """Group cells into rows, each starting at a name.

    Incomplete rows are retained, because dropping one would change the totals.
    """
    rows: list[list[str]] = []
    for cells in table:
        # The first cell may be a runner's number, a score, or the 1 of 1 X 2.
        numbered = len(cells) == width + 1 and re.fullmatch(r"\d{1,2}([-:]\d+)?", cells[0])
        has_single_name = not _is_value(cells[0]) and (
            len(cells) == width + 1 or all(map(_is_value, cells[1:]))
        )
        if len(table) > 1 and (numbered or has_single_name):
            rows.append(cells)  # Extra columns are ignored, not parsed as more outcomes.
            continue
        for cell in cells:
            if not _is_value(cell):
                rows.append([cell])
            elif rows and len(rows[-1]) <= width:
                rows[-1].append(cell)
            else:
                rows.append(["", cell])
    return [
        (name, *(value.strip("()") for value in [*values, *[""] * width][:width])) for name, *values in rows
    ]
