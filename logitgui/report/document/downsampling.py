"""Downsample overlapping markers, each of which adds to the size of an exported file."""

from dataclasses import replace

import numpy as np

from logitgui.report.chart import Chart, Mark, Points

_DOWNSAMPLING_THRESHOLD = 150
_GRID_SIZE = 40  # A cell is about one marker wide.


def _downsample_mark(mark: Mark) -> Mark:
    if not isinstance(mark, Points) or len(mark.x) <= _DOWNSAMPLING_THRESHOLD:
        return mark
    positions = np.array([mark.x, mark.y], dtype=float)
    positions = positions[:, np.isfinite(positions).all(axis=0)]
    spans = np.ptp(positions, axis=1, keepdims=True)
    cells = np.round(_GRID_SIZE * positions / np.where(spans > 0, spans, 1))
    x, y = positions[:, np.unique(cells, axis=1, return_index=True)[1]]
    return replace(mark, x=x, y=y)


def downsample_chart(chart: Chart) -> Chart:
    """Keep one point per grid cell, which preserves the scatter's shape and every outlier."""
    return replace(chart, marks=[_downsample_mark(mark) for mark in chart.marks])
