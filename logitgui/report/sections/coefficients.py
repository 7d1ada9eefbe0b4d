"""The equation, the coefficient table and the forest plot."""

from argparse import Namespace
from dataclasses import asdict, replace

from logitgui import __version__
from logitgui.analysis.analysis import Analysis
from logitgui.analysis.increments import IncrementKind, PredictorIncrements
from logitgui.analysis.request import ResultRequest
from logitgui.analysis.summary import Coefficient, compute_estimates, compute_fit_statistics
from logitgui.core.formatting import quote_name
from logitgui.core.messages import InputError
from logitgui.report.document.blocks import Block, Paragraph, ParagraphStyle, PlotRow
from logitgui.report.model import collect_notices
from logitgui.report.ratios import compute_effect, is_effect
from logitgui.report.renderers.json import Json, build_notices_json
from logitgui.report.sections.section import (
    Chapter,
    Medium,
    Section,
    SectionContext,
    SectionFlag,
    get_analysis,
)
from logitgui.stats.model import ParameterRole
lazy from logitgui.report.coefficients import build_coefficient_table, build_forest_chart, format_equations

_FLAG_KINDS = IncrementKind.ROUND, IncrementKind.UNIT, IncrementKind.SD


def build_blocks(analysis: Analysis, context: SectionContext) -> list[Block]:
    increments = context.request.increments
    table = build_coefficient_table(analysis, increments)
    if context.medium is Medium.TERMINAL:
        return [table]
    equations = (line.replace("\n    ", " ") for line in format_equations(analysis))
    return [
        Paragraph("Equation", ParagraphStyle.SUBHEADING),
        *(Paragraph(equation, ParagraphStyle.EQUATION) for equation in equations),
        table,
        PlotRow([build_forest_chart(analysis, increments)]),
    ]


def build_coefficient_json(analysis: Analysis, coefficient: Coefficient) -> Json:
    effect = compute_effect(analysis, coefficient)
    label = analysis.family.get_slope_label(analysis.outcome, coefficient.outcome_class)
    return {
        **({"class": label} if label else {}),
        "term": coefficient.name,
        "estimate": coefficient.estimate,
        "std_error": coefficient.std_error,
        "p_value": coefficient.p_value,
        "ci_low": coefficient.low,
        "ci_high": coefficient.high,
        **({"odds_ratio": effect.estimate} if effect.is_ratio and is_effect(analysis, coefficient) else {}),
    }


def build_model_json(analysis: Analysis) -> Json:
    """Serialize the method, the fit statistics and the coefficients."""
    model, estimate_set = analysis.fit, compute_estimates(analysis)
    fit_statistics = asdict(compute_fit_statistics(analysis))
    r_squared = {name: fit_statistics.pop(name) for name in ("mcfadden", "cox_snell", "nagelkerke", "tjur")}

    def serialize_roles(*roles: ParameterRole) -> list[Json]:
        return [
            build_coefficient_json(analysis, entry)
            for entry in estimate_set.coefficients
            if entry.role in roles
        ]

    return {
        "version": __version__,
        "family": analysis.family.name,
        "method": model.method,
        "link": model.link,
        **(asdict(model.penalty) if model.penalty else {}),
        "outcome": analysis.outcome.name,
        "event": analysis.outcome.event,
        "classes": analysis.outcome.classes,
        "rows_used": analysis.cases.row_count,
        "cases": analysis.cases.case_count,
        **fit_statistics,
        "r_squared": r_squared,
        "intervals": estimate_set.intervals,
        "level": analysis.spec.level,
        "coefficients": serialize_roles(ParameterRole.INTERCEPT, ParameterRole.SLOPE),
        **({"cutpoints": cutpoints} if (cutpoints := serialize_roles(ParameterRole.THRESHOLD)) else {}),
        "notices": build_notices_json(collect_notices(analysis)),
    }


def apply_flags(request: ResultRequest, flags: Namespace, analysis: Analysis) -> ResultRequest:
    if flags.per is None:
        return request
    if flags.per not in _FLAG_KINDS:
        raise InputError(f"--per must be round, unit or sd, not {quote_name(flags.per)}.")
    return replace(request, increments=PredictorIncrements(IncrementKind(flags.per)))


SECTION = Section(
    name="coefficients",
    compute_result=get_analysis,
    build_blocks=build_blocks,
    build_json=lambda analysis, context: build_model_json(analysis),
    collect_notices=collect_notices,
    chapter=Chapter.MODEL,
    is_printed_by_default=True,
    flags=(
        SectionFlag("--per", "the step of each odds ratio in tables: round (default), unit or sd", "STEP"),
    ),
    apply_flags=apply_flags,
)
