"""Expected values are from R (pROC::roc.test, glm with splines::ns) and from Riley and others, 2019."""

import numpy as np
from pytest import approx
from scipy.special import expit

from logitgui.stats.metrics import calibration
from logitgui.stats.metrics.calibration_curve import compute_calibration_limits, fit_calibration_curve
from logitgui.stats.metrics.decision import compare_placements, compute_case_placements
from logitgui.stats.metrics.ranking import rank_cases
from logitgui.stats.metrics.sample_size import compute_required_sample_size

INDICES = np.arange(1, 81)
P = expit(2 * np.sin(INDICES))
IS_EVENT = INDICES * 0.618034 % 1 < P
RANKING = rank_cases(P, IS_EVENT)


def test_paired_auc_test_matches_proc_with_ties():
    other = expit(np.round(np.sin(INDICES) + np.cos(3 * INDICES), 1))
    first, second = (compute_case_placements(p, IS_EVENT, None) for p in (P, other))
    test = compare_placements(first - second, IS_EVENT, None, None)
    assert (test.value, test.p_value) == approx((0.162601626, 8.509727152e-05))


def test_calibration_limits_match_glm():
    limits = compute_calibration_limits(RANKING, 0.95, calibration.fit_calibration_in_the_large(RANKING), 1)
    assert limits.slope == approx((0.5662042312, 1.4118123521), abs=1e-5)
    assert limits.in_the_large == approx((-0.6288505003, 0.4454289853), abs=1e-5)


def test_calibration_curve_matches_a_natural_spline():
    curve = fit_calibration_curve(RANKING, 0.95)
    assert curve.observed[[0, -1]] == approx([0.13425142681, 0.88982711167], abs=1e-5)
    assert curve.low[[0, -1]] == approx([0.04034127577, 0.67932236974], abs=1e-5)


def test_required_sample_size_matches_the_published_example():
    assert compute_required_sample_size(0.288, 0.174, 24) == 662
    assert compute_required_sample_size(0.288, 0.174, 1) == 221  # The precision of the prevalence decides.
