"""Convert cells in single quotes, as database tools write them, to ordinary quoted cells."""

import re
from collections.abc import Sequence

from logitgui.data.parsing.cell_kinds import is_label
from logitgui.data.parsing.header import HEAD_ROWS


def _compile_quoted_cell(delimiter: str) -> re.Pattern[str]:
    boundary = f"{re.escape(delimiter)}\r\n"
    return re.compile(
        rf"(?<![^{boundary}]) *'((?:[^'\n]|''|'(?! *(?:[{boundary}]|\Z)))*+)' *(?![^{boundary}])"
    )


def has_single_quotes(lines: Sequence[str], delimiter: str) -> bool:
    """Return whether the later of the first `lines` have single quotes around every cell of text."""
    lines = [line for line in lines[:HEAD_ROWS] if line.strip()]
    lines = lines[len(lines) // 2 :]
    if 2 * sum("'" in line for line in lines) <= len(lines):
        return False
    pattern = _compile_quoted_cell(delimiter)
    remainders = [pattern.subn("", line) for line in lines]
    match_count = sum(
        count > 0 and not any(map(is_label, text.split(delimiter))) for text, count in remainders
    )
    return match_count > 0.8 * len(lines)


def replace_single_quotes(text: str, delimiter: str) -> str:
    """Return the complete lines in `text` with double quotes in place of single ones."""

    def quote_cell(match: re.Match[str]) -> str:
        return '"' + match[1].replace("''", "'").replace("\\'", "'").replace('"', '""') + '"'

    return _compile_quoted_cell(delimiter).sub(quote_cell, text)
