"""Each metric against scikit-learn, statsmodels or an explicit formula, with ties and weights."""

import math

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy.special import logit
from scipy.stats import chi2
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

from logitgui.core.messages import InputError
from logitgui.stats.metrics import thresholds
from logitgui.stats.metrics.calibration import (
    compute_hosmer_lemeshow,
    compute_log_loss,
    compute_risk_groups,
    fit_calibration_slope,
)
from logitgui.stats.metrics.confusion import ConfusionMatrix, predict_classes
from logitgui.stats.metrics.ranking import rank_cases
from logitgui.stats.metrics.thresholds import Payoffs


@pytest.fixture(params=[(seed, tied, weighted) for seed in (1, 2) for tied in (0, 1) for weighted in (0, 1)])
def cases(request):
    seed, tied, weighted = request.param
    generator = np.random.default_rng(seed)
    p = generator.uniform(0.06, 0.94, 150)
    y = generator.random(150) < p**1.5
    return p.round(1) if tied else p, y, generator.integers(1, 5, 150).astype(float) if weighted else None


def expand_weights(p, y, weights):
    repeats = 1 if weights is None else weights.astype(int)
    return p.repeat(repeats), y.repeat(repeats)


def build_ranking(p, y):
    return rank_cases(np.array(p, dtype=float), np.array(y, dtype=bool))


def test_summary_metrics_match_scikit_learn(cases):
    p, y, weights = cases
    ranking = rank_cases(*cases)
    assert ranking.compute_auc().value == approx(metrics.roc_auc_score(y, p, sample_weight=weights))
    assert ranking.average_precision == approx(metrics.average_precision_score(y, p, sample_weight=weights))
    assert ranking.brier == approx(metrics.brier_score_loss(y, p, sample_weight=weights))
    assert compute_log_loss(np.c_[1 - p, p], y.astype(int), weights) == approx(
        metrics.log_loss(y, p, sample_weight=weights)
    )


def test_curves_match_scikit_learn(cases):
    p, y, weights = cases
    rates = rank_cases(*cases).compute_rates()
    false_positive_rate, true_positive_rate, _ = metrics.roc_curve(
        y, p, sample_weight=weights, drop_intermediate=False
    )
    precision, _, _ = metrics.precision_recall_curve(y, p, sample_weight=weights)
    assert rates.false_positive_rate[::-1] == approx(false_positive_rate)
    assert rates.sensitivity[::-1] == approx(true_positive_rate)
    assert rates.precision[:-1] == approx(precision[:-1])


def test_delong_interval_is_that_of_all_pairs(cases):
    p, y = expand_weights(*cases)
    wins = (np.sign(p[y, None] - p[~y]) + 1) / 2
    variance = wins.mean(axis=1).var(ddof=1) / y.sum() + wins.mean(axis=0).var(ddof=1) / (~y).sum()
    margin = 1.644853627 * math.sqrt(variance)
    assert rank_cases(*cases).compute_auc(0.9) == approx(
        (wins.mean(), wins.mean() - margin, wins.mean() + margin)
    )


def test_auc_below_one_half_is_not_flipped():
    assert build_ranking([0.9, 0.8, 0.3, 0.3], [0, 0, 1, 0]).compute_auc().value == approx(1 / 6)


def test_rounding_noise_does_not_break_a_tie():
    assert build_ranking([0.3, np.nextafter(0.3, 1)], [0, 1]).compute_auc().value == 0.5
    assert build_ranking([1e-200, 2e-200], [0, 1]).compute_auc().value == 1


def test_metrics_without_both_classes_are_undefined():
    ranking = build_ranking([0.2, 0.4], [0, 0])
    assert np.isnan([*ranking.compute_auc(), ranking.average_precision, fit_calibration_slope(ranking)]).all()
    confusion = ranking.compute_confusion(0.5)
    assert np.isnan([confusion.precision[1], confusion.recall[1], confusion.f1[1]]).all()
    with pytest.raises(InputError, match="only one class"):
        thresholds.find_youden_threshold(ranking)


@pytest.mark.parametrize("threshold", [0, 0.3, 0.5, 1])
def test_a_probability_equal_to_the_threshold_is_an_event(cases, threshold):
    p, y, weights = cases
    expected = metrics.confusion_matrix(y, p >= threshold, sample_weight=weights)
    assert rank_cases(*cases).compute_confusion(threshold).counts == approx(expected)
    assert ConfusionMatrix.from_classes(
        y.astype(int), predict_classes(np.c_[1 - p, p], threshold), weights, 2
    ).counts == approx(expected)


def test_report_for_many_classes_matches_scikit_learn():
    generator = np.random.default_rng(0)
    p = generator.dirichlet(np.ones(14), 400)
    y = generator.integers(0, 14, 400)
    weights = generator.random(400)
    predicted = predict_classes(p, 0.5)
    actual = ConfusionMatrix.from_classes(y.astype(np.int8), predicted, weights, 14)
    expected = metrics.precision_recall_fscore_support(y, predicted, average=None, sample_weight=weights)
    assert np.array([actual.precision, actual.recall, actual.f1, actual.support]) == approx(
        np.array(expected)
    )
    assert actual.accuracy == approx(metrics.accuracy_score(y, predicted, sample_weight=weights))
    assert actual.baseline == approx(np.bincount(y, weights).max() / weights.sum())
    assert actual.specificity[3] == approx(
        metrics.recall_score(y != 3, predicted != 3, sample_weight=weights)
    )
    assert compute_log_loss(p, y, weights) == approx(metrics.log_loss(y, p, sample_weight=weights))


def test_calibration_slope_matches_statsmodels(cases):
    p, y = expand_weights(*cases)
    expected = sm.Logit(y, sm.add_constant(logit(p))).fit(disp=0).params
    assert fit_calibration_slope(rank_cases(*cases)) == approx(expected[1], abs=1e-7)


def test_calibration_slope_is_undefined_where_no_estimate_exists():
    assert np.isnan(fit_calibration_slope(build_ranking([0.1, 0.2, 0.8, 0.9], [0, 0, 1, 1]))).all()
    assert np.isnan(fit_calibration_slope(build_ranking([0.4, 0.4, 0.4], [0, 0, 1]))).all()


def test_hosmer_lemeshow_groups_by_decile(cases):
    p, y = expand_weights(*cases)
    _, group = np.unique(np.quantile(p, np.arange(1, 10) / 10).searchsorted(p), return_inverse=True)
    size, observed, expected = np.bincount(group), np.bincount(group, y), np.bincount(group, p)
    statistic = ((observed - expected) ** 2 / expected + (observed - expected) ** 2 / (size - expected)).sum()
    groups = compute_risk_groups(rank_cases(*cases))
    test = compute_hosmer_lemeshow(groups)
    assert (test.chi_square, test.df) == (approx(statistic), len(size) - 2)
    assert test.p_value == approx(chi2.sf(statistic, test.df))
    assert compute_hosmer_lemeshow(groups, in_sample=False).df == len(size)
    assert np.array(groups.compute_limits(0.95)) == approx(
        np.array(proportion_confint(observed, size, method="wilson"))
    )


def test_hosmer_lemeshow_needs_three_groups():
    assert math.isnan(
        compute_hosmer_lemeshow(
            compute_risk_groups(build_ranking([0.2, 0.2, 0.7, 0.7], [0, 1, 0, 1]))
        ).p_value
    )


@pytest.mark.parametrize("block_size", [7, 10_000])
def test_rules_find_the_best_of_all_thresholds(cases, block_size, monkeypatch):
    monkeypatch.setattr(thresholds, "_CUTS_PER_BLOCK", block_size)
    p, y = expand_weights(*cases)
    ranking, all_thresholds = rank_cases(*cases), [*np.unique(p), 1]

    def compute_recall(threshold):
        return (p >= threshold)[y].mean()

    def compute_precision(threshold):
        return y[p >= threshold].mean() if (p >= threshold).any() else 0

    def compute_youden(threshold):
        return compute_recall(threshold) - (p >= threshold)[~y].mean()

    def compute_f1(threshold):
        return 2 * (p >= threshold)[y].sum() / ((p >= threshold).sum() + y.sum())

    def compute_gain(threshold):
        return np.where(p >= threshold, np.where(y, 3, -5), np.where(y, -1, 0.5)).mean()

    payoffs = Payoffs(3, -5, -1, 0.5)
    assert compute_youden(thresholds.find_youden_threshold(ranking)) == approx(
        max(map(compute_youden, all_thresholds))
    )
    assert compute_f1(thresholds.find_f1_threshold(ranking)) == approx(max(map(compute_f1, all_thresholds)))
    assert compute_gain(thresholds.find_payoff_threshold(ranking, payoffs)) == approx(
        max(map(compute_gain, all_thresholds))
    )
    assert thresholds.compute_mean_payoff(ranking, payoffs) == approx(list(map(compute_gain, all_thresholds)))
    sensitive = max(threshold for threshold in all_thresholds if compute_recall(threshold) >= 0.9)
    assert ranking.find_cut(thresholds.find_sensitivity_threshold(ranking, 0.9)) == ranking.find_cut(
        sensitive
    )
    precise = thresholds.find_precision_threshold(ranking, 0.7)
    assert compute_precision(precise) >= 0.7
    assert compute_recall(precise) == max(
        compute_recall(threshold) for threshold in all_thresholds if compute_precision(threshold) >= 0.7
    )


def test_an_unattainable_precision_is_refused_with_the_maximum():
    with pytest.raises(InputError, match=r"highest is 50\.0%"):
        thresholds.find_precision_threshold(build_ranking([0.1, 0.5, 0.9], [0, 1, 0]), 0.95)


def test_every_cut_has_a_threshold_that_makes_it():
    ranking = build_ranking([0, 1e-30, 0.2, 0.2000001, 0.61, 1 - 1e-15], [0, 1, 0, 1, 0, 1])
    assert [ranking.find_cut(thresholds.to_threshold(ranking, cut)) for cut in range(7)] == list(range(7))


def test_histograms_hold_every_case():
    others, events = build_ranking([0, 0.24, 0.25, 0.9, 1], [0, 0, 1, 0, 1]).compute_histograms(
        np.arange(4) / 4
    )
    assert (others.tolist(), events.tolist()) == ([2, 0, 0, 1], [0, 1, 0, 1])


def test_a_downsampled_curve_keeps_its_area():
    generator = np.random.default_rng(0)
    p = np.r_[generator.random(30_000), np.full(20_000, 0.4)]
    ranking = rank_cases(p, generator.random(len(p)) < p)
    cuts = ranking.select_plot_cuts(400)
    rates = ranking.compute_rates(cuts)
    assert len(cuts) <= 400
    assert -np.trapezoid(rates.sensitivity, rates.false_positive_rate) == approx(
        ranking.compute_auc().value, abs=1e-4
    )
