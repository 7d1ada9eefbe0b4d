import pytest
from scipy.stats import binom

from logitgui.ui.workspace import TabName
from tests.forecasts import create_favourite_forecast


@pytest.fixture
def results(app):
    app.open_page("Winnings")
    app.open_page("Staking")
    return app.window.tabs.get_page("Winnings").get_page("Staking").results


def test_half_kelly(app, results):
    app.type_text("Price", "2.1")
    app.type_text("Your probability", "55%")
    assert list(app.get_metrics().values())[:4] == ["47.62%", "+15.50%", "14.09%", "70.45"]
    assert "7.05% of the bankroll" in app.get_text()
    assert app.find_widget("Bet on").currentText() == "Another price"


def test_with_no_edge_the_stake_is_zero_and_a_fixed_one_can_be_tried(app, results):
    app.type_text("Price", "EVEN")
    app.type_text("Your probability", "45%")
    assert "no edge, so Kelly's stake is 0" in app.get_text() and app.get_metrics()["Ends behind"] == "0.0%"
    app.click_button("Try a fixed stake")
    app.type_text("Stake", "1")
    expected = 100 * binom.cdf(124, 250, 0.45)
    assert float(app.get_metrics()["Ends behind"][:-1]) == pytest.approx(expected, abs=1)


def test_an_interval_becomes_a_range_for_edge_and_stake_until_it_is_overtyped(app, results):
    app.workspace.send_probability(create_favourite_forecast(0.7, 0.6, 0.8), TabName.WINNINGS)
    assert app.get_annotations() == {"Edge": "−8.42% to +22.11%", "Stake": "0.00 to 210.00"}
    assert "(0.00 to 210.00)" in app.get_text()
    assert "edge-uncertain" in app.get_notices()
    app.type_text("Your probability", "71%")
    assert not app.get_annotations()


def test_no_edge_is_qualified_while_the_interval_allows_one(app, results):
    app.workspace.send_probability(create_favourite_forecast(0.6, 0.5, 0.7), TabName.WINNINGS)
    assert "has no edge at the model's estimate, so Kelly's stake is 0" in app.get_text()
    (notice,) = results.notices.notices
    assert "do not settle" in notice.text and app.find_widget("Try a fixed stake")


@pytest.mark.parametrize(
    ("probability", "expected_parts"),
    [("45%", ["no edge", "50.00", "loses 5.00"]), ("60%", ["an edge", "50.00", "wins 10.00", "200.00"])],
)
def test_the_headline_describes_a_fixed_plan(app, results, probability, expected_parts):
    app.type_text("Price", "EVEN")
    app.type_text("Your probability", probability)
    app.click_button("Staking: Fixed")
    assert all(part in results.headline.text() for part in expected_parts)


def test_a_sent_probability_is_rounded_only_for_display_and_a_typed_one_not_at_all(app, results):
    app.workspace.send_probability(create_favourite_forecast(0.532898), TabName.WINNINGS)
    assert app.find_widget("Your probability").text() == "53.29%"
    assert app.project.winnings.bet.forecast.selected_probability.value == 0.532898
    app.type_text("Your probability", "53.125%")
    app.press_keys("Ctrl+Z")
    app.press_keys("Ctrl+Shift+Z")
    assert app.find_widget("Your probability").text() == "53.125%"


def test_the_price_follows_the_market(app, results):
    app.select_option("Bet on", "Underdog at +175")
    assert app.get_metrics()["Break-even"] == "36.36%"
    app.open_page("Odds")
    app.type_text("Outcome 2 price", "+60")
    app.open_page("Winnings")
    assert "bad or missing price" in app.get_text() and results.is_stale
    app.type_text("Price", "3/1")
    assert app.get_metrics()["Break-even"] == "25.00%" and not results.is_stale


@pytest.mark.parametrize("text", ["0%", "100%"])
def test_certainty_gives_the_limits(app, results, text):
    app.type_text("Your probability", text)
    metrics = app.get_metrics()
    assert (metrics["Full Kelly"], metrics["Ends behind"]) == (text.replace("%", ".00%"), "0.0%")


def test_the_seed_and_the_limits_of_the_simulation(app, results):
    app.click_button("Simulation")
    before = app.get_metrics()
    app.type_text("Seed", "2")
    assert app.get_metrics() != before
    app.type_text("Seed", "1")
    assert app.get_metrics() == before
    app.type_text("Simulation: bets in each", "2e5")
    assert "from 1 to 100,000 bets" in app.get_text() and results.is_stale
