"""Render a report as PDF with selectable text and vector plots. Pages break only between strips.

QTextDocument would split a table row across pages, clip a wide table and rasterize plots.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import zip_longest

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, Qt
from PySide6.QtGui import QPageLayout, QPageSize, QPainter, QPdfWriter, QPicture

from logitgui import __version__
from logitgui.core.progress import check_cancelled, iterate_with_progress
from logitgui.report.chart import Chart
from logitgui.report.content import TextTable
from logitgui.report.document.blocks import (
    PLOT_GAP,
    TEXT_WIDTH,
    Block,
    MetricGroup,
    Paragraph,
    ParagraphStyle,
    PlotRow,
    Report,
)
from logitgui.ui.exports.pdf_tables import iterate_table_groups
from logitgui.ui.exports.pdf_text import STYLES, Strip, StripGroup, Typesetter
from logitgui.ui.theme import MARGIN

type ChartRecorder = Callable[[Chart, tuple[int, int]], QPicture]

_DOTS_PER_INCH = 96  # So that a unit is a CSS pixel, as in the HTML.
_TOP, _BOTTOM, _FOOTER_TOP = 56, 1052, 1070  # In pixels; an A4 page is 1,122 high.
_MAX_UNSPLIT_HEIGHT = 480


def _draw_pictures(pictures: list[QPicture], width: int, painter: QPainter) -> None:
    for picture in pictures:
        painter.save()
        scale = picture.logicalDpiX() / _DOTS_PER_INCH  # Qt scales a picture by the inverse.
        painter.scale(scale, scale)
        painter.drawPicture(0, 0, picture)
        painter.restore()
        painter.translate(width + PLOT_GAP, 0)


def _iterate_strip_groups(
    block: Block, typesetter: Typesetter, record_chart: ChartRecorder
) -> Iterator[StripGroup]:
    match block:
        case Paragraph(text, paragraph_style):
            style = STYLES[paragraph_style]
            strips = typesetter.layout_paragraph(text, style)
            yield StripGroup(strips, style.space_before, keep_with_next=style.bold)
        case MetricGroup(metrics):
            yield StripGroup(typesetter.layout_metrics(metrics), MARGIN)
        case TextTable():
            yield from iterate_table_groups(block, typesetter)
        case PlotRow(charts):
            width, height = block.chart_size
            pictures = [record_chart(chart, block.chart_size) for chart in charts]
            yield StripGroup([Strip(height, partial(_draw_pictures, pictures, width))], MARGIN)


class _Paginator:
    def __init__(self, writer: QPdfWriter, painter: QPainter, typesetter: Typesetter) -> None:
        self._writer, self._painter, self._typesetter = writer, painter, typesetter
        self._left = (writer.width() - TEXT_WIDTH) / 2
        self._page_number, self._y = 1, float(_TOP)
        self._draw_footer()

    def add_groups(self, groups: list[StripGroup]) -> None:
        """Draw `groups`: headings, then their content. A tall group needs space only for its first strips."""
        *headings, last = groups
        required_height = last.height if last.height <= _MAX_UNSPLIT_HEIGHT else last.min_first_page_height
        if self._y > _TOP and self._y + sum(group.height for group in headings) + required_height > _BOTTOM:
            self._start_page()
        for group in groups:
            self._y += group.space_before if self._y > _TOP else 0
            self._draw_strips(*group.header)
            for strip in group.strips:
                check_cancelled()
                if self._y + strip.height > _BOTTOM:
                    self._start_page()
                    self._draw_strips(*group.header)
                self._draw_strips(strip)

    def _draw_strips(self, *strips: Strip) -> None:
        for strip in strips:
            self._painter.save()
            self._painter.translate(self._left, self._y)
            strip.draw(self._painter)
            self._painter.restore()
            self._y += strip.height

    def _start_page(self) -> None:
        self._writer.newPage()
        self._page_number, self._y = self._page_number + 1, _TOP
        self._draw_footer()

    def _draw_footer(self) -> None:
        area, style = QRectF(self._left, _FOOTER_TOP, TEXT_WIDTH, 20), STYLES[ParagraphStyle.NOTE]
        text = f"logitgui {__version__} · page {self._page_number}"
        self._typesetter.draw_text(self._painter, area, text, style, Qt.AlignmentFlag.AlignRight)


def render_pdf(report: Report, record_chart: ChartRecorder) -> bytes:
    """Return `report` as PDF bytes. `record_chart` renders each chart to a QPicture."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(_DOTS_PER_INCH)
    page_size = QPageSize(QPageSize.PageSizeId.A4)
    writer.setPageLayout(QPageLayout(page_size, QPageLayout.Orientation.Portrait, QMarginsF()))
    writer.setTitle(report.title)
    writer.setCreator(f"logitgui {__version__}")
    with QPainter(writer) as painter:
        typesetter = Typesetter(writer)
        paginator, pending = _Paginator(writer, painter, typesetter), []
        blocks = report.blocks
        for block, next_block in zip_longest(iterate_with_progress(blocks), blocks[1:]):
            introduces_plots = isinstance(block, Paragraph) and isinstance(next_block, PlotRow)
            for group in _iterate_strip_groups(block, typesetter, record_chart):
                pending.append(group)
                if not (group.keep_with_next or introduces_plots):
                    paginator.add_groups(pending)
                    pending = []
    return bytes(buffer.data().data())
