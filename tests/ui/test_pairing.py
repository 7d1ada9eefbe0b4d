"""No edge or stake is computed from the probability of another outcome."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from PySide6.QtWidgets import QApplication

from logitgui.analysis.spec import ModelSpec
from logitgui.project.fit import FitState
from tests.tables import to_dataset

PRICES = {"Home": 6.85, "Draw": 4.55, "Away": 1.53}
RATING_GAP = -2


def paste_market(app, text):
    app.open_page("Odds")
    app.open_page("Market")
    QApplication.clipboard().setText(text)
    app.click_button("Paste a block")


def send_prediction(app, tab):
    """Fit H/D/A and send an away favourite. Return statsmodels' probability by market name."""
    rng = np.random.default_rng(1)
    gap = rng.normal(size=400)
    result = np.array(["A", "D", "H"])[np.digitize(gap + rng.logistic(size=400), [-0.6, 0.4])]
    frame = pd.DataFrame({"gap": gap, "result": result})
    app.workspace.fit.set_state("Open", FitState(to_dataset(frame), ModelSpec("result")))
    app.open_page("Fit")
    app.open_page("Predict")
    app.type_text("gap", str(RATING_GAP))
    app.click_button(f"Send to {tab}")
    model = sm.MNLogit(np.unique(result, return_inverse=True)[1], sm.add_constant(gap)).fit(disp=0)
    return dict(zip(("Away", "Draw", "Home"), model.predict([[1, RATING_GAP]])[0], strict=True))


def assert_edge(app, probability, price):
    actual = float(app.get_metrics()["Edge"].replace("−", "-").rstrip("%"))
    assert actual == pytest.approx(100 * (probability * price - 1), abs=0.011)


def assert_unpaired(app):
    assert not app.get_metrics().keys() & {"Edge", "Stake", "Full Kelly", "Expected value", "Ruin"}
    assert app.find_widget("Your probability").text() == ""


def open_page(app, page):
    app.open_page("Odds" if page == "Market" else "Winnings")
    app.open_page(page)


@pytest.mark.parametrize("tab", ["Odds", "Winnings"])
def test_each_price_uses_the_probability_of_its_own_class(app, tab):
    app.open_page("Odds")
    for row_number, (name, price) in enumerate(PRICES.items(), 1):
        app.type_text(f"Outcome {row_number} name", name)
        app.type_text(f"Outcome {row_number} price", str(price))
    expected = send_prediction(app, tab)
    assert app.find_widget("Bet on").currentText() == "Away at 1.53" and "example" not in app.get_text()
    for name, price in PRICES.items():
        app.select_option("Bet on", f"{name} at {price}")
        assert_edge(app, expected[name], price)
        assert "Edge" in app.get_annotations()
        if tab == "Winnings":
            stake = 500 * max(expected[name] * price - 1, 0) / (price - 1)
            assert float(app.get_metrics()["Stake"]) == pytest.approx(stake, abs=0.011)


@pytest.mark.parametrize("tab", ["Odds", "Winnings"])
def test_team_names_are_paired_by_the_user(app, tab):
    paste_market(app, "Arsenal 6.85\nDraw 4.55\nHull 1.53")
    expected = send_prediction(app, tab)
    assert_unpaired(app)
    app.select_option("Bet on", "Hull at 1.53")
    assert_unpaired(app)
    app.select_option("Probability of", f"result = A: {expected['Away']:.2%}")
    assert_edge(app, expected["Away"], 1.53)
    app.select_option("Bet on", "Arsenal at 6.85")
    assert_unpaired(app)
    app.click_button("Arsenal is result = H")
    assert_edge(app, expected["Home"], 6.85)
    app.press_keys("Ctrl+Z")
    assert_unpaired(app)


def test_a_market_entered_after_the_send_is_paired_by_name(app):
    expected = send_prediction(app, "Winnings")
    assert_unpaired(app)
    assert "The price is an example" in app.get_text()
    paste_market(app, "Home 6.85\nDraw 4.55\nAway 1.53")
    app.open_page("Winnings")
    assert_edge(app, expected["Home"], 6.85)


def test_a_custom_price_is_paired_by_overtyping_or_by_the_user(app):
    paste_market(app, "Home 6.85\nDraw 4.55\nAway 1.53")
    expected = send_prediction(app, "Winnings")
    app.type_text("Price", "1.6")
    assert "Away at 1.6" in app.get_text()
    assert_edge(app, expected["Away"], 1.6)
    app.open_page("Fit")
    app.click_button("Send to Winnings")
    assert_unpaired(app)
    app.click_button("1.6 is for result = D")
    assert_edge(app, expected["Draw"], 1.6)
    app.select_option("Bet on", "Home at 6.85")
    app.select_option("Bet on", "Another price")
    assert_unpaired(app)


@pytest.mark.parametrize("page", ["Market", "Staking"])
def test_typed_probabilities_follow_their_outcomes(app, page):
    paste_market(app, "Home 6.85\nDraw 4.55\nAway 1.53")
    open_page(app, page)
    assert_unpaired(app)
    app.type_text("Your probability", "20%")
    app.select_option("Bet on", "Away at 1.53")
    assert_unpaired(app)
    app.type_text("Your probability", "90%")
    assert "110.00%" in app.get_notices()["probabilities-exceed-one"]
    app.type_text("Your probability", "70%")
    paste_market(app, "Away 1.5\nHome 7\nDraw 4.5")
    open_page(app, page)
    assert_edge(app, 0.7, 1.5)
    app.select_option("Bet on", "Home at 7")
    assert_edge(app, 0.2, 7)
    open_page(app, "Market")
    app.click_button("Remove outcome 2")
    open_page(app, page)
    assert_unpaired(app)
    app.select_option("Bet on", "Away at 1.5")
    open_page(app, "Market")
    app.type_text("Outcome 1 name", "Hull")
    open_page(app, page)
    assert_unpaired(app)


@pytest.mark.parametrize("page", ["Market", "Staking"])
def test_an_unnamed_outcome_survives_a_price_edit_and_a_deletion_but_not_a_paste(app, page):
    paste_market(app, "6.85\n4.55\n1.53")
    open_page(app, page)
    app.select_option("Bet on", "Outcome 2 at 4.55")
    app.type_text("Your probability", "25%")
    open_page(app, "Market")
    app.type_text("Outcome 2 price", "5")
    app.click_button("Remove outcome 1")
    open_page(app, page)
    assert_edge(app, 0.25, 5)
    paste_market(app, "1.4\n3.2")
    open_page(app, page)
    assert_unpaired(app)


def test_fair_probabilities_are_sent_together(app):
    paste_market(app, "Home 6.85\nDraw 4.55\nAway 1.53")
    app.click_button("Send to Winnings")
    app.select_option("Bet on", "Away at 1.53")
    assert_edge(app, 1 / 1.53 / sum(1 / price for price in PRICES.values()), 1.53)


def test_a_price_is_an_example_until_it_is_edited(app):
    app.open_page("Odds")
    app.type_text("Outcome 2 name", "Away")
    assert "−190 and +175 are examples" in app.get_text()
    app.type_text("Outcome 1 price", "-150")
    assert "+175 is an example" in app.get_text()
    app.type_text("Outcome 2 price", "+175")
    assert "example" not in app.get_text()
    open_page(app, "Staking")
    assert "The probability is an example" in app.get_text()
