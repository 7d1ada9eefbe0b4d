"""A plot as plain data. `ui.plots.chart_view` draws it, for the window and for reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from logitgui.core.arrays import Floats

type Series = Floats | Sequence[float]

MAX_LEGEND_ENTRY_LENGTH = 40  # In characters.


class ColorRole(StrEnum):
    """A semantic color, which the theme resolves."""

    FOREGROUND = "ink"
    MUTED = "muted"
    ACCENT = "accent"
    GOOD = "good"
    BAD = "bad"


# A number is a class or series: it has the same colour and marker shape in every plot. 1 is the event.
type MarkColor = ColorRole | int


class Scale(StrEnum):
    LINEAR = "linear"
    PERCENT = "percent"  # Values are fractions.
    LOG = "log"
    DATE = "date"  # Values are days since 1970.


@dataclass(frozen=True)
class Axis:
    label: str
    scale: Scale = Scale.LINEAR
    limits: tuple[float, float] | None = None  # None: fit the marks. High to low inverts the axis.
    names: Sequence[str] = ()  # Categories, at 0, 1, 2 and so on.

    @staticmethod
    def from_names(names: Sequence[str], label: str = "") -> Axis:
        """Return a categorical axis that lists `names` from top to bottom."""
        return Axis(label, limits=(len(names) - 0.5, -0.5), names=names)


@dataclass(frozen=True, eq=False)
class Line:
    x: Series
    y: Series
    color: MarkColor = ColorRole.ACCENT
    label: str = ""  # Marks with a label are in the legend.
    dashed: bool = False
    width: float = 2
    opacity: float = 1


@dataclass(frozen=True, eq=False)
class Band:
    x: Series
    low: Series
    high: Series
    color: MarkColor = ColorRole.ACCENT
    label: str = ""
    opacity: float = 0.18


@dataclass(frozen=True, eq=False)
class Points:
    x: Series
    y: Series
    color: MarkColor = ColorRole.ACCENT
    label: str = ""
    size: float = 8
    hollow: bool = False
    opacity: float = 1


@dataclass(frozen=True, eq=False)
class Bars:
    x: Series
    height: Series
    width: float
    color: MarkColor = ColorRole.ACCENT
    label: str = ""
    opacity: float = 0.8


@dataclass(frozen=True, eq=False)
class ErrorBars:
    """Intervals: vertical at each x `position`, or horizontal at each y `position`."""

    position: Series
    low: Series
    high: Series
    color: MarkColor = ColorRole.ACCENT
    label: str = ""
    vertical: bool = True


@dataclass(frozen=True)
class ReferenceLine:
    """A dashed line across the plot, at x = `position` if `vertical` and else at y = `position`."""

    position: float
    vertical: bool = False
    color: MarkColor = ColorRole.MUTED
    label: str = ""


type Mark = Line | Band | Points | Bars | ErrorBars | ReferenceLine


@dataclass(frozen=True, eq=False)
class Chart:
    """Marks are drawn in order. Downsample them to a few thousand points."""

    title: str
    x: Axis
    y: Axis
    marks: Sequence[Mark]
