"""The publication table of effects: levels under their variable, reference rows, counts and intervals."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.contrasts import Contrast, compute_contrasts
from logitgui.analysis.crude import compute_crude_estimates
from logitgui.analysis.increments import DOUBLING, IncrementKind, PredictorIncrements
from logitgui.analysis.summary import compute_estimates, compute_term_tests
from logitgui.core.formatting import format_count, format_fixed, format_number, format_p_value
from logitgui.data.design import Term
from logitgui.report.coefficients import format_interval_note, get_coefficient_increment
from logitgui.report.content import Cell, ColumnHeading, TextTable, build_number_cell
from logitgui.report.interpretability import get_uninterpretable_reason
from logitgui.report.model import P_HEADING, format_model_name
from logitgui.report.ratios import (
    CoefficientEffect,
    compute_effect,
    format_confidence_level,
    format_increment,
    has_odds_ratios,
)

INDENT = "\N{EM SPACE}"
_MAX_DECIMALS = 6
_MAX_TEST_OPERATION_COUNT = 2e10  # Per Newton step of all overall tests, each of which refits the model.


@dataclass(frozen=True)
class EffectRow:
    label: str
    counts: str = ""
    contrast: Contrast | None = None
    effect: CoefficientEffect | None = None
    p_value: float = math.nan  # Of `contrast`, or on a variable's heading row of all its terms.
    crude_effect: CoefficientEffect | None = None
    crude_p_value: float = math.nan
    placeholder: str = ""  # Shown in place of a missing `effect`.
    is_reference: bool = False
    is_class_heading: bool = False


@dataclass(frozen=True)
class EffectTable:
    """`rows` holds the numbers behind each row of `table`."""

    table: TextTable
    rows: Sequence[EffectRow]
    is_ratio: bool


def format_effect(effect: CoefficientEffect) -> str:
    """Format the estimate and its limits with matching decimals, as in "1.12 (0.74 to 1.71)"."""
    values = [value for value in (effect.estimate, effect.low, effect.high) if not math.isnan(value)]
    if not values:
        return ""
    # Two significant digits of the estimate and of the distance from no effect, and one of the lower limit.
    scales = [max(abs(value - effect.is_ratio) for value in values) * (2 if effect.is_ratio else 1)]
    scales += [effect.estimate, 10 * min(values)] if effect.is_ratio else []
    decimals = max([2, *(1 - math.floor(math.log10(scale)) for scale in scales if 0 < scale < math.inf)])

    def format_value(value: float) -> str:
        if abs(value) >= 1e6 or (decimals > _MAX_DECIMALS and abs(value) < 0.5):
            return format_number(value)
        return format_fixed(value, min(decimals, 12) if abs(value) < 9.995 else int(abs(value) < 99.95))

    estimate, *limits = map(format_value, values)
    return f"{estimate} ({' to '.join(limits)})" if limits else estimate


class _RowBuilder:
    def __init__(self, analysis: Analysis, increments: PredictorIncrements, has_crude: bool) -> None:
        self._analysis, self._increments, self._design = analysis, increments, analysis.design
        self._matrix = analysis.build_matrix()
        self._contrasts: dict[tuple[int | None, int], list[Contrast]] = defaultdict(list)
        for contrast in compute_contrasts(analysis):
            self._contrasts[contrast.column, contrast.outcome_class].append(contrast)
        crude_contrasts = compute_crude_estimates(analysis).contrasts if has_crude else ()
        self._crude = {(item.column, item.outcome_class): item for item in crude_contrasts}
        test_count = sum(len(term.columns) > 1 for term in self._design.terms)
        operation_count = test_count * len(analysis.cases.rows) * analysis.fit.coef.size**2
        self.are_tests_skipped = operation_count > _MAX_TEST_OPERATION_COUNT
        self._tests = {} if self.are_tests_skipped else compute_term_tests(analysis, min_column_count=2)

    def iterate_term_rows(self, term: Term, outcome_class: int) -> Iterator[EffectRow]:
        variables = [self._design.variables[index] for index in term.variables]
        variable, numeric = variables[0], variables[0].numeric
        p_value = self._tests[term].p_value if term in self._tests else math.nan
        is_main_effect = len(variables) == 1
        heading = EffectRow(variable.display_name if is_main_effect else term.name, p_value=p_value)
        is_logarithm = numeric is not None and numeric.log_transformed
        if not all(item.has_interpretable_coefficients for item in variables):
            yield replace(heading, placeholder="a curve: see Splines")
        elif is_main_effect and len(variable.discrete_values) > 1 and not is_logarithm:
            counts = self._format_level_counts(term.variables[0], outcome_class)
            reference, *levels = variable.discrete_values
            increment = numeric.summary.high - numeric.summary.low if numeric else 1
            yield heading
            yield EffectRow(INDENT + reference, counts[0], placeholder="reference", is_reference=True)
            for column, level, text in zip(term.columns, levels, counts[1:], strict=True):
                row = EffectRow(INDENT + level, text)
                yield from self._iterate_column_rows(row, column, outcome_class, increment)
        else:
            indent = INDENT if len(term.columns) > 1 else ""
            if indent:
                yield heading
            for column in term.columns:
                contrasts = self._contrasts[column, outcome_class]
                increment = (
                    get_coefficient_increment(self._analysis, contrasts[0], self._increments)
                    if contrasts
                    else 1
                )
                row = EffectRow(indent + self._format_column_label(column, increment))
                yield from self._iterate_column_rows(row, column, outcome_class, increment)

    def _format_column_label(self, column: int, increment: float) -> str:
        design_column = self._design.columns[column]
        name, components = design_column.name, design_column.components
        numeric = self._design.variables[components[0].variable].numeric
        if len(components) > 1 or numeric is None:
            return name if increment == 1 else f"{name}, per {format_number(increment)}"
        if numeric.log_transformed and increment == DOUBLING:
            return f"{numeric.display_name}, per doubling"
        if self._increments.kind is IncrementKind.SD and increment != 1:
            return f"{name}, per SD ({format_number(increment)})"
        return f"{name}, per {format_increment(numeric, increment)}"

    def _iterate_column_rows(
        self, row: EffectRow, column: int, outcome_class: int, increment: float
    ) -> Iterator[EffectRow]:
        """Yield `row` with its effect, or followed by one row for each value of a modifying predictor."""
        analysis, contrasts = self._analysis, self._contrasts[column, outcome_class]
        if (crude := self._crude.get((column, outcome_class))) and crude.is_estimable:
            effect = compute_effect(analysis, crude, increment)
            row = replace(row, crude_effect=effect, crude_p_value=crude.p_value)
        if not contrasts:
            yield replace(row, placeholder="redundant")
        elif contrasts[0].held_values:
            yield row
        indent = INDENT * (1 + row.label.startswith(INDENT))
        for contrast in contrasts:
            if contrast.held_values:
                row = EffectRow(indent + contrast.condition.removeprefix(", "))
            if not contrast.is_estimable:
                yield replace(row, contrast=contrast, placeholder="not estimable")
                continue
            yield replace(
                row,
                label=row.label + (" †" if get_uninterpretable_reason(analysis, contrast) else ""),
                contrast=contrast,
                effect=compute_effect(analysis, contrast, increment),
                p_value=contrast.p_value,
            )

    def _format_level_counts(self, variable_index: int, outcome_class: int) -> list[str]:
        """Return "events / N" for each level, or N alone for an ordinal outcome."""
        analysis, variable = self._analysis, self._design.variables[variable_index]
        values, level_count = self._matrix.select_values(variable_index), len(variable.discrete_values)
        codes = (values > variable.numeric.summary.low if variable.numeric else values).astype(np.intp)
        weights = None if analysis.spec.sampling_weights else analysis.cases.weights
        totals = np.bincount(codes, weights, level_count).tolist()
        if analysis.has_capability(Capability.CLASS_ORDER):
            return [format_count(total) for total in totals]
        is_event = analysis.cases.y == outcome_class
        events = np.bincount(codes, is_event if weights is None else is_event * weights, level_count).tolist()
        return [
            f"{format_count(count)} / {format_count(total)}"
            for count, total in zip(events, totals, strict=True)
        ]


def build_effect_table(
    analysis: Analysis, increments: PredictorIncrements, *, has_crude: bool = False, has_plot: bool = False
) -> EffectTable:
    """Build the table of every term. With `has_crude`, each predictor's crude effect is on the same row.

    `has_plot` adds an empty column for the forest plot.
    """
    builder, outcome = _RowBuilder(analysis, increments, has_crude), analysis.outcome
    rows: list[EffectRow] = []
    for code in analysis.fit.slope_classes:
        if len(analysis.fit.slope_classes) > 1:
            label = f"{outcome.class_labels[code]} against {outcome.class_labels[0]}"
            rows.append(EffectRow(label, is_class_heading=True))
        for term in analysis.design.terms:
            rows += builder.iterate_term_rows(term, code)

    def build_p_cell(p_value: float) -> Cell:
        return "" if math.isnan(p_value) else build_number_cell(p_value, format_p_value)

    is_ratio, has_intervals = has_odds_ratios(analysis), compute_estimates(analysis).intervals is not None
    interval = f" ({format_confidence_level(analysis)} CI)"
    measure, short_measure = ("Odds ratio", "OR") if is_ratio else ("Change in z", "change in z")
    columns: dict[ColumnHeading, list[Cell]] = {
        ColumnHeading("Predictor", "A predictor, with its levels below it.", numeric=False): [
            row.label for row in rows
        ]
    }
    if any(row.counts for row in rows):
        name = "N" if analysis.has_capability(Capability.CLASS_ORDER) else "Events / N"
        columns[ColumnHeading(name, "Among the fitted cases at this level.")] = [row.counts for row in rows]
    if has_crude:
        columns[
            ColumnHeading(f"Crude {short_measure}{interval}", "From a model of this predictor alone.")
        ] = [
            format_effect(row.crude_effect) if row.crude_effect else "reference" * row.is_reference
            for row in rows
        ]
        columns[replace(P_HEADING, text="Crude p")] = [build_p_cell(row.crude_p_value) for row in rows]
    name = (f"Adjusted {short_measure}" if has_crude else measure) + interval * has_intervals
    tooltip = f"With the other predictors equal. {int(is_ratio)} means no association."
    columns[ColumnHeading(name, tooltip)] = [
        format_effect(row.effect) if row.effect else row.placeholder for row in rows
    ]
    if has_plot:
        legend = " Hollow is crude, and filled is adjusted." if has_crude else ""
        heading = ColumnHeading("", f"Each estimate with its interval.{legend}", is_plot=True)
        columns[heading] = [""] * len(rows)
    if has_intervals:
        columns[P_HEADING] = [build_p_cell(row.p_value) for row in rows]
    table = TextTable.from_columns(
        f"{'Odds ratios' if is_ratio else 'Changes in z'} for {outcome.event_phrase}",
        columns,
        _format_note(analysis, rows, has_crude, builder.are_tests_skipped and has_intervals)
        + (" Hollow markers are crude." if has_crude and has_plot else ""),
    )
    bold_rows = frozenset(index for index, row in enumerate(rows) if row.is_class_heading)
    return EffectTable(replace(table, bold_rows=bold_rows, copies_caption=True), rows, is_ratio)


def _format_note(
    analysis: Analysis, rows: Sequence[EffectRow], has_crude: bool, are_tests_skipped: bool
) -> str:
    has_overall_p = any(row.contrast is None and not math.isnan(row.p_value) for row in rows)
    has_products = any(len(set(term.variables)) > 1 for term in analysis.design.terms)
    class_scope = ", in all classes" if len(analysis.fit.slope_classes) > 1 else ""
    penalty = " and with no penalty" if analysis.fit.penalty else ""
    sentences = {
        f"{format_model_name(analysis)}.": True,
        format_interval_note(analysis): True,
        f"Crude: each predictor alone, on the same rows{penalty}.": has_crude,
        f"The p beside a predictor's name tests all its terms{class_scope}.": has_overall_p,
        "Overall p-values are omitted for a model of this size.": are_tests_skipped,
        "A product's row is a ratio of odds ratios.": has_products and has_odds_ratios(analysis),
        "Counts are unweighted.": bool(analysis.spec.sampling_weights),
        "† Has no meaning alone: read the predicted probabilities.": any(
            row.label.endswith(" †") for row in rows
        ),
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)
