import subprocess
import sys

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from logitgui.core.messages import InputError
from logitgui.stats import fit_logistic
from logitgui.stats.fitting import fit_model
from logitgui.stats.options import FitMethod, Link, Penalty
from logitgui.stats.solver.training_data import TrainingData
from tests.stats.arrays import add_intercept, generate_categorical_data, generate_data

LINKS = {
    Link.LOGIT: sm.families.links.Logit,
    Link.PROBIT: sm.families.links.Probit,
    Link.CLOGLOG: sm.families.links.CLogLog,
}


def fit_reference_glm(x, y, link=Link.LOGIT, weights=None):
    model = sm.GLM(y, add_intercept(x), sm.families.Binomial(LINKS[link]()), freq_weights=weights)
    return model.fit(tol=1e-12, tol_criterion="params")


def assert_matches_reference(actual, expected):
    assert actual.method is FitMethod.ML
    assert_allclose(actual.coef, expected.params, rtol=1e-6, atol=1e-7)
    assert_allclose(actual.std_error, expected.bse, rtol=1e-6)
    assert actual.log_likelihood == pytest.approx(expected.llf, rel=1e-10)


@pytest.mark.parametrize("link", Link)
@pytest.mark.parametrize("row_count", [60, 20_000])
@pytest.mark.parametrize("weighted", [False, True])
def test_agrees_with_statsmodels(link, row_count, weighted):
    x, y = generate_data(row_count)
    weights = np.random.default_rng(1).integers(4, size=row_count).astype(float) if weighted else None
    actual, expected = fit_model(TrainingData(x, y, weights), link), fit_reference_glm(x, y, link, weights)
    assert_matches_reference(actual, expected)
    assert_allclose(actual.covariance, expected.cov_params(), rtol=1e-5, atol=1e-10)
    assert actual.null_log_likelihood == pytest.approx(expected.llnull)
    predicted = expected.get_prediction(add_intercept(x[:9])).summary_frame(alpha=0.1)
    assert_allclose(
        np.array(actual.predict_interval(x[:9], 0.9))[..., 1], predicted.drop(columns="mean_se").T, rtol=1e-6
    )


@pytest.mark.parametrize("row_count", [300, 12_000])
def test_softmax_agrees_with_statsmodels(row_count):
    x, y = generate_data(row_count, class_count=4)
    actual = fit_model(TrainingData(x, y, class_count=4))
    expected = sm.MNLogit(y, add_intercept(x)).fit(disp=False)
    assert_allclose(actual.coef, expected.params.T, atol=1e-7)
    assert_allclose(actual.std_error, expected.bse.T, rtol=1e-6)
    assert_allclose(actual.predict_probabilities(x), expected.predict(), atol=1e-7)


def test_a_softmax_interval_without_slopes_is_that_of_a_proportion():
    counts = np.array([10, 30, 60])
    actual = fit_model(TrainingData(np.zeros((3, 1)), np.arange(3), counts.astype(float), class_count=3))
    _, low, _ = actual.predict_interval(np.zeros((1, 1)))
    log_odds = np.log(counts / (100 - counts)) - 1.959964 * np.sqrt(1 / counts + 1 / (100 - counts))
    assert_allclose(low[0], 1 / (1 + np.exp(-log_odds)), rtol=1e-6)


def test_tall_sorted_data_with_rare_events_and_a_rare_level():
    x, y = generate_data(40_000)
    y[400:] = 0
    rare = np.isin(np.arange(len(y)), [np.argmax(y), 30_001, 39_999])
    order = np.argsort(y, kind="stable")
    x, y = np.column_stack((x, rare))[order], y[order]
    assert_matches_reference(fit_logistic(x, y), fit_reference_glm(x, y))


@pytest.mark.parametrize("link", [Link.LOGIT, Link.PROBIT])
def test_many_levels(link):
    x, y = generate_categorical_data(5000, 70)
    weights = np.resize([1.0, 0, 2, 3], len(y))
    data = TrainingData(np.column_stack((x, x[:, 5])), y, weights)
    actual, expected = fit_model(data, link), fit_reference_glm(x, y, link, weights)
    assert data.independent_rows.sparse_rows is not data.independent_rows
    assert actual.aliased == (x.shape[1],)
    assert_allclose(actual.coef[:-1], expected.params, atol=1e-7)
    assert_allclose(actual.std_error[:-1], expected.bse, rtol=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_row_order_units_and_the_choice_of_event_change_nothing(seed):
    generator = np.random.default_rng(seed)
    x, y = generate_data(generator.choice([8, 40, 7000]), seed=seed)
    first, order = fit_logistic(x, y), generator.permutation(len(y))
    scale = 10.0 ** generator.integers(-200, 200, size=3)
    second = fit_logistic(((x + 1000 * generator.normal(size=3)) * scale)[order], 1 - y[order])
    assert second.method is first.method
    assert_allclose(-second.coef[1:] * scale, first.coef[1:], rtol=1e-5, atol=1e-7)
    assert_allclose(second.std_error[1:] * scale, first.std_error[1:], rtol=1e-5)


@pytest.mark.parametrize("method", [FitMethod.ML, FitMethod.FIRTH])
@pytest.mark.parametrize("class_count", [2, 3])
def test_weights_are_repeated_rows(method, class_count):
    x, y = generate_data(60, class_count=class_count)
    counts = np.resize([2, 0, 1, 5], 60)
    repeated = fit_model(
        TrainingData(x.repeat(counts, axis=0), y.repeat(counts), class_count=class_count), method=method
    )
    x[counts == 0] *= 1e6
    weighted = fit_model(TrainingData(x, y, class_count=class_count).with_weights(counts), method=method)
    assert_allclose(weighted.coef, repeated.coef, atol=1e-6)
    assert_allclose(weighted.std_error, repeated.std_error, rtol=1e-6)


def test_huge_weights_only_shrink_the_standard_errors():
    x, y = generate_data()
    plain, heavy = fit_logistic(x, y), fit_model(TrainingData(x, y, np.full(len(y), 1e12)))
    assert_allclose(heavy.coef, plain.coef, atol=1e-8)
    assert_allclose(heavy.std_error * 1e6, plain.std_error, rtol=1e-6)


@pytest.mark.parametrize("row_count", [100, 9000])
def test_the_later_of_redundant_columns_is_dropped(row_count):
    x, y = generate_data(row_count)
    a, b, c = x.T
    jittering_constant = np.resize([0.3, 0.1 + 0.2], row_count)
    actual = fit_logistic(np.column_stack((a, b, a - 2 * b + 1e6, jittering_constant, c, 0 * c)), y)
    assert actual.aliased == (2, 3, 5)
    assert np.isnan(actual.coef[[3, 4, 6]]).all()
    assert_allclose(actual.coef[[0, 1, 2, 5]], fit_reference_glm(x, y).params, atol=1e-7)


@pytest.mark.parametrize("row_count", [200, 9000])
def test_nearly_redundant_columns_keep_their_precision(row_count):
    x, y = generate_data(row_count)
    expected = fit_reference_glm(x, y)
    x[:, 2] = x[:, 0] + 1e-7 * x[:, 2]
    actual = fit_logistic(x, y)
    assert actual.coef[3] * 1e-7 == pytest.approx(expected.params[3], rel=1e-6)
    assert actual.std_error[3] * 1e-7 == pytest.approx(expected.bse[3], rel=1e-6)


def test_a_cubic_in_timestamps():
    x, y = generate_data(column_count=1)
    seconds = 1.7e9 + 3e6 * x
    actual, expected = fit_logistic(seconds ** [1, 2, 3], y), fit_reference_glm(x ** [1, 2, 3], y)
    assert_allclose(actual.predict_probabilities(seconds ** [1, 2, 3])[:, 1], expected.predict(), atol=1e-5)


@pytest.mark.parametrize("penalty", [None, Penalty(1e3), Penalty(0.1, 1)])
@pytest.mark.parametrize(("row_count", "class_count"), [(80, 2), (80, 3), (8000, 3)])
def test_a_start_from_any_other_fit_changes_nothing(penalty, row_count, class_count):
    x, y = generate_data(row_count, class_count=class_count)
    data = TrainingData(x, y, class_count=class_count)
    other = TrainingData(x / 50 + 1, class_count - 1 - y, class_count=class_count)
    cold = fit_model(data, penalty=penalty)
    for start in fit_model(other), fit_model(other, penalty=Penalty(1)), cold:
        assert_allclose(fit_model(data, penalty=penalty, start=start).coef, cold.coef, atol=1e-6)


@pytest.mark.parametrize(
    ("x", "y", "weights", "cause"),
    [
        (np.empty((0, 2)), [], None, "no rows"),
        ([[1], [2]], [1, 1], None, "one class"),
        ([[1], [2]], [0, 1], [1, 0], "one class"),
        ([[1], [2]], [0, 2], None, "whole numbers"),
        ([[1], [2]], [0, 0.5], None, "whole numbers"),
        ([[1], [2]], [0, np.nan], None, "whole numbers"),
        ([[1], [np.nan]], [0, 1], None, "missing"),
        ([[1], [np.inf]], [0, 1], None, "infinite"),
        ([[1], [2]], [0, 1], [1, -1], "negative"),
        ([[1], [2]], [0, 1], [0, 0], "every weight is 0"),
        ([[1], [2]], [0, 1, 1], None, "one row for each"),
    ],
)
def test_invalid_input_is_rejected(x, y, weights, cause):
    with pytest.raises(InputError, match=cause):
        fit_model(TrainingData(np.array(x), np.array(y), weights))


def test_ordinary_fits_do_not_import_scipy():
    script = """
import sys, numpy as np
from logitgui.stats import fit_logistic
from logitgui.stats.inference.intervals import compute_wald_inference
for y in [0, 1, 0, 1, 1], [0, 0, 0, 1, 1]:
    compute_wald_inference(fit_logistic(np.arange(5.0)[:, None], np.array(y)))
sys.exit("scipy" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
