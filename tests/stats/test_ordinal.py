"""The cumulative-link model, against R, statsmodels, finite differences and a linear programme."""

import numpy as np
import pytest
from scipy.optimize import linprog
from statsmodels.miscmodels.ordinal_model import OrderedModel

from logitgui.core.messages import InputError
from logitgui.stats.fitting import SeparationError, fit_model
from logitgui.stats.inference.intervals import (
    compute_drop_tests,
    compute_group_gvif,
    compute_null_model_test,
    compute_profile_inference,
)
from logitgui.stats.links import LINK_FUNCTIONS
from logitgui.stats.options import Link
from logitgui.stats.ordinal import fitting
from logitgui.stats.ordinal.fitting import fit_ordinal
from logitgui.stats.ordinal.likelihood import OrdinalLikelihood, compute_interval_loss
from logitgui.stats.ordinal.proportional_odds import compute_proportional_odds_tests
from logitgui.stats.solver.training_data import TrainingData
from tests.stats.arrays import generate_categorical_data, generate_ordinal_data

X, Y = generate_ordinal_data()
WEIGHTS = 1.0 + np.arange(len(Y)) % 3
# From ordinal::clm(y ~ a + b + c, weights = w) with confint, drop1 and predict. The score statistics (all
# columns; a; b and c) are U' I^-1 U, computed in R from numDeriv's Jacobian of the class probabilities.
R_RESULTS = {
    Link.LOGIT: {
        "coef": [-1.43560786, 0.312462006, 1.96805186, 0.955843532, 0.552505902, -0.398501531],
        "std_error": [0.133561263, 0.113018093, 0.153299703, 0.106911986, 0.0964192865, 0.0979181329],
        "log_likelihood": -475.278003152,
        "profile_limits": [0.750374041, 0.365234225, -0.591842476, 1.16980815, 0.743654798, -0.207555216],
        "drop_deviances": [93.0910065, 34.0939023, 16.8285496],
        "first_row_interval": [
            0.226603834,
            0.400656566,
            0.270819656,
            0.101919944,
            0.179894971,
            0.345481723,
            0.222701176,
            0.0745081267,
            0.28128084,
            0.458470757,
            0.324988065,
            0.137913851,
        ],
        "score_statistics": [12.0564798, 9.85851547, 1.20584244],
    },
    Link.PROBIT: {
        "coef": [-0.834772045, 0.195207514, 1.16036781, 0.54313509, 0.325169334, -0.251556271],
        "std_error": [0.0753791046, 0.0685230453, 0.0844388486, 0.0586025678, 0.0571318081, 0.0580055428],
        "log_likelihood": -476.424787298,
        "profile_limits": [0.428842703, 0.213657498, -0.365555498, 0.658589541, 0.437644986, -0.138151782],
        "drop_deviances": [89.674179, 33.1355638, 19.0069736],
        "first_row_interval": [
            0.242275467,
            0.387393907,
            0.27286667,
            0.0974639561,
            0.194506847,
            0.334867707,
            0.226655398,
            0.0692392542,
            0.297443459,
            0.442675706,
            0.32454569,
            0.135518974,
        ],
        "score_statistics": [13.1768824, 10.8263348, 1.03078304],
    },
    Link.CLOGLOG: {
        "coef": [-1.41234853, -0.168296501, 0.760886317, 0.56252512, 0.356049086, -0.22466653],
        "std_error": [0.108180804, 0.0739624777, 0.0697928331, 0.0594878091, 0.0628900953, 0.0575186517],
        "log_likelihood": -478.692966009,
        "profile_limits": [0.446193139, 0.233921755, -0.338425347, 0.679294035, 0.480584626, -0.112892126],
        "drop_deviances": [90.3301118, 33.6914076, 15.7781016],
        "first_row_interval": [
            0.240182876,
            0.374247379,
            0.2960681,
            0.0895016453,
            0.196897505,
            0.322650946,
            0.248329024,
            0.0604156837,
            0.289553146,
            0.428870604,
            0.348726863,
            0.130643466,
        ],
        "score_statistics": [12.2340353, 6.81195127, 3.31600206],
    },
}
each_link = pytest.mark.parametrize("link", Link)


def fit_arrays(x, y, weights=None, link=Link.LOGIT):
    data = TrainingData(x, y, weights, y.max() + 1)
    return data, fit_ordinal(data, link)


def get_score_statistics(data, fit, groups=()):
    overall, group_results = compute_proportional_odds_tests(data, fit, groups)
    return [result.test.chi_square for result in (overall, *group_results)]


@each_link
def test_estimates_and_inference_match_r(link):
    data, fit = fit_arrays(X, Y, WEIGHTS, link)
    expected = R_RESULTS[link]
    assert fit.coef == pytest.approx(expected["coef"], abs=1e-7)
    assert fit.std_error == pytest.approx(expected["std_error"], rel=1e-6)
    assert np.sqrt(fit.covariance.diagonal()) == pytest.approx(expected["std_error"], rel=1e-6)
    assert fit.log_likelihood == pytest.approx(expected["log_likelihood"], abs=1e-7)
    low, high, _ = compute_profile_inference(data, fit)
    assert [*low[3:], *high[3:]] == pytest.approx(expected["profile_limits"], abs=1e-4)
    assert ((low < fit.coef) & (fit.coef < high)).all()
    *tests, joint_test = compute_drop_tests(data, fit, [([0], ()), ([1], ()), ([2], ()), ([0, 1, 2], ())])
    assert [test.chi_square for test in tests] == pytest.approx(expected["drop_deviances"], abs=1e-4)
    assert compute_null_model_test(data, fit)[:2] == pytest.approx(joint_test[:2], abs=1e-4)
    assert np.ravel(fit.predict_interval(X[:1])) == pytest.approx(expected["first_row_interval"], abs=1e-6)
    assert get_score_statistics(data, fit, [[0], [1, 2]]) == pytest.approx(
        expected["score_statistics"], rel=1e-5
    )


@pytest.mark.parametrize("link", [Link.LOGIT, Link.PROBIT])
def test_large_fit_is_the_maximum_of_the_statsmodels_likelihood(link):
    x, y = generate_ordinal_data(12_000, 3, 5)
    data, fit = fit_arrays(x, y, link=link)
    assert data.rows.warm_start_subsample
    model = OrderedModel(y, x, distr=str(link))
    parameters = np.r_[fit.slopes, fit.cutpoints[0], np.log(np.diff(fit.cutpoints))]
    covariance = np.linalg.inv(-model.hessian(parameters))
    assert covariance @ model.score(parameters) == pytest.approx(0, abs=1e-6)
    assert fit.log_likelihood == pytest.approx(model.loglike(parameters), abs=1e-6)
    assert fit.std_error[4:] == pytest.approx(np.sqrt(covariance.diagonal()[:3]), rel=1e-4)
    assert fit.predict_probabilities(x[:50]) == pytest.approx(model.predict(parameters, x[:50]))
    assert fit.compute_linear_predictor(x[:50]) == pytest.approx(
        (x[:50] @ fit.slopes)[:, None] - fit.cutpoints
    )


@each_link
def test_derivatives_match_finite_differences(link):
    model = OrdinalLikelihood(TrainingData(X, Y, WEIGHTS, 4).rows, link)
    point = np.array([0.1, -0.1, 0.2, 0.5, -0.4, 0.3])
    _, gradient, negative_hessian = model(point, True)
    for index, step in enumerate(1e-6 * np.eye(6)):
        above, below = model(point + step, False), model(point - step, False)
        assert (above.value - below.value) / 2e-6 == pytest.approx(gradient[index], rel=1e-6)
        assert (below.gradient - above.gradient) / 2e-6 == pytest.approx(negative_hessian[index], abs=1e-5)


@pytest.mark.parametrize(
    ("link", "z", "expected"),
    [
        (Link.LOGIT, 800, 800 - np.log(np.e - 1)),
        (Link.LOGIT, -800, 801 - np.log(np.e - 1)),
        (Link.PROBIT, 41, 804.608442013754),  # -pnorm(-40, log.p = TRUE)
        (Link.PROBIT, -40, 804.608442013754),
        (Link.CLOGLOG, 800, 800 - np.log(np.e - 1)),
        (Link.CLOGLOG, -10, np.exp(10)),
    ],
)
def test_middle_class_keeps_both_tails(link, z, expected):
    terms = compute_interval_loss(LINK_FUNCTIONS[link], np.array([0.0, 1.0]), np.array([z]), np.array([1]))
    assert terms.loss == pytest.approx([expected], rel=1e-12)
    assert np.isfinite(terms).all()


@each_link
def test_weights_equal_repeated_rows_and_zero_excludes_an_outlier(link):
    weights, x = WEIGHTS - 1, X.copy()
    x[3] = 1e5
    repeated = np.repeat(np.arange(len(Y)), weights.astype(int))
    actual, expected = fit_arrays(x, Y, weights, link), fit_arrays(x[repeated], Y[repeated], link=link)
    assert actual[1].coef == pytest.approx(expected[1].coef)
    assert actual[1].std_error == pytest.approx(expected[1].std_error)
    assert get_score_statistics(*actual) == pytest.approx(get_score_statistics(*expected))


@each_link
@pytest.mark.parametrize("value", [-1e4, 1e4])
def test_perfectly_predicted_outlier_changes_nothing(link, value):
    x, y = np.vstack((X, [value, 0, 0])), np.append(Y, 3 * (value > 0))
    data, fit = fit_arrays(x, y, np.append(WEIGHTS, 1), link)
    assert fit.coef == pytest.approx(R_RESULTS[link]["coef"], abs=1e-6)
    assert get_score_statistics(data, fit) == pytest.approx(R_RESULTS[link]["score_statistics"][:1], rel=1e-5)
    assert np.isfinite(fit.predict_interval(x[-1:])).all()


def test_interval_stays_wide_where_the_probability_rounds_to_one():
    _, fit = fit_arrays(X, Y)
    row = np.array([[0, 1e4 * np.sign(fit.slopes[1]), 0]])
    p, low, _ = fit.predict_interval(row, 1 - 1e-9)
    assert abs(fit.slopes[1]) < 6 * fit.std_error[4]  # At this level the slope's sign is uncertain.
    assert (p[0, 3], low[0, 3]) == pytest.approx((1, 0))


def test_units_and_redundant_columns_do_not_change_the_model():
    scale, expected = np.array([1e-40, 1e3, 1]), R_RESULTS[Link.LOGIT]
    x = np.insert((X + np.array([0, 1e6, 0])) * scale, 1, 7, axis=1)
    data, fit = fit_arrays(np.column_stack((x, 2 * x[:, 3])), Y, WEIGHTS)
    assert fit.aliased == (1, 4)
    assert np.isnan(fit.slopes[[1, 4]]).all()
    assert fit.slopes[[0, 2, 3]] * scale == pytest.approx(expected["coef"][3:], abs=1e-7)
    assert get_score_statistics(data, fit, [[0, 1], [2, 3, 4], [4]]) == pytest.approx(
        [*expected["score_statistics"], np.nan], rel=1e-5, nan_ok=True
    )


def test_nearly_collinear_columns_give_the_same_tests():
    data, fit = fit_arrays(np.column_stack((X[:, 1], X[:, 1] + 1e-6 * X[:, 2], X[:, 0])), Y, WEIGHTS)
    assert fit.basis.whitening is not None
    expected = R_RESULTS[Link.LOGIT]
    assert fit.cutpoints == pytest.approx(expected["coef"][:3], abs=1e-6)
    assert get_score_statistics(data, fit, [[2], [0, 1]]) == pytest.approx(
        expected["score_statistics"], rel=1e-5
    )


def test_reversing_the_classes_negates_the_coefficients():
    fit, reversed_fit = fit_arrays(X, Y)[1], fit_arrays(X, 3 - Y)[1]
    assert reversed_fit.slopes == pytest.approx(-fit.slopes)
    assert reversed_fit.cutpoints == pytest.approx(-fit.cutpoints[::-1])


def test_two_classes_equal_the_binary_model_with_sparse_blocks():
    data, fit = fit_arrays(*generate_categorical_data(8000, 60))
    assert data.rows.sparse_rows is not data.rows
    binary = fit_model(data)
    assert [-fit.cutpoints[0], *fit.slopes] == pytest.approx(binary.coef, abs=1e-6)
    assert fit.std_error == pytest.approx(binary.std_error, rel=1e-5)


def test_variance_inflation_follows_the_correlation_of_the_slopes():
    _, fit = fit_arrays(np.column_stack((X[:, 0], X[:, 0] + X[:, 1])), Y)
    correlation = fit.covariance[3, 4] / fit.std_error[3:].prod()
    assert compute_group_gvif(fit, [[0]]) == pytest.approx([1 / (1 - correlation**2)])


@each_link
def test_warm_start_and_rare_class_on_large_data_need_no_separation_search(link, monkeypatch):
    monkeypatch.delattr(fitting, "check_overlap")
    x, y = generate_ordinal_data(12_000)
    y = y + (y > 1)
    y[1] = 2
    data, full_fit = fit_arrays(x, y, link=link)
    fold = data.with_weights(np.arange(len(y)) % 5 > 0)
    warm, cold = (
        fit_ordinal(fold, link, full_fit),
        fit_arrays(x[fold.weights > 0], y[fold.weights > 0], link=link)[1],
    )
    assert warm.coef == pytest.approx(cold.coef, abs=2e-6)
    assert warm.std_error == pytest.approx(cold.std_error, rel=1e-5)


def test_class_without_rows_is_rejected():
    with pytest.raises(InputError, match="no rows"):
        fit_ordinal(TrainingData(X, Y, Y != 1, 4))


@each_link
@pytest.mark.parametrize("row_count", [200, 8000])
@pytest.mark.parametrize("is_complete", [True, False])
def test_separation_names_the_column(link, row_count, is_complete):
    x, y = generate_ordinal_data(row_count)
    x[:, 1] = y + x[:, 1] / 20 if is_complete else (y == 3) & (x[:, 1] > 1)
    with pytest.raises(SeparationError) as caught:
        fit_arrays(x, y, link=link)
    assert (caught.value.separation.complete, caught.value.separation.columns) == (is_complete, (1,))


@each_link
def test_separation_agrees_with_a_linear_programme(link):
    decisions = []
    for seed in range(60):
        generator = np.random.default_rng(seed)
        y = np.arange(9) % 3
        x = np.round(generator.normal(size=(9, 2)) + y[:, None])
        above, below = np.hstack((np.eye(3)[y, :2], -x))[y < 2], np.hstack((-np.eye(3)[y, 1:], x))[y > 0]
        constraints = np.vstack((above, below))
        optimum = linprog(-constraints.sum(axis=0), -constraints, np.zeros(12), bounds=(-1, 1)).fun
        try:
            fit_arrays(x, y, link=link)
            decisions.append(False)
        except SeparationError:
            decisions.append(True)
        assert decisions[-1] == (optimum < -1e-7), seed
    assert 5 < sum(decisions) < 55


@each_link
def test_proportional_odds_false_positive_rate_is_nominal(link):
    generator, p_values = np.random.default_rng(1), []
    for _ in range(200):
        cumulative = LINK_FUNCTIONS[link].compute_probability(np.array([-1, 0, 0.7]) - 0.5 * X[:, :1])
        y = (generator.random((len(X), 1)) > cumulative).sum(axis=1)
        overall, (group,) = compute_proportional_odds_tests(*fit_arrays(X, y, link=link), [[0]])
        p_values.append((overall.test.p_value, group.test.p_value))
    assert np.mean(np.less(p_values, 0.05), axis=0) == pytest.approx(0.05, abs=0.04)
    assert np.mean(p_values, axis=0) == pytest.approx(0.5, abs=0.06)


def test_proportional_odds_locates_and_sizes_a_departure():
    generator = np.random.default_rng(2)
    x = generator.choice([-1.0, 1.0], (20_000, 2))
    cumulative = 1 / (1 + np.exp(np.array([1, -1]) + x[:, :1] * [0.2, -0.2]))
    y = (generator.random((len(x), 1)) > cumulative).sum(axis=1)
    overall, (departing, parallel) = compute_proportional_odds_tests(*fit_arrays(x, y), [[0], [1]])
    assert (overall.test.df, departing.test.df) == (2, 1)
    assert departing.test.p_value < 1e-9 < 0.01 < parallel.test.p_value
    assert [overall.size, departing.size, parallel.size] == pytest.approx([0.2, 0.2, 0], abs=0.02)
