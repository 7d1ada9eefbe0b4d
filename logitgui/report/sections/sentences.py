"""One sentence per coefficient."""

from collections.abc import Iterator

from logitgui.report.document.blocks import Block, Paragraph, ParagraphStyle
from logitgui.report.sections.section import (
    Chapter,
    Medium,
    Section,
    SectionContext,
    SectionView,
)
lazy from logitgui.report.coefficients import format_equations
lazy from logitgui.report.sentences import describe_coefficients

_MAX_REPORTED_SENTENCES = 30


def compute_result(context: SectionContext) -> list[str]:
    return describe_coefficients(context.analysis, context.request.increments)


def build_blocks(sentences: list[str], context: SectionContext) -> Iterator[Block]:
    if context.medium is Medium.WINDOW:
        yield Paragraph("What each term says", ParagraphStyle.SUBHEADING)
        yield from map(Paragraph, sentences)
        yield Paragraph("Equation", ParagraphStyle.SUBHEADING)
        yield from map(Paragraph, format_equations(context.analysis))
    elif len(sentences) <= _MAX_REPORTED_SENTENCES:
        yield Paragraph("In words", ParagraphStyle.SUBHEADING)
        yield from map(Paragraph, sentences)


SECTION = Section(
    name="sentences",
    compute_result=compute_result,
    build_blocks=build_blocks,
    chapter=Chapter.MODEL,
    view=SectionView("In words", "Computing the intervals", (3, 2), uses_increments=True),
)
