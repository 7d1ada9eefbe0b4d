"""Average marginal effects as a sentence, a table and a chart."""

import math
from dataclasses import replace

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.increments import (
    DOUBLING,
    ROUND_INCREMENTS,
    IncrementKind,
    PredictorIncrements,
)
from logitgui.analysis.margins import MarginalEffect, compute_average_effects, compute_stepped_effects
from logitgui.core.formatting import format_list, format_number, format_p_value
from logitgui.data.terms.encoder import TermEncoder
from logitgui.report.chart import Axis, Chart
from logitgui.report.content import Cell, ColumnHeading, TextTable, build_number_cell
from logitgui.report.forest import MAX_FOREST_ENTRIES, ForestEntry, build_forest_plot
from logitgui.report.model import P_HEADING
from logitgui.report.ratios import build_limit_headings, format_confidence_level, format_increment


def describe_change(effect: MarginalEffect, kind: IncrementKind = IncrementKind.UNIT) -> str:
    """Describe the change that `effect` is for, whose step is of the given `kind`."""
    variable, level = effect.variable, effect.level
    if numeric := variable.continuous:
        if numeric.log_transformed:
            return f"× {math.exp(effect.step):.12g}"
        is_sd = kind is IncrementKind.SD
        return (
            f"+1 SD ({format_number(effect.step)})" if is_sd else f"+{format_increment(numeric, effect.step)}"
        )
    values = variable.discrete_values
    return f"{values[-1] if variable.numeric else values[level or 0]} vs {values[0]}"


def _format_effect_name(variable: TermEncoder, level: int | None) -> str:
    return (
        f"{variable.display_name}[{variable.level_labels[level or 0]}]"
        if variable.levels
        else variable.display_name
    )


def _compute_effects(analysis: Analysis, increments: PredictorIncrements) -> list[MarginalEffect]:
    """Return the effects for `increments`. A logged predictor keeps the ratio that fits within its range."""
    return compute_stepped_effects(
        analysis, lambda variable: None if variable.log_transformed else increments.get_increment(variable)
    )


def _compute_effect_strength(effect: MarginalEffect) -> float:
    if effect.std_error > 0:
        return abs(effect.estimate) / effect.std_error
    numeric = effect.variable.continuous
    return abs(effect.estimate) * (numeric.summary.sd / effect.step if numeric else 1)


def format_margins_headline(analysis: Analysis, increments: PredictorIncrements = ROUND_INCREMENTS) -> str:
    """Describe the effect with the strongest evidence."""
    effect = max(_compute_effects(analysis, increments), key=_compute_effect_strength, default=None)
    if effect is None or not effect.estimate:
        return "No predictor has an effect that this model can estimate."
    variable, change = effect.variable, describe_change(effect, increments.kind)
    if numeric := variable.continuous:
        rise = (
            f"{100 * math.expm1(effect.step):.6g}%" if numeric.log_transformed else change.removeprefix("+")
        )
        change = (
            "doubling of" if numeric.log_transformed and effect.step == DOUBLING else f"rise of {rise} in"
        )
        subject = f"each {change} {variable.display_name}"
    else:
        subject = f"{variable.display_name} = {change}"
    estimate, low, high = (
        format_number(100 * limit, plus=True) for limit in (effect.estimate, effect.low, effect.high)
    )
    limits = f" ({format_confidence_level(analysis)} CI {low} to {high})"
    return (
        f"On average, {subject} goes with {estimate} percentage points in the probability of "
        f"{analysis.outcome.phrases[effect.outcome_class]}{'' if math.isnan(effect.low) else limits}."
    )


def build_margins_table(analysis: Analysis, increments: PredictorIncrements = ROUND_INCREMENTS) -> TextTable:
    effects, outcome = _compute_effects(analysis, increments), analysis.outcome
    changes = [
        f"{effect.variable.display_name}: {describe_change(effect, increments.kind)}" for effect in effects
    ]
    columns: dict[ColumnHeading, list[Cell]] = {
        ColumnHeading("Change", "A rise in a number, or a level against the reference.", False): [
            _format_effect_name(effect.variable, effect.level) if effect.variable.levels else change
            for effect, change in zip(effects, changes, strict=True)
        ]
    }
    if len(analysis.fit.response.reported_classes) > 1:
        columns[ColumnHeading("Class", numeric=False)] = [
            outcome.class_labels[effect.outcome_class] for effect in effects
        ]
    tooltip = "The change in probability, in percentage points, averaged over the rows used."
    columns[ColumnHeading("Effect", tooltip)] = [
        build_number_cell(100 * effect.estimate) for effect in effects
    ]
    if analysis.has_capability(Capability.INTERVALS):
        error = ColumnHeading("SE", "Standard error: how far the effect varies between samples.")
        low, high = build_limit_headings(analysis, "effect")
        columns[error] = [build_number_cell(100 * effect.std_error) for effect in effects]
        columns[P_HEADING] = [build_number_cell(effect.p_value, format_p_value) for effect in effects]
        columns[low] = [build_number_cell(100 * effect.low) for effect in effects]
        columns[high] = [build_number_cell(100 * effect.high) for effect in effects]
    title = f"Average marginal effects on {outcome.event_phrase}"
    return replace(
        TextTable.from_columns(title, columns, _format_note(analysis)), row_tooltips=dict(enumerate(changes))
    )


def _format_note(analysis: Analysis) -> str:
    method = (
        analysis.get_unsupported_reason(Capability.INTERVALS)
        or f"{format_confidence_level(analysis)} intervals by the delta method."
    )
    note = "In percentage points. A number's rise is in its own units, and a level is against its reference."
    names = [_format_effect_name(*pair) for pair in compute_average_effects(analysis).inestimable]
    inestimable_text = (
        f" No estimate for {format_list(names, 2)}: it needs a redundant term or an empty cell."
    )
    note = f"{note} {analysis.family.describe_probabilities(analysis.outcome)}".rstrip()
    return f"{note} {method}{inestimable_text if names else ''}"


def build_margins_chart(analysis: Analysis) -> Chart:
    """Plot the strongest effects, with continuous predictors per SD so that all use one axis."""
    effects = compute_stepped_effects(analysis, lambda variable: variable.summary.sd)
    leading = set(sorted(effects, key=_compute_effect_strength, reverse=True)[:MAX_FOREST_ENTRIES])
    entries = [_build_forest_entry(effect) for effect in effects if effect in leading]
    count_suffix = "" if len(entries) == len(effects) else f" ({len(entries)} of {len(effects):,})"
    title, by_class = (
        f"Effects, with numbers per SD{count_suffix}",
        len(analysis.fit.response.reported_classes) > 1,
    )
    return build_forest_plot(analysis, title, Axis("Percentage points"), entries, by_class=by_class)


def _build_forest_entry(effect: MarginalEffect) -> ForestEntry:
    name, scale = _format_effect_name(effect.variable, effect.level), 100
    suffix = ": +1 SD" if effect.variable.continuous else ""
    return ForestEntry(
        name, effect.outcome_class, scale * effect.estimate, scale * effect.low, scale * effect.high, suffix
    )
