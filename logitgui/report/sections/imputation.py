"""An imputed fit beside the complete-case fit, and the plot of missing patterns."""

from collections.abc import Iterator

from logitgui.analysis.analysis import Analysis
from logitgui.report.document.blocks import Block, Paragraph, PlotRow
from logitgui.report.sections.section import (
    Chapter,
    Medium,
    Section,
    SectionContext,
    SectionView,
    get_analysis,
)
lazy from logitgui.analysis.missing_data import summarize_imputation
lazy from logitgui.report import imputation


def build_blocks(analysis: Analysis, context: SectionContext) -> Iterator[Block]:
    summary = summarize_imputation(analysis)
    yield Paragraph(imputation.format_imputation_headline(analysis, summary))
    yield imputation.build_imputation_table(analysis, summary)
    if context.medium is not Medium.TERMINAL:
        yield PlotRow([imputation.build_pattern_chart(analysis, summary)])


SECTION = Section(
    name="imputation",
    compute_result=get_analysis,
    build_blocks=build_blocks,
    build_json=lambda analysis, context: {"imputation": imputation.build_imputation_json(analysis)},
    chapter=Chapter.MODEL,
    view=SectionView("Imputation", "Fitting the complete rows", (3, 2)),
    is_printed_by_default=True,
    get_unavailable_reason=lambda analysis: "" if analysis.is_pooled else "No value was imputed.",
    is_relevant=lambda context: context.analysis.is_pooled,
)
