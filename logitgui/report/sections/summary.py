"""The opening of a report: the main finding, headline metrics and verdicts."""

from collections.abc import Iterator

from logitgui.report.document.blocks import Block, MetricGroup, Paragraph, ParagraphStyle
from logitgui.report.model import build_model_metrics
from logitgui.report.sections.section import Chapter, Section, SectionContext
lazy from logitgui.analysis.performance import Assessment
lazy from logitgui.report.checks import format_checks_headline, run_all_checks
lazy from logitgui.report.performance import format_performance_headline
lazy from logitgui.report.sentences import describe_strongest_coefficient


def build_blocks(assessment: Assessment | None, context: SectionContext) -> Iterator[Block]:
    analysis = context.analysis
    yield Paragraph(describe_strongest_coefficient(analysis, context.request.increments), ParagraphStyle.LEAD)
    yield MetricGroup(build_model_metrics(analysis))
    checks_headline = format_checks_headline(run_all_checks(analysis))
    performance_headline = f"{format_performance_headline(assessment.main)} " if assessment else ""
    yield Paragraph(performance_headline + checks_headline)


SECTION = Section(
    name="summary",
    compute_result=lambda context: context.optional_assessment,
    build_blocks=build_blocks,
    chapter=Chapter.SUMMARY,
)
