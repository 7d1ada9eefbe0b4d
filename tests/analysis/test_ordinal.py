"""The ordinal family, against statsmodels' OrderedModel."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy.stats import chi2
from statsmodels.miscmodels.ordinal_model import OrderedModel

from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.checks.events import check_events_per_term
from logitgui.analysis.checks.linearity import check_linearity
from logitgui.analysis.checks.proportional_odds import check_proportional_odds, fit_cutpoint_slopes
from logitgui.analysis.checks.status import CheckStatus
from logitgui.analysis.comparison import compare_models
from logitgui.analysis.increments import UNIT_INCREMENTS
from logitgui.analysis.spec import ModelSpec
from logitgui.analysis.summary import compute_estimates, compute_fit_statistics, compute_term_tests
from logitgui.analysis.validation import run_cross_validation
from logitgui.cli import main
from logitgui.core.messages import InputError
from logitgui.data.conditions import ComparisonOperator, Condition
from logitgui.data.reading import read_file
from logitgui.data.scales import find_natural_order
from logitgui.report.chart import Band
from logitgui.report.coefficients import build_coefficient_table
from logitgui.report.effects import build_effect_view
from logitgui.report.sentences import describe_coefficients
from logitgui.stats.splits import iterate_folds
from tests.tables import PAIN_LEVELS, generate_graded_patients, to_dataset

FRAME = generate_graded_patients()
SPEC = ModelSpec("pain", ordinal=True, predictors=("age", "smoke"))
Y = FRAME.pain.map(PAIN_LEVELS.index).to_numpy()
X = FRAME[["age", "smoke"]].to_numpy()


def fit_frame(frame=FRAME, spec=SPEC, **changes):
    return run_analysis(to_dataset(frame), replace(spec, **changes))


def fit_reference(x=X, y=Y):
    return OrderedModel(y, x, distr="logit").fit(method="newton", disp=False)


def get_notices(analysis):
    return {notice.kind: notice for notice in analysis.notices}


def test_estimates_odds_ratios_and_cutpoints_match():
    analysis, reference = fit_frame(), fit_reference()
    estimates = {entry.name: entry for entry in compute_estimates(analysis).coefficients}
    cutpoints = reference.model.transform_threshold_params(reference.params)[1:-1]
    assert list(estimates) == ["none|mild", "mild|moderate", "moderate|severe", "age", "smoke"]
    assert [entry.estimate for entry in estimates.values()] == approx(
        [*cutpoints, *reference.params[:2]], abs=1e-5
    )
    assert estimates["smoke"].std_error == approx(reference.bse[1], rel=1e-4)
    assert compute_fit_statistics(analysis).aic == approx(reference.aic)
    table = build_coefficient_table(analysis, UNIT_INCREMENTS)
    ratios = [row[[heading.text for heading in table.headings].index("Odds ratio")] for row in table.rows]
    assert ratios[:3] == [""] * 3
    assert ratios[4].number == approx(np.exp(reference.params[1]), rel=1e-5)
    assert (
        f"{ratios[4]} times the odds of a higher class" in describe_coefficients(analysis, UNIT_INCREMENTS)[1]
    )


def test_term_tests_and_comparisons_are_likelihood_ratio_tests():
    analysis, statistic = fit_frame(), 2 * (fit_reference().llf - fit_reference(X[:, :1]).llf)
    expected = approx((statistic, 1, chi2.sf(statistic, 1)), rel=1e-4)
    assert tuple(list(compute_term_tests(analysis).values())[1]) == expected
    assert (
        tuple(compare_models(analysis, "A", replace(SPEC, predictors=("age",))).nested_test.test) == expected
    )
    reordered = SPEC.with_coding("pain", level_order=("mild", "none", "moderate", "severe"))
    for other in (reordered, replace(SPEC, ordinal=False)):
        assert "not nested" in compare_models(analysis, "A", other).nested_test


def test_each_fold_is_predicted_by_a_fit_to_the_others():
    test_masks = [fold.test > 0 for fold in iterate_folds(Y, None, 3, SPEC.seed)]
    expected = np.concatenate([fit_reference(X[~mask], Y[~mask]).predict(X[mask]) for mask in test_masks])
    assert run_cross_validation(fit_frame(), 3).probabilities == approx(expected, abs=1e-5)


def test_effects_stack_the_classes_from_the_lowest():
    view = build_effect_view(fit_frame(), "age")
    bands = [mark for mark in view.chart.marks if isinstance(mark, Band)]
    expected = (
        fit_reference().predict(np.c_[bands[0].x, np.full(len(bands[0].x), X[:, 1].mean())]).cumsum(axis=1)
    )
    assert tuple(band.label for band in bands) == PAIN_LEVELS
    assert approx(expected, abs=1e-5) == np.array([band.high for band in bands]).T
    assert approx(expected[:, :-1], abs=1e-5) == np.array([band.low for band in bands[1:]]).T


@pytest.mark.parametrize(
    ("levels", "is_ordered"),
    [
        (["Low", "medium", "HIGH"], True),
        (["strongly_disagree", "neutral", "agree", "strongly_agree"], True),
        (["0-9", "10-19", "100+"], True),
        (["2 - poor", "9 - fair", "10 - good"], True),
        (["6 months", "1 year", "2 years"], True),
        (["6 lb", "4 kg", "10 kg"], False),
        (["low", "medium", "moderate"], False),
        (["low", "high", "refused"], False),
    ],
)
def test_a_natural_order_is_found_only_where_it_is_certain(levels, is_ordered):
    column = to_dataset(pd.DataFrame({"y": levels})).table["y"]
    column = replace(column, levels=tuple(sorted(levels, key=str.casefold)))
    assert find_natural_order(column, column.levels) == (levels if is_ordered else None)


def test_the_order_of_value_labels_in_a_file_is_used(tmp_path):
    labels = {0: "walking", 1: "cane", 2: "frame", 3: "bed"}
    pyreadstat.write_sav(FRAME.assign(pain=Y), tmp_path / "a.sav", variable_value_labels={"pain": labels})
    analysis = run_analysis(read_file(tmp_path / "a.sav"), SPEC)
    assert analysis.outcome.classes == tuple(labels.values())
    assert analysis.fit.log_likelihood == approx(fit_reference().llf)


def test_the_model_is_offered_only_for_ordered_classes():
    assert get_notices(fit_frame(ordinal=False))["classes-ordered"].fixes[0].settings == SPEC
    assert "classes-ordered" not in get_notices(fit_frame(outcome="ward", ordinal=False))
    assert "classes-ordered" not in get_notices(fit_frame(event="mild"))
    with pytest.raises(InputError) as error_info:
        fit_frame(FRAME.assign(pain=10 * Y), ordinal=False)
    fixed = fit_frame(FRAME.assign(pain=10 * Y), error_info.value.fixes[-1].settings)
    assert fixed.fit.log_likelihood == approx(fit_reference().llf)


@pytest.mark.parametrize("level_order", [(), ("west", "east")])
def test_an_unordered_or_partly_ordered_outcome_is_refused(level_order):
    with pytest.raises(InputError, match="needs the order") as error_info:
        fit_frame(spec=replace(SPEC, outcome="ward").with_coding("ward", level_order=level_order))
    families = [fit_frame(spec=fix.settings).family.name for fix in error_info.value.fixes]
    assert families == ["ordinal", "multinomial"]


def test_a_class_without_rows_is_reported():
    analysis = fit_frame(FRAME.assign(age=FRAME.age.mask(FRAME.pain == "mild")))
    assert analysis.outcome.classes == ("none", "moderate", "severe")
    assert "pain = mild" in get_notices(analysis)["class-empty"].text
    with pytest.raises(InputError, match="needs three classes"):
        fit_frame(filters=(Condition("pain", ComparisonOperator.EQUAL, levels=("none", "mild")),))


def test_separation_names_the_predictor_and_offers_to_drop_it():
    frame = FRAME.assign(smoke=(Y == 3) * FRAME.smoke)
    with pytest.raises(InputError, match="Separation: smoke") as error_info:
        fit_frame(frame)
    assert fit_frame(frame, error_info.value.fixes[0].settings).spec.predictors == ("age",)


def test_the_flag_does_not_go_with_an_event(tmp_path, capsys):
    FRAME.to_csv(path := tmp_path / "pain.csv", index=False)
    assert main(["fit", str(path), "--outcome", "pain", "--ordinal", "--event", "mild"]) == 2
    assert "--ordinal" in capsys.readouterr().err


def test_the_checks_flag_unequal_slopes_and_a_curve_but_not_a_correct_model():
    frame = generate_graded_patients(2000)
    analysis = fit_frame(frame, predictors=("age", "smoke", "ward"))
    assert check_proportional_odds(analysis).status is CheckStatus.GOOD
    assert check_linearity(analysis)[0].status is CheckStatus.GOOD
    assert (
        check_linearity(fit_frame(frame.assign(age=np.exp(frame.age / 8))))[0].status is CheckStatus.PROBLEM
    )
    # Smokers move to both ends of the scale.
    extremes = frame.pain.replace({"mild": "none", "moderate": "severe"})
    result = check_proportional_odds(
        fit_frame(frame.assign(pain=frame.pain.mask((frame.smoke == 1) & (frame.dose > 2), extremes)))
    )
    assert result.status is CheckStatus.PROBLEM
    assert [term.name for term in result.flagged_terms] == ["smoke"]


def test_cutpoint_slopes_are_those_of_binary_fits():
    expected = [sm.Logit(code < Y, sm.add_constant(X)).fit(disp=False).params[1:] for code in range(3)]
    assert fit_cutpoint_slopes(fit_frame())[0] == approx(np.array(expected), abs=1e-6)


def test_events_per_term_counts_the_sides_of_the_most_balanced_cutpoint():
    result = check_events_per_term(fit_frame())
    assert (result.term_count, result.class_sizes.tolist()) == (2, [(Y <= 1).sum(), (Y > 1).sum()])
