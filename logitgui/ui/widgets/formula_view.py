"""Typesets formulas with QPainter, in a grid of captioned cells."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import ceil

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QWidget

from logitgui.report.formula import Formula, Fraction, Power, Subscript, Variable, format_formula
from logitgui.ui import theme
from logitgui.ui.theme import MARGIN, SPACING

_FONT_FAMILIES = ["Cambria", "STIX Two Text", "Times New Roman", "DejaVu Serif", "serif"]
_FONT_SCALE, _SCRIPT_SCALE = 1.12, 0.72
_ROW_HEIGHT, _CAPTION_WIDTH, _MIN_COLUMN_WIDTH = 3.3, 4.6, 28  # In line heights of the widget's font.


@dataclass
class _Box:
    """Laid-out text runs and fraction bars. The origin is the left end of the baseline."""

    width: float = 0
    ascent: float = 0
    descent: float = 0
    runs: list[tuple[QPointF, str, QFont]] = field(default_factory=list)
    bars: list[QLineF] = field(default_factory=list)

    def add_child(self, child: _Box, x: float, y: float = 0) -> None:
        offset = QPointF(x, y)
        self.runs += [(position + offset, text, font) for position, text, font in child.runs]
        self.bars += [bar.translated(offset) for bar in child.bars]
        self.width = max(self.width, x + child.width)
        self.ascent, self.descent = max(self.ascent, child.ascent - y), max(self.descent, child.descent + y)


def _lay_out_text(text: str, size: float, is_italic: bool) -> _Box:
    font = QFont(_FONT_FAMILIES, italic=is_italic)
    font.setStyleHint(QFont.StyleHint.Serif)
    font.setPixelSize(round(size))
    return _Box(
        QFontMetricsF(font).horizontalAdvance(text), 0.8 * size, 0.25 * size, [(QPointF(), text, font)]
    )


def _lay_out_formula(formula: Formula, size: float) -> _Box:
    """Return the box of `formula` for a font of `size` pixels."""
    box = _Box()
    match formula:
        case str():
            return _lay_out_text(formula, size, False)
        case Variable(name):
            return _lay_out_text(name, size, True)
        case Fraction(numerator, denominator):
            top, bottom = _lay_out_formula(numerator, size), _lay_out_formula(denominator, size)
            width, bar_y, gap = max(top.width, bottom.width) + 0.4 * size, -0.3 * size, 0.16 * size
            box.add_child(top, (width - top.width) / 2, bar_y - gap - top.descent)
            box.add_child(bottom, (width - bottom.width) / 2, bar_y + gap + bottom.ascent)
            box.bars.append(QLineF(0, bar_y, width, bar_y))
            box.width = width
        case Subscript(base, script) | Power(base, script):
            box.add_child(_lay_out_formula(base, size), 0)
            shift = (0.22 if isinstance(formula, Subscript) else -0.42) * size
            box.add_child(_lay_out_formula(script, _SCRIPT_SCALE * size), box.width + 0.04 * size, shift)
        case tuple():
            for part in formula:
                box.add_child(_lay_out_formula(part, size), box.width)
    return box


class FormulaView(QWidget):
    """Cells have a fixed size, so changing numbers never move a formula. One that is too wide is scaled."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.formulas: Mapping[str, Formula] = {}

    def show_formulas(self, formulas: Mapping[str, Formula]) -> None:
        """Show `formulas`, keyed by caption, column by column."""
        if formulas != self.formulas:
            self.formulas = formulas
            self.setAccessibleDescription(self.format_text())
            self._update_height()
            self.update()

    def format_text(self) -> str:
        return "\n".join(
            f"{caption}: {format_formula(formula)}" for caption, formula in self.formulas.items()
        )

    def _get_grid_shape(self) -> tuple[int, int]:
        column_count = 2 if self.width() >= 2 * _MIN_COLUMN_WIDTH * self.fontMetrics().height() else 1
        return ceil(len(self.formulas) / column_count), column_count

    def _update_height(self) -> None:
        self.setMinimumHeight(ceil(self._get_grid_shape()[0] * _ROW_HEIGHT * self.fontMetrics().height()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_height()

    def paintEvent(self, event: QPaintEvent) -> None:
        color_theme, line_height = theme.get_current_theme(), self.fontMetrics().height()
        row_count, column_count = self._get_grid_shape()
        cell_width, row_height = self.width() / column_count, _ROW_HEIGHT * line_height
        caption_width, size = _CAPTION_WIDTH * line_height, _FONT_SCALE * self.fontInfo().pixelSize()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, (caption, formula) in enumerate(self.formulas.items()):
                column, row = divmod(index, row_count)
                caption_area = QRectF(column * cell_width, row * row_height, caption_width, row_height)
                painter.save()
                painter.setPen(color_theme.muted)
                text = self.fontMetrics().elidedText(
                    caption, Qt.TextElideMode.ElideMiddle, int(caption_width) - SPACING // 2
                )
                painter.drawText(caption_area, Qt.AlignmentFlag.AlignVCenter, text)
                box = _lay_out_formula(formula, size)
                scale = min(1, (cell_width - caption_width - MARGIN) / max(box.width, 1))
                painter.translate(caption_area.right(), round(caption_area.center().y() + 0.3 * size))
                painter.scale(scale, scale)
                painter.setPen(QPen(color_theme.ink))
                painter.drawLines(box.bars)
                for position, run_text, font in box.runs:
                    painter.setFont(font)
                    painter.drawText(position, run_text)
                painter.restore()
