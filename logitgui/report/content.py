"""Results as text and tables, independent of how they are rendered.

The window, the command line and the report all show these values, so they cannot disagree.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from logitgui.core.formatting import format_number


@dataclass(frozen=True)
class NumberCell:
    """A number in a table: `text` is shown, and `number` goes to a spreadsheet."""

    number: float
    text: str

    def __str__(self) -> str:
        return self.text


type Cell = str | NumberCell


def build_number_cell(amount: float, formatter: Callable[[float], str] = format_number) -> NumberCell:
    return NumberCell(float(amount), formatter(float(amount)))


@dataclass(frozen=True)
class ColumnHeading:
    """A table column. Numbers are right-aligned."""

    text: str
    tooltip: str = ""
    numeric: bool = True
    group_label: str = ""  # Shown above `text` in the window.
    is_plot: bool = False  # The cells are empty, and the view paints in them.


@dataclass(frozen=True)
class TextTable:
    title: str
    headings: Sequence[ColumnHeading]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    bold_rows: frozenset[int] = frozenset()
    row_tooltips: Mapping[int, str] = field(default_factory=dict)  # By row, for a table of statistics.
    copies_caption: bool = False  # Whether the clipboard also gets `title` and `note`.

    def without_plot_columns(self) -> TextTable:
        indices = [index for index, heading in enumerate(self.headings) if not heading.is_plot]
        rows = [[row[index] for index in indices] for row in self.rows]
        return replace(self, headings=[self.headings[index] for index in indices], rows=rows)

    @staticmethod
    def from_columns(
        title: str, columns: Mapping[ColumnHeading, Sequence[Cell]], note: str = ""
    ) -> TextTable:
        return TextTable(title, list(columns), list(zip(*columns.values(), strict=True)), note)


@dataclass(frozen=True)
class Metric:
    """One headline metric, with a tooltip that explains it."""

    label: str
    text: str
    tooltip: str
    annotation: str = ""  # Small text beside the value in the window, such as its range.
