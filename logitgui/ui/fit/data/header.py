"""The table's header: each column's label, type, missing count and distribution."""

from dataclasses import dataclass

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import QHeaderView, QWidget

from logitgui.analysis.columns import ColumnSummary
from logitgui.core.arrays import Floats
from logitgui.ui import theme
from logitgui.ui.theme import SPACING, SPACING_SMALL

_HISTOGRAM_HEIGHT = 22
_MAX_BAR_WIDTH = 16


@dataclass(frozen=True, eq=False)
class DataColumnHeading:
    name: str
    kind: str
    summary: ColumnSummary | None
    sort_indicator: str = ""
    is_outcome: bool = False

    @property
    def missing_label(self) -> str:
        if self.summary is None:
            return ""
        return f"{self.summary.missing_count:,} missing" if self.summary.missing_count else "complete"


class ColumnHeader(QHeaderView):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self.headings: list[DataColumnHeading] = []
        self.current_index = 0
        self.setSectionsClickable(True)

    def sectionSizeFromContents(self, index: int) -> QSize:
        height = 3 * self.fontMetrics().height() + _HISTOGRAM_HEIGHT + 2 * SPACING
        return QSize(self.defaultSectionSize(), height)

    def paintSection(self, painter: QPainter, area: QRect, index: int) -> None:
        if index >= len(self.headings):
            return
        heading, colors = self.headings[index], theme.get_current_theme()
        painter.fillRect(area, QColor(colors.border))
        background = colors.tint if index == self.current_index else colors.surface
        painter.fillRect(area.adjusted(0, 0, -1, -1), QColor(background))
        line = area.adjusted(SPACING, SPACING_SMALL, -SPACING, 0)
        line.setHeight(self.fontMetrics().height())
        has_missing = heading.summary is not None and heading.summary.missing_count > 0
        title = self.model().headerData(index, Qt.Orientation.Horizontal) or heading.name
        for text, color, weight in (
            (heading.sort_indicator + title, colors.ink, QFont.Weight.DemiBold),
            (heading.kind, colors.accent if heading.is_outcome else colors.muted, QFont.Weight.Normal),
            (heading.missing_label, colors.bad if has_missing else colors.muted, QFont.Weight.Normal),
        ):
            font = self.font()
            font.setWeight(weight)
            painter.setFont(font)
            painter.setPen(QColor(color))
            elided = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, line.width())
            painter.drawText(line, elided)
            line.translate(0, line.height())
        if heading.summary is not None and heading.summary.bars.any():
            histogram_area = QRectF(line.left(), line.top() + SPACING_SMALL, line.width(), _HISTOGRAM_HEIGHT)
            _paint_bars(painter, histogram_area, heading.summary.bars)


def _paint_bars(painter: QPainter, area: QRectF, counts: Floats) -> None:
    step = min(_MAX_BAR_WIDTH, area.width() // len(counts))
    color = QColor(theme.get_current_theme().accent)
    color.setAlphaF(0.75)
    for index, fraction in enumerate((counts / counts.max()).tolist()):
        height = max(1, round(fraction * area.height())) if fraction else 0
        bar = QRectF(area.left() + index * step, area.bottom() - height, max(1, step - 1), height)
        painter.fillRect(bar, color)
