"""The data source, the excluded rows, and summaries of the outcome and the predictors."""

from collections.abc import Iterator

from logitgui.analysis.analysis import Analysis
from logitgui.report.document.blocks import Block, Paragraph
from logitgui.report.model import build_row_counts_table
from logitgui.report.sections.section import Chapter, Section, SectionContext, get_analysis
lazy from logitgui.report.document.data import build_outcome_table, build_predictors_table, describe_source


def build_blocks(analysis: Analysis, context: SectionContext) -> Iterator[Block]:
    yield Paragraph(describe_source(analysis))
    yield build_row_counts_table(analysis)
    yield build_outcome_table(analysis)
    yield build_predictors_table(analysis)


SECTION = Section(
    name="dataset", compute_result=get_analysis, build_blocks=build_blocks, chapter=Chapter.DATA
)
