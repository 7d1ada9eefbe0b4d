"""Probabilities for cases whose outcome is known: by cross-validation, on held-out rows, or as fitted."""

from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import accumulate, pairwise

import numpy as np

from logitgui.analysis.analysis import (
    Analysis,
    cache_per_analysis,
    compute_fitted_probabilities,
    fit_training_data,
)
from logitgui.analysis.refit import has_fixed_span, has_learned_steps, refit_analysis, relearn_steps
from logitgui.analysis.resampling import iterate_case_folds, limit_fold_count
from logitgui.core.arrays import Floats, Ints
from logitgui.core.formatting import format_count
from logitgui.core.messages import InputError, Notice
from logitgui.core.parallel import single_blas_thread
from logitgui.core.progress import check_cancelled
from logitgui.stats.options import FitMethod
from logitgui.stats.solver.training_data import TrainingData


class PredictionSource(StrEnum):
    CROSS_VALIDATION = "cross-validation"
    TEST = "test rows"
    TRAINING = "training rows"
    BOOTSTRAP = "out-of-bag"
    EXTERNAL = "another file"
    CONDITION = "matching rows"


@dataclass(frozen=True, eq=False)
class EvaluationPredictions:
    """Predictions in no fixed order. A weighted row may appear once per fold that holds some of its cases."""

    source: PredictionSource
    probabilities: Floats  # Shape (cases, classes).
    y: Ints
    weights: Floats | None
    fold_slices: tuple[slice, ...] = ()  # The rows of each fold, if cross-validated.
    notices: tuple[Notice, ...] = ()
    groups: Ints | None = None  # As in `Cases`. With them, the cases are not independent.

    @property
    def fold_count(self) -> int:
        return len(self.fold_slices)

    def select_rows(self, rows: Ints | slice) -> EvaluationPredictions:
        """Return the predictions at `rows`, without folds or notices."""
        weights = None if self.weights is None else self.weights[rows]
        groups = None if self.groups is None else self.groups[rows]
        return EvaluationPredictions(
            self.source, self.probabilities[rows], self.y[rows], weights, groups=groups
        )

    @property
    def case_count(self) -> float:
        return len(self.y) if self.weights is None else float(self.weights.sum())


def compute_evaluation_predictions(analysis: Analysis, fold_count: int | None) -> EvaluationPredictions:
    """Predict the test rows if any, else cross-validate if `fold_count` allows, else the training rows."""
    if held_out := analysis.held_out:
        probabilities = analysis.predict_table_rows(held_out.rows)
        return EvaluationPredictions(
            PredictionSource.TEST, probabilities, held_out.y, held_out.weights, groups=held_out.groups
        )
    if fold_count is None:
        return get_training_predictions(analysis)
    try:
        return run_cross_validation(analysis, fold_count)
    except InputError as error:
        text = f"Cross-validation is not possible, so these figures are from the training rows. {error}"
        return replace(get_training_predictions(analysis), notices=(Notice("not-validated", text),))


def get_training_predictions(analysis: Analysis) -> EvaluationPredictions:
    cases = analysis.cases
    return EvaluationPredictions(
        PredictionSource.TRAINING,
        compute_fitted_probabilities(analysis),
        cases.y,
        cases.weights,
        groups=cases.groups,
    )


@cache_per_analysis
@single_blas_thread
def run_cross_validation(analysis: Analysis, requested_folds: int) -> EvaluationPredictions:
    """Predict each case with a model whose encoders, C and coefficients were estimated without it."""
    cases = analysis.cases
    fold_count = limit_fold_count(cases, requested_folds)
    if fold_count < 2:
        raise InputError(f"Only one {_get_unit_noun(analysis)} has {_get_rarest_class_phrase(analysis)}.")
    can_share_data = has_fixed_span(analysis.design) and not (
        has_learned_steps(analysis) or analysis.imputation
    )
    shared_data = analysis.build_training_data() if can_share_data else None
    refitter = shared_data and analysis.family.create_fold_refitter(shared_data, analysis.fit)
    indices, weights, probabilities = [], [], []
    separated_count = incomplete_count = 0
    for fold_index, fold_weights in enumerate(iterate_case_folds(cases, fold_count, analysis.spec)):
        check_cancelled(fold_index / fold_count)
        test_indices = np.flatnonzero(fold_weights.test > 0)
        if not refitter or (predicted := refitter.predict_held_out(fold_weights)) is None:
            refit = _refit_fold(analysis, fold_weights.train, shared_data)
            design, model = refit.design, refit.fit
            predicted = refit.predict_table_rows(cases.rows[test_indices])
            separated_count += bool(model.separation and not analysis.fit.separation)
            full_rank = analysis.design.column_count - len(analysis.fit.aliased)
            incomplete_count += design.column_count - len(model.aliased) < full_rank
        indices.append(test_indices)
        weights.append(fold_weights.test[test_indices])
        probabilities.append(predicted)
    return EvaluationPredictions(
        PredictionSource.CROSS_VALIDATION,
        np.concatenate(probabilities),
        cases.y[np.concatenate(indices)],
        None if cases.weights is None else np.concatenate(weights),
        tuple(slice(*bounds) for bounds in pairwise(accumulate(map(len, indices), initial=0))),
        _build_fold_notices(analysis, requested_folds, fold_count, separated_count, incomplete_count),
        None if cases.groups is None else cases.groups[np.concatenate(indices)],
    )


def _refit_fold(analysis: Analysis, row_weights: Floats, shared_data: TrainingData | None) -> Analysis:
    """Fit one fold by reweighting `shared_data` or, if it is None, by `refit_analysis`."""
    spec = analysis.spec
    if spec.method is FitMethod.ML:  # A separated fold falls back to Firth's method.
        spec = replace(spec, method=FitMethod.AUTO)
    if shared_data is None:
        relearned = relearn_steps(analysis, analysis.cases.rows[row_weights > 0])
        return refit_analysis(relearned, spec=spec, row_weights=row_weights)
    model, _ = fit_training_data(shared_data.with_weights(row_weights), spec, analysis.family, analysis.fit)
    return replace(analysis, fit=model)


def _get_unit_noun(analysis: Analysis) -> str:
    return "group" if analysis.spec.group_column else "case"


def _get_rarest_class_phrase(analysis: Analysis) -> str:
    phrases = analysis.outcome.phrases
    return phrases[int(analysis.cases.compute_class_sizes(len(phrases)).argmin())]


def _build_fold_notices(
    analysis: Analysis, requested_folds: int, fold_count: int, separated_count: int, incomplete_count: int
) -> tuple[Notice, ...]:
    texts = []
    if fold_count < requested_folds:
        texts.append(
            f"There are {fold_count} folds, not {requested_folds}: only {fold_count} "
            f"{_get_unit_noun(analysis)}s have "
            f"{_get_rarest_class_phrase(analysis)}."
        )
    if separated_count:
        texts.append(
            f"The classes were separated in {format_count(separated_count, 'fold')}, where Firth's fit "
            f"was used."
        )
    if incomplete_count:
        texts.append(
            f"In {format_count(incomplete_count, 'fold')} the training rows lacked a level or a column "
            f"did not vary, "
            "so that term counted as 0."
        )
    return (Notice("folds", " ".join(texts)),) if texts else ()
