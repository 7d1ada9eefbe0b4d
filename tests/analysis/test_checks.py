from collections import Counter

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.special import expit

from logitgui.analysis.checks.collinearity import check_collinearity
from logitgui.analysis.checks.influence import check_influence
from logitgui.analysis.checks.linearity import check_linearity
from logitgui.analysis.checks.status import CheckStatus
from logitgui.report.checks import run_all_checks
from logitgui.report.effects import build_effect_view
from logitgui.report.margins import build_margins_chart, build_margins_table, format_margins_headline
from logitgui.stats.inference.influence import compute_influence
from logitgui.stats.options import FitMethod, Link
from tests.codings import build_codings
from tests.tables import fit_frame, generate_patients

FRAME = generate_patients()
FAILING_STATUSES = (CheckStatus.CAUTION, CheckStatus.PROBLEM)


def get_checks_by_name(analysis):
    return {item.name: item for item in run_all_checks(analysis)}


def compute_full_influence(analysis):
    return compute_influence(analysis.build_matrix(), analysis.cases.y, analysis.cases.weights, analysis.fit)


def simulate_frame(seed, z=lambda f: f.a + 0.3 * f.b - f.c, row_count=600):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"a": rng.normal(size=row_count), "b": rng.lognormal(size=row_count)})
    frame["c"], frame["g"] = rng.integers(0, 2, row_count), rng.choice(list("pqr"), row_count)
    return frame.assign(ill=1 * (rng.random(row_count) < expit(z(frame))))


@pytest.mark.parametrize(
    ("link", "name"), [(Link.LOGIT, "Logit"), (Link.PROBIT, "Probit"), (Link.CLOGLOG, "CLogLog")]
)
def test_leverage_and_cooks_distance_match_statsmodels(link, name):
    family = sm.families.Binomial(getattr(sm.families.links, name)())
    reference = (
        smf.glm("ill ~ age + dose + smoke + ward", FRAME, family=family)
        .fit(tol=1e-13)
        .get_influence(observed=False)
    )
    actual = compute_full_influence(fit_frame(link=link))
    assert actual.leverage == pytest.approx(reference.hat_matrix_diag, rel=1e-5)
    assert actual.cooks_distance == pytest.approx(reference.cooks_distance[0], rel=1e-5)


def test_softmax_distance_is_one_newton_step_without_the_row():
    x = sm.add_constant(FRAME[["age", "ill"]].to_numpy())
    full_fit = sm.MNLogit(FRAME.ward, x).fit(disp=0, tol=1e-13)
    parameters = np.ravel(full_fit.params.T)
    actual = compute_full_influence(fit_frame(outcome="ward", predictors=("age", "ill")))
    assert actual.parameter_count == pytest.approx(6)
    for row in (0, 1, int(actual.cooks_distance.argmax())):
        reduced_model = sm.MNLogit(FRAME.ward.drop(row), np.delete(x, row, axis=0))
        step = np.linalg.solve(reduced_model.hessian(parameters), reduced_model.score(parameters))
        assert actual.cooks_distance[row] == pytest.approx(
            -step @ full_fit.model.hessian(parameters) @ step / 6, rel=1e-6
        )


@pytest.mark.parametrize("method", [FitMethod.RIDGE, FitMethod.LASSO])
def test_penalised_leverage_counts_only_what_the_penalty_leaves(method):
    frame = FRAME.drop(columns="ward").assign(noise=np.cos(FRAME.index))
    analysis = fit_frame(frame, method=method, c=0.04)
    raw, coef = frame.drop(columns="ill").to_numpy(), analysis.fit.coef
    p = expit(coef[0] + raw @ coef[1:])
    x = (
        sm.add_constant((raw - raw.mean(axis=0)) / raw.std(axis=0))[:, coef != 0]
        * np.sqrt(p * (1 - p))[:, None]
    )
    ridge = np.diag(np.arange(x.shape[1]) > 0) / 0.04 * (method is FitMethod.RIDGE)
    assert x.shape[1] == (5 if method is FitMethod.RIDGE else 4)
    assert compute_full_influence(analysis).leverage == pytest.approx(
        np.diag(x @ np.linalg.solve(x.T @ x + ridge, x.T))
    )


def test_a_row_that_alone_decides_a_coefficient_is_named():
    frame = FRAME.assign(ward=FRAME.ward.mask(FRAME.index == 6, "annex"))
    check = get_checks_by_name(fit_frame(frame))["Influential rows"]
    assert check.status is CheckStatus.PROBLEM
    assert "without row 7, a coefficient could not be estimated" in check.verdict


def test_the_nonlinearity_test_is_a_score_test_of_three_hinges():
    frame = simulate_frame(1, lambda f: f.a + 0.2 * f.a**2)
    knots = np.quantile(frame.a, [0.15, 0.5, 0.85], method="inverted_cdf")
    hinges = np.maximum(frame.a.to_numpy()[:, None] - knots, 0)
    model = smf.glm("ill ~ a + c", frame, family=sm.families.Binomial()).fit(tol=1e-13)
    expected = model.score_test(exog_extra=hinges).statistic.item()
    sqrt_weights = np.sqrt(model.mu * (1 - model.mu))[:, None]
    residualized = (
        hinges - model.model.exog @ np.linalg.lstsq(model.model.exog * sqrt_weights, hinges * sqrt_weights)[0]
    )
    score_terms = residualized * model.resid_response.to_numpy()[:, None]
    robust = score_terms.sum(axis=0) @ np.linalg.solve(score_terms.T @ score_terms, score_terms.sum(axis=0))
    (nonlinearity,) = check_linearity(fit_frame(frame, predictors=("a", "c")))
    assert nonlinearity.lack_of_fit.test[:2] == (pytest.approx(min(expected, robust)), 3)


def test_products_do_not_count_as_collinearity():
    analysis = fit_frame(predictors=("age", "dose"), degree=3)
    covariance = smf.logit("ill ~ age + dose", FRAME).fit(disp=0).cov_params()
    vif = 1 / (1 - covariance.age.dose**2 / covariance.age.age / covariance.dose.dose)
    assert [item.gvif for item in check_collinearity(analysis).inflations] == pytest.approx([vif, vif])


@pytest.mark.parametrize(
    "settings", [{}, {"degree": 2}, {"method": FitMethod.RIDGE}, {"method": FitMethod.FIRTH}]
)
def test_correct_models_are_rarely_flagged(settings):
    models = [fit_frame(simulate_frame(seed), **settings) for seed in range(25)]
    false_positives = Counter(
        item.name for model in models for item in run_all_checks(model) if item.status in FAILING_STATUSES
    )
    assert false_positives.total() <= 4, false_positives


def test_a_slight_lack_of_fit_in_very_many_cases_is_not_flagged():
    x = np.linspace(-2, 2, 41)
    frame = pd.DataFrame({"x": x, "ill": np.round(1e6 * expit(x + 0.03 * x**2)), "n": 1e6})
    analysis = fit_frame(frame, trials="n")
    assert check_linearity(analysis)[0].lack_of_fit.test.p_value < 1e-10
    checks = get_checks_by_name(analysis)
    assert checks["Linearity"].status is checks["Binned residuals"].status is CheckStatus.GOOD
    assert "p < 0.001" in checks["Linearity"].verdict and "too slight" in checks["Linearity"].verdict
    assert checks["Linearity"].is_borderline and checks["Binned residuals"].is_borderline


def add_outlier(frame):
    frame.loc[3, ["a", "ill"]] = 14, 0
    return frame


@pytest.mark.parametrize("settings", [{}, {"method": FitMethod.RIDGE}, {"link": Link.PROBIT}])
@pytest.mark.parametrize(
    ("name", "build_frame", "expected_text"),
    [
        ("Linearity", lambda seed: simulate_frame(seed, lambda f: f.a**2 - 1), "straight line in a"),
        ("Binned residuals", lambda seed: simulate_frame(seed, lambda f: f.a + f.a**2 - 1), "stray"),
        (
            "Influential rows",
            lambda seed: add_outlier(simulate_frame(seed, row_count=300)),
            "without row 4,",
        ),
        ("Collinearity", lambda seed: simulate_frame(seed).eval("d = a + sin(99 * b) / 9"), "largely repeat"),
        ("Collinearity", lambda seed: simulate_frame(seed).eval("d = a - b"), "determine d exactly"),
        ("Events per term", lambda seed: simulate_frame(seed, lambda f: f.a - 4), "ill = 1"),
    ],
)
def test_misspecified_models_are_flagged(name, build_frame, expected_text, settings):
    for seed in range(3):
        check = get_checks_by_name(fit_frame(build_frame(seed), **settings))[name]
        assert check.status in FAILING_STATUSES and expected_text in check.verdict and check.advice


def test_softmax_names_the_nonlinear_class():
    frame = simulate_frame(0)
    noise = np.random.default_rng(9).gumbel(size=(len(frame), 3))
    codes = (np.c_[0 * frame.a, frame.c, frame.a**2 - 1] + noise).argmax(axis=1)
    check = get_checks_by_name(fit_frame(frame.assign(ill=np.array(list("uvw"))[codes])))["Linearity"]
    assert check.status is CheckStatus.PROBLEM
    assert check.chart.y.label == "Log-odds of ill = w against u"


def test_residuals_from_a_strong_penalty_are_attributed_to_it():
    actual = get_checks_by_name(fit_frame(simulate_frame(0), method=FitMethod.RIDGE, c=0.001))
    assert actual["Binned residuals"].status is CheckStatus.CAUTION
    assert "penalty may be too strong" in actual["Binned residuals"].advice
    assert actual["Linearity"].status is CheckStatus.GOOD


def test_inapplicable_check_gives_its_reason():
    actual = get_checks_by_name(fit_frame(predictors=("smoke",)))
    assert [item.status for item in actual.values()] == [CheckStatus.NOT_CHECKED] * 3 + [CheckStatus.GOOD] * 2
    assert "one predictor" in actual["Collinearity"].verdict
    assert "no line is assumed" in actual["Linearity"].verdict
    small = get_checks_by_name(fit_frame(FRAME.head(10), predictors=("age",)))
    assert "too few cases" in small["Linearity"].verdict
    wide = get_checks_by_name(fit_frame(FRAME.head(12), degree=3, method=FitMethod.RIDGE))
    assert "without the penalty" in wide["Linearity"].verdict


def collect_report_output(analysis):
    view, reports = build_effect_view(analysis, "age", "dose"), run_all_checks(analysis)
    tables = [
        build_margins_table(analysis),
        *view.tables,
        *(item.table for item in reports if "rows" not in item.name),
    ]
    return (
        [item.status for item in reports],
        [[list(map(str, row)) for row in table.rows] for table in tables],
        [item.observed.round(9).tolist() for item in view.effect_curves.curves],
        check_influence(analysis).cooks_distance[0].round(9),
    )


@pytest.mark.parametrize(
    "settings", [{}, {"method": FitMethod.FIRTH}, {"method": FitMethod.RIDGE}, {"outcome": "ward"}]
)
def test_weights_give_what_one_row_for_each_case_would(settings):
    counts = 1 + np.arange(len(FRAME)) % 4
    weighted = fit_frame(FRAME.assign(n=counts), weights="n", **settings)
    assert collect_report_output(weighted) == collect_report_output(
        fit_frame(FRAME.loc[FRAME.index.repeat(counts)], **settings)
    )


def test_events_out_of_trials_give_what_one_row_for_each_trial_would():
    rows = generate_patients(900).round({"age": -1, "dose": 0}).drop(columns="ward")
    grouped = rows.groupby(["age", "dose", "smoke"]).ill.agg(ill="sum", n="size").reset_index()
    actual = collect_report_output(fit_frame(grouped, trials="n"))
    expected = collect_report_output(fit_frame(rows))
    for tables in (actual[1], expected[1]):
        tables[-1] = [row[1:] for row in tables[-1]]  # The classes have other names.
    assert actual[:-1] == expected[:-1]  # Cook's distance is for the whole row.


def test_charts_do_not_grow_with_the_rows():
    analysis = fit_frame(generate_patients(30_000))
    charts = [build_effect_view(analysis).chart, *(item.chart for item in run_all_checks(analysis))]
    assert max(len(getattr(mark, "x", ())) for chart in charts for mark in chart.marks) <= 2000
    assert (
        check_influence(analysis).cooks_distance[0] == compute_full_influence(analysis).cooks_distance.max()
    )


@pytest.mark.parametrize("seed", range(40))
def test_any_small_model_is_described(seed):
    rng = np.random.default_rng(seed)
    frame = generate_patients(int(rng.choice([25, 60])), seed).assign(
        same=1, n=lambda f: rng.random(len(f)) * 3
    )
    outcome = str(rng.choice(["ill", "ward"]))
    others = [name for name in ("age", "dose", "smoke", "ward", "ill", "same") if name != outcome]
    names = tuple(rng.permutation(others)[: rng.integers(2, 4)].tolist())
    analysis = fit_frame(
        frame,
        outcome,
        predictors=names,
        interactions=(names[:2],) * int(rng.integers(2)),
        degree=int(rng.integers(1, 3)),
        codings=build_codings(log_transformed=("dose",) * int(rng.integers(2))),
        weights=rng.choice([None, "n"]),
        weights_are_counts=True,
        method=FitMethod(rng.choice(["auto", "firth", "ridge", "lasso"])),
        c=float(rng.choice([0.01, 1])),
    )
    views = [build_effect_view(analysis, name, split) for name in names for split in (None, *names)]
    texts = [format_margins_headline(analysis), *(item.headline for item in views)]
    texts += [item.verdict for item in run_all_checks(analysis)]
    assert not [text for text in texts if "undefined" in text or not text.endswith(".")]
    assert len(build_margins_chart(analysis).y.names) == len(build_margins_table(analysis).rows)
