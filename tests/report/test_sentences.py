import math

import numpy as np
import pytest
import statsmodels.formula.api as smf

from logitgui.analysis.increments import ROUND_INCREMENTS, UNIT_INCREMENTS, IncrementKind, PredictorIncrements
from logitgui.analysis.spec import IntervalMethod
from logitgui.report.coefficients import build_coefficient_table, format_equations
from logitgui.report.margins import build_margins_chart, build_margins_table, format_margins_headline
from logitgui.report.sentences import describe_coefficients, describe_strongest_coefficient
from logitgui.stats.options import FitMethod, Link
from tests.codings import build_codings
from tests.tables import fit_frame, generate_patients

FRAME = generate_patients()


def describe_fit(increments=ROUND_INCREMENTS, **settings):
    return describe_coefficients(fit_frame(**settings), increments)


def format_expected_ratio(formula, term, increment=1):
    reference = smf.logit(f"ill ~ {formula}", FRAME.assign(doublings=np.log2(FRAME.dose))).fit(disp=0)
    ratio, low, high = (
        f"{math.exp(increment * item):#.3g}"
        for item in (reference.params[term], *reference.conf_int().loc[term])
    )
    return f"{ratio} times the odds of ill = 1 (95% CI {low} to {high})"


def test_a_level_is_read_against_its_reference():
    smoke, _, west = describe_fit(predictors=("smoke", "ward"))
    odds = format_expected_ratio("smoke + ward", "smoke")
    assert smoke == f"Rows with smoke = 1 have {odds}, compared with smoke = 0, other predictors equal."
    assert west.startswith(
        f"Rows with ward = west have {format_expected_ratio('smoke + ward', 'ward[T.west]')}, compared "
        f"with ward = east"
    )


def test_a_number_is_read_for_a_step_an_sd_or_a_doubling():
    assert describe_fit(PredictorIncrements(IncrementKind.STEP, (("age", 10),)), predictors=("age",)) == [
        f"Each rise of 10 in age goes with {format_expected_ratio('age', 'age', 10)}."
    ]
    assert (
        format_expected_ratio("age", "age", FRAME.age.std())
        in describe_fit(PredictorIncrements(IncrementKind.SD), predictors=("age",))[0]
    )
    assert describe_fit(predictors=("dose",), codings=build_codings(log_transformed=("dose",))) == [
        f"Each doubling of dose goes with {format_expected_ratio('doublings', 'doublings')}."
    ]


def test_a_main_effect_inside_an_interaction_says_where_it_holds():
    smoke, _, _, north, _, _, _, product, _ = describe_fit(
        predictors=("smoke", "ward"), interactions=(("smoke", "ward"),)
    )
    assert smoke.startswith("Where ward = east, rows with smoke = 1 have")
    assert north.startswith("Where smoke = 0, rows with ward = north have")
    assert "other predictors equal" not in smoke
    assert product.endswith("in rows with ward = north as in those with ward = east.")


@pytest.mark.parametrize("degree", [2, 3])
def test_a_predictor_with_two_values_is_no_curve_and_no_partner_of_itself(degree):
    assert describe_fit(predictors=("smoke",), degree=degree) == describe_fit(predictors=("smoke",))
    assert describe_fit(predictors=("smoke", "age"), degree=degree)[0].startswith(
        f"Where age = {FRAME.age.mean():.1f} (its mean), rows with smoke = 1"
    )


def test_no_odds_ratio_is_claimed_for_a_curve_or_another_link():
    assert all("no meaning alone" in item for item in describe_fit(predictors=("age",), degree=2))
    assert not any("odds" in item for item in describe_fit(link=Link.PROBIT, interactions=(("age", "ward"),)))
    table = build_coefficient_table(fit_frame(link=Link.PROBIT), UNIT_INCREMENTS)
    assert "Odds ratio" not in [heading.text for heading in table.headings]


def test_a_penalised_fit_shows_no_intervals_or_p_values():
    table = build_coefficient_table(fit_frame(method=FitMethod.LASSO, c=0.03), UNIT_INCREMENTS)
    assert [heading.text for heading in table.headings] == ["Term", "Estimate", "Odds ratio"]
    assert any("The penalty removed" in item for item in describe_fit(method=FitMethod.LASSO, c=0.03))


@pytest.mark.parametrize("intervals", [IntervalMethod.WALD, IntervalMethod.PROFILE])
def test_wald_z_is_shown_with_wald_p_values(intervals):
    table = build_coefficient_table(
        fit_frame(predictors=("age", "smoke"), intervals=intervals), UNIT_INCREMENTS
    )
    assert [heading.text for heading in table.headings[2:5]] == ["SE", "Wald z", "p"]
    reference = smf.logit("ill ~ age + smoke", FRAME).fit(disp=0)
    assert [row[3].number for row in table.rows] == pytest.approx(reference.tvalues.tolist())


@pytest.mark.parametrize(
    ("intervals", "is_shown"), [(IntervalMethod.WALD, True), (IntervalMethod.AUTO, False)]
)
def test_firth_has_no_wald_z_where_its_p_values_are_profiled(intervals, is_shown):
    table = build_coefficient_table(fit_frame(method=FitMethod.FIRTH, intervals=intervals), UNIT_INCREMENTS)
    assert ("Wald z" in [heading.text for heading in table.headings]) is is_shown


def test_a_ratio_close_to_one_keeps_its_digits():
    (text,) = describe_fit(
        PredictorIncrements(IncrementKind.STEP), frame=FRAME.assign(age=FRAME.age * 1000), predictors=("age",)
    )
    slope = smf.logit("ill ~ age", FRAME).fit(disp=0).params["age"]
    assert f"{math.exp(slope / 1000):.6f} times" in text


def test_the_written_equation_gives_z_despite_a_large_offset():
    frame = FRAME.assign(age=FRAME.age + 1e7)
    written = format_equations(fit_frame(frame, predictors=("age",)))[0]
    intercept, slope = map(
        float, written[4:].replace("−", "-").replace(",", "").removesuffix(" × age").split("+")
    )
    reference = smf.logit("ill ~ age", FRAME).fit(disp=0).params
    assert math.isclose(
        intercept + slope * (1e7 + 60), reference.iloc[0] + 60 * reference["age"], abs_tol=0.02
    )


@pytest.mark.parametrize(
    ("scale", "increment_text", "years"), [(1, "1", 1), (2000, "10,000", 5), (0.02, "0.1", 5)]
)
def test_sentences_and_tables_use_a_round_increment(scale, increment_text, years):
    frame = FRAME.assign(age=FRAME.age * scale)
    analysis, reference = fit_frame(frame, predictors=("age",)), smf.logit("ill ~ age", FRAME).fit(disp=0)
    headline = describe_strongest_coefficient(analysis, ROUND_INCREMENTS)
    assert f"rise of {increment_text} in age" in headline
    assert f"{math.exp(years * reference.params['age']):.2f}"[:3] in headline
    in_table = build_coefficient_table(analysis, UNIT_INCREMENTS).rows[1][5].number
    assert in_table == pytest.approx(math.exp(reference.params["age"] / scale))
    by_default = build_coefficient_table(analysis, ROUND_INCREMENTS).rows[1][-3].number
    assert by_default == pytest.approx(math.exp(years * reference.params["age"]))
    points = 100 * reference.get_margeff().margeff[0]
    assert (
        f"rise of {increment_text} in age goes with +{years * points:#.3g} percentage"
        in format_margins_headline(analysis)
    )
    change, effect, *_ = build_margins_table(analysis).rows[0]
    assert (change, effect.number) == (f"age: +{increment_text}", pytest.approx(points * years))
    assert build_margins_chart(analysis).y.names == ["age: +1 SD"]


@pytest.mark.parametrize("method", [FitMethod.AUTO, FitMethod.RIDGE])
@pytest.mark.parametrize(("smoke", "ward"), [(0, "east"), (1, "east"), (0, "north"), (1, "west")])
def test_no_sentence_compares_with_a_cell_that_has_no_rows(smoke, ward, method):
    frame = FRAME[(FRAME.smoke != smoke) | (FRAME.ward != ward)]
    analysis = fit_frame(
        frame, predictors=("smoke", "ward"), interactions=(("smoke", "ward"),), method=method
    )
    labels = [row[0] for row in build_coefficient_table(analysis, UNIT_INCREMENTS).rows[1:]]
    for label, text in zip(labels, describe_coefficients(analysis, UNIT_INCREMENTS), strict=True):
        wards = ward in label or (ward == "east" and "ward[" in label)
        uses_cell = wards and f"at smoke = {1 - smoke}" not in label
        assert ("times" not in text) == uses_cell
        assert (
            not uses_cell or f"has smoke = {smoke} with ward = {ward}." in text or "penalty removed" in text
        )


def test_a_two_valued_partner_is_held_at_its_own_values():
    frame = FRAME[(FRAME.smoke == 0) | (FRAME.ward != "north")].assign(smoke=lambda rows: rows.smoke + 1)
    *_, north_at_1, north_at_2, _, _, _ = describe_fit(
        frame=frame, predictors=("smoke", "ward"), interactions=(("ward", "smoke"),)
    )
    assert "no row has smoke = 2 with ward = north" in north_at_2 and "times the odds" in north_at_1


def test_the_headline_says_when_the_penalty_removed_every_term():
    headline = describe_strongest_coefficient(fit_frame(method=FitMethod.LASSO, c=1e-4), UNIT_INCREMENTS)
    assert headline.startswith("The penalty removed every term from the model of ill = 1")


def test_marginal_effects_per_sd_say_so():
    analysis, increments = fit_frame(predictors=("age",)), PredictorIncrements(IncrementKind.SD)
    slope, sd = smf.logit("ill ~ age", FRAME).fit(disp=0).get_margeff().margeff[0], FRAME.age.std()
    change, effect, *_ = build_margins_table(analysis, increments).rows[0]
    assert (change, effect.number) == (f"age: +1 SD ({sd:#.3g})", pytest.approx(100 * slope * sd))
    assert f"of 1 SD ({sd:#.3g}) in age goes with +{effect} percentage" in format_margins_headline(
        analysis, increments
    )


@pytest.mark.parametrize("link", [Link.LOGIT, Link.PROBIT])
@pytest.mark.parametrize(("predictor", "is_inconclusive"), [("age", False), ("noise", True)])
def test_the_headline_qualifies_an_interval_that_includes_no_effect(link, predictor, is_inconclusive):
    frame = FRAME.assign(noise=np.random.default_rng(1).normal(size=len(FRAME)))
    p_value = getattr(smf, link)(f"ill ~ {predictor}", frame).fit(disp=0).pvalues[predictor]
    analysis = fit_frame(frame, predictors=(predictor,), link=link)
    headline = describe_strongest_coefficient(analysis, ROUND_INCREMENTS)
    assert ("Chance alone" in headline) == (p_value > 0.05) == is_inconclusive
