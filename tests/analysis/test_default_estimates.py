"""Analyses whose default results were once false. Expected values are from R unless a test derives them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from logitgui.analysis.checks.influence import check_influence
from logitgui.analysis.checks.status import CheckStatus
from logitgui.analysis.spec import DispersionMethod
from logitgui.analysis.summary import compute_estimates
from logitgui.core.messages import InputError
from logitgui.report.checks import run_all_checks
from tests.tables import fit_frame

BATCHES = pd.DataFrame({"dose": [1, 2, 3, 4, 5, 6, 7, 20], "dead": [10, 14, 19, 25, 31, 38, 45, 2], "n": 100})


def read_frame(name):
    return pd.read_csv(Path(__file__).with_name(f"{name}.csv"))


def test_firth_reports_the_highest_maximum():
    assert fit_frame(read_frame("firth-peak"), "y").fit.coef[1] == pytest.approx(11.906806, rel=1e-5)


def test_firth_profile_follows_the_highest_branch():
    coefficient = compute_estimates(fit_frame(read_frame("firth-narrow"), "y")).coefficients[2]
    assert coefficient.low == pytest.approx(-10, abs=0.1)


def test_influence_deletes_all_trials_of_a_row():
    result = check_influence(fit_frame(BATCHES, "dead", trials="n"))
    assert (result.rows[0], result.status) == (7, CheckStatus.PROBLEM)
    assert result.cooks_distance[0] == pytest.approx(248.406125, rel=1e-6)
    assert result.counts[0].tolist() == [2, 100]


def test_influence_deletes_one_replicate_of_a_weighted_row():
    weighted = check_influence(fit_frame(BATCHES.assign(w=2), "dead", trials="n", weights="w"))
    repeated = check_influence(fit_frame(pd.concat([BATCHES] * 2), "dead", trials="n"))
    assert weighted.cooks_distance == pytest.approx(repeated.cooks_distance[::2])


def test_a_saturated_table_has_no_influential_row():
    frame = BATCHES.assign(dose=list("abcdefgh"))
    assert (
        check_influence(fit_frame(frame, "dead", trials="n", predictors=("dose",))).status is CheckStatus.GOOD
    )


def test_overdispersion_scales_errors_as_quasibinomial_does():
    analysis = fit_frame(read_frame("overdispersed"), "k", trials="N")
    slope = compute_estimates(analysis).coefficients[1]
    assert (slope.std_error, slope.p_value) == pytest.approx((0.114658592, 0.152856888), rel=1e-5)
    assert slope.high - slope.estimate == pytest.approx(2.024394 * 0.114658592, rel=1e-5)  # t on 38 df.
    assert "overdispersion" in [notice.kind for notice in analysis.notices]
    assert all(check.status is not CheckStatus.PROBLEM for check in run_all_checks(analysis))


def test_the_dispersion_setting_overrides_the_test():
    unscaled = fit_frame(read_frame("overdispersed"), "k", trials="N", dispersion=DispersionMethod.NONE)
    assert unscaled.fit.std_error[1] == pytest.approx(0.114658592 / 20.5668411**0.5, rel=1e-5)
    assert fit_frame(BATCHES[:7], "dead", trials="n").fit.adjustment is None
    assert (
        fit_frame(BATCHES[:7], "dead", trials="n", dispersion=DispersionMethod.PEARSON).fit.residual_df == 5
    )
    with pytest.raises(InputError, match="dispersion"):
        fit_frame(BATCHES[:2], "dead", trials="n", dispersion=DispersionMethod.PEARSON)


def test_weighted_rows_of_trials_have_the_dispersion_of_their_copies():
    weighted = fit_frame(BATCHES.assign(w=3), "dead", trials="n", weights="w").fit
    repeated = fit_frame(pd.concat([BATCHES] * 3), "dead", trials="n").fit
    assert weighted.residual_df == repeated.residual_df == 22
    assert weighted.std_error == pytest.approx(repeated.std_error)


def test_one_improbable_event_among_sparse_rows_is_no_overdispersion():
    x = np.linspace(-8, 8, 200)
    events = np.random.default_rng(0).binomial(3, 1 / (1 + np.exp(-1.2 * x)))
    events[0] = 1
    assert fit_frame(pd.DataFrame({"x": x, "k": events, "n": 3}), "k", trials="n").fit.adjustment is None
