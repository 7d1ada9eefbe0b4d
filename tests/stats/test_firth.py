import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, special, stats

from logitgui.stats import fit_logistic
from logitgui.stats.fitting import fit_model
from logitgui.stats.inference.intervals import compute_drop_tests, compute_profile_inference
from logitgui.stats.options import FitMethod, Link
from logitgui.stats.solver.training_data import TrainingData
from tests.stats.arrays import add_intercept, generate_categorical_data, generate_data

DISTRIBUTIONS = {Link.LOGIT: stats.logistic, Link.PROBIT: stats.norm, Link.CLOGLOG: stats.gumbel_l}


def compute_penalized_likelihood(coef, x, y, link=Link.LOGIT):
    distribution, z = DISTRIBUTIONS[link], x @ coef
    information = np.exp(2 * distribution.logpdf(z) - distribution.logcdf(z) - distribution.logsf(z))
    log_determinant = np.linalg.slogdet(x.T * information @ x)[1]
    return np.where(y, distribution.logcdf(z), distribution.logsf(z)).sum() + log_determinant / 2


def maximize_with_scipy(objective, start):
    return optimize.minimize(lambda parameters: -objective(parameters), start, jac="3-point", tol=1e-7)


def compute_modified_score(coef, x, y):
    """Return Firth's modified score equations, in standard errors."""
    p = special.expit(x @ coef)
    orthogonal, upper = np.linalg.qr(x * np.sqrt(p * (1 - p))[:, None])
    return np.linalg.solve(upper.T, x.T @ (y - p + (orthogonal**2).sum(axis=1) * (0.5 - p)))


@pytest.mark.parametrize("class_count", [2, 3])
def test_a_table_gets_half_added_to_every_cell(class_count):
    counts = np.array([[7.0, 3, 2], [4, 0, 5]])[:, :class_count]
    x, y = np.repeat([[0.0], [1]], class_count, axis=0), np.tile(np.arange(class_count), 2)
    actual = fit_model(TrainingData(x, y, counts.ravel(), class_count))
    log_odds = np.log((counts[:, 1:] + 0.5) / (counts[:, :1] + 0.5))
    assert actual.method is FitMethod.FIRTH
    assert_allclose(np.atleast_2d(actual.coef).T, [log_odds[0], log_odds[1] - log_odds[0]], atol=1e-7)


@pytest.mark.parametrize("link", Link)
def test_every_link_maximises_the_likelihood_under_jeffreys_prior(link):
    x, _ = generate_data(25, 2)
    y = (x[:, 0] > 0).astype(int)
    reference = maximize_with_scipy(
        lambda coef: compute_penalized_likelihood(coef, add_intercept(x), y, link), np.zeros(3)
    )
    assert_allclose(fit_model(TrainingData(x, y), link).coef, reference.x, atol=1e-4)


@pytest.mark.parametrize("kind", ["overlapping", "complete", "empty levels"])
def test_many_rows_solve_firths_equations(kind):
    x, y = generate_categorical_data(5000, 70) if kind == "empty levels" else generate_data(12_000)
    if kind == "complete":
        y = (x[:, 0] > x[:, 1]).astype(int)
    if kind == "empty levels":
        y[x[:, [4, 30]].any(axis=1)] = 0
    actual = fit_model(TrainingData(x, y), method=FitMethod.FIRTH)
    assert (actual.separation is None) == (kind == "overlapping")
    assert np.abs(compute_modified_score(actual.coef, add_intercept(x), y)).max() < 1e-5


def test_standard_errors_come_from_the_expected_information():
    x, _ = generate_data(20, 2)
    actual = fit_logistic(x, x[:, 0] > 0)
    design, p = add_intercept(x), actual.predict_probabilities(x)[:, 1]
    assert_allclose(actual.covariance, np.linalg.inv(design.T * p * (1 - p) @ design), rtol=1e-8)


def test_an_outlier_does_not_cause_a_local_maximum():
    x, y = generate_data(400, 1)
    x[0], y[0] = 1000, 1  # From zero, Newton's steps end on a slope of 0.001.
    reference = maximize_with_scipy(
        lambda coef: compute_penalized_likelihood(coef, add_intercept(x), y), np.array([0.0, 1])
    )
    assert reference.x[1] > 0.5
    assert_allclose(fit_model(TrainingData(x, y), method=FitMethod.FIRTH).coef, reference.x, atol=1e-4)


@pytest.mark.parametrize(("row_count", "spacing"), [(40, 3), (7000, 500)])
def test_limits_and_p_values_come_from_the_penalised_profile(row_count, spacing):
    x, y = generate_data(row_count, 2)
    x[:, 1] = (y == 1) & (np.arange(row_count) % spacing == 0)
    data, design = TrainingData(x, y), add_intercept(x)
    actual = fit_model(data)
    low, high, p_value = compute_profile_inference(data, actual, 0.9)

    def compute_deviance(index, value):
        optimum = maximize_with_scipy(
            lambda free_coef: compute_penalized_likelihood(np.insert(free_coef, index, value), design, y),
            np.delete(actual.coef, index),
        )
        return 2 * (compute_penalized_likelihood(actual.coef, design, y) + optimum.fun)

    for index in range(3):
        assert_allclose(
            [compute_deviance(index, low[index]), compute_deviance(index, high[index])], 2.7055435, rtol=1e-5
        )
        assert p_value[index] == pytest.approx(stats.chi2.sf(compute_deviance(index, 0), 1), rel=1e-4)
    assert compute_drop_tests(data, actual, [([1], ())])[0].p_value == pytest.approx(p_value[2])


def test_a_column_that_copies_the_outcome_on_many_rows():
    y = np.arange(20_000) % 2
    assert_allclose(fit_logistic(y[:, None], y).coef, np.log(10_000.5 / 0.5) * np.array([-1, 2]), rtol=1e-7)
