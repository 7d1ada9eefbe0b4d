"""Multiple imputation: pooling against statsmodels and arithmetic, bias, leakage and refusals."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.bootstrap import run_bootstrap
from logitgui.analysis.comparison import compare_models
from logitgui.analysis.crude import compute_crude_estimates
from logitgui.analysis.missing_data import summarize_imputation
from logitgui.analysis.refit import refit_analysis
from logitgui.analysis.request import ResultRequest
from logitgui.analysis.spec import IntervalMethod
from logitgui.analysis.summary import compute_term_tests
from logitgui.analysis.validation import run_cross_validation
from logitgui.core.messages import InputError
from logitgui.report.assembly import build_report
from logitgui.stats.options import FitMethod
from tests.incomplete_data import fit_imputed, generate_incomplete_frame
from tests.tables import to_dataset

FRAME = generate_incomplete_frame()


def get_completed_frame(analysis, index):
    table = analysis.imputation.complete_table(analysis.dataset.table, index)
    return FRAME.assign(dose=table["dose"].values, ward=np.array(list("abc"))[table["ward"].codes])


def test_pooling_follows_rubin_and_barnard_rubin():
    analysis, names = fit_imputed(FRAME), ["Intercept", "age", "dose", "ward[T.b]", "ward[T.c]"]
    fits = [
        smf.logit("y ~ age + dose + ward", get_completed_frame(analysis, i)).fit(disp=0) for i in range(5)
    ]
    estimates = np.array([fit.params[names] for fit in fits])
    between = 1.2 * estimates.var(axis=0, ddof=1)
    total = np.mean([fit.bse[names] ** 2 for fit in fits], axis=0) + between
    fraction = between / total
    old_df, observed_df = 4 / fraction**2, 396 / 398 * 395 * (1 - fraction)
    df, ratio = old_df * observed_df / (old_df + observed_df), between / (total - between)
    p_values = 2 * stats.t.sf(abs(estimates.mean(axis=0)) / np.sqrt(total), df)
    complete = smf.logit("y ~ age + dose + ward", FRAME).fit(disp=0)
    expected = estimates.mean(axis=0), np.sqrt(total), p_values, (ratio + 2 / (df + 3)) / (ratio + 1)
    summary = summarize_imputation(analysis)
    actual = [
        (
            pooled.estimate,
            pooled.std_error,
            pooled.p_value,
            item.missing_information,
            item.complete_case.estimate,
        )
        for item in summary.coefficients
        for pooled in [item.pooled]
    ]
    assert pytest.approx(np.array([*expected, complete.params[names]]), rel=1e-5) == np.array(actual).T
    term_p_values = [test.p_value for test in compute_term_tests(analysis).values()]
    assert term_p_values[:2] == pytest.approx(p_values[1:3], rel=1e-5)
    assert summary.patterns.row_counts.tolist() == FRAME.isna().value_counts().tolist()
    linear_predictor = analysis.fit.compute_linear_predictor(np.array([[1.0, 2, 0, 1]]))
    assert linear_predictor[0, 0] == pytest.approx(expected[0] @ [1, 1, 2, 0, 1])


def test_imputation_removes_the_bias_of_complete_cases():
    coefficients = summarize_imputation(fit_imputed(generate_incomplete_frame(12_000, seed=4))).coefficients
    assert [item.pooled.estimate for item in coefficients] == pytest.approx([0, -0.5, 0.8, 0.7, 0], abs=0.18)
    assert coefficients[1].complete_case.estimate < -0.7


def test_discrete_predictors_use_every_tied_donor():
    generator = np.random.default_rng(0)
    x = generator.integers(0, 2, 2000)
    frame = pd.DataFrame({"x": x, "y": generator.binomial(1, 0.3 + 0.4 * x)})
    analysis = fit_imputed(frame.assign(x=frame.x.mask(frame.index % 2 == 0)), predictors=("x",))
    assert len(np.unique(analysis.imputation.cells["x"].donor_rows[0])) > 300


def test_the_seed_decides_the_result_and_rows_without_an_outcome_stay_out():
    frame = FRAME.assign(y=FRAME.y.mask(FRAME.index < 10))
    first, second, third = (fit_imputed(frame, seed=seed) for seed in (1, 1, 2))
    assert first.fit.coef.tolist() == second.fit.coef.tolist() != third.fit.coef.tolist()
    assert (first.cases.row_count, first.exclusions.incomplete_count) == (390, 10)
    assert not any(notice.fixes for notice in first.notices if notice.kind == "rows-dropped")


def test_test_rows_affect_neither_the_fit_nor_their_own_imputation():
    analysis = fit_imputed(FRAME, test_size=0.3)
    training_rows, test_rows = analysis.cases.rows, analysis.held_out.rows
    is_test = FRAME.index.isin(test_rows)
    for cells in analysis.imputation.cells.values():
        assert np.isin(cells.donor_rows, training_rows).all()

    def refit_frame(frame):
        spec = replace(analysis.spec, test_size=None)
        return refit_analysis(analysis, spec=spec, table=to_dataset(frame).table, allowed_rows=training_rows)

    flipped = refit_frame(FRAME.assign(y=FRAME.y.mask(is_test, 1 - FRAME.y)))
    assert flipped.predict_table_rows(test_rows) == pytest.approx(analysis.predict_table_rows(test_rows))
    shifted = refit_frame(FRAME.assign(dose=FRAME.dose + 50 * is_test))
    assert shifted.fit.coef == pytest.approx(analysis.fit.coef)


def generate_mostly_missing_frame():
    """The observed values predict the outcome, but the rows without one have no information."""
    generator = np.random.default_rng(1)
    y, is_missing = generator.integers(0, 2, 600), np.arange(600) % 3 > 0
    return pd.DataFrame({"y": y, "x": np.where(is_missing, np.nan, 3 * y + generator.normal(size=600))})


def test_cross_validation_gains_no_skill_from_imputed_values():
    predictions = run_cross_validation(fit_imputed(generate_mostly_missing_frame(), predictors=("x",)), 3)
    accuracy = np.mean(predictions.probabilities.argmax(axis=1) == predictions.y)
    assert accuracy == pytest.approx(0.93 / 3 + 0.5 * 2 / 3, abs=0.06)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"method": FitMethod.RIDGE}, "ridge"),
        ({"intervals": IntervalMethod.PROFILE}, "profile"),
        ({"cluster": "count"}, "cluster"),
        ({"weights": "count"}, "weights"),
        ({"robust": True}, "robust"),
        ({"predictors": ("age", "dose", "double")}, "cannot be imputed"),
        ({"predictors": ("age", "empty")}, "cannot be imputed"),
    ],
)
def test_unsupported_settings_are_refused_by_name(settings, cause):
    frame = FRAME.assign(count=FRAME.index % 40 + 1, double=2 * FRAME.dose, empty=np.nan)
    with pytest.raises(InputError, match=cause):
        fit_imputed(frame, **settings)


def test_complete_data_gives_the_ordinary_fit():
    analysis = fit_imputed(FRAME.dropna())
    plain = run_analysis(analysis.dataset, replace(analysis.spec, imputation_count=None))
    assert analysis.fit.std_error.tolist() == plain.fit.std_error.tolist()
    assert "nothing-imputed" in [notice.kind for notice in analysis.notices]


@pytest.mark.parametrize(
    "settings",
    [
        {"interactions": (("dose", "ward"),), "method": FitMethod.FIRTH, "test_size": 0.2},
        {"outcome": "grade", "test_size": 0.2},
        {"outcome": "grade", "ordinal": True, "test_size": 0.2},
    ],
)
def test_every_family_has_a_report(settings):
    report = build_report(fit_imputed(FRAME, imputation_count=2, **settings), ResultRequest())
    text = " ".join(getattr(block, "text", "") + getattr(block, "title", "") for block in report.blocks)
    for phrase in ("chained equations", "complete-case estimates", "without their outcome"):
        assert phrase in text


def test_the_bootstrap_gains_no_skill_from_imputed_values():
    result = run_bootstrap(fit_imputed(generate_mostly_missing_frame(), predictors=("x",)), 4)
    assert result.corrected.auc == pytest.approx(0.72, abs=0.08)  # 0.98 with the outcome in the imputation.


def test_a_comparison_with_complete_cases_uses_the_complete_rows():
    analysis = fit_imputed(FRAME)
    comparison = compare_models(analysis, "complete", replace(analysis.spec, imputation_count=None))
    assert comparison.current.cases.row_count == comparison.pinned.cases.row_count == len(FRAME.dropna())


def test_crude_estimates_use_the_imputations_of_the_full_model():
    analysis = fit_imputed(FRAME)
    slopes = [
        smf.logit("y ~ dose", get_completed_frame(analysis, i)).fit(disp=0).params.dose for i in range(5)
    ]
    age, dose, *_ = compute_crude_estimates(analysis).coefficients
    assert dose.estimate == pytest.approx(np.mean(slopes))
    assert age.std_error == pytest.approx(smf.logit("y ~ age", FRAME).fit(disp=0).bse.age, rel=1e-5)
