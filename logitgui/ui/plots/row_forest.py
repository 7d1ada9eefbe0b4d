"""Paint a forest plot inside the rows of an effect table, on screen or as one figure."""

import math
from functools import cached_property

from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen, QPolygonF

from logitgui.core.formatting import MINUS
from logitgui.core.progress import check_cancelled
from logitgui.report.effect_table import EffectRow, EffectTable
from logitgui.report.ratios import CoefficientEffect
from logitgui.ui.theme import LIGHT, MARGIN, SPACING, Theme

_AXIS_PADDING, _MARKER_RADIUS, _FIGURE_PLOT_WIDTH = 24, 3.5, 260
_RATIO_LIMITS = (1.01, 1.1, 1.25, 2, 5, 10, 20, 50, 100)  # An interval beyond the last ends in an arrow.
_VERTICAL_CENTER = Qt.AlignmentFlag.AlignVCenter


class RowForest:
    """One axis for all rows of `content`, symmetric about no effect, and logarithmic for ratios."""

    def __init__(self, content: EffectTable) -> None:
        self.content = content
        effects = (effect for row in content.rows for effect in (row.effect, row.crude_effect) if effect)
        values = (value for effect in effects for value in (effect.estimate, effect.low, effect.high))
        extent = max(
            filter(math.isfinite, (abs(self._transform_value(value)) for value in values)), default=0
        )
        if content.is_ratio:
            limit = next((item for item in _RATIO_LIMITS if math.log(item) >= extent), _RATIO_LIMITS[-1])
            self.ticks: tuple[float, float, float] = 1 / limit, 1, limit
        else:
            unit = 10.0 ** math.floor(math.log10(extent or 1))
            limit = unit * math.ceil((extent or 1) / unit)
            self.ticks = -limit, 0, limit

    def _transform_value(self, value: float) -> float:
        if not self.content.is_ratio:
            return value
        return math.log(value) if value else -math.inf

    def map_to_pixel(self, value: float, area: QRectF) -> float:
        """Return the x coordinate of `value` in `area`, clamped to the ends of the axis."""
        fraction = self._transform_value(value) / self._transform_value(self.ticks[2])
        return area.center().x() + max(-1, min(1, fraction)) * (area.width() / 2 - _AXIS_PADDING)

    def paint_axis(self, painter: QPainter, area: QRectF, theme: Theme) -> None:
        painter.setPen(QColor(theme.muted))
        for tick in self.ticks:
            x = self.map_to_pixel(tick, area)
            painter.drawLine(QLineF(x, area.bottom() - 3, x, area.bottom()))
            label_area = QRectF(x - 40, area.top(), 80, area.height())
            painter.drawText(label_area, Qt.AlignmentFlag.AlignCenter, f"{tick:.3g}".replace("-", MINUS))

    def paint_row(self, painter: QPainter, area: QRectF, row: EffectRow, theme: Theme) -> None:
        """Paint the line of no effect, the adjusted effect filled, and any crude effect hollow above it."""
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        center = area.center()
        painter.setPen(QColor(theme.faint))
        painter.drawLine(QLineF(center.x(), area.top(), center.x(), area.bottom()))
        if row.is_reference:
            painter.setBrush(QColor(theme.faint))
            painter.drawEllipse(center, _MARKER_RADIUS - 1, _MARKER_RADIUS - 1)
        offset = area.height() / 5 if row.effect and row.crude_effect else 0
        if row.crude_effect:
            self._paint_effect(
                painter, area, center.y() - offset, row.crude_effect, theme.muted, theme.surface
            )
        if row.effect:
            self._paint_effect(painter, area, center.y() + offset, row.effect, theme.accent, theme.accent)

    def _paint_effect(
        self, painter: QPainter, area: QRectF, y: float, effect: CoefficientEffect, color: str, fill: str
    ) -> None:
        painter.setPen(QPen(QColor(color), 1.5))
        painter.setBrush(QColor(fill))
        if not math.isnan(effect.low + effect.high):
            low, high = (self.map_to_pixel(limit, area) for limit in (effect.low, effect.high))
            painter.drawLine(QLineF(low, y, high, y))
        for direction, end in ((-1, self.ticks[0]), (1, self.ticks[2])):
            if any(direction * (value - end) > 0 for value in (effect.estimate, effect.low, effect.high)):
                x = self.map_to_pixel(end, area)
                tip = QPointF(x + 4 * direction, y)
                painter.drawPolyline(QPolygonF([QPointF(x, y - 3), tip, QPointF(x, y + 3)]))
        if self.ticks[0] <= effect.estimate <= self.ticks[2]:
            center = QPointF(self.map_to_pixel(effect.estimate, area), y)
            painter.drawEllipse(center, _MARKER_RADIUS, _MARKER_RADIUS)


class EffectFigure:
    """The title, every row and the note of `forest.content` in the light theme. Safe on a worker thread."""

    def __init__(self, forest: RowForest, font: QFont) -> None:
        self._forest, self._table = forest, forest.content.table
        self._font = QFont(font)
        self._font.setPixelSize(13)
        self._font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        self._bold_font = QFont(self._font)
        self._bold_font.setBold(True)
        self._row_height = QFontMetrics(self._font).height() + SPACING + 2

    @cached_property
    def _column_widths(self) -> list[int]:
        measure = QFontMetrics(self._bold_font).horizontalAdvance
        return [
            _FIGURE_PLOT_WIDTH
            if heading.is_plot
            else MARGIN + max(map(measure, [heading.text, *(str(row[index]) for row in self._table.rows)]))
            for index, heading in enumerate(self._table.headings)
        ]

    @cached_property
    def size(self) -> QSize:
        title_width = QFontMetrics(self._bold_font).horizontalAdvance(self._table.title)
        width = max(sum(self._column_widths), title_width)
        note_area = QFontMetrics(self._font).boundingRect(
            0, 0, width, 0, Qt.TextFlag.TextWordWrap, self._table.note
        )
        height = (len(self._table.rows) + 2) * self._row_height + SPACING + note_area.height()
        return QSize(width + 2 * MARGIN, height + 2 * MARGIN)

    def paint_figure(self, painter: QPainter) -> None:
        table, height, width = self._table, self._row_height, self.size.width() - 2 * MARGIN
        painter.fillRect(0, 0, self.size.width(), self.size.height(), QColor(LIGHT.surface))
        painter.translate(MARGIN, MARGIN)
        painter.setPen(QColor(LIGHT.ink))
        painter.setFont(self._bold_font)
        painter.drawText(QRectF(0, 0, width, height), _VERTICAL_CENTER, table.title)
        bottom = (len(table.rows) + 2) * height
        for y in (height, 2 * height, bottom):
            painter.drawLine(0, y, width, y)
        for index, cells in enumerate([[heading.text for heading in table.headings], *table.rows], -1):
            check_cancelled()
            x = 0
            for heading, cell, column_width in zip(table.headings, cells, self._column_widths, strict=True):
                area = QRectF(x, (index + 2) * height, column_width, height)
                is_bold = (index < 0 or index in table.bold_rows) and not heading.is_plot
                painter.setFont(self._bold_font if is_bold else self._font)
                painter.setPen(QColor(LIGHT.ink))
                if not heading.is_plot:
                    side = Qt.AlignmentFlag.AlignRight if heading.numeric else Qt.AlignmentFlag.AlignLeft
                    painter.drawText(area, side | _VERTICAL_CENTER, str(cell))
                elif index < 0:
                    self._forest.paint_axis(painter, area, LIGHT)
                else:
                    self._forest.paint_row(painter, area, self._forest.content.rows[index], LIGHT)
                x += column_width
        painter.setFont(self._font)
        painter.setPen(QColor(LIGHT.muted))
        note_area = QRectF(0, bottom + SPACING, width, self.size.height() - bottom)
        painter.drawText(note_area, Qt.TextFlag.TextWordWrap, table.note)
