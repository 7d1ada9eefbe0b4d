"""Models with an offset. Literals are from R 4.2: glm, drop1, confint and brglm2."""

import numpy as np
import pytest
from scipy.special import expit

from logitgui.analysis.margins import compute_average_effects
from logitgui.analysis.prediction import predict_rows
from logitgui.analysis.spec import IntervalMethod
from logitgui.analysis.summary import compute_estimates, compute_fit_statistics, compute_term_tests
from logitgui.analysis.validation import run_cross_validation
from logitgui.core.messages import InputError
from logitgui.stats.options import FitMethod, Link
from tests.analysis.test_study_design import FRAME, fit_design
from tests.tables import to_dataset


def test_fit_tests_and_profile_limits_match_r():
    analysis = fit_design(offset="prior", link=Link.CLOGLOG, intervals=IntervalMethod.PROFILE)
    smoke, statistics = compute_estimates(analysis).coefficients[2], compute_fit_statistics(analysis)
    assert (smoke.estimate, smoke.std_error) == pytest.approx((0.76219156525, 0.199353619482))
    assert (smoke.low, smoke.high) == pytest.approx((0.39548425, 1.1403612), rel=1e-3)
    assert (statistics.deviance, statistics.null_deviance) == pytest.approx((427.395554, 469.2665839))
    chi_squares = [test.chi_square for test in compute_term_tests(analysis).values()]
    assert chi_squares == pytest.approx([22.584672, 16.893490], rel=1e-5)


def test_firth_and_clustered_errors_match_r():
    firth = fit_design(offset="prior", method=FitMethod.FIRTH).fit
    assert firth.coef == pytest.approx([-3.25970187211, 0.04957781513, 0.94342874745])
    clustered = fit_design(offset="prior", cluster="clinic").fit
    assert clustered.std_error == pytest.approx([0.7673791856, 0.01372671952, 0.322404925])


def test_predictions_and_marginal_effects_include_the_offset():
    analysis = fit_design(offset="prior")
    p = expit(
        -3.3023202726 + 0.05029004958 * FRAME.age + 0.95156128884 * FRAME.smoke + FRAME.prior
    ).to_numpy()
    assert predict_rows(analysis, to_dataset(FRAME)).probability[:, 1] == pytest.approx(p)
    age_effect = compute_average_effects(analysis).effects[0]
    assert age_effect.estimate == pytest.approx(0.05029004958 * np.mean(p * (1 - p)))


def test_offset_that_the_predictors_cancel_changes_no_fold():
    shifted = fit_design(FRAME.assign(prior=3 + FRAME.age / 2), offset="prior")
    expected = run_cross_validation(fit_design(), 5).probabilities
    assert run_cross_validation(shifted, 5).probabilities == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    "settings", [{"method": FitMethod.RIDGE}, {"outcome": "grade", "ordinal": True}, {"offset": "ward"}]
)
def test_unsupported_offset_is_refused(settings):
    with pytest.raises(InputError, match="offset"):
        fit_design(**{"offset": "prior"} | settings)
