"""Matched sets and the random intercept. Literal values are from R's clogit, and glmer with nAGQ = 25."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.stats import chi2
from scipy.stats.contingency import odds_ratio

from logitgui.core.messages import InputError
from logitgui.stats.fitting import SeparationError
from logitgui.stats.grouped.conditional import fit_conditional
from logitgui.stats.grouped.mixed import fit_mixed
from logitgui.stats.inference.intervals import compute_drop_tests, compute_profile_inference
from logitgui.stats.solver.training_data import TrainingData
from tests.grouped_data import SMALL_GROUPS, generate_grouped_frame

FRAME = generate_grouped_frame(SMALL_GROUPS)
LARGE_GROUP_FRAME = generate_grouped_frame([400, 150, 60, 5])


def build_data(frame, columns=("dose", "smoke"), weights=None):
    groups = np.unique(frame.site, return_inverse=True)[1]
    return TrainingData(frame[list(columns)].to_numpy(float), frame.y.to_numpy(), weights, groups=groups)


def build_array_data(x, y, groups, weights=None):
    return TrainingData(np.c_[x].astype(float), np.array(y), weights, groups=np.array(groups))


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        (FRAME, [0.532845541, 0.870878426, 0.111774249, 0.381191517, -82.6939717, -64.5555831]),
        (LARGE_GROUP_FRAME, [0.386849846, 0.620161597, 0.0509118263, 0.183250149, -385.185778, -344.989445]),
    ],
)
def test_conditional_fit_matches_clogit(frame, expected):
    fit = fit_conditional(build_data(frame))
    assert [*fit.coef, *fit.std_error, fit.null_log_likelihood, fit.log_likelihood] == approx(expected)


def test_one_set_of_many_weighted_cases_gives_the_conditional_odds_ratio_of_its_table():
    counts = np.array([[3000, 1200], [2500, 4100]])
    fit = fit_conditional(build_array_data([1, 1, 0, 0], [1, 0, 1, 0], [0] * 4, counts.ravel()))
    assert math.exp(fit.coef[0]) == approx(odds_ratio(counts).statistic)


def test_columns_that_no_set_can_estimate_are_aliased():
    frame = FRAME.assign(time=FRAME.dose + FRAME.age + 1e6)
    fit = fit_conditional(build_data(frame, ["age", "dose", "time", "smoke"]))
    assert (fit.aliased, fit.constant_columns) == ((0, 2), (0,))
    assert fit.coef[[1, 3]] == approx([0.532845541, 0.870878426])
    assert (fit.set_count, fit.informative_set_count) == (48, (FRAME.groupby("site").y.nunique() == 2).sum())
    with pytest.raises(InputError, match="constant within"):
        fit_conditional(build_data(frame, ["age"]))


@pytest.mark.parametrize("is_complete", [True, False])
def test_separation_within_sets_names_its_column(is_complete):
    marker = FRAME.y * (is_complete | (FRAME.site == "s05")) + FRAME.age
    with pytest.raises(SeparationError) as error_info:
        fit_conditional(build_data(FRAME.assign(marker=marker), ["dose", "marker"]))
    assert (error_info.value.separation.columns, error_info.value.complete) == ((1,), is_complete)


def test_an_outlier_is_not_separation():
    # Two pairs against one give an odds ratio of 2. The last pair has probability 1.
    data = build_array_data([1, 0, 1, 0, 0, 1, 1e9, 0], [1, 0] * 4, np.repeat(range(4), 2))
    assert fit_conditional(data).coef == approx([math.log(2)])


@pytest.mark.parametrize(
    ("frame", "coef", "std_error", "statistics", "effects"),
    [
        (
            FRAME,
            [-2.98179595, 0.472810402, 0.744353399],
            [0.627684933, 0.100438271, 0.336844481],
            [1.02483371, -141.003942, -158.822838, -144.804563],
            [-0.186746498, 0.858649487],
        ),
        (
            LARGE_GROUP_FRAME,
            [-2.99768357, 0.389778475, 0.623721553],
            [0.433645356, 0.0510488752, 0.183285214],
            [0.527545963, -358.715101, -399.282494, -371.761555],
            [-0.671061564, 0.194535769],
        ),
        (
            generate_grouped_frame(SMALL_GROUPS, sd=5),
            [-2.73397595, 0.491153955, 0.555853346],
            [1.16272158, 0.160350029, 0.554728415],
            [4.5935319, -101.722984, -108.559073, -156.220799],
            [-0.813708786, 1.51187811],
        ),
    ],
)
def test_mixed_fit_matches_glmer(frame, coef, std_error, statistics, effects):
    fit = fit_mixed(build_data(frame))
    assert [*fit.coef, *fit.std_error] == approx(coef + std_error, rel=2e-5)
    assert [fit.sd, fit.log_likelihood, fit.null_log_likelihood] == approx(statistics[:3], rel=1e-5)
    assert [fit.effects.estimates[1], fit.effects.std_errors[1]] == approx(effects, rel=1e-5)
    assert fit.variance_test.p_value == approx(chi2.sf(2 * (statistics[1] - statistics[3]), 1) / 2, rel=1e-4)


@pytest.mark.parametrize(("fit_model", "expected"), [(fit_conditional, 5.46567532), (fit_mixed, 5.12103013)])
def test_likelihood_ratio_tests_and_profile_limits(fit_model, expected):
    fit = fit_model(data := build_data(FRAME))
    (test,) = compute_drop_tests(data, fit, [([1], [])])
    assert test.chi_square == approx(expected, rel=1e-5)
    # At the level of the test's p-value, the lower limit is 0.
    assert compute_profile_inference(data, fit, 1 - test.p_value).low[-1] == approx(0, abs=1e-4)


@pytest.mark.parametrize("fit_model", [fit_conditional, fit_mixed])
def test_weights_equal_repeated_rows(fit_model):
    weights = np.arange(len(FRAME)) % 3
    weighted = fit_model(build_data(FRAME, weights=weights))
    repeated = fit_model(build_data(FRAME.loc[FRAME.index.repeat(weights)]))
    assert [*weighted.coef, *weighted.std_error] == approx([*repeated.coef, *repeated.std_error])
    assert weighted.log_likelihood == approx(repeated.log_likelihood)


def test_a_variance_of_zero_is_the_ordinary_fit_and_a_smaller_model_can_leave_it():
    groups = np.repeat(range(20), 5)
    x, y = groups % 2, (np.arange(100) % 5 == 0) ^ (groups % 2 == 1)
    fit = fit_mixed(data := build_array_data(x, y, groups))
    assert (fit.sd, fit.icc, fit.variance_test.p_value) == (0, 0, 1)
    assert fit.coef == approx([math.log(1 / 4), math.log(16)])
    assert fit.std_error[1] == approx(math.sqrt(2 / 10 + 2 / 40))
    assert fit.null_log_likelihood > 100 * math.log(0.5) + 1
    (test,) = compute_drop_tests(data, fit, [([0], [])])
    assert test.chi_square == approx(2 * (fit.log_likelihood - fit.null_log_likelihood), rel=1e-5)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"site": "a"}, "two groups"),
        ({"y": FRAME.age % 2}, "No group has both"),
        ({"y": (FRAME.dose > 5).astype(int)}, "separate"),
        ({"y": (FRAME.dose > FRAME.age / 10).astype(int)}, "Separation"),
    ],
)
def test_a_random_intercept_without_an_estimate_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        fit_mixed(build_data(FRAME.assign(**changes)))
