from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import statsmodels.formula.api as smf

from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.comparison import compare_models
from logitgui.analysis.spec import ModelSpec
from logitgui.analysis.summary import compute_fit_statistics, compute_term_tests
from logitgui.core.messages import InputError
from logitgui.data.conditions import ComparisonOperator, Condition
from logitgui.data.reading import read_file
from logitgui.report.comparison import build_comparison_view
from logitgui.stats.options import FitMethod, Link
from tests.codings import build_codings
from tests.tables import generate_patients, to_dataset

FRAME = generate_patients().assign(
    months=lambda f: 12 * f.age + 6,
    decade=lambda f: (f.age // 10).clip(3, 6),
    west=lambda f: 1 * (f.ward == "west"),
    partial_dose=lambda f: f.dose.mask(f.index % 5 == 0),
    partial_age=lambda f: f.age.mask(f.index % 7 == 0),
    n=lambda f: 1 + f.index % 3,
)
DATA = to_dataset(FRAME)


def build_spec(*predictors, **settings):
    return ModelSpec(**{"outcome": "ill", "predictors": predictors} | settings)


def compare_specs(pinned, current):
    return compare_models(run_analysis(DATA, current), "Pinned", pinned)


def test_the_worked_value_on_shared_rows():
    data = read_file(Path(__file__).with_name("nested-missing.csv"))
    current = run_analysis(data, build_spec("age_y", "noise_db", outcome="broke"))
    comparison = compare_models(current, "Age alone", build_spec("age_y", outcome="broke"))
    assert comparison.nested_test.test == pytest.approx((4.7386, 1, 0.0295), abs=5e-5)
    assert comparison.pinned.cases.row_count == comparison.current.cases.row_count == 41
    (notice,) = build_comparison_view(comparison).notices
    assert notice.kind == "shared-rows" and "41 rows" in notice.text


@pytest.mark.parametrize(
    ("smaller", "larger", "formulas"),
    [
        (build_spec("age"), build_spec("months", "ward"), ("age", "age + ward")),
        (
            build_spec("decade"),
            build_spec("decade", codings=build_codings(categorical=("decade",))),
            ("decade", "C(decade)"),
        ),
        (
            build_spec("west"),
            build_spec("ward", codings=build_codings(references=(("ward", "north"),))),
            ("west", "ward"),
        ),
        (build_spec("age"), build_spec("months", degree=2), ("age", "age + I(age**2)")),
        (build_spec("age", event="0"), build_spec("age", "smoke"), ("age", "age + smoke")),
        (
            build_spec("age", "months"),
            build_spec("age", "ward", interactions=(("age", "ward"),)),
            ("age", "age * ward"),
        ),
    ],
)
def test_nesting_is_found_whatever_the_names_and_coding(smaller, larger, formulas):
    small, large = (smf.logit(f"ill ~ {item}", FRAME).fit(disp=0) for item in formulas)
    expected = 2 * (large.llf - small.llf), large.df_model - small.df_model
    for comparison in (compare_specs(smaller, larger), compare_specs(larger, smaller)):
        assert comparison.nested_test.test[:2] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("pinned", "reason"),
    [
        (build_spec("dose", codings=build_codings(log_transformed=("dose",))), "Neither model contains"),
        (build_spec("age"), "Neither model contains"),
        (build_spec("dose", link=Link.PROBIT), "different links"),
        (build_spec("dose", method=FitMethod.LASSO), "penalised"),
        (build_spec("dose", outcome="west"), "different outcomes"),
        (build_spec("dose", weights="n"), "weight the rows differently"),
    ],
)
def test_models_that_are_not_nested_get_no_test(pinned, reason):
    comparison = compare_specs(pinned, build_spec("dose", "smoke"))
    view = build_comparison_view(comparison)
    assert reason in comparison.nested_test and reason in view.headline
    assert "Likelihood-ratio p" not in [item.label for item in view.metrics]


def test_one_model_in_two_codings_has_nothing_to_test():
    view = build_comparison_view(
        compare_specs(
            build_spec("age", "ward"),
            build_spec("months", "ward", codings=build_codings(references=(("ward", "west"),))),
        )
    )
    assert "equivalent terms" in view.headline
    assert "reference for ward differs" in view.tables[1].note


def test_both_models_lose_each_others_missing_and_filtered_rows():
    smokers = (Condition("smoke", ComparisonOperator.EQUAL, 1),)
    comparison = compare_specs(build_spec("partial_dose", filters=smokers), build_spec("partial_age"))
    shared = FRAME.dropna().query("smoke == 1")
    for analysis, name in ((comparison.pinned, "partial_dose"), (comparison.current, "partial_age")):
        reference = smf.logit(f"ill ~ {name}", shared).fit(disp=0)
        actual = compute_fit_statistics(analysis)
        assert (actual.aic, actual.bic) == pytest.approx((reference.aic, reference.bic))


def test_both_are_fitted_to_the_same_training_rows():
    comparison = compare_specs(build_spec("age", seed=5), build_spec("age", "partial_dose", test_size=0.3))
    assert np.array_equal(comparison.pinned.cases.rows, comparison.current.cases.rows)
    assert comparison.current.cases.row_count == 168 and comparison.nested_test.test.df == 1


def test_softmax_and_weights_count_their_degrees_of_freedom():
    smaller = build_spec(
        "age", outcome="ward", weights="n", codings=build_codings(references=(("ward", "west"),))
    )
    comparison = compare_specs(smaller, build_spec("age", "ill", outcome="ward", weights="n"))
    rows = FRAME.loc[FRAME.index.repeat(FRAME.n)].assign(ward=lambda f: f.ward.factorize()[0])
    small, large = (smf.mnlogit(f"ward ~ {item}", rows).fit(disp=0) for item in ("age", "age + ill"))
    assert comparison.nested_test.test[:2] == pytest.approx((2 * (large.llf - small.llf), 2))


def test_firth_fits_get_the_penalised_test_of_the_model_page():
    larger = build_spec("ward", "age", method=FitMethod.FIRTH)
    expected, _ = compute_term_tests(run_analysis(DATA, larger)).values()
    assert compare_specs(replace(larger, predictors=("months",)), larger).nested_test.test == pytest.approx(
        expected
    )


def test_what_cannot_be_compared_names_the_cause():
    with pytest.raises(InputError, match=r"“Pinned” cannot be fitted.*no column named “gone”"):
        compare_specs(build_spec("gone"), build_spec("age"))
    pinned, current = (
        build_spec("age", filters=(Condition("smoke", ComparisonOperator.EQUAL, item),)) for item in (0, 1)
    )
    with pytest.raises(InputError, match="no row in common"):
        compare_specs(pinned, current)
