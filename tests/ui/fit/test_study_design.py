"""Reach each study design by mouse, starting from a notice that the data raise."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from logitgui.analysis.spec import ModelSpec
from logitgui.core.formatting import format_number
from tests.design_data import generate_survey
from tests.tables import to_dataset

NOISE_NAMES = [f"x{index}" for index in range(10)]


def generate_noise(row_count):
    generator = np.random.default_rng(3)
    frame = pd.DataFrame(generator.normal(size=(row_count, 10)).round(2), columns=NOISE_NAMES)
    return frame.assign(y=generator.integers(0, 2, row_count), wt=generator.integers(500, 3000, row_count))


def open_frame(app, frame, outcome, **settings):
    app.open_dataset(to_dataset(frame), ModelSpec(outcome, **settings))
    app.open_page("Model")


def get_estimates(app):
    state = app.project.fit
    return app.workspace.analyses.get_analysis(state.dataset, state.spec).fit


def count_small_p_values(app):
    fit = get_estimates(app)
    return int((np.abs(fit.coef / fit.std_error)[1:] > 2).sum())


def test_survey_with_strata_and_units(app):
    frame = generate_survey().rename(columns={"wt": "pweight", "region": "stratum", "site": "psu"})
    open_frame(app, frame[["ill", "age", "smoke", "pweight", "stratum", "psu"]], "ill")
    app.click_button("Use as sampling weights")
    app.click_button("Use in the design")
    spec = app.project.fit.spec
    assert (spec.sampling_weights, spec.survey_strata, spec.cluster) == ("pweight", "stratum", "psu")
    assert spec.predictors == ("age", "smoke")
    assert app.find_widget("Each row is").currentText() == "From a weighted survey"
    assert "t on 31 degrees of freedom" in app.get_text()  # 36 units, 3 strata and 2 slopes.
    assert "AIC" not in app.get_metrics()
    for page in ("Effects", "Performance", "Checks", "Predict", "Compare"):
        app.open_page(page)
        assert "error" not in app.get_notices()


def test_whole_number_sampling_weights_find_nothing_in_noise(app):
    open_frame(app, generate_noise(150), "y", weights="wt")
    assert count_small_p_values(app) >= 8
    app.click_button("Use as sampling weights")
    assert count_small_p_values(app) <= 2


def test_fractional_weights_ask_before_any_result(app):
    open_frame(app, generate_noise(150).assign(wt=lambda frame: frame.wt / 7), "y", weights="wt")
    assert "not whole numbers" in app.get_notices()["error"]
    app.click_button("Keep as counts")
    assert "weights-fractional" in app.get_notices()


def test_selecting_weights_asks_their_kind_and_can_be_undone(app):
    open_frame(app, generate_noise(150).rename(columns={"wt": "size"}), "y")
    app.click_button("Study design")
    app.select_option("Weights", "size")
    assert app.project.fit.spec == ModelSpec("y")
    app.click_button("Sampling weights")
    assert app.project.fit.spec == ModelSpec("y", sampling_weights="size")
    app.press_keys("Ctrl+Z")
    assert app.find_widget("Each row is").currentText() == "One independent case"


def test_repeated_noise_has_no_skill(app):
    frame = generate_noise(40).drop(columns="wt").assign(subject=range(1, 41)).iloc[np.repeat(range(40), 8)]
    open_frame(app, frame, "y")
    app.click_button("Same subject or site")
    assert app.project.fit.spec.predictors == tuple(NOISE_NAMES)
    app.open_page("Performance")
    low, high = map(float, app.get_annotations()["AUC"].split()[-1].split("–"))
    assert low < 0.5 < high


def test_repeated_visits_keep_the_treatment(app):
    survey = generate_survey()
    frame = survey[["ill"]].assign(treated=survey.clinic % 2, ID=survey.clinic.map("X{:02}".format))
    open_frame(app, frame, "ill")
    assert "repeating-id" in app.get_notices() and "aliased" not in app.get_notices()
    app.click_button("Same subject or site")
    expected = sm.Logit(frame.ill, sm.add_constant(frame.treated)).fit(
        disp=False, cov_type="cluster", cov_kwds={"groups": survey.clinic, "use_correction": False}
    )
    assert get_estimates(app).std_error == pytest.approx(expected.bse.to_numpy() * np.sqrt(36 / 35))
    assert app.get_metrics()["Clusters"] == "36"
    assert format_number(np.exp(expected.params["treated"]))[:3] in str(app.get_table("Coefficients"))


def test_matched_pairs_give_the_ratio_of_discordant_pairs(app):
    exposed = [1, 0] * 21 + [0, 1] * 7 + [1, 1] * 5
    open_frame(
        app, pd.DataFrame({"case": [1, 0] * 33, "exposed": exposed, "pair": np.arange(66) // 2}), "case"
    )
    app.click_button("Matched sets")
    assert np.exp(get_estimates(app).coef[-1]) == pytest.approx(21 / 7)
