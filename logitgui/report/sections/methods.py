"""The methods paragraph of a report."""

from logitgui.report.document.blocks import Paragraph
from logitgui.report.sections.section import Chapter, Section, SectionContext
lazy from logitgui.report.document.methods import format_methods_paragraph


def compute_result(context: SectionContext) -> str:
    request, assessment = context.request, context.optional_assessment
    return format_methods_paragraph(
        context.analysis, request.increments, assessment.main if assessment else None, request.threshold
    )


SECTION = Section(
    name="methods",
    compute_result=compute_result,
    build_blocks=lambda text, context: [Paragraph(text)],
    chapter=Chapter.METHODS,
)
