"""Predictions for cases from another population: another file, or the rows that match a condition."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from logitgui.analysis.analysis import Analysis, cache_per_analysis
from logitgui.analysis.cases import Cases, read_frequencies, select_usable_rows
from logitgui.analysis.outcome import find_level
from logitgui.analysis.population_shift import PredictorShift, compare_populations
from logitgui.analysis.prediction import predict_rows
from logitgui.analysis.refit import refit_analysis, relearn_steps
from logitgui.analysis.spec import ROLE_FIELDS, ModelSpec
from logitgui.analysis.study_design import apply_study_design
from logitgui.analysis.validation import EvaluationPredictions, PredictionSource
from logitgui.core.arrays import Ints
from logitgui.core.formatting import format_count, format_list, quote_name
from logitgui.core.messages import InputError, Notice
from logitgui.data.conditions import Condition
from logitgui.data.dataset import Dataset, check_unambiguous
from logitgui.data.level_matching import match_levels
from logitgui.data.table import Table
from logitgui.data.transforms.pipeline import replay_steps


@dataclass(frozen=True, eq=False)
class ExternalValidation:
    predictions: EvaluationPredictions
    description: str  # Completes "the 50 rows ...".
    shifts: tuple[PredictorShift, ...]


def validate_on_dataset(analysis: Analysis, dataset: Dataset) -> ExternalValidation:
    """Predict the rows of `dataset` that have an outcome. Raise InputError if it cannot judge the model."""
    dataset = replay_steps(dataset, analysis.dataset)
    spec, table = analysis.spec, dataset.table
    for name in filter(None, (spec.outcome, spec.trials)):
        if name not in table:
            raise InputError(
                f"{dataset.name} lacks the column {quote_name(name)}, so its outcomes are unknown. "
                f"It has {format_list(table.names)}."
            )
        for unparsed in dataset.unreadable:
            if unparsed.name == name and not unparsed.missing.all():
                example = quote_name(unparsed.get_text(int(unparsed.missing.argmin())))
                raise InputError(
                    f"{quote_name(name)} has the value {example} in {dataset.name}, but holds numbers in the "
                    "model's data. Spell the outcome the same way in both."
                )
        if table[name].missing.all():
            raise InputError(f"The column {quote_name(name)} is empty in {dataset.name}.")
        check_unambiguous(dataset, [name])
    absent: dict[str, Any] = {
        field: None for field in ROLE_FIELDS if (name := getattr(spec, field)) and name not in table
    }
    notices = [
        Notice(
            "validation-role",
            f"{dataset.name} has no column {quote_name(getattr(spec, field))}, so it is judged without the "
            f"{ROLE_FIELDS[field]}.",
        )
        for field in absent
    ]
    outcome_filters = tuple(item for item in spec.filters if item.column == spec.outcome)
    if outcome_filters != spec.filters:
        notices.append(Notice("validation-filters", f"The row filters do not apply to {dataset.name}."))
    spec = replace(spec, filters=outcome_filters, predictors=(), **absent)
    try:
        rows, exclusions = select_usable_rows(table, spec)
        cases = apply_study_design(table, spec, _encode_outcomes(analysis, table, spec, rows))
    except InputError as error:  # Its suggested fixes would edit the model.
        raise InputError(f"{dataset.name} cannot judge the model. {error}") from error
    if exclusions.incomplete_count:
        names = format_list([name for name, _ in exclusions.missing_by_column])
        text = (
            f"Left out {format_count(exclusions.incomplete_count, 'row')} of {dataset.name} without {names}."
        )
        notices.append(Notice("validation-rows-dropped", text))
    return _predict_cases(analysis, dataset, cases, PredictionSource.EXTERNAL, f"of {dataset.name}", notices)


def _encode_outcomes(analysis: Analysis, table: Table, spec: ModelSpec, rows: Ints) -> Cases:
    """Return the cases at `rows` of `table`, with the class codes of `analysis`."""
    weights = None if spec.weights is None else read_frequencies(table, spec.weights, "weights", rows)
    if spec.trials or spec.event_rule:
        encoded = analysis.family.encode_outcome(table, spec, rows, weights)
        assert encoded is not None
        return encoded[1]
    training_column = analysis.table[spec.outcome]
    training_labels, labels = training_column.categorical, match_levels(table[spec.outcome], training_column)
    training_codes, indices = np.unique(training_labels.codes[analysis.cases.rows], return_index=True)
    known_levels = [training_labels.levels[code] for code in training_codes]
    class_codes = np.zeros(len(labels.levels), np.int8)
    for code in np.unique(labels.codes[rows]):
        try:
            known_index = find_level(spec.outcome, known_levels, labels.levels[code])
        except InputError:
            raise InputError(
                f"Its outcome {quote_name(spec.outcome)} has the value {quote_name(labels.levels[code])}, "
                f"but the model's data has {format_list([quote_name(level) for level in known_levels])}. "
                "Spell the outcome the same way in both."
            ) from None
        class_codes[code] = analysis.cases.y[indices[known_index]]
    return Cases(rows, class_codes[labels.codes[rows]], weights)


@cache_per_analysis
def validate_on_condition(analysis: Analysis, condition: Condition) -> ExternalValidation:
    """Refit without the cases that match `condition`, and predict those cases."""
    cases, table = analysis.cases, analysis.dataset.table
    if condition.column not in table:
        raise InputError(f"The data has no column {quote_name(condition.column)}. Change the condition.")
    description = f"where {condition.format_description(table)}"
    is_test = condition.compute_mask(table)[cases.rows]
    if is_test.all() or not is_test.any():
        quantifier = "Every" if is_test.any() else "No"
        raise InputError(f"{quantifier} row of the model is one {description}. Change the condition.")
    try:
        weights = np.where(is_test, 0.0, 1.0 if cases.weights is None else cases.weights)
        refit = refit_analysis(relearn_steps(analysis, cases.rows[~is_test]), row_weights=weights)
    except InputError as error:
        raise InputError(f"The model cannot be fitted without the rows {description}. {error}") from error
    notices, name = [], analysis.spec.group_column
    if name and cases.groups is not None and np.isin(cases.groups[is_test], cases.groups[~is_test]).any():
        text = f"Some values of {name} have rows on both sides of the condition, which may flatter the model."
        notices.append(Notice("validation-groups", text))
    test_cases = cases.select_rows(is_test)
    dataset = replace(refit.dataset, table=refit.table)  # Test rows are imputed without their outcome.
    return _predict_cases(refit, dataset, test_cases, PredictionSource.CONDITION, description, notices)


def _predict_cases(
    analysis: Analysis,
    dataset: Dataset,
    cases: Cases,
    source: PredictionSource,
    description: str,
    notices: list[Notice],
) -> ExternalValidation:
    predicted = predict_rows(analysis, dataset)
    reasons = predicted.reasons
    is_scored = reasons.missing[cases.rows]
    if not is_scored.all():
        codes, counts = np.unique(reasons.codes[np.unique(cases.rows[~is_scored])], return_counts=True)
        causes = format_list([f"{reasons.levels[codes[i]]} ({counts[i]:,})" for i in np.argsort(-counts)])
        if not is_scored.any():
            raise InputError(f"None of the rows {description} can be scored: {causes}.")
        text = f"Left out {format_count(int(counts.sum()), 'row')} {description}: {causes}."
        notices = [*notices, Notice("validation-rows-dropped", text)]
        cases = cases.select_rows(is_scored)
    sizes = cases.compute_class_sizes(len(analysis.outcome.classes))
    if np.count_nonzero(sizes) < 2:
        raise InputError(
            f"The rows {description} have only one class: all have "
            f"{analysis.outcome.phrases[int(sizes.argmax())]}. Judging a model needs two."
        )
    predictions = EvaluationPredictions(
        source,
        predicted.probability[cases.rows],
        cases.y,
        cases.weights,
        notices=tuple(notices),
        groups=cases.groups,
    )
    values = [item[cases.rows] for item in predicted.matrix.values[: len(analysis.design.variables)]]
    return ExternalValidation(predictions, description, compare_populations(analysis, values, cases.weights))
