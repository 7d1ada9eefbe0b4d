"""The coefficients as a table, an equation and a forest plot."""

import math

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.contrasts import Contrast, compute_contrasts
from logitgui.analysis.increments import DOUBLING, IncrementKind, PredictorIncrements
from logitgui.analysis.spec import IntervalMethod
from logitgui.analysis.summary import Coefficient, compute_estimates
from logitgui.core.formatting import (
    MINUS,
    format_exact,
    format_fixed,
    format_list,
    format_number,
    format_p_value,
)
from logitgui.report.chart import Axis, Chart, Scale
from logitgui.report.content import Cell, ColumnHeading, TextTable, build_number_cell
from logitgui.report.forest import MAX_FOREST_ENTRIES, ForestEntry, build_forest_plot
from logitgui.report.model import P_HEADING, format_model_name
from logitgui.report.ratios import (
    build_limit_headings,
    compute_effect,
    format_confidence_level,
    has_odds_ratios,
    is_effect,
)
from logitgui.report.study_design import format_error_note
from logitgui.stats.model import ParameterRole
from logitgui.stats.options import FitMethod
lazy from logitgui.analysis.spline_effects import compute_spline_effects
lazy from logitgui.report.splines import build_spline_chart

_MAX_LISTED_REFERENCES = 5

_TERM_HEADING = ColumnHeading("Term", "A predictor, one of its levels, or a product.", numeric=False)
_ESTIMATE_HEADING = ColumnHeading("Estimate", "The change in z for a rise of 1 in the term.")
_STD_ERROR_HEADING = ColumnHeading("SE", "Standard error: how far the estimate varies between samples.")
_WALD_HEADING = ColumnHeading(
    "Wald z", "The estimate divided by its SE, from which p comes. SPSS shows its square."
)
_WALD_T_HEADING = ColumnHeading("Wald t", "The estimate divided by its SE, from which p comes.")
INCREMENT_HEADING = ColumnHeading("Per", "The rise in the term that the odds ratio is for.")
_ODDS_RATIO_HEADING = ColumnHeading("Odds ratio", "What the odds are multiplied by. 1 means no association.")


def format_equations(analysis: Analysis) -> list[str]:
    """Format each linear predictor z with one term per line, followed by the probability formula."""
    outcome, family, lines = analysis.outcome, analysis.family, []
    coefficients = compute_estimates(analysis).coefficients
    cutpoints = [entry for entry in coefficients if entry.role is ParameterRole.THRESHOLD]
    for code in analysis.fit.slope_classes:
        digits = _count_required_digits(analysis.fit.equation_intercepts[code - 1])
        entries = [entry for entry in coefficients if entry.outcome_class == code]
        intercepts = [entry.estimate for entry in entries if entry.role is ParameterRole.INTERCEPT]
        terms = "".join(
            f"\n    {MINUS if entry.estimate < 0 else '+'} "
            f"{format_number(abs(entry.estimate), digits)} × {entry.name}"
            for entry in entries
            if entry.role is ParameterRole.SLOPE and entry.estimate
        )
        terms += f"\n    + {offset.display_name}" if (offset := analysis.design.offset) else ""
        label = family.get_slope_label(outcome, code)
        formula = format_number(intercepts[0], digits) + terms if intercepts else terms.lstrip("\n +") or "0"
        lines.append(f"z{label and f'[{label}]'} = {formula}")
        lines += [f"cutpoint {entry.name} = {format_number(entry.estimate, digits)}" for entry in cutpoints]
    return [*lines, *family.format_probability_formulas(outcome, analysis.fit.link)]


def _count_required_digits(intercept: float) -> int:
    """Return the significant digits needed for z: a large `intercept` cancels against large terms."""
    return min(15, 4 + int(math.log10(max(1, abs(intercept) / 10))))


def get_coefficient_increment(
    analysis: Analysis, coefficient: Coefficient, increments: PredictorIncrements
) -> float:
    """Return the increment that the odds ratio of `coefficient` is for; 1 if there is no odds ratio."""
    if coefficient.column is None or not has_odds_ratios(analysis):
        return 1
    return increments.get_column_increment(analysis.design, coefficient.column)


def has_increment_column(analysis: Analysis, increments: PredictorIncrements) -> bool:
    """Return whether a table of odds ratios names the increments, as it does unless all default to 1."""
    if not has_odds_ratios(analysis) or increments.kind is IncrementKind.UNIT:
        return False
    return increments.kind is not IncrementKind.ROUND or any(
        get_coefficient_increment(analysis, contrast, increments) != 1
        for contrast in compute_contrasts(analysis)
        if is_effect(analysis, contrast)
    )


def build_increment_cell(increment: float, increments: PredictorIncrements) -> Cell:
    if increment == DOUBLING:
        return "doubling"
    is_exact = increment == 1 or (
        increments.kind is not IncrementKind.SD and float(f"{increment:.10g}") == increment
    )
    return build_number_cell(increment, format_exact if is_exact else format_number)


def format_contrast_label(contrast: Contrast) -> str:
    """Return the row label, such as "drug[yes], at age = 64.7"."""
    if contrast.role is ParameterRole.THRESHOLD:
        return f"Cutpoint {contrast.name}"
    return contrast.name + contrast.condition + ("" if contrast.is_estimable else " (not estimable)")


def build_coefficient_table(analysis: Analysis, increments: PredictorIncrements) -> TextTable:
    """Build a table with one row per entry of `compute_contrasts(analysis)`."""
    estimate_set, outcome = compute_estimates(analysis), analysis.outcome
    coefficients = compute_contrasts(analysis)
    columns: dict[ColumnHeading, list[Cell]] = {}
    if len(analysis.fit.slope_classes) > 1:
        class_heading = ColumnHeading("Class", f"Against {outcome.phrases[0]}.", numeric=False)
        columns[class_heading] = [
            outcome.class_labels[coefficient.outcome_class] for coefficient in coefficients
        ]
    columns[_TERM_HEADING] = list(map(format_contrast_label, coefficients))
    columns[_ESTIMATE_HEADING] = [build_number_cell(coefficient.estimate) for coefficient in coefficients]
    if estimate_set.intervals:
        columns[_STD_ERROR_HEADING] = [
            build_number_cell(coefficient.std_error) for coefficient in coefficients
        ]
        # Firth's profiled p-values do not follow from this statistic.
        if estimate_set.intervals is IntervalMethod.WALD or analysis.fit.method is not FitMethod.FIRTH:
            columns[_WALD_T_HEADING if math.isfinite(analysis.fit.residual_df) else _WALD_HEADING] = [
                build_number_cell(coefficient.estimate / coefficient.std_error, format_fixed)
                for coefficient in coefficients
            ]
        columns[P_HEADING] = [
            build_number_cell(coefficient.p_value, format_p_value) for coefficient in coefficients
        ]
    columns |= _build_effect_columns(analysis, increments)
    for row, entry in enumerate(coefficients):
        for heading, cells in () if entry.is_estimable else columns.items():
            cells[row] = "" if heading.numeric else cells[row]
    return TextTable.from_columns(
        f"Coefficients for {outcome.event_phrase}", columns, _format_coefficient_note(analysis)
    )


def _build_effect_columns(
    analysis: Analysis, increments: PredictorIncrements
) -> dict[ColumnHeading, list[Cell]]:
    """Return the odds ratios with their limits, or for another link the limits of the estimates."""
    estimate_set, has_ratios = compute_estimates(analysis), has_odds_ratios(analysis)
    contrasts = compute_contrasts(analysis)
    row_increments = [get_coefficient_increment(analysis, entry, increments) for entry in contrasts]
    effects = [compute_effect(analysis, *pair) for pair in zip(contrasts, row_increments, strict=True)]
    columns: dict[ColumnHeading, list[Cell]] = {}
    if has_increment_column(analysis, increments):
        columns[INCREMENT_HEADING] = [
            build_increment_cell(increment, increments) for increment in row_increments
        ]
    if has_ratios:
        columns[_ODDS_RATIO_HEADING] = [
            build_number_cell(entry.estimate, entry.format_value) for entry in effects
        ]
    if estimate_set.intervals:
        low, high = build_limit_headings(analysis, "odds ratio" if has_ratios else "estimate")
        columns[low] = [build_number_cell(entry.low, entry.format_value) for entry in effects]
        columns[high] = [build_number_cell(entry.high, entry.format_value) for entry in effects]
    for row, entry in enumerate(contrasts):
        if has_ratios and not is_effect(analysis, entry):
            for cells in columns.values():
                cells[row] = ""
    return columns


def _format_coefficient_note(analysis: Analysis) -> str:
    baselines = [variable.describe_baseline() for variable in analysis.design.variables if variable.levels]
    references = format_list(baselines, _MAX_LISTED_REFERENCES)
    prefix = f"{format_model_name(analysis)}. " + (f"Levels are against {references}. " if references else "")
    if has_odds_ratios(analysis) and any(column.is_basis_function for column in analysis.design.columns):
        prefix += "A spline has a curve of odds ratios, not one for each coefficient. "
    if any(contrast.held_values for contrast in compute_contrasts(analysis)):
        prefix += "A row with “at” is the effect at that level or mean, and not the equation's coefficient. "
    return prefix + format_interval_note(analysis)


def format_interval_note(analysis: Analysis) -> str:
    """Describe the intervals and an ordinal model's direction, or return why there are no intervals."""
    kind, prefix = compute_estimates(analysis).intervals, ""
    if kind is None:
        return analysis.get_unsupported_reason(Capability.INTERVALS)
    name = "profile-likelihood" if kind is IntervalMethod.PROFILE else "Wald"
    subject = " of the odds ratios" if has_odds_ratios(analysis) else ""
    if analysis.has_capability(Capability.CLASS_ORDER):
        prefix += (
            "Odds ratios are of a higher class. " if subject else "A positive slope means higher classes. "
        )
    return (
        f"{prefix}{format_confidence_level(analysis)} {name} intervals{subject}{format_error_note(analysis)}."
    )


def build_forest_chart(analysis: Analysis, increments: PredictorIncrements) -> Chart:
    """Plot the terms in model order, keeping those with the smallest p-values if there are too many."""
    terms = [coefficient for coefficient in compute_contrasts(analysis) if is_effect(analysis, coefficient)]
    if not terms and (spline_effects := compute_spline_effects(analysis)):  # The plot would be empty.
        return build_spline_chart(analysis, spline_effects[0])
    by_significance = sorted(
        terms,
        key=lambda coefficient: (
            coefficient.estimate == 0 if math.isnan(coefficient.p_value) else coefficient.p_value
        ),
    )
    leading = set(by_significance[:MAX_FOREST_ENTRIES])
    entries = [
        _build_forest_entry(analysis, coefficient, increments)
        for coefficient in terms
        if coefficient in leading
    ]
    title = f"Forest plot for {analysis.outcome.event_phrase}" + (
        "" if len(entries) == len(terms) else f" ({len(entries)} of {len(terms):,} terms)"
    )
    increment_suffix = {
        IncrementKind.ROUND: "",
        IncrementKind.UNIT: "",
        IncrementKind.SD: " per SD",
        IncrementKind.STEP: " per 1, or as named",
    }[increments.kind]
    x = Axis(f"Odds ratio{increment_suffix}", Scale.LOG) if has_odds_ratios(analysis) else Axis("Change in z")
    return build_forest_plot(analysis, title, x, entries, by_class=len(analysis.fit.slope_classes) > 1)


def _build_forest_entry(
    analysis: Analysis, coefficient: Contrast, increments: PredictorIncrements
) -> ForestEntry:
    increment = get_coefficient_increment(analysis, coefficient, increments)
    effect = compute_effect(analysis, coefficient, increment)
    is_named = increments.kind is not IncrementKind.SD and increment != 1
    amount = "doubling" if increment == DOUBLING else f"{increment:,.10g}"
    suffix = f" per {amount}" if is_named else ""
    return ForestEntry(
        coefficient.name + coefficient.condition,
        coefficient.outcome_class,
        effect.estimate,
        effect.low,
        effect.high,
        suffix,
    )
