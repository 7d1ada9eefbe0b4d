"""A plot axis with faint gridlines and round, readable tick labels."""

import math
from html import escape
from itertools import pairwise
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetricsF
from PySide6.QtWidgets import QGraphicsItem

from logitgui.core.formatting import MINUS
from logitgui.report.chart import Axis, Scale
from logitgui.ui.theme import MARGIN, SPACING, Theme

_MAX_NAME_LENGTH = 24
_PIXELS_PER_CHARACTER = 6
_MAX_DECADE = 308
_PIXELS_PER_TICK = {"bottom": 80, "left": 42}


def _round_step(span: float, max_ticks: float) -> float:
    raw_step = span / max(max_ticks, 2)
    power = 10.0 ** math.floor(math.log10(raw_step))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= 0.75 * raw_step)


def _compute_linear_ticks(low: float, high: float, max_ticks: float) -> list[float]:
    step = _round_step(high - low, max_ticks)
    ticks = [step * multiple for multiple in range(math.ceil(low / step), math.floor(high / step) + 1)]
    if len(ticks) < 2 and max_ticks < 4:  # One tick gives no scale.
        return _compute_linear_ticks(low, high, 4)
    return ticks


def _compute_log_ticks(low: float, high: float, max_ticks: float) -> list[float]:
    """Return the base-10 logarithms of round values between the logarithms `low` and `high`."""
    if high - low < 0.7:
        return [math.log10(tick) for tick in _compute_linear_ticks(10**low, 10**high, max_ticks) if tick > 0]
    for factors in ((1, 2, 5), (1, 3)):
        if len(factors) * (high - low) <= 2 * max_ticks:
            decades = range(math.floor(low), math.ceil(high))
            return [
                position
                for decade in decades
                for factor in factors
                if low <= (position := decade + math.log10(factor)) <= high
            ]
    ticks = _compute_linear_ticks(low, high, 2 * max_ticks)
    return [tick for tick in ticks if tick.is_integer() and tick <= _MAX_DECADE]


def elide_middle(name: str, max_length: int) -> str:
    return name if len(name) <= max_length else f"{name[: max_length // 2]}…{name[-max_length // 2 :]}"


class PlotAxis(pg.AxisItem):
    def __init__(self, side: str) -> None:
        self.axis = Axis("")
        self.labelText = ""
        self._is_cached = False
        self.max_name_length = _MAX_NAME_LENGTH
        super().__init__(side)
        self.enableAutoSIPrefix(False)
        self.setStyle(
            tickLength=0, tickTextOffset=6, maxTickLevel=0, tickAlpha=255, hideOverlappingLabels=False
        )
        self.setStyle(textFillLimits=[(0, 1e9)])
        self.setGrid(255)

    def enable_cache(self) -> None:
        """Keep the ticks and gridlines as a pixmap, for a plot that is repainted far more often than they."""
        self._is_cached = True
        self.setExportMode(False)

    def setExportMode(self, export: bool, options: Any = None) -> None:
        modes = QGraphicsItem.CacheMode
        self.setCacheMode(modes.DeviceCoordinateCache if self._is_cached and not export else modes.NoCache)

    def apply_theme(self, theme: Theme) -> None:
        self.setPen(theme.border, cosmetic=False)  # So that they scale with an exported picture.
        self.setTickPen(theme.hover, cosmetic=False)
        self.setTextPen(theme.muted)

    def set_axis(self, axis: Axis) -> None:
        if (axis.label, axis.scale, axis.names) != (self.axis.label, self.axis.scale, self.axis.names):
            self.axis = axis
            self.resizeEvent()  # Only this centres the new label. It also drops the drawn ticks.
            self.update()

    def resizeEvent(self, event: Any = None) -> None:
        if self.axis.label or self.labelText:
            available_length = self.height() if self.orientation == "left" else self.width()
            metrics = QFontMetricsF(self.label.font())
            text = metrics.elidedText(
                self.axis.label, Qt.TextElideMode.ElideMiddle, available_length + MARGIN
            )
            label = escape(text)
            if label != self.labelText:
                self.setLabel(label, **self.labelStyle)
        super().resizeEvent(event)

    def boundingRect(self) -> Any:
        """Widen the bounds, since pyqtgraph omits a tick label that extends past them."""
        return super().boundingRect().adjusted(-MARGIN, 0, MARGIN, 0)

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        low, high = sorted((low, high))
        if not 0 < high - low < math.inf:
            return []
        max_ticks = size / _PIXELS_PER_TICK[self.orientation]
        if self.axis.names:
            longest = min(self.max_name_length, max(map(len, self.axis.names)))
            pitch = 14 if self.orientation == "left" else max(40, _PIXELS_PER_CHARACTER * longest)
            stride = math.ceil((high - low) / max(2, size / pitch))
            indices = range(0, len(self.axis.names), stride)
            ticks = [float(index) for index in indices if low <= index <= high]
        else:
            compute_ticks = _compute_log_ticks if self.axis.scale is Scale.LOG else _compute_linear_ticks
            ticks = compute_ticks(low, high, max_ticks)
            while (
                self.orientation == "bottom"
                and max_ticks > 1
                and self._has_label_overlap(ticks, size / (high - low))
            ):
                max_ticks *= 0.75
                ticks = compute_ticks(low, high, max_ticks)
        return [(1.0, ticks)]

    def _has_label_overlap(self, ticks: list[float], pixels_per_unit: float) -> bool:
        """Return whether any adjacent labels of `ticks` would overlap."""
        widths = map(QFontMetricsF(self.label.font()).horizontalAdvance, self.tickStrings(ticks))
        return any(
            (right - left) * pixels_per_unit < (left_width + right_width) / 2 + SPACING
            for (left, left_width), (right, right_width) in pairwise(zip(ticks, widths, strict=True))
        )

    def tickStrings(self, values: list[float], *_: Any) -> list[str]:
        if self.axis.names:
            return [
                elide_middle(self.axis.names[round(position)], self.max_name_length) for position in values
            ]
        if self.axis.scale is Scale.DATE:
            return [str(np.datetime64(round(position), "D")) for position in values]
        if self.axis.scale is Scale.PERCENT:
            return [f"{_format_tick(100 * position)}%" for position in values]
        return [
            _format_tick(10 ** min(position, _MAX_DECADE) if self.axis.scale is Scale.LOG else position)
            for position in values
        ]


def _format_tick(value: float) -> str:
    return f"{value + 0.0:,.12g}".replace("-", MINUS)
