import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats

from logitgui.stats.fitting import fit_model
from logitgui.stats.inference.intervals import (
    compute_drop_tests,
    compute_group_gvif,
    compute_null_model_test,
    compute_profile_inference,
    compute_wald_inference,
)
from logitgui.stats.options import Link, Penalty
from logitgui.stats.solver.training_data import TrainingData
from tests.stats.arrays import add_intercept, generate_data


def test_wald_agrees_with_statsmodels():
    x, y = generate_data()
    reference = sm.Logit(y, add_intercept(x)).fit(disp=False)
    low, high, p_value = compute_wald_inference(fit_model(TrainingData(x, y)), 0.9)
    assert_allclose(np.column_stack((low, high)), reference.conf_int(0.1), atol=1e-7)
    assert_allclose(p_value, reference.pvalues, rtol=1e-5)


@pytest.mark.parametrize(("link", "model"), [(Link.LOGIT, sm.Logit), (Link.PROBIT, sm.Probit)])
@pytest.mark.parametrize("row_count", [30, 8000])
def test_profile_limits_raise_the_deviance_by_the_critical_value(link, model, row_count):
    x, y = generate_data(row_count, 2)
    data, design = TrainingData(x + 5, y), add_intercept(x + 5)
    actual = fit_model(data, link)
    low, high, p_value = compute_profile_inference(data, actual)
    assert (low < actual.coef).all() and (actual.coef < high).all()
    assert_allclose(p_value, compute_wald_inference(actual).p_value)
    for index in range(3):
        for limit in low[index], high[index]:
            constrained = model(y, np.delete(design, index, axis=1), offset=limit * design[:, index])
            refit = constrained.fit(
                np.delete(actual.coef, index) * limit / actual.coef[index],
                "bfgs",
                gtol=1e-9,
                disp=False,
                warn_convergence=False,
            )
            assert 2 * (actual.log_likelihood - refit.llf) == pytest.approx(3.8414588, rel=1e-5)


@pytest.mark.parametrize(("row_count", "class_count"), [(150, 2), (150, 3), (15_000, 2)])
def test_likelihood_ratio_tests_agree_with_refits(row_count, class_count):
    x, y = generate_data(row_count, 4, class_count)
    data = TrainingData(x, y, class_count=class_count)
    actual = fit_model(data)

    def compute_deviance(*columns):
        return -2 * sm.MNLogit(y, add_intercept(x[:, columns])).fit(disp=False).llf

    tests = [
        *compute_drop_tests(data, actual, [([0], ()), ([1, 2], [3])]),
        compute_null_model_test(data, actual),
    ]
    full_deviance = compute_deviance(0, 1, 2, 3)
    expected = [
        compute_deviance(1, 2, 3) - full_deviance,
        compute_deviance(0) - compute_deviance(0, 1, 2),
        compute_deviance() - full_deviance,
    ]
    chi_square, df, p_value = np.transpose(tests)
    assert_allclose(chi_square, expected, rtol=1e-6)
    assert df.tolist() == [count * (class_count - 1) for count in (1, 2, 4)]
    assert_allclose(p_value, stats.chi2.sf(expected, df), rtol=1e-4)


def test_tests_survive_near_redundancy_and_skip_redundant_columns():
    x, y = generate_data()
    plain = TrainingData(x, y)
    collinear = TrainingData(np.column_stack((x[:, :2], x[:, 0] + 1e-7 * x[:, 2], x[:, 1])), y)
    last, redundant = compute_drop_tests(collinear, fit_model(collinear), [([2, 3], ()), ([3], ())])
    assert last == pytest.approx(compute_drop_tests(plain, fit_model(plain), [([2], ())])[0], rel=1e-5)
    assert redundant.df == 0 and np.isnan(redundant.p_value)
    assert np.isnan(compute_profile_inference(collinear, fit_model(collinear)).low).tolist() == [
        False
    ] * 4 + [True]


def test_gvif_is_fox_and_monettes_ratio_of_determinants():
    x, y = generate_data(column_count=4)
    x[:, 1] += x[:, 0] + x[:, 3]
    covariance = sm.Logit(y, add_intercept(x)).fit(disp=False).cov_params()[1:, 1:]
    groups = [[0], [1, 2], [3]]

    def compute_determinant(columns):
        return np.linalg.det(covariance[np.ix_(columns, columns)])

    expected = [
        compute_determinant(group)
        * compute_determinant(np.delete(range(4), group))
        / compute_determinant(range(4))
        for group in groups
    ]
    assert_allclose(compute_group_gvif(fit_model(TrainingData(x, y)), groups), expected, rtol=1e-6)


def test_a_penalised_fit_has_no_ordinary_inference():
    data = TrainingData(*generate_data())
    actual = fit_model(data, penalty=Penalty(1))
    assert np.isnan(compute_profile_inference(data, actual)).all()
    assert np.isnan([compute_null_model_test(data, actual).p_value, *compute_group_gvif(actual, [[0]])]).all()
