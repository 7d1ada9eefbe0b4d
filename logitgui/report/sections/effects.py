"""Predicted probability along a predictor, and average marginal effects."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import replace

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.request import ResultRequest
from logitgui.core.messages import InputError
from logitgui.report.document.blocks import Block, Paragraph, ParagraphStyle, PlotRow
from logitgui.report.renderers.json import Json
from logitgui.report.sections.section import (
    Chapter,
    Medium,
    Section,
    SectionContext,
    SectionFlag,
    require_predictors,
)
lazy from logitgui.analysis.margins import compute_average_effects
lazy from logitgui.report.effects import EffectView, build_effect_view
lazy from logitgui.report.margins import build_margins_table, describe_change, format_margins_headline


def apply_flags(request: ResultRequest, flags: Namespace, analysis: Analysis) -> ResultRequest:
    """Replace both predictors if either is given, so that a stored one cannot conflict with a flag."""
    names = [name for name in (flags.against, flags.split_by) if name is not None]
    if not names:
        return request
    require_predictors(analysis, names)
    if build_effect_view(analysis, flags.against, flags.split_by, None).split != flags.split_by:
        raise InputError("--split-by needs another predictor than the one that --against names.")
    return replace(request, effect_predictor=flags.against, effect_split=flags.split_by)


def compute_result(context: SectionContext) -> list[EffectView]:
    """Return one view or, for the terminal if the classes do not fit in one view, one per class."""
    analysis, request = context.analysis, context.request
    view = build_effect_view(analysis, request.effect_predictor, request.effect_split, request.effect_class)
    if view.selected_class is None or context.medium is not Medium.TERMINAL:
        return [view]
    return [
        build_effect_view(analysis, view.predictor, view.split, class_name)
        for class_name in analysis.outcome.classes
    ]


def build_blocks(views: Sequence[EffectView], context: SectionContext) -> Iterator[Block]:
    analysis, increments = context.analysis, context.request.increments
    margins_table = build_margins_table(analysis, increments)
    if context.medium is Medium.TERMINAL:
        yield margins_table
        for view in views:
            yield Paragraph(f"{view.headline}\n{view.note}")
            yield from view.tables
        return
    (view,) = views
    yield Paragraph(view.headline)
    yield PlotRow([view.chart])
    yield Paragraph(view.note, ParagraphStyle.NOTE)
    yield from view.tables
    yield Paragraph(format_margins_headline(analysis, increments))
    yield margins_table


def _build_margins_json(analysis: Analysis) -> Json:
    effects = [
        {
            "predictor": effect.variable.name,
            "change": describe_change(effect),
            "class": analysis.outcome.classes[effect.outcome_class],
            "estimate": effect.estimate,
            "std_error": effect.std_error,
            "p_value": effect.p_value,
            "ci_low": effect.low,
            "ci_high": effect.high,
        }
        for effect in compute_average_effects(analysis).effects
    ]
    return {"marginal_effects": effects}


def _build_curves_json(analysis: Analysis, views: Sequence[EffectView]) -> Json:
    """Serialize the curves of `views`, which must differ only in their class."""
    curves = [
        {
            "class": analysis.outcome.classes[curve.outcome_class],
            "group": curve.group or None,
            **dict(zip(("probability", "ci_low", "ci_high"), curve.estimates.tolist(), strict=True)),
            "fifty_percent": [
                {
                    "value": crossing.value,
                    "ci_low": crossing.low,
                    "ci_high": crossing.high,
                    "extrapolated": crossing.is_extrapolated,
                }
                for crossing in curve.median_effective_levels
            ],
        }
        for view in views
        for curve in view.effect_curves.curves
    ]
    view = views[0]
    values = view.effect_curves.names or view.effect_curves.values.tolist()
    return {"effect": {"predictor": view.predictor, "split": view.split, "values": values, "curves": curves}}


def build_json(views: Sequence[EffectView], context: SectionContext) -> Json:
    """Serialize probabilities and effects as fractions, not percentages."""
    return _build_margins_json(context.analysis) | _build_curves_json(context.analysis, views)


SECTION = Section(
    name="effects",
    compute_result=compute_result,
    build_blocks=build_blocks,
    build_json=build_json,
    chapter=Chapter.EFFECTS,
    flags=(
        SectionFlag("--effects", "add average marginal effects, and probability along a predictor"),
        SectionFlag("--against", "the predictor for --effects (default: the strongest)", "COL"),
        SectionFlag("--split-by", "a second predictor for --effects", "COL"),
    ),
    apply_flags=apply_flags,
    required_capabilities=(Capability.PROBABILITIES,),
)
