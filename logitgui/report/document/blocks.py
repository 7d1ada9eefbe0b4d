"""A report as plain data: sections of paragraphs, metrics, tables and plots."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from logitgui.report.chart import Chart
from logitgui.report.content import Metric, TextTable

TEXT_WIDTH = 680  # In CSS pixels: an A4 or Letter page within its margins.
PLOT_GAP = 16


class ParagraphStyle(StrEnum):
    TITLE = "title"
    HEADING = "heading"
    SUBHEADING = "subheading"
    LEAD = "lead"
    BODY = "body"
    NOTICE = "notice"
    EQUATION = "equation"
    NOTE = "note"


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: ParagraphStyle = ParagraphStyle.BODY


@dataclass(frozen=True)
class MetricGroup:
    metrics: Sequence[Metric]


@dataclass(frozen=True)
class PlotRow:
    """One chart, or two side by side."""

    charts: Sequence[Chart]

    @property
    def chart_size(self) -> tuple[int, int]:
        """The pixel size of each chart, tall enough for every name on its y axis."""
        width = (TEXT_WIDTH + PLOT_GAP) // len(self.charts) - PLOT_GAP
        name_count = max(len(chart.y.names) for chart in self.charts)
        return width, max(150, 100 + 21 * name_count) if name_count else 290


type Block = Paragraph | MetricGroup | TextTable | PlotRow


@dataclass(frozen=True)
class ReportSection:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Report:
    title: str
    byline: str
    sections: Sequence[ReportSection]

    @property
    def blocks(self) -> list[Block]:
        """All blocks in order, including the title and section headings."""
        blocks: list[Block] = [
            Paragraph(self.title, ParagraphStyle.TITLE),
            Paragraph(self.byline, ParagraphStyle.NOTE),
        ]
        for section in self.sections:
            blocks += [Paragraph(section.title, ParagraphStyle.HEADING), *section.blocks]
        return blocks
