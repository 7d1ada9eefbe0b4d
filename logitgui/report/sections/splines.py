"""Each spline's odds-ratio curve, with tests of the whole term and of its non-linear part."""

from collections.abc import Iterator, Sequence

from logitgui.analysis.analysis import Analysis
from logitgui.data.coding import CodingKind
from logitgui.report.document.blocks import Block, Paragraph, ParagraphStyle, PlotRow
from logitgui.report.renderers.json import Json
from logitgui.report.sections.section import Chapter, Medium, Section, SectionContext, SectionView
lazy from logitgui.analysis.spline_effects import SplineEffect, compute_spline_effects
lazy from logitgui.report import splines


def has_spline(analysis: Analysis) -> bool:
    return any(encoder.kind is CodingKind.SPLINE for encoder in analysis.design.variables)


def build_blocks(effects: Sequence[SplineEffect], context: SectionContext) -> Iterator[Block]:
    analysis, is_window = context.analysis, context.medium is Medium.WINDOW
    note = splines.format_spline_note(analysis, effects)
    yield Paragraph(" ".join(map(splines.format_spline_headline, effects)))
    for effect in effects:
        if context.medium is not Medium.TERMINAL:
            yield PlotRow([splines.build_spline_chart(analysis, effect)])
        if not is_window or len(effects) == 1:  # The window shows the blocks side by side.
            yield splines.build_contrast_table(analysis, effect)
    if is_window:
        note += " To change the reference value, click “spline” in the list of predictors."
    yield Paragraph(note, ParagraphStyle.NOTE)
    if not is_window and (test_table := splines.build_spline_test_table(context.analysis, effects)).rows:
        yield test_table


def build_json(effects: Sequence[SplineEffect], context: SectionContext) -> Json:
    return {"splines": [splines.build_spline_json(context.analysis, effect) for effect in effects]}


SECTION = Section(
    name="splines",
    compute_result=lambda context: compute_spline_effects(context.analysis),
    build_blocks=build_blocks,
    build_json=build_json,
    chapter=Chapter.EFFECTS,
    view=SectionView("Splines", "Computing the spline curves"),
    is_printed_by_default=True,
    get_unavailable_reason=lambda analysis: "" if has_spline(analysis) else "No predictor is a spline.",
    is_relevant=lambda context: has_spline(context.analysis),
)
