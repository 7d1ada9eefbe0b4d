"""Forest plots: estimates with their intervals, one per row."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from logitgui.analysis.analysis import Analysis
from logitgui.report.chart import Axis, Chart, ColorRole, ErrorBars, Mark, Points, ReferenceLine, Scale

MAX_FOREST_ENTRIES = 30
MAX_LABEL_LENGTH = 72
_MIN_SEGMENT_LENGTH = 5
_DELIMITERS = re.compile(r"([:\[\]])")


class ForestEntry(NamedTuple):
    name: str
    outcome_class: int
    estimate: float
    low: float
    high: float
    suffix: str = ""  # Follows the name, and is never shortened.


def shorten_term_label(name: str, max_length: int) -> str:
    """Elide the longest segments of `name` to fit `max_length`, keeping the a:b[c] structure."""
    segments = _DELIMITERS.split(name)
    for limit in range(max(max_length, _MIN_SEGMENT_LENGTH), _MIN_SEGMENT_LENGTH - 1, -1):
        if sum(min(len(segment), limit) for segment in segments) <= max_length:
            break
    tail = limit // 3
    return "".join(
        segment if len(segment) <= limit else f"{segment[: limit - tail - 1]}…{segment[-tail:]}"
        for segment in segments
    )


def build_forest_plot(
    analysis: Analysis, title: str, x: Axis, entries: Sequence[ForestEntry], *, by_class: bool
) -> Chart:
    """Plot `entries` with a reference line at no effect: 1 on a logarithmic axis, else 0."""
    outcome = analysis.outcome
    marks: list[Mark] = [ReferenceLine(1 if x.scale is Scale.LOG else 0, vertical=True)]
    for code in sorted({entry.outcome_class for entry in entries}):
        positions = [index for index, entry in enumerate(entries) if entry.outcome_class == code]
        _, _, estimates, low, high, _ = zip(*(entries[index] for index in positions), strict=True)
        color, label = (code, outcome.class_labels[code]) if by_class else (ColorRole.ACCENT, "")
        marks += [
            ErrorBars(positions, low, high, color, vertical=False),
            Points(estimates, positions, color, label),
        ]
    names = [
        shorten_term_label(entry.name, MAX_LABEL_LENGTH - len(entry.suffix)) + entry.suffix
        for entry in entries
    ]
    return Chart(title, x, Axis.from_names(names), marks)
