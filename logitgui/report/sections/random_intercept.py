"""The SD, ICC and test of a random intercept, and the plot of its groups' effects."""

from collections.abc import Iterator

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.capabilities import Capability
from logitgui.report.document.blocks import Block, Paragraph, PlotRow
from logitgui.report.sections.section import (
    Chapter,
    Medium,
    Section,
    SectionContext,
    SectionView,
    get_analysis,
)
lazy from logitgui.report import random_intercept


def build_blocks(analysis: Analysis, context: SectionContext) -> Iterator[Block]:
    if context.medium is not Medium.TERMINAL:
        yield Paragraph(random_intercept.format_variance_headline(analysis))
        # A group's label may identify a person, so a report has them only if it also has the rows.
        include_labels = context.medium is Medium.WINDOW or context.request.include_rows
        yield PlotRow([random_intercept.build_group_chart(analysis, include_labels=include_labels)])
    yield random_intercept.build_variance_table(analysis)


SECTION = Section(
    name="random_intercept",
    compute_result=get_analysis,
    build_blocks=build_blocks,
    build_json=lambda analysis, context: {"random_intercept": random_intercept.build_variance_json(analysis)},
    chapter=Chapter.MODEL,
    view=SectionView("Groups", "Ranking the groups", (3, 2)),
    is_printed_by_default=True,
    required_capabilities=(Capability.GROUP_EFFECTS,),
    is_relevant=lambda context: context.analysis.has_capability(Capability.GROUP_EFFECTS),
)
