"""Measure PDF text and lay it out as strips: full-width pieces that a page break never splits."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import batched

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPaintDevice, QPainter, QTextLayout, QTextOption

from logitgui.report.content import Metric
from logitgui.report.document.blocks import TEXT_WIDTH, ParagraphStyle
from logitgui.ui.theme import LIGHT, MARGIN, SPACING, SPACING_SMALL

_LEADING = 1.42
_METRICS_PER_ROW = 5


@dataclass(frozen=True)
class PdfTextStyle:
    pixel_size: int
    space_before: int = SPACING
    bold: bool = False
    color: str = LIGHT.ink
    background: str | None = None

    @property
    def line_height(self) -> int:
        return round(_LEADING * self.pixel_size)

    @property
    def font(self) -> QFont:
        font = QFont()
        font.setPixelSize(self.pixel_size)
        font.setBold(self.bold)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        return font


STYLES = {
    ParagraphStyle.TITLE: PdfTextStyle(22, bold=True),
    ParagraphStyle.HEADING: PdfTextStyle(17, 26, bold=True, color=LIGHT.accent),
    ParagraphStyle.SUBHEADING: PdfTextStyle(13, MARGIN, bold=True),
    ParagraphStyle.LEAD: PdfTextStyle(14),
    ParagraphStyle.BODY: PdfTextStyle(12),
    ParagraphStyle.NOTICE: PdfTextStyle(12, background=LIGHT.notice_tint),
    ParagraphStyle.EQUATION: PdfTextStyle(12, SPACING_SMALL, background=LIGHT.panel),
    ParagraphStyle.NOTE: PdfTextStyle(10, SPACING_SMALL, color=LIGHT.muted),
}
_METRIC_STYLE = PdfTextStyle(17, bold=True)


@dataclass(frozen=True)
class Strip:
    height: float
    draw: Callable[[QPainter], object]  # With the origin at its top left.


@dataclass(frozen=True)
class StripGroup:
    """The strips of one paragraph, table or row of plots."""

    strips: Sequence[Strip]
    space_before: float
    header: Sequence[Strip] = ()  # Repeated above the strips on each page.
    keep_with_next: bool = False  # No page break before the next group.

    @property
    def height(self) -> float:
        return self.space_before + sum(strip.height for strip in (*self.header, *self.strips))

    @property
    def min_first_page_height(self) -> float:
        return self.space_before + sum(strip.height for strip in (*self.header, *self.strips[:3]))


class Typesetter:
    """All text is drawn as plain text, so a user's names need no escaping."""

    def __init__(self, device: QPaintDevice) -> None:
        self._device = device

    def measure_width(self, text: str, style: PdfTextStyle) -> int:
        return math.ceil(QFontMetricsF(style.font, self._device).horizontalAdvance(text)) + 1

    def wrap_lines(self, text: str, style: PdfTextStyle, width: float) -> list[str]:
        """Wrap `text` to `width`, breaking between words, or inside a word that is wider than a line."""
        text = " ".join(text.splitlines())
        if self.measure_width(text, style) <= width:
            return [text]
        layout, option = QTextLayout(text, style.font, self._device), QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        units, lines = text.encode("utf-16-le", "replace"), []  # Qt indexes UTF-16 code units.
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            line_units = units[2 * line.textStart() : 2 * (line.textStart() + line.textLength())]
            lines.append(line_units.decode("utf-16-le", "replace").rstrip())
        layout.endLayout()
        return lines

    def draw_text(
        self,
        painter: QPainter,
        area: QRectF,
        line: str,
        style: PdfTextStyle,
        alignment: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft,
    ) -> None:
        painter.setFont(style.font)
        painter.setPen(QColor(style.color))
        is_left_aligned = alignment == Qt.AlignmentFlag.AlignLeft
        x = area.left() if is_left_aligned else area.right() - self.measure_width(line, style)
        painter.drawText(QPointF(x, area.top() + 1.05 * style.pixel_size), line)

    def layout_paragraph(self, text: str, style: PdfTextStyle) -> list[Strip]:
        inset = SPACING if style.background else 0

        def build_strip(line: str, height: int) -> Strip:
            def draw_line(painter: QPainter) -> None:
                if style.background:  # A little taller, or viewers show a seam between the lines.
                    painter.fillRect(QRectF(0, 0, TEXT_WIDTH, height + 0.5), QColor(style.background))
                self.draw_text(painter, QRectF(inset, 0, TEXT_WIDTH, height), line, style)

            return Strip(height, draw_line)

        padding = [build_strip("", SPACING_SMALL)] if style.background else []
        lines = self.wrap_lines(text, style, TEXT_WIDTH - 2 * inset)
        return [*padding, *(build_strip(line, style.line_height) for line in lines), *padding]

    def layout_metrics(self, metrics: Sequence[Metric]) -> list[Strip]:
        label_style = STYLES[ParagraphStyle.NOTE]

        def draw_row(row: Sequence[Metric], painter: QPainter) -> None:
            x = 0
            for metric in row:
                self.draw_text(painter, QRectF(x, 0, 0, 0), metric.text, _METRIC_STYLE)
                self.draw_text(painter, QRectF(x, _METRIC_STYLE.line_height, 0, 0), metric.label, label_style)
                value_width = self.measure_width(metric.text, _METRIC_STYLE)
                x += max(value_width, self.measure_width(metric.label, label_style)) + 2 * MARGIN

        height = _METRIC_STYLE.line_height + label_style.line_height + SPACING_SMALL
        rows = batched(metrics, _METRICS_PER_ROW, strict=False)
        return [Strip(height, partial(draw_row, row)) for row in rows]
