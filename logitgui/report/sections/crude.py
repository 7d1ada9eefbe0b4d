"""Crude effects beside the adjusted ones."""

from dataclasses import replace

from logitgui.report.document.blocks import Block
from logitgui.report.renderers.json import Json
from logitgui.report.sections.coefficients import build_coefficient_json
from logitgui.report.sections.section import Chapter, Section, SectionContext, SectionFlag
lazy from logitgui.analysis.crude import CrudeEstimates, compute_crude_estimates
lazy from logitgui.report.effect_table import build_effect_table


def build_blocks(estimates: CrudeEstimates, context: SectionContext) -> list[Block]:
    return [build_effect_table(context.analysis, context.request.increments, has_crude=True).table]


def build_json(estimates: CrudeEstimates, context: SectionContext) -> Json:
    return {"crude": [build_coefficient_json(context.analysis, entry) for entry in estimates.coefficients]}


SECTION = Section(
    name="crude",
    compute_result=lambda context: compute_crude_estimates(context.analysis),
    build_blocks=build_blocks,
    build_json=build_json,
    collect_notices=lambda estimates: estimates.notices,
    chapter=Chapter.MODEL,
    flags=(SectionFlag("--crude", "also fit each predictor alone, on the rows of the full model"),),
    apply_flags=lambda request, *_: replace(request, include_crude=True),
    export_flags=lambda request, analysis: [("--crude",)] if request.include_crude else [],
    is_relevant=lambda context: context.request.include_crude,
)
