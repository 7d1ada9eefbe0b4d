"""The bettor's walk of docs/bettor.md: at most 8 actions, and nothing typed twice."""

import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx

from logitgui.analysis.spec import ModelSpec
from logitgui.project.fit import FitState
from tests.tables import generate_patients, to_dataset


def parse_numbers(text):
    return [float(part.replace("−", "-").replace(",", "").rstrip("%")) for part in text.split(" to ")]


def type_market(app):
    app.open_page("Odds")
    app.type_text("Outcome 1 price", "-150")
    app.type_text("Outcome 2 price", "+130")
    assert app.get_metrics()["Overround"] == "3.48%"
    assert [row["Proportional"] for row in app.get_table("Fair prices").values()] == ["−138", "+138"]


def assert_underdog_bet(app, prediction):
    probability, *interval = prediction.summary_frame().iloc[0, [0, -2, -1]]
    edges = [2.3 * value - 1 for value in (probability, *interval)]
    metrics, ranges = app.get_metrics(), app.get_annotations()
    assert edges[0] > 0 and app.action_count <= 8
    displayed_edges = parse_numbers(metrics["Edge"]) + parse_numbers(ranges["Edge"])
    assert displayed_edges == approx([100 * edge for edge in edges], abs=0.01)
    stakes = [1000 * max(edge, 0) / 1.3 / 2 for edge in edges]
    assert parse_numbers(metrics["Stake"]) + parse_numbers(ranges["Stake"]) == approx(stakes, abs=0.01)
    low, high = parse_numbers(metrics["9 runs in 10 end at"])
    assert low < parse_numbers(metrics["Median after 250 bets"])[0] < high
    assert app.find_widget("Repeated play").chart.marks


def test_from_the_first_start_with_the_playgrounds_model(app):
    type_market(app)
    app.open_page("Playground")
    app.click_button("Use a probability")
    app.type_text("Spot: x₁", "0.1")
    crosshair = app.find_widget("playground-plot").crosshair.tolist()
    app.click_button("Send to Winnings")
    app.click_button("Underdog is B")

    point_set = app.project.playground.point_set
    model = sm.GLM(point_set.y, sm.add_constant(point_set.xy.T), sm.families.Binomial()).fit(tol=1e-12)
    assert_underdog_bet(app, model.get_prediction([[1, *crosshair]]))


def test_with_a_fitted_model_and_the_what_if_form(app):
    frame = generate_patients()[["age", "ill"]]
    app.workspace.fit.set_state("Open", FitState(to_dataset(frame), ModelSpec("ill")))
    type_market(app)
    app.open_page("Fit")
    app.open_page("Predict")
    app.type_text("age", "58")
    app.click_button("Send to Winnings")
    app.click_button("Underdog is ill = 1")

    model = smf.glm("ill ~ age", frame, family=sm.families.Binomial()).fit(tol=1e-12)
    assert_underdog_bet(app, model.get_prediction(frame.head(1).assign(age=58)))
