from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx

from logitgui.analysis.spec import IntervalMethod
from logitgui.analysis.summary import (
    compute_estimates,
    compute_fit_statistics,
    compute_model_test,
    compute_term_tests,
)
from logitgui.data.conditions import ComparisonOperator, Condition
from logitgui.stats.options import FitMethod, Link
from tests.codings import build_codings
from tests.tables import fit_frame, generate_patients


def get_coefficients_by_name(analysis):
    return {coefficient.name: coefficient for coefficient in compute_estimates(analysis).coefficients}


def fit_reference_glm(formula, frame, link=sm.families.links.Logit):
    return smf.glm(formula, frame, family=sm.families.Binomial(link())).fit(tol=1e-13)


def assert_same_model(analysis, reference):
    actual = compute_estimates(analysis).coefficients
    assert sorted(item.estimate for item in actual) == approx(sorted(reference.params), rel=1e-6)
    assert sorted(coefficient.std_error for coefficient in actual) == approx(sorted(reference.bse), rel=1e-6)
    assert compute_fit_statistics(analysis).aic == approx(reference.aic)


@pytest.mark.parametrize(
    ("settings", "formula"),
    [
        ({}, "age + dose + smoke + ward"),
        (
            {"predictors": ("ward",), "codings": build_codings(references=(("ward", "West"),))},
            "C(ward, Treatment('west'))",
        ),
        (
            {"predictors": ("age", "dose"), "codings": build_codings(log_transformed=("dose",))},
            "age + np.log(dose)",
        ),
        ({"predictors": ("age",), "interactions": (("ward", "age"),)}, "age * ward"),
        (
            {
                "predictors": ("ward",),
                "interactions": (("ward", "smoke"),),
                "codings": build_codings(categorical=("smoke",)),
            },
            "ward * C(smoke)",
        ),
        ({"predictors": ("age", "dose", "ward"), "degree": 2}, "age * dose + I(age**2) + I(dose**2) + ward"),
    ],
)
def test_designs_match_statsmodels_formulas(settings, formula):
    assert_same_model(fit_frame(**settings), fit_reference_glm(f"ill ~ {formula}", generate_patients()))


@pytest.mark.parametrize(("link", "reference"), [(Link.PROBIT, "Probit"), (Link.CLOGLOG, "CLogLog")])
def test_links_match_statsmodels(link, reference):
    expected = fit_reference_glm(
        "ill ~ age + dose + smoke + ward", generate_patients(), getattr(sm.families.links, reference)
    )
    assert_same_model(fit_frame(link=link), expected)


def test_coefficient_names_match_their_columns():
    frame = generate_patients().assign(shift=lambda f: np.resize(["a", "b", "c", "b"], len(f)))
    actual = get_coefficients_by_name(
        fit_frame(frame, predictors=("ward", "shift"), interactions=(("ward", "shift"),))
    )
    reference = fit_reference_glm("ill ~ ward * shift", frame).params
    assert list(actual) == [
        name.replace("T.", "").replace("Intercept", "(Intercept)") for name in reference.index
    ]
    assert [coefficient.estimate for coefficient in actual.values()] == approx(list(reference), abs=1e-7)


def test_polynomial_terms_are_named_as_in_r():
    analysis = fit_frame(
        generate_patients(), predictors=("age", "dose"), degree=2, interactions=(("dose", "age"),)
    )
    assert list(get_coefficients_by_name(analysis))[1:] == ["age", "dose", "age^2", "age:dose", "dose^2"]


@pytest.mark.parametrize("degree", range(2, 9))
@pytest.mark.parametrize("offset", [0, 2000, 1.7e12, -3e6])
def test_a_polynomial_fits_the_same_curve_at_any_offset(offset, degree):
    frame = generate_patients().assign(age=lambda f: f.age.round())
    reference = sm.Logit(frame.ill, np.vander((frame.age - 50) / 20, degree + 1)).fit(disp=0, maxiter=200)
    analysis = fit_frame(frame.assign(age=frame.age + offset), predictors=("age",), degree=degree)
    assert not analysis.notices
    assert analysis.fit.log_likelihood == approx(reference.llf, rel=1e-7)


def test_rare_class_pooled_classes_and_fractional_weights_have_notices():
    frame = generate_patients()
    frame.loc[0, "ward"] = "wset"
    assert "ward = wset" in get_notice_text(fit_frame(frame, "ward", predictors=("age",)), "class-rare")
    assert "east, north and wset" in get_notice_text(fit_frame(frame, "ward", event="west"), "classes-pooled")
    assert "add up to 30 cases" in get_notice_text(
        fit_frame(generate_patients().assign(w=0.1), weights="w", weights_are_counts=True),
        "weights-fractional",
    )


def test_measures_and_tests_match_statsmodels():
    frame = generate_patients()
    analysis = fit_frame(frame, predictors=("age", "ward"), interactions=(("age", "ward"),), level=0.9)
    full, actual = fit_reference_glm("ill ~ age * ward", frame), compute_fit_statistics(analysis)
    assert (actual.deviance, actual.null_deviance, actual.bic) == approx(
        (full.deviance, full.null_deviance, full.bic_llf)
    )
    assert (actual.mcfadden, actual.cox_snell) == approx(
        (full.pseudo_rsquared("mcf"), full.pseudo_rsquared("cs"))
    )
    assert actual.tjur == approx(full.fittedvalues.groupby(frame.ill).mean().diff()[1])
    age = get_coefficients_by_name(analysis)["age"]
    assert (age.low, age.high, age.p_value) == approx(
        (*full.conf_int(0.1).loc["age"], full.pvalues["age"]), rel=1e-5
    )
    assert compute_model_test(analysis).chi_square == approx(full.null_deviance - full.deviance)
    additive = fit_reference_glm("ill ~ age + ward", frame).deviance
    assert {term.name: (test.chi_square, test.df) for term, test in compute_term_tests(analysis).items()} == {
        "age": (approx(fit_reference_glm("ill ~ ward", frame).deviance - additive), 1),
        "ward": (approx(fit_reference_glm("ill ~ age", frame).deviance - additive), 2),
        "age:ward": (approx(additive - full.deviance), 2),
    }


@pytest.mark.parametrize("method", [FitMethod.ML, FitMethod.FIRTH, FitMethod.LASSO])
@pytest.mark.parametrize("seed", range(3))
def test_weights_and_trials_report_what_single_rows_would(method, seed):
    single = generate_patients(200, seed)[["smoke", "ward", "ill"]]
    weighted = single.value_counts().reset_index(name="n")
    grouped = single.groupby(["smoke", "ward"]).ill.agg(ill="sum", n="size").reset_index()
    expected = fit_frame(single, method=method)
    for other in (
        fit_frame(weighted, weights="n", method=method),
        fit_frame(grouped, trials="n", method=method),
    ):
        assert vars(compute_fit_statistics(other)) == approx(
            vars(compute_fit_statistics(expected)), nan_ok=True
        )
        for actual, expected_coefficient in zip(
            compute_estimates(other).coefficients, compute_estimates(expected).coefficients, strict=True
        ):
            assert astuple(actual)[4:] == approx(
                astuple(expected_coefficient)[4:], rel=1e-4, abs=1e-7, nan_ok=True
            )


def test_softmax_takes_its_reference_class():
    frame = generate_patients()
    analysis = fit_frame(
        frame, "ward", predictors=("age", "ill"), codings=build_codings(references=(("ward", "north"),))
    )
    codes = frame.ward.map({"north": 0, "east": 1, "west": 2})
    reference = sm.MNLogit(codes, sm.add_constant(frame[["age", "ill"]])).fit(disp=0)
    assert analysis.outcome.classes == ("north", "east", "west")
    assert analysis.fit.coef == approx(reference.params.to_numpy().T, abs=1e-6)


@pytest.mark.parametrize(
    ("no", "yes"),
    [("no", "yes"), ("nein", "Ja"), ("-", "+"), ("benign", "malignant"), ("FALSE", "TRUE"), (0, 1)],
)
def test_default_event_is_the_yes_like_level_or_else_the_last(no, yes):
    frame = generate_patients()
    analysis = fit_frame(frame.assign(ill=frame.ill.map({0: no, 1: yes})))
    assert analysis.outcome.event == str(yes)
    assert analysis.fit.coef == approx(fit_frame(frame).fit.coef)


def test_one_level_of_many_or_a_rule_can_be_the_event():
    frame = generate_patients()
    assert_same_model(
        fit_frame(frame, "ward", event="west", predictors=("ill",)),
        fit_reference_glm("I(1 * (ward == 'west')) ~ ill", frame),
    )
    old = fit_frame(
        frame, "age", event_rule=Condition("age", ComparisonOperator.GREATER_EQUAL, 55), predictors=("ill",)
    )
    assert old.outcome.event_phrase == "age ≥ 55"
    assert_same_model(old, fit_reference_glm("I(1 * (age >= 55)) ~ ill", frame))


def test_filtered_and_incomplete_rows_are_left_out_and_counted():
    frame = generate_patients()
    frame.loc[:19, "dose"] = np.nan
    analysis = fit_frame(frame, filters=(Condition("ward", ComparisonOperator.NOT_EQUAL, levels=("east",)),))
    retained = frame[frame.ward != "east"]
    assert_same_model(analysis, fit_reference_glm("ill ~ age + dose + smoke + ward", retained.dropna()))
    assert analysis.exclusions.filtered_count == len(frame) - len(retained)
    assert analysis.exclusions.missing_by_column == (("dose", retained.dose.isna().sum()),)
    assert [notice.kind for notice in analysis.notices] == ["rows-dropped", "rows-filtered"]


def get_notice_text(analysis, kind):
    return " ".join(notice.text for notice in analysis.notices if notice.kind == kind)


def test_identifiers_are_skipped_and_redundant_columns_named():
    frame = generate_patients().assign(id=[f"P{index}" for index in range(300)], months=lambda f: 12 * f.age)
    analysis = fit_frame(frame)
    assert "id" in get_notice_text(analysis, "column-skipped")
    assert "Dropped months" in get_notice_text(analysis, "aliased")
    assert_same_model(analysis, fit_reference_glm("ill ~ age + dose + smoke + ward", frame))


def test_an_empty_cell_and_a_lost_level_are_named():
    frame = generate_patients().query("not (ward == 'west' and smoke == 1)")
    crossed = fit_frame(
        frame, codings=build_codings(categorical=("smoke",)), interactions=(("ward", "smoke"),)
    )
    assert "ward = west with smoke = 1" in get_notice_text(crossed, "aliased")
    gaps = frame.assign(age=frame.age.where(frame.ward != "north"))
    assert "ward = north" in get_notice_text(fit_frame(gaps), "level-lost")


def test_separation_names_the_level_and_switches_to_firth_with_profile_intervals():
    frame = generate_patients()
    frame.loc[frame.ward == "west", "ill"] = 0
    analysis = fit_frame(frame)
    assert analysis.fit.method is FitMethod.FIRTH
    assert "ward[west] predicts ill perfectly" in get_notice_text(analysis, "separation")
    assert compute_estimates(analysis).intervals is IntervalMethod.PROFILE


@pytest.mark.parametrize("settings", [{}, {"method": FitMethod.RIDGE, "c": None}])
def test_editing_a_test_row_never_changes_a_coefficient(settings):
    frame = generate_patients()
    before = fit_frame(frame, test_size=0.25, **settings)
    assert (before.cases.row_count, before.held_out.row_count) == (225, 75)
    frame.loc[before.held_out.rows[0], ["age", "ward"]] = 1e6, "annexe"
    after = fit_frame(frame, test_size=0.25, **settings)
    assert np.array_equal(after.fit.coef, before.fit.coef)
    assert "ward" in get_notice_text(after, "test-rows-dropped")


def test_the_interval_method_does_not_change_the_fit():
    wald, profile = fit_frame(), fit_frame(intervals=IntervalMethod.PROFILE)
    wald_rows, profile_rows = (
        pd.DataFrame(map(vars, compute_estimates(analysis).coefficients)) for analysis in (wald, profile)
    )
    assert list(wald_rows.p_value) == list(profile_rows.p_value)
    assert list(wald_rows.low) != approx(list(profile_rows.low), rel=1e-4)


@pytest.mark.parametrize("method", [FitMethod.AUTO, FitMethod.RIDGE])
def test_an_empty_cell_at_a_reference_warns_that_the_terms_change_meaning(method):
    frame = generate_patients().query("ward != 'east' or smoke == 1")
    text = get_notice_text(fit_frame(frame, interactions=(("smoke", "ward"),), method=method), "aliased")
    assert "No row has smoke = 0 with ward = east" in text and "do not have their usual meaning" in text


def test_a_numeric_class_that_is_lost_with_incomplete_rows_is_named():
    frame = generate_patients()
    frame.loc[:20, ["ill", "dose"]] = 2, np.nan
    text = get_notice_text(fit_frame(frame), "level-lost")
    assert "ill = 2" in text and "leave out the predictor" in text


@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
def test_a_predictors_mean_and_sd_are_correct_in_any_unit(unit):
    frame = generate_patients()
    analysis = fit_frame(frame.assign(age=frame.age * unit), predictors=("age",))
    summary = analysis.design.variables[0].summary
    assert [summary.mean / unit, summary.sd / unit] == pytest.approx([frame.age.mean(), frame.age.std()])
