"""Predictive performance metrics. Expensive ones are computed on first access and cached."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.bootstrap import BootstrapResult, compute_out_of_bag_predictions, run_bootstrap
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.external_validation import (
    ExternalValidation,
    validate_on_condition,
    validate_on_dataset,
)
from logitgui.analysis.outcome import Outcome
from logitgui.analysis.refit import get_side_fit
from logitgui.analysis.spec import ModelSpec
from logitgui.analysis.validation import (
    EvaluationPredictions,
    PredictionSource,
    compute_evaluation_predictions,
    get_training_predictions,
)
from logitgui.analysis.validation_plan import EMPTY_PLAN, ValidationPlan
from logitgui.betting.value import compute_break_even_probability
from logitgui.core.arrays import Floats, Ints
from logitgui.core.formatting import format_count, format_number, quote_name
from logitgui.core.messages import InputError, Notice
from logitgui.core.progress import iterate_with_progress
from logitgui.stats.metrics import calibration
from logitgui.stats.metrics.calibration_curve import (
    CalibrationCurve,
    CalibrationLimits,
    compute_calibration_limits,
    fit_calibration_curve,
)
from logitgui.stats.metrics.confusion import ConfusionMatrix, predict_classes
from logitgui.stats.metrics.decision import (
    AucDifference,
    compare_placements,
    compute_case_placements,
    compute_ks_statistic,
    compute_net_benefit,
)
from logitgui.stats.metrics.design_effect import compute_auc_design_effect
from logitgui.stats.metrics.fold_auc import compute_fold_auc
from logitgui.stats.metrics.ranking import Auc, Ranking, rank_cases
from logitgui.stats.metrics.sample_size import compute_required_sample_size, estimate_cox_snell
from logitgui.stats.metrics.thresholds import DEFAULT_THRESHOLD, Payoffs, find_payoff_threshold

_MAX_PLOT_POINTS = 400
_LOG_LOSS_TOLERANCE = 1e-3  # Relative. A smaller excess does not show in three significant digits.


@dataclass(frozen=True, eq=False)
class Performance:
    """Metrics of a set of predictions. Curves are of `selected_class` (the event, if binary) against the
    rest.
    """

    predictions: EvaluationPredictions
    outcome: Outcome
    level: float
    selected_class: int = 1
    bootstrap: BootstrapResult | None = None  # With it, `predictions` are out-of-bag.
    external: ExternalValidation | None = None
    _best_threshold_cache: dict[Payoffs, float] = field(default_factory=dict, init=False, repr=False)

    @property
    def phrase(self) -> str:
        return self.outcome.phrases[self.selected_class]

    def _rank_class(self, code: int, rows: slice = slice(None)) -> Ranking:
        predictions = self.predictions.select_rows(rows)
        return rank_cases(predictions.probabilities[:, code], predictions.y == code, predictions.weights)

    def _compute_class_auc(self, code: int, ranking: Ranking) -> Auc:
        """Return the AUC of class `code`, whose cases `ranking` holds. With folds, it is their mean."""
        predictions, design_effect = self.predictions, 1.0
        if predictions.groups is not None:
            design_effect = compute_auc_design_effect(
                ranking,
                predictions.probabilities[:, code],
                predictions.y == code,
                predictions.weights,
                predictions.groups,
            )
        if not predictions.fold_slices:
            return ranking.compute_auc(self.level, design_effect)
        folds = [self._rank_class(code, rows) for rows in predictions.fold_slices]
        return compute_fold_auc(folds, ranking, self.level, design_effect)

    @cached_property
    def ranking(self) -> Ranking:
        return self._rank_class(self.selected_class)

    @cached_property
    def plot_indices(self) -> Ints:
        """Indices of the thresholds to plot. No metric is computed from them."""
        return self.ranking.select_plot_cuts(_MAX_PLOT_POINTS)

    @cached_property
    def auc(self) -> Auc:
        return self._compute_class_auc(self.selected_class, self.ranking)

    @property
    def headline_auc(self) -> float:
        """The AUC to quote: under the bootstrap, the one that is corrected for optimism."""
        return self.bootstrap.corrected.auc if self.bootstrap else self.auc.value

    @cached_property
    def ks_statistic(self) -> float:
        return compute_ks_statistic(self.ranking)

    def compute_net_benefit(self, threshold: float) -> float:
        return float(compute_net_benefit(self.ranking, np.array([threshold]))[0])

    @cached_property
    def _class_metrics(self) -> list[tuple[float, float]]:
        rankings = map(self._rank_class, iterate_with_progress(range(len(self.outcome.classes))))
        return [
            (self._compute_class_auc(code, ranking).value, ranking.brier)
            for code, ranking in enumerate(rankings)
        ]

    @property
    def overall_auc(self) -> Auc:
        """Without an event, the mean over the classes, which has no interval."""
        if self.outcome.has_event:
            return self.auc
        return Auc(float(np.mean([auc for auc, _ in self._class_metrics])), math.nan, math.nan)

    @cached_property
    def brier(self) -> float:
        return (
            self.ranking.brier if self.outcome.has_event else sum(brier for _, brier in self._class_metrics)
        )

    @cached_property
    def log_loss(self) -> float:
        return calibration.compute_log_loss(
            self.predictions.probabilities, self.predictions.y, self.predictions.weights
        )

    @cached_property
    def average_precision(self) -> float:
        return self.ranking.average_precision

    @cached_property
    def groups(self) -> calibration.RiskGroups:
        return calibration.compute_risk_groups(self.ranking)

    @cached_property
    def calibration_slope(self) -> float:
        return calibration.fit_calibration_slope(self.ranking)

    @cached_property
    def calibration_in_the_large(self) -> float:
        return calibration.fit_calibration_in_the_large(self.ranking)

    @cached_property
    def observed_expected_ratio(self) -> float:
        return calibration.compute_observed_expected_ratio(self.ranking)

    @cached_property
    def calibration_curve(self) -> CalibrationCurve | None:
        return fit_calibration_curve(self.ranking, self.level)

    @cached_property
    def calibration_limits(self) -> CalibrationLimits | None:
        """None for dependent cases, which the Wald intervals do not allow for."""
        if self.predictions.groups is not None:
            return None
        return compute_calibration_limits(
            self.ranking, self.level, self.calibration_in_the_large, self.observed_expected_ratio
        )

    def _compute_placements(self) -> Floats:
        folds = map(self.predictions.select_rows, self.predictions.fold_slices or (slice(None),))
        code = self.selected_class
        return np.concatenate(
            [
                compute_case_placements(fold.probabilities[:, code], fold.y == code, fold.weights)
                for fold in folds
            ]
        )

    def compare_auc(self, other: Performance) -> AucDifference | None:
        """Test this AUC less that of `other`, within any folds. Return None unless the cases are the same."""
        first, second = self.predictions, other.predictions
        is_event = first.y == self.selected_class
        if (
            not np.array_equal(is_event, second.y == other.selected_class)
            or (first.case_count, first.fold_slices) != (second.case_count, second.fold_slices)
            or any(
                is_event[rows].all() or not is_event[rows].any()
                for rows in first.fold_slices or (slice(None),)
            )
        ):
            return None
        differences = self._compute_placements() - other._compute_placements()
        return compare_placements(differences, is_event, first.weights, first.groups)

    @cached_property
    def hosmer_lemeshow(self) -> calibration.HosmerLemeshow | None:
        """None for resampled or dependent cases, whose statistic has no chi-square distribution."""
        source = self.predictions.source
        if (
            source is PredictionSource.CROSS_VALIDATION
            or self.bootstrap
            or self.predictions.groups is not None
        ):
            return None
        return calibration.compute_hosmer_lemeshow(self.groups, in_sample=source is PredictionSource.TRAINING)

    def cross_validate_threshold(self, select_threshold: Callable[[Performance], float]) -> ConfusionMatrix:
        """Sum the folds' confusion matrices, each at a threshold selected on the other folds."""
        predictions, counts = self.predictions, np.zeros((2, 2))
        for rows in iterate_with_progress(predictions.fold_slices):
            other_rows = np.delete(np.arange(len(predictions.y)), rows)
            threshold = select_threshold(replace(self, predictions=predictions.select_rows(other_rows)))
            counts += self._rank_class(self.selected_class, rows).compute_confusion(threshold).counts
        return ConfusionMatrix(counts)

    def find_best_payoff_threshold(self, payoffs: Payoffs) -> float:
        """Return the threshold that maximizes `payoffs`. It is cached, as it takes a pass over the cases."""
        if payoffs not in self._best_threshold_cache:
            self._best_threshold_cache[payoffs] = find_payoff_threshold(self.ranking, payoffs)
        return self._best_threshold_cache[payoffs]

    def compute_confusion(self, threshold: float) -> ConfusionMatrix:
        """Return the confusion matrix at `threshold` or, without an event, of the most probable classes."""
        return self.ranking.compute_confusion(threshold) if self.outcome.has_event else self._argmax_confusion

    @cached_property
    def _argmax_confusion(self) -> ConfusionMatrix:
        predictions = self.predictions
        predicted = predict_classes(predictions.probabilities, DEFAULT_THRESHOLD)
        return ConfusionMatrix.from_classes(
            predictions.y, predicted, predictions.weights, len(self.outcome.classes)
        )


def compute_break_even_threshold(payoffs: Payoffs) -> float:
    """Return the probability above which predicting the event pays more, if probabilities are calibrated."""
    true_positive, false_positive = payoffs.true_positive, payoffs.false_positive
    false_negative, true_negative = payoffs.false_negative, payoffs.true_negative
    if (
        true_positive < false_negative
        or true_negative < false_positive
        or (true_positive == false_negative and true_negative == false_positive)
    ):
        raise InputError("There is no break-even point unless a right answer gains more than a wrong one.")
    return compute_break_even_probability(true_positive, false_positive, false_negative, true_negative)


@dataclass(frozen=True, eq=False)
class Assessment:
    """A model's performance, beside that on its own training rows and that of other models."""

    main: Performance
    training: Performance | None  # None if `main` is already of the training rows.
    comparisons: tuple[tuple[str, Performance], ...]
    notices: tuple[Notice, ...]
    required_case_count: int | None = None  # By Riley's criteria, for a binary outcome.

    @cached_property
    def auc_differences(self) -> tuple[AucDifference | None, ...]:
        """The paired test of `main` against each of `comparisons`."""
        return tuple(self.main.compare_auc(other) for _, other in self.comparisons)

    @property
    def current_performances(self) -> tuple[Performance, ...]:
        return (self.main, self.training) if self.training else (self.main,)

    @property
    def tuning(self) -> Performance:
        """The performance on which a threshold is selected. It never includes a test row."""
        is_resampled = self.main.predictions.fold_count or self.main.bootstrap
        return self.main if self.training is None or is_resampled else self.training


def assess_performance(
    analysis: Analysis,
    fold_count: int | None,
    selected_class: str | None = None,
    comparison_specs: Iterable[tuple[str, ModelSpec]] = (),
    plan: ValidationPlan = EMPTY_PLAN,
) -> Assessment:
    """Assess `analysis` and the named `comparison_specs` to overlay on it.

    `fold_count` is as for `compute_evaluation_predictions`. `selected_class` applies if there is no event.
    A `plan` that is not empty takes precedence over folds and test rows.
    """
    outcome = analysis.outcome
    if outcome.has_event or selected_class is None or selected_class not in outcome.classes:
        selected_class = outcome.classes[outcome.family.default_class_index]
    code = outcome.classes.index(selected_class)
    main = _evaluate_model(analysis, fold_count, plan, analysis.spec.level, code)
    is_fitted = main.predictions.source is PredictionSource.TRAINING
    training = (
        None if is_fitted else Performance(get_training_predictions(analysis), outcome, main.level, code)
    )
    comparisons, notices = [], [*_build_base_rate_notices(analysis, main), *main.predictions.notices]
    for name, spec in comparison_specs:
        try:
            other = _refit_comparison(analysis, spec)
            if other.spec != analysis.spec:
                comparisons.append(
                    (name, _assess_comparison(main, other, None if is_fitted else fold_count, plan))
                )
                notices += _build_row_mismatch_notices(name, analysis, other)
        except InputError as error:
            notices.append(Notice("not-overlaid", f"{quote_name(name)} is not overlaid. {error}"))
    return Assessment(
        main,
        training,
        tuple(comparisons),
        tuple(notices),
        _compute_required_case_count(analysis, training or main),
    )


def _compute_required_case_count(analysis: Analysis, training: Performance) -> int | None:
    parameter_count = analysis.design.column_count - len(analysis.fit.aliased)
    if not analysis.outcome.has_event or not parameter_count:
        return None
    case_count = analysis.cases.case_count
    prevalence = float(analysis.cases.compute_class_sizes(2)[1]) / case_count
    if not 0 < prevalence < 1:  # One class's weight is lost to rounding.
        return None
    cox_snell = estimate_cox_snell(training.log_loss, prevalence, case_count, parameter_count)
    return compute_required_sample_size(cox_snell, prevalence, parameter_count)


def _evaluate_model(
    analysis: Analysis, fold_count: int | None, plan: ValidationPlan, level: float, class_code: int
) -> Performance:
    bootstrap = external = None
    if plan.external_data:
        external = validate_on_dataset(analysis, plan.external_data)
        predictions = external.predictions
    elif plan.test_condition:
        external = validate_on_condition(analysis, plan.test_condition)
        predictions = external.predictions
    elif plan.resample_count:
        bootstrap = run_bootstrap(analysis, plan.resample_count, class_code)
        predictions = compute_out_of_bag_predictions(analysis, bootstrap)
    else:
        predictions = compute_evaluation_predictions(analysis, fold_count)
    return Performance(predictions, analysis.outcome, level, class_code, bootstrap, external)


def _build_base_rate_notices(analysis: Analysis, performance: Performance) -> list[Notice]:
    """Return a notice if giving every case the training rows' class frequencies has a lower log-loss."""
    predictions, sizes = (
        performance.predictions,
        analysis.cases.compute_class_sizes(len(analysis.outcome.classes)),
    )
    base_rates = np.broadcast_to(sizes / sizes.sum(), predictions.probabilities.shape)
    base_log_loss = calibration.compute_log_loss(base_rates, predictions.y, predictions.weights)
    if not performance.log_loss > base_log_loss * (1 + _LOG_LOSS_TOLERANCE):
        return []
    is_penalty_supported = analysis.has_capability(Capability.PENALTY) and not analysis.spec.offset
    penalty_advice = f", or a {'stronger ' * bool(analysis.fit.penalty)}penalty" * is_penalty_supported
    text = (
        f"This model predicts worse than giving every case the base rate: its log-loss is "
        f"{format_number(performance.log_loss)}, against {format_number(base_log_loss)}. "
        f"Try fewer predictors{penalty_advice}."
    )
    return [Notice("worse-than-base-rate", text)]


def _refit_comparison(analysis: Analysis, comparison_spec: ModelSpec) -> Analysis:
    """Refit `comparison_spec` with the rows, split and seed of `analysis`, for comparable metrics."""
    spec = comparison_spec.with_split_from(analysis.spec)
    other = get_side_fit(analysis, spec, restricted_to=analysis.spec)
    if set(other.outcome.phrases) != set(analysis.outcome.phrases) or (
        other.outcome.event_phrase != analysis.outcome.event_phrase
    ):
        raise InputError(f"It predicts something else: {other.outcome.event_phrase}.")
    return other


def _assess_comparison(
    main: Performance, other: Analysis, fold_count: int | None, plan: ValidationPlan
) -> Performance:
    performance = _evaluate_model(
        other, fold_count, plan, main.level, other.outcome.phrases.index(main.phrase)
    )
    if performance.predictions.source is not main.predictions.source:
        raise InputError("It could not be cross-validated.")
    return performance


def _build_row_mismatch_notices(name: str, analysis: Analysis, other: Analysis) -> list[Notice]:
    if (
        np.array_equal(analysis.cases.rows, other.cases.rows)
        and analysis.cases.case_count == other.cases.case_count
    ):
        return []
    text = (
        f"{quote_name(name)} can use only some of the rows "
        f"({format_count(other.cases.case_count, 'case')} against "
        f"{format_count(analysis.cases.case_count)}), so its figures are not strictly comparable."
    )
    return [Notice("other-rows", text)]
