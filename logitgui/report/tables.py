"""A table as spreadsheet cells and as HTML."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from html import escape

from logitgui.core.formatting import MINUS, format_exact
from logitgui.data.escaping import escape_formula
from logitgui.report.content import Cell, ColumnHeading, NumberCell, TextTable

_NUMBER = re.compile(r"[+-]?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?%?", re.ASCII)


def _format_plain_number(cell: Cell, heading: ColumnHeading) -> str | None:
    """Return `cell` as a machine-readable number, or None for text such as 007, 9/1 or < 0.001."""
    text = str(cell).replace(MINUS, "-")
    if isinstance(cell, NumberCell):  # Only here does a comma surely mark thousands: a typed 1,91 is not 191.
        text = text.replace(",", "")
    return text if (heading.numeric or isinstance(cell, NumberCell)) and _NUMBER.fullmatch(text) else None


def format_tsv(table: TextTable) -> str:
    """Format `table` for a spreadsheet: numbers stay numbers, and text never runs as a formula."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    if table.copies_caption:
        writer.writerow([escape_formula(table.title)])
    writer.writerow(escape_formula(heading.text) for heading in table.headings)
    for row in table.rows:
        pairs = zip(row, table.headings, strict=True)
        writer.writerow(
            _format_plain_number(cell, heading) or escape_formula(str(cell)) for cell, heading in pairs
        )
    if table.copies_caption:
        writer.writerow([escape_formula(table.note)])
    return text.getvalue()


def _format_typed_cell(cell: Cell, heading: ColumnHeading) -> tuple[str, str]:
    """Return the locale-independent type attributes of `cell` for Excel and LibreOffice, and its text."""
    text = _format_plain_number(cell, heading)
    if text is None:
        return _format_number_attributes("@"), str(cell)
    parsed = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    amount = format_exact(cell.number if isinstance(cell, NumberCell) else parsed)
    format_code = "General" if "e" in text else re.sub(r"\d", "0", re.sub(r"^[+-]?\d+", "0", text))
    return f' x:num="{amount}" sdval="{amount}"{_format_number_attributes(format_code)}', text


def _format_number_attributes(format_code: str) -> str:
    escaped = format_code.replace("@", "\\@").replace(".", "\\.")
    return f' style="mso-number-format:\'{escaped}\'" sdnum="1033;1033;{format_code}"'


def _render_table(
    table: TextTable, format_cell: Callable[[Cell, ColumnHeading], tuple[str, str]], attributes: str = ""
) -> str:
    def render_cell(tag: str, cell: Cell, heading: ColumnHeading, bold: bool) -> str:
        type_attributes, text = format_cell(cell, replace(heading, numeric=False) if tag == "th" else heading)
        content = f"<b>{escape(text)}</b>" if bold else escape(text)
        return f'<{tag} align="{"right" if heading.numeric else "left"}"{type_attributes}>{content}</{tag}>'

    def render_row(tag: str, cells: Sequence[Cell], bold: bool = False) -> str:
        pairs = zip(cells, table.headings, strict=True)
        return f"<tr>{''.join(render_cell(tag, cell, heading, bold) for cell, heading in pairs)}</tr>"

    head = render_row("th", [heading.text for heading in table.headings])
    body = "\n".join(render_row("td", row, index in table.bold_rows) for index, row in enumerate(table.rows))
    return f"<table{attributes}><thead>{head}</thead>\n<tbody>{body}</tbody></table>"


def render_html_table(table: TextTable) -> str:
    """Render `table` as HTML for display."""
    return _render_table(table, lambda cell, _: ("", str(cell)))


def render_clipboard_html(table: TextTable) -> str:
    """Render `table` for the clipboard. Word shows the text, and a spreadsheet gets each number in full."""
    content = _render_table(table, _format_typed_cell, ' border="1" cellspacing="0" cellpadding="4"')
    if table.copies_caption:
        content = f"<p><b>{escape(table.title)}</b></p>{content}<p>{escape(table.note)}</p>"
    return (
        '<html xmlns:x="urn:schemas-microsoft-com:office:excel"><head><meta charset="utf-8"></head>'
        f"<body>{content}</body></html>"
    )
