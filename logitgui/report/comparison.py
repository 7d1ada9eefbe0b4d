"""Two models side by side."""

import math
from dataclasses import dataclass

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.comparison import ModelComparison, NestedModelTest
from logitgui.analysis.contrasts import compute_contrasts
from logitgui.analysis.increments import ROUND_INCREMENTS, UNIT_INCREMENTS, IncrementKind, PredictorIncrements
from logitgui.analysis.summary import Coefficient, compute_estimates, compute_fit_statistics
from logitgui.core.formatting import (
    format_count,
    format_fixed,
    format_list,
    format_p_phrase,
    format_p_value,
    quote_name,
)
from logitgui.core.messages import Notice
from logitgui.report.coefficients import (
    INCREMENT_HEADING,
    build_increment_cell,
    get_coefficient_increment,
    has_increment_column,
)
from logitgui.report.content import Cell, ColumnHeading, Metric, NumberCell, TextTable, build_number_cell
from logitgui.report.model import (
    FIT_STATISTIC_LABELS,
    format_model_name,
    format_test_name,
    get_test_statistic,
)
from logitgui.report.ratios import compute_effect, format_confidence_level, has_odds_ratios, is_effect

_MIN_AIC_DIFFERENCE = 2
_COMPARED_STATISTICS = ("log_likelihood", "deviance", "aic", "bic", "mcfadden", "nagelkerke")
_INCREMENT_NOTES = {
    IncrementKind.ROUND: "For a rise of 1 in each term, or as under Per.",
    IncrementKind.UNIT: "For a rise of 1 in each term.",
    IncrementKind.SD: "For a rise of 1 SD in each number.",
    IncrementKind.STEP: "For the steps chosen on the Model page.",
}


@dataclass(frozen=True)
class ComparisonView:
    headline: str
    metrics: tuple[Metric, ...]
    notices: tuple[Notice, ...]
    tables: tuple[TextTable, TextTable]  # The fit, and the coefficients.


def build_comparison_view(
    comparison: ModelComparison, increments: PredictorIncrements = ROUND_INCREMENTS
) -> ComparisonView:
    tables = _build_fit_table(comparison), _build_coefficient_table(comparison, increments)
    return ComparisonView(
        _format_headline(comparison), _build_metrics(comparison), _build_notices(comparison), tables
    )


def _compute_difference(comparison: ModelComparison, statistic: str) -> float:
    """Return `statistic` of the current model minus that of the pinned model."""
    return float(
        getattr(compute_fit_statistics(comparison.current), statistic)
        - getattr(compute_fit_statistics(comparison.pinned), statistic)
    )


def _format_headline(comparison: ModelComparison) -> str:
    name, nested_test = quote_name(comparison.name), comparison.nested_test
    if comparison.incomparable_reason:
        return f"{comparison.incomparable_reason} Their fit cannot be compared."
    if comparison.pinned is comparison.current:
        return f"The current model is {name}. Change it on the left to see the two side by side."
    if isinstance(nested_test, NestedModelTest):
        return _format_nested_headline(comparison, nested_test)
    if math.isnan(difference := _compute_difference(comparison, "aic")):
        is_penalized = comparison.pinned.fit.penalty or comparison.current.fit.penalty
        reason = "A penalised fit has no AIC or likelihood-ratio test." if is_penalized else nested_test
        return f"{reason} Compare the two under Performance."
    if abs(difference) < _MIN_AIC_DIFFERENCE:
        return f"By AIC there is little to choose between the current model and {name}. {nested_test}"
    better, worse = ("the current model", name) if difference < 0 else (name, "the current model")
    return f"By AIC, {better} is better than {worse}, by {format_fixed(abs(difference), 1)}. {nested_test}"


def _format_nested_headline(comparison: ModelComparison, nested_test: NestedModelTest) -> str:
    name, test = quote_name(comparison.name), nested_test.test
    if not test.df:
        return f"The current model and {name} have equivalent terms, so there is nothing to test."
    larger, smaller = (
        ("The current model", name)
        if nested_test.larger is comparison.current
        else (name, "the current model")
    )
    smaller_terms = {term.name: len(term.columns) for term in nested_test.smaller.design.terms}
    added = [
        term.name
        for term in nested_test.larger.design.terms
        if smaller_terms.get(term.name) != len(term.columns)
    ]
    statistic = format_fixed(get_test_statistic(nested_test.larger, test))
    statistic_name = "F" if math.isfinite(nested_test.larger.fit.residual_df) else "chi-square"
    verdict = "fits better than" if test.p_value < 0.05 else "does not fit clearly better than"
    return (
        f"{larger}, with {format_list(added, 3) or 'more terms'}, {verdict} {smaller} "
        f"({statistic_name} {statistic}, df {test.df}, {format_p_phrase(test.p_value)})."
    )


def _build_metrics(comparison: ModelComparison) -> tuple[Metric, ...]:
    row_count = format_count(comparison.current.cases.row_count)
    metrics = [Metric("Shared rows", row_count, "Both models are fitted to just these rows.")]
    for statistic in () if comparison.incomparable_reason else ("aic", "bic"):
        if not math.isnan(difference := _compute_difference(comparison, statistic)):
            name = statistic.upper()
            tooltip = f"The current {name} less the pinned one. Below zero favours the current model."
            metrics.append(Metric(f"Change in {name}", format_fixed(difference, 1, plus=True), tooltip))
    nested_test = comparison.nested_test
    if isinstance(nested_test, NestedModelTest) and nested_test.test.df:
        tooltip = "How often the larger model would gain this much if its extra terms meant nothing."
        metrics.append(
            Metric(
                f"{format_test_name(nested_test.larger)} p", format_p_value(nested_test.test.p_value), tooltip
            )
        )
    return tuple(metrics)


def _build_notices(comparison: ModelComparison) -> tuple[Notice, ...]:
    notices, (pinned, current) = [], comparison.separate_row_counts
    if (pinned, current) != (comparison.pinned.cases.row_count, comparison.current.cases.row_count):
        shared_rows = format_count(comparison.current.cases.row_count, "row")
        text = (
            f"Both are fitted again to the {shared_rows} that they share. "
            f"Alone, {quote_name(comparison.name)} uses {pinned:,} and the current model {current:,}."
        )
        notices.append(Notice("shared-rows", text))
    nested_test = comparison.nested_test
    if isinstance(nested_test, NestedModelTest) and nested_test.is_firth and nested_test.test.df:
        text = "The test is of Firth's penalised likelihood, so it differs from the change in deviance."
        notices.append(Notice("firth-test", text))
    return tuple(notices)


def _build_fit_table(comparison: ModelComparison) -> TextTable:
    models = comparison.pinned, comparison.current
    coefficient_counts = [
        sum(item.estimate != 0 for item in compute_estimates(model).coefficients)
        if model.fit.penalty
        else model.fit.degrees_of_freedom
        for model in models
    ]
    rows: list[list[Cell]] = [
        ["Coefficients", *(build_number_cell(item, format_count) for item in coefficient_counts)]
    ]
    tooltips = {0: "How many the model estimates, with the intercept and without any that a penalty removed."}
    for field in () if comparison.incomparable_reason else _COMPARED_STATISTICS:
        values = [getattr(compute_fit_statistics(item), field) for item in models]
        if not all(map(math.isnan, values)):
            name, tooltips[len(rows)] = FIT_STATISTIC_LABELS[field]
            digits = 3 if "R²" in name else 2
            rows.append(
                [name, *("" if math.isnan(x) else NumberCell(x, format_fixed(x, digits)) for x in values)]
            )
    headings = [
        ColumnHeading("Measure", numeric=False),
        ColumnHeading(comparison.name, "The pinned model."),
        ColumnHeading("Current"),
    ]
    pinned, current = map(format_model_name, models)
    note = f"Both: {current}." if pinned == current else f"{comparison.name}: {pinned}. Current: {current}."
    return TextTable("Fit side by side", headings, rows, note, row_tooltips=tooltips)


def _index_coefficients(analysis: Analysis) -> dict[str, Coefficient]:
    outcome = analysis.outcome
    return {
        f"{label}: {coefficient.name}{coefficient.condition}"
        if (label := analysis.family.get_slope_label(outcome, coefficient.outcome_class))
        else coefficient.name + coefficient.condition: coefficient
        for coefficient in compute_contrasts(analysis)
        if is_effect(analysis, coefficient)
    }


def _build_estimate_cells(
    analysis: Analysis, coefficient: Coefficient | None, increment: float
) -> list[Cell]:
    """Return the estimate cell and, unless the fit is penalized, the interval cell."""
    cells: list[Cell] = ["", ""]
    if coefficient is not None:
        effect = compute_effect(analysis, coefficient, increment)
        cells = [
            build_number_cell(effect.estimate, effect.format_value),
            f"{effect.format_value(effect.low)} to {effect.format_value(effect.high)}",
        ]
    return cells if analysis.has_capability(Capability.INTERVALS) else cells[:1]


def _build_coefficient_table(comparison: ModelComparison, increments: PredictorIncrements) -> TextTable:
    """Tabulate both models with one increment per row, which is 1 unless both have odds ratios."""
    models = (comparison.name, comparison.pinned), ("Current", comparison.current)
    are_ratios = all(has_odds_ratios(item) for _, item in models)
    increments = increments if are_ratios else UNIT_INCREMENTS
    sides = [(name, analysis, _index_coefficients(analysis)) for name, analysis in models]
    terms = {
        term: get_coefficient_increment(model, item, increments)
        for _, model, by_name in sides
        for term, item in by_name.items()
    }
    columns: dict[ColumnHeading, list[Cell]] = {ColumnHeading("Term", numeric=False): [*terms]}
    if any(has_increment_column(model, increments) for _, model in models):
        columns[INCREMENT_HEADING] = [
            build_increment_cell(increment, increments) for increment in terms.values()
        ]
    rows = [
        [
            *leading_cells,
            *(
                cell
                for _, model, by_name in sides
                for cell in _build_estimate_cells(model, by_name.get(term), increment)
            ),
        ]
        for (term, increment), *leading_cells in zip(terms.items(), *columns.values(), strict=True)
    ]
    headings, kinds = list(columns), []
    for name, analysis, _ in sides:
        kinds.append("odds ratios" if has_odds_ratios(analysis) else "changes in z")
        headings.append(ColumnHeading(name, f"As {kinds[-1]}."))
        if analysis.has_capability(Capability.INTERVALS):
            level = format_confidence_level(analysis)
            headings.append(ColumnHeading(f"{level} CI", f"The confidence interval in {name}."))
    notes = [_INCREMENT_NOTES[increments.kind if INCREMENT_HEADING in columns else IncrementKind.UNIT]]
    if kinds[0] != kinds[1]:
        notes.append(f"{comparison.name} as {kinds[0]}, the current model as {kinds[1]}.")
    if recoded := _find_changed_references(comparison.pinned, comparison.current):
        notes.append(f"The reference for {format_list(recoded)} differs, so those rows do not match.")
    encoders = [variable for _, model in models for variable in model.design.variables]
    if curves := {encoder.label: None for encoder in encoders if not encoder.has_interpretable_coefficients}:
        notes.append(f"Not listed, as no single number describes a curve: {format_list(list(curves))}.")
    title = "Odds ratios" if are_ratios else "Coefficients"
    unmatched_rows = frozenset(
        index for index, term in enumerate(terms) if not all(term in by_name for *_, by_name in sides)
    )
    if unmatched_rows:
        notes.append("Terms in bold are in only one of the two models.")
    return TextTable(f"{title} side by side", headings, rows, " ".join(notes), unmatched_rows)


def _find_changed_references(first: Analysis, second: Analysis) -> list[str]:
    def get_references(analysis: Analysis) -> dict[str, str]:
        levels = {
            variable.name: variable.levels[0] for variable in analysis.design.variables if variable.levels
        }
        return levels | {analysis.outcome.name: analysis.outcome.classes[0]}

    first_references, second_references = get_references(first), get_references(second)
    return [name for name, level in first_references.items() if second_references.get(name, level) != level]
