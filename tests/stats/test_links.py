import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from logitgui.stats.links import LINK_FUNCTIONS, compute_critical_z
from logitgui.stats.options import Link

DISTRIBUTIONS = {Link.LOGIT: stats.logistic, Link.PROBIT: stats.norm, Link.CLOGLOG: stats.gumbel_l}


def test_worked_values():
    expected = [0.11920292, 0.26894142, 0.5, 0.73105858, 0.88079708]
    assert_allclose(LINK_FUNCTIONS[Link.LOGIT].compute_probability(np.arange(-2.0, 3)), expected, atol=5e-9)
    assert compute_critical_z(0.95) == pytest.approx(1.959963985)


@pytest.mark.parametrize("link", Link)
def test_neither_tail_is_lost(link):
    link_function, distribution, z = (
        LINK_FUNCTIONS[link],
        DISTRIBUTIONS[link],
        np.linspace(-30, 30 if link != "cloglog" else 5, 41),
    )
    assert_allclose(link_function.compute_probability(z), distribution.cdf(z), rtol=1e-11)
    assert_allclose(link_function.compute_density(z), distribution.pdf(z), rtol=1e-11)
    assert_allclose(link_function.compute_loss(z, np.zeros(41, int)).loss, -distribution.logsf(z), rtol=1e-11)
    assert_allclose(
        link_function.compute_loss(z, np.ones(41, int)).loss, -distribution.logcdf(z), rtol=1e-11, atol=1e-15
    )
    assert link_function.compute_linear_predictor(0.3) == pytest.approx(distribution.ppf(0.3))


@pytest.mark.parametrize("link", Link)
@pytest.mark.parametrize("outcome", [0, 1])
def test_derivatives_match_finite_differences(link, outcome):
    link_function, z, y, h = LINK_FUNCTIONS[link], np.linspace(-6, 3, 19), np.full(19, outcome), 1e-6
    center, above, below = (link_function.compute_loss(z + shift, y) for shift in (0, h, -h))
    assert_allclose(center.first_derivative, (above.loss - below.loss) / (2 * h), rtol=1e-6)
    assert_allclose(
        center.second_derivative, (above.first_derivative - below.first_derivative) / (2 * h), rtol=1e-5
    )
    change = (link_function.compute_information(z + h)[0] - link_function.compute_information(z - h)[0]) / (
        2 * h
    )
    assert_allclose(link_function.compute_information(z)[1], change, rtol=1e-5, atol=1e-9)


@pytest.mark.parametrize("link", Link)
def test_extreme_linear_predictors_stay_finite(link):
    z = np.array([-1e12, -800, 800, 1e12])
    assert LINK_FUNCTIONS[link].compute_probability(z).tolist() == [0, 0, 1, 1]
    assert all(np.isfinite(LINK_FUNCTIONS[link].compute_loss(z, np.full(4, y))).all() for y in (0, 1))
