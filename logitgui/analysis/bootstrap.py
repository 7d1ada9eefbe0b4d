"""Harrell's bootstrap estimate of optimism. Only running sums are kept, so memory use is constant."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from logitgui.analysis.analysis import Analysis, compute_fitted_probabilities, fit_cases, fit_training_data
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.cases import Cases
from logitgui.analysis.outcome import require_every_class
from logitgui.analysis.refit import has_fixed_span, has_learned_steps, refit_analysis, relearn_steps
from logitgui.analysis.study_design import read_group_codes
from logitgui.analysis.validation import EvaluationPredictions, PredictionSource
from logitgui.core.arrays import Floats, Ints
from logitgui.core.formatting import format_count
from logitgui.core.messages import InputError, Notice
from logitgui.core.parallel import single_blas_thread
from logitgui.core.progress import check_cancelled
from logitgui.stats.metrics import calibration
from logitgui.stats.metrics.ranking import Ranking, rank_cases
from logitgui.stats.options import FitMethod, Link
from logitgui.stats.solver.resample_refit import ResampleRefitter
from logitgui.stats.solver.training_data import TrainingData

_MAX_DRAW_COUNT = 2**62


class BootstrapMetrics(NamedTuple):
    auc: float
    brier: float
    calibration_slope: float
    calibration_in_the_large: float


@dataclass(frozen=True, eq=False)
class BootstrapResult:
    """Sums over the successful resamples. The per-case arrays are aligned with the training cases."""

    apparent: BootstrapMetrics
    fitted: Floats  # The full model's probability of the selected class.
    optimism_sums: Floats  # By metric, over the resamples in which it is defined.
    optimism_counts: Floats
    absolute_error_sums: Floats  # Of the differences from `fitted`.
    squared_error_sums: Floats
    error_sums: Floats
    out_of_bag_sums: Floats  # Shape (cases, classes): probabilities times the fraction that was not drawn.
    resample_count: int = 0  # Including the failures.
    failure_count: int = 0
    first_failure: str = ""

    @property
    def success_count(self) -> int:
        return self.resample_count - self.failure_count

    @property
    def optimism(self) -> BootstrapMetrics:
        counts = np.where(self.optimism_counts > 0, self.optimism_counts, np.nan)
        return BootstrapMetrics(*(self.optimism_sums / counts).tolist())

    @property
    def corrected(self) -> BootstrapMetrics:
        return BootstrapMetrics(*np.subtract(self.apparent, self.optimism).tolist())

    @property
    def mean_absolute_errors(self) -> Floats:
        """Each case's mean distance between a resample's prediction and the full model's."""
        return self.absolute_error_sums / self.success_count

    @property
    def standard_deviations(self) -> Floats:
        """The standard deviation of each case's prediction over the resamples."""
        squares = self.squared_error_sums - self.error_sums**2 / self.success_count
        return np.sqrt(squares.clip(0) / max(1, self.success_count - 1))


def _compute_metrics(ranking: Ranking) -> BootstrapMetrics:
    return BootstrapMetrics(
        ranking.compute_auc().value,
        ranking.brier,
        calibration.fit_calibration_slope(ranking),
        calibration.fit_calibration_in_the_large(ranking),
    )


class _Resampler:
    """Draws cases, or whole groups within survey strata, and repeats the fitting procedure on them."""

    def __init__(self, analysis: Analysis) -> None:
        cases, spec = analysis.cases, analysis.spec
        if analysis.penalty_selection and cases.groups is None and cases.weights is None:
            # Copies of a row must share a fold, or the selection of C would reward overfitting.
            cases = replace(cases, groups=np.arange(len(cases.y)))
            analysis = replace(analysis, cases=cases)
        self._analysis = analysis
        self._weights = np.ones(len(cases.y)) if cases.weights is None else cases.weights
        self._group_indices: Ints | None = None
        self._groups_by_stratum: list[Ints] = []
        if cases.groups is not None:
            _, first_cases, self._group_indices = np.unique(
                cases.groups, return_index=True, return_inverse=True
            )
            strata: Ints = np.zeros(len(first_cases), np.intp)
            if spec.survey_strata:
                strata = read_group_codes(analysis.table[spec.survey_strata])[cases.rows[first_cases]]
            self._groups_by_stratum = [np.flatnonzero(strata == code) for code in np.unique(strata)]
        self._fit_resample: Callable[[Floats], Floats] = self._refit_with_encoders
        if analysis.has_capability(Capability.GROUP_EFFECTS):
            self._fit_resample = self._refit_with_copied_groups
        elif has_fixed_span(analysis.design) and not (has_learned_steps(analysis) or analysis.imputation):
            data, fit, refitter = analysis.build_training_data(), analysis.fit, None
            if analysis.outcome.has_event and fit.link is Link.LOGIT and fit.method is FitMethod.ML:
                log_odds = fit.compute_linear_predictor(analysis.build_matrix()).ravel()
                refitter = ResampleRefitter(data, fit, log_odds)
            self._fit_resample = partial(self._refit_shared_data, data, refitter)

    def run_resample(self, index: int) -> tuple[Floats, Floats, Floats]:
        """Return each case's weight in resample `index`, its undrawn fraction, and its probabilities."""
        generator, weights = np.random.default_rng([self._analysis.spec.seed, index]), self._weights
        if self._group_indices is not None:
            drawn = np.concatenate([generator.choice(item, len(item)) for item in self._groups_by_stratum])
            counts = np.bincount(drawn, minlength=len(drawn))[self._group_indices]
            resampled, undrawn = counts * weights, (counts == 0).astype(float)
        elif self._analysis.cases.weights is None:
            counts = np.bincount(generator.integers(len(weights), size=len(weights)), minlength=len(weights))
            resampled, undrawn = counts.astype(float), (counts == 0).astype(float)
        else:
            total = float(weights.sum())
            draw_count = min(max(2, round(total)), _MAX_DRAW_COUNT)
            counts = generator.multinomial(draw_count, weights / total)
            resampled, undrawn = counts * (total / draw_count), (1 - 1 / weights).clip(0) ** counts
        return resampled, undrawn, self._fit_resample(resampled)

    def _refit_shared_data(
        self, data: TrainingData, refitter: ResampleRefitter | None, weights: Floats
    ) -> Floats:
        if refitter and (probabilities := refitter.predict_rows(weights)) is not None:
            return probabilities
        analysis = self._analysis
        require_every_class(analysis.outcome, replace(analysis.cases, weights=weights), "resampled rows")
        model, _ = fit_training_data(data.with_weights(weights), analysis.spec, analysis.family, analysis.fit)
        return model.predict_probabilities(analysis.build_matrix())

    def _relearn_steps(self, weights: Floats) -> Analysis:
        counts = np.maximum(weights > 0, np.rint(weights / self._weights)).astype(np.intp)
        return relearn_steps(self._analysis, np.repeat(self._analysis.cases.rows, counts))

    def _refit_with_encoders(self, weights: Floats) -> Floats:
        return self._predict_cases(refit_analysis(self._relearn_steps(weights), row_weights=weights))

    def _refit_with_copied_groups(self, weights: Floats) -> Floats:
        """Give each copy of a group its own intercept, which a weight would not."""
        analysis = self._relearn_steps(weights)
        cases, counts = analysis.cases, np.rint(weights / self._weights).astype(np.intp)
        indices = np.repeat(np.arange(len(counts)), counts)
        copy_numbers = np.arange(len(indices)) - np.repeat(counts.cumsum() - counts, counts)
        assert self._group_indices is not None
        groups = np.unique(self._group_indices[indices] * counts.max() + copy_numbers, return_inverse=True)[1]
        case_weights = None if cases.weights is None else cases.weights[indices]
        copies = Cases(cases.rows[indices], cases.y[indices], case_weights, groups)
        return self._predict_cases(
            fit_cases(
                analysis.dataset, analysis.spec, analysis.outcome, copies, None, analysis.exclusions, analysis
            )
        )

    def _predict_cases(self, refit: Analysis) -> Floats:
        return refit.predict_table_rows(self._analysis.cases.rows)


def _create_empty_result(analysis: Analysis, class_code: int) -> BootstrapResult:
    cases, probabilities = analysis.cases, compute_fitted_probabilities(analysis)
    fitted = probabilities[:, class_code]
    apparent = _compute_metrics(rank_cases(fitted, cases.y == class_code, cases.weights))
    by_metric, by_case = np.zeros(len(apparent)), np.zeros(len(fitted))
    return BootstrapResult(
        apparent, fitted, by_metric, by_metric, by_case, by_case, by_case, np.zeros_like(probabilities)
    )


def _add_resample(
    result: BootstrapResult, resampler: _Resampler, cases: Cases, class_code: int
) -> BootstrapResult:
    index = result.resample_count
    try:
        weights, undrawn, probabilities = resampler.run_resample(index)
        if not np.isfinite(probabilities).all():
            raise InputError("A row had no finite prediction.")
    except InputError as error:
        return replace(
            result,
            resample_count=index + 1,
            failure_count=result.failure_count + 1,
            first_failure=result.first_failure or str(error),
        )
    predicted, is_event, drawn = probabilities[:, class_code], cases.y == class_code, np.flatnonzero(weights)
    optimism = np.subtract(
        _compute_metrics(rank_cases(predicted[drawn], is_event[drawn], weights[drawn])),
        _compute_metrics(rank_cases(predicted, is_event, cases.weights)),
    )
    is_defined, errors = np.isfinite(optimism), predicted - result.fitted
    return replace(
        result,
        resample_count=index + 1,
        optimism_sums=result.optimism_sums + np.where(is_defined, optimism, 0),
        optimism_counts=result.optimism_counts + is_defined,
        absolute_error_sums=result.absolute_error_sums + np.abs(errors),
        squared_error_sums=result.squared_error_sums + errors**2,
        error_sums=result.error_sums + errors,
        out_of_bag_sums=result.out_of_bag_sums + probabilities * undrawn[:, None],
    )


@single_blas_thread
def run_bootstrap(analysis: Analysis, resample_count: int, class_code: int = 1) -> BootstrapResult:
    """Estimate the optimism for class `class_code` against the rest. Raise InputError if every refit fails.

    Each resample has its own seed, so a call continues from a shorter or cancelled run with the same result.
    """
    key = (BootstrapResult, class_code)
    result: BootstrapResult | None = analysis.cache.get(key)
    if result is None or result.resample_count > resample_count:
        result = _create_empty_result(analysis, class_code)
    if result.resample_count < resample_count:
        resampler = _Resampler(analysis)
        for index in range(result.resample_count, resample_count):
            check_cancelled(index / resample_count)
            result = analysis.cache[key] = _add_resample(result, resampler, analysis.cases, class_code)
    if not result.success_count:
        raise InputError(f"None of the {resample_count:,} resamples could be fitted. {result.first_failure}")
    return result


def compute_out_of_bag_predictions(analysis: Analysis, result: BootstrapResult) -> EvaluationPredictions:
    """Return each case's mean prediction over the resamples that did not draw it."""
    totals = result.out_of_bag_sums.sum(axis=1)
    is_predicted = totals > 0
    if not is_predicted.any():
        raise InputError("The bootstrap needs more groups: every resample drew all of them.")
    cases, notices = analysis.cases.select_rows(is_predicted), []
    if result.failure_count:
        text = (
            f"{result.failure_count:,} of {format_count(result.resample_count, 'resample')} could not be "
            f"fitted and are left out, so the optimism may be understated. {result.first_failure}"
        )
        notices.append(Notice("resamples-failed", text))
    return EvaluationPredictions(
        PredictionSource.BOOTSTRAP,
        result.out_of_bag_sums[is_predicted] / totals[is_predicted, None],
        cases.y,
        cases.weights,
        notices=tuple(notices),
        groups=cases.groups,
    )
