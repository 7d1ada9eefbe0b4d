"""PDF tables. Text wraps, numbers never do, and columns that do not fit continue in another table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from logitgui.core.progress import check_cancelled
from logitgui.report.content import TextTable
from logitgui.report.document.blocks import TEXT_WIDTH, ParagraphStyle
from logitgui.ui.exports.pdf_text import STYLES, PdfTextStyle, Strip, StripGroup, Typesetter
from logitgui.ui.theme import LIGHT, MARGIN, SPACING_LARGE, SPACING_SMALL

_TITLE = PdfTextStyle(12, MARGIN, bold=True)
_CELL = PdfTextStyle(11)
_BOLD_CELL = replace(_CELL, bold=True)
_HEADING = replace(_BOLD_CELL, color=LIGHT.muted)
_MIN_WRAPPED_WIDTH = 120
_MAX_EXTRA_WIDTH = 48  # Wider gaps make a row hard to follow.
_MAX_CELL_LINES = 20  # So that a row always fits on a page.


@dataclass(frozen=True)
class _PdfColumn:
    index: int
    min_width: float
    preferred_width: float


def _measure_column(table: TextTable, column_index: int, typesetter: Typesetter) -> _PdfColumn:
    heading = table.headings[column_index]
    longest = sorted((str(row[column_index]) for row in table.rows), key=len)[-20:]
    cell_style = _BOLD_CELL if table.bold_rows else _CELL
    cell_width = max((typesetter.measure_width(text, cell_style) for text in longest), default=0)
    word_width = max((typesetter.measure_width(word, _HEADING) for word in heading.text.split()), default=0)
    min_cell_width = cell_width if heading.numeric else min(cell_width, _MIN_WRAPPED_WIDTH)
    min_width = max(min(word_width, _MIN_WRAPPED_WIDTH), min_cell_width)
    preferred_width = max(cell_width, typesetter.measure_width(heading.text, _HEADING))
    return _PdfColumn(column_index, min_width + SPACING_LARGE, preferred_width + SPACING_LARGE)


def _iterate_column_groups(columns: list[_PdfColumn]) -> Iterator[list[_PdfColumn]]:
    """Yield groups of columns that fit the page width. Each repeats the first column, the row labels."""
    first, group = columns[0], columns[:1]
    for column in columns[1:]:
        if len(group) > 1 and sum(member.min_width for member in group) + column.min_width > TEXT_WIDTH:
            yield group
            group = [first]
        group.append(column)
    yield group


def _distribute_widths(columns: list[_PdfColumn]) -> dict[int, float]:
    """Widen the columns in order of increasing shortfall, then split the remaining width evenly."""
    free_width, widths = TEXT_WIDTH - sum(column.min_width for column in columns), {}
    by_shortfall = sorted(columns, key=lambda column: column.preferred_width - column.min_width)
    for assigned_count, column in enumerate(by_shortfall):
        extra = min(column.preferred_width - column.min_width, free_width / (len(columns) - assigned_count))
        widths[column.index] = column.min_width + extra
        free_width -= extra
    padding = min(_MAX_EXTRA_WIDTH, free_width / len(columns))
    return {column.index: widths[column.index] + padding for column in columns}


def _build_row_strip(
    table: TextTable,
    texts: Sequence[object],
    widths: dict[int, float],
    style: PdfTextStyle,
    typesetter: Typesetter,
) -> Strip:
    check_cancelled()
    cells = {
        column_index: typesetter.wrap_lines(str(texts[column_index]), style, width - SPACING_LARGE)
        for column_index, width in widths.items()
    }
    for lines in cells.values():
        if len(lines) > _MAX_CELL_LINES:
            lines[_MAX_CELL_LINES - 1 :] = ["…"]
    height = style.line_height * max(map(len, cells.values())) + SPACING_SMALL

    def draw_row(painter: QPainter) -> None:
        if style.background:
            painter.fillRect(QRectF(0, 0, sum(widths.values()), height), QColor(style.background))
        if style is _HEADING:
            painter.fillRect(QRectF(0, height - 1, sum(widths.values()), 0.7), QColor(LIGHT.faint))
        x = SPACING_LARGE / 2
        for column_index, width in widths.items():
            is_numeric = table.headings[column_index].numeric
            alignment = Qt.AlignmentFlag.AlignRight if is_numeric else Qt.AlignmentFlag.AlignLeft
            for line_index, line in enumerate(cells[column_index]):
                y = SPACING_SMALL / 2 + line_index * style.line_height
                area = QRectF(x, y, width - SPACING_LARGE, style.line_height)
                typesetter.draw_text(painter, area, line, style, alignment)
            x += width

    return Strip(height, draw_row)


def _get_row_style(table: TextTable, row: int) -> PdfTextStyle:
    style = _BOLD_CELL if row in table.bold_rows else _CELL
    return replace(style, background=LIGHT.panel if row % 2 else None)


def iterate_table_groups(table: TextTable, typesetter: Typesetter) -> Iterator[StripGroup]:
    headings = [heading.text for heading in table.headings]
    all_columns = [_measure_column(table, index, typesetter) for index in range(len(headings))]
    groups = list(_iterate_column_groups(all_columns))
    for number, columns in enumerate(groups, start=1):
        widths = _distribute_widths(columns)
        title = table.title + (f", part {number} of {len(groups)}" if len(groups) > 1 else "")
        yield StripGroup(typesetter.layout_paragraph(title, _TITLE), _TITLE.space_before, keep_with_next=True)
        header = _build_row_strip(table, headings, widths, _HEADING, typesetter)
        rows = [
            _build_row_strip(table, row, widths, _get_row_style(table, row_index), typesetter)
            for row_index, row in enumerate(table.rows)
        ]
        if table.note and number == len(groups):
            note = typesetter.layout_paragraph(table.note, STYLES[ParagraphStyle.NOTE])
            rows += [Strip(SPACING_SMALL, lambda _: None), *note]
        yield StripGroup(rows, SPACING_SMALL, [header])
