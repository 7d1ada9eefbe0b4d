"""One plain sentence for each term. The sentences state association, never causation."""

import math
from dataclasses import dataclass

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.contrasts import Contrast, compute_contrasts
from logitgui.analysis.increments import IncrementKind, PredictorIncrements
from logitgui.core.formatting import format_list, format_number
from logitgui.data.design import ColumnComponent
from logitgui.data.terms.encoder import TermEncoder
from logitgui.report.interpretability import get_uninterpretable_reason
from logitgui.report.ratios import (
    CoefficientEffect,
    compute_effect,
    format_confidence_level,
    format_increment,
)
from logitgui.stats.model import ParameterRole


@dataclass(frozen=True)
class _Change:
    """A change in one predictor, as "{subject} {verb} twice the odds{baseline}"."""

    subject: str
    verb: str
    baseline: str
    increment: float


def _build_change(
    encoder: TermEncoder, component: ColumnComponent, increments: PredictorIncrements
) -> _Change:
    name = encoder.display_name
    if (variable := encoder.numeric) is None:
        level = encoder.level_labels[component.index + 1]
        return _Change(f"rows with {name} = {level}", "have", encoder.describe_baseline(), 1)
    summary, increment = variable.summary, increments.get_increment(variable)
    is_default = increment == 1 or increments.kind is IncrementKind.ROUND
    if summary.two_valued and not variable.log_transformed and is_default:
        low, high = variable.format_value(summary.low), variable.format_value(summary.high)
        return _Change(f"rows with {name} = {high}", "have", f"{name} = {low}", summary.high - summary.low)
    if variable.log_transformed and is_default:
        return _Change(f"each doubling of {name}", "goes with", "", math.log(2))
    days = " days" if variable.column.is_date else ""
    amount = (
        f"one SD ({format_number(increment)}{days})"
        if increments.kind is IncrementKind.SD
        else format_increment(variable, increment)
    )
    return _Change(f"each rise of {amount} in {variable.label}", "goes with", "", increment)


def _describe_event(analysis: Analysis, coefficient: Contrast) -> str:
    return analysis.family.describe_slope_target(analysis.outcome, coefficient.outcome_class)


def _format_interval(analysis: Analysis, effect: CoefficientEffect) -> str:
    if math.isnan(effect.low):
        return ""
    low, high = map(effect.format_value, (effect.low, effect.high))
    return f" ({format_confidence_level(analysis)} CI {low} to {high})"


def _capitalize_first(text: str) -> str:
    return text[0].upper() + text[1:]


def _describe_main_effect(
    analysis: Analysis, coefficient: Contrast, component: ColumnComponent, increments: PredictorIncrements
) -> str:
    variables = analysis.design.variables
    held_values, enclosing = coefficient.held_values, [variable.name for variable in coefficient.enclosing]
    contrast = _build_change(variables[component.variable], component, increments)
    effect = compute_effect(analysis, coefficient, contrast.increment)
    event, estimate = _describe_event(analysis, coefficient), effect.format_value(effect.estimate)
    if effect.is_ratio:
        association = f"{estimate} times the odds of {event}{_format_interval(analysis, effect)}"
    else:
        direction = "higher" if effect.estimate > 0 else "lower"
        association = (
            f"a {direction} probability of {event}: a change in z of "
            f"{estimate}{_format_interval(analysis, effect)}"
        )
    conditions = [
        held.format_condition() + (" (its mean)" if held.variable.continuous else "") for held in held_values
    ]
    condition = f"where {format_list(conditions)}, " if conditions else ""
    comparison = f", compared with {contrast.baseline}" if contrast.baseline else ""
    adjustment = ", other predictors equal" if len(variables) > 1 + len(held_values) + len(enclosing) else ""
    if enclosing:
        adjustment = f", including any difference in {format_list(enclosing)}{adjustment}"
    return _capitalize_first(
        f"{condition}{contrast.subject} {contrast.verb} {association}{comparison}{adjustment}."
    )


def _describe_interaction(
    analysis: Analysis,
    coefficient: Contrast,
    components: tuple[ColumnComponent, ...],
    increments: PredictorIncrements,
) -> str:
    variables = analysis.design.variables
    # Categorical components first, because a level is the clearer condition.
    by_kind = sorted(components, key=lambda component: variables[component.variable].numeric is not None)
    condition, subject = (_build_change(variables[item.variable], item, increments) for item in by_kind)
    effect = compute_effect(analysis, coefficient, condition.increment * subject.increment)
    amount = effect.format_value(effect.estimate)
    measure, change = (
        ("odds ratio", f"is {amount} times as large")
        if effect.is_ratio
        else ("change in z", f"differs by {amount}")
    )
    comparison = f" against {subject.baseline}" if subject.baseline else ""
    context = (
        f"in {condition.subject} as in those with {condition.baseline}"
        if condition.baseline
        else f"with {condition.subject}"
    )
    if not effect.is_ratio:
        context = context.replace(" as in those with ", " from those with ")
    return (
        f"The {measure} of {_describe_event(analysis, coefficient)} for {subject.subject}{comparison} "
        f"{change}{_format_interval(analysis, effect)} {context}."
    )


def describe_coefficient(analysis: Analysis, coefficient: Contrast, increments: PredictorIncrements) -> str:
    if coefficient.role is ParameterRole.THRESHOLD:
        event = analysis.family.describe_equation(analysis.outcome, coefficient.outcome_class)
        return (
            f"The cutpoint {coefficient.name} is a boundary on the scale of z: a greater z favours {event}."
        )
    if coefficient.column is None:
        event = _describe_event(analysis, coefficient)
        return f"The intercept is z for {event} when every term is 0, with each category at its reference."
    components = analysis.design.columns[coefficient.column].components
    if analysis.fit.penalty and coefficient.estimate == 0:
        event = _describe_event(analysis, coefficient)
        return f"The penalty removed {coefficient.name} from the model of {event}."
    if reason := get_uninterpretable_reason(analysis, coefficient):
        return f"The term {coefficient.name}{coefficient.condition and coefficient.condition + ','} {reason}"
    if len(components) == 1:
        return _describe_main_effect(analysis, coefficient, components[0], increments)
    return _describe_interaction(analysis, coefficient, components, increments)


def describe_coefficients(analysis: Analysis, increments: PredictorIncrements) -> list[str]:
    """Return a sentence for every slope."""
    coefficients = compute_contrasts(analysis)
    return [
        describe_coefficient(analysis, coefficient, increments)
        for coefficient in coefficients
        if coefficient.column is not None
    ]


def _is_inconclusive(analysis: Analysis, coefficient: Contrast) -> bool:
    """Return whether `coefficient` is an interpretable slope whose confidence interval includes 0."""
    if coefficient.column is None or get_uninterpretable_reason(analysis, coefficient):
        return False
    effect = compute_effect(analysis, coefficient, 1)
    return bool(effect.low < (1 if effect.is_ratio else 0) < effect.high)


def describe_strongest_coefficient(analysis: Analysis, increments: PredictorIncrements) -> str:
    """Describe the coefficient with the strongest evidence among those interpretable alone."""
    design, coefficients = analysis.design, compute_contrasts(analysis)
    if analysis.fit.penalty:
        coefficients = tuple(
            candidate for candidate in coefficients if candidate.column is not None and candidate.estimate
        )
    if not coefficients:
        return (
            f"The penalty removed every term from the model of {analysis.outcome.event_phrase}, "
            "so it predicts the same for all rows. A larger C keeps more."
        )

    def get_sort_key(coefficient: Contrast) -> tuple[bool, bool, float]:
        if coefficient.column is None:
            return True, True, 0
        if analysis.fit.penalty:
            sd = PredictorIncrements(IncrementKind.SD).get_column_increment(design, coefficient.column)
            strength = coefficient.estimate * sd
        else:
            strength = coefficient.estimate / coefficient.std_error
        is_uninterpretable = bool(get_uninterpretable_reason(analysis, coefficient))
        return False, is_uninterpretable, -abs(strength) if coefficient.is_estimable else 0

    strongest = min(coefficients, key=get_sort_key)
    caveat = " Chance alone could explain this." if _is_inconclusive(analysis, strongest) else ""
    return describe_coefficient(analysis, strongest, increments) + caveat
