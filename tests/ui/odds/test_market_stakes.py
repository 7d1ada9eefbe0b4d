"""The Market page's prices on offer, with the mouse and keyboard."""

import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLabel

from logitgui.betting.forecast import Forecast, OutcomeEstimate
from logitgui.betting.value import ProbabilityEstimate
from logitgui.project.storage import SavedProject, load_project, save_project
from logitgui.ui.widgets.metrics import MetricStrip
from logitgui.ui.widgets.tables import TableView
from logitgui.ui.workspace import TabName


@pytest.fixture
def market(app):
    """A market whose fair probabilities are 50%, 30% and 20%, with a margin of 4%."""
    app.open_page("Odds")
    app.open_page("Market")
    QGuiApplication.clipboard().setText("Home 52%\nDraw 31.2%\nAway 20.8%")
    app.click_button("Paste a block")
    return app


def get_column(app, title, heading):
    table = next(view.table for view in app.find_widgets(TableView) if view.table.title == title)
    index = [item.text for item in table.headings].index(heading)
    return [getattr(row[index], "number", None) for row in table.rows]


def test_back_and_lay_stakes_after_commission(market, tmp_path):
    implied, fair = market.find_widget("Implied and fair probabilities").chart.marks
    assert implied.height == pytest.approx([0.52, 0.312, 0.208])
    assert fair.height == pytest.approx([0.5, 0.3, 0.2])
    market.type_text("Outcome 1 price on offer", "2.2")
    market.type_text("Outcome 3 price on offer", "4")
    market.click_button("Kelly stakes and exchanges")
    market.type_text("Commission", "5")
    assert get_column(market, "Stakes", "Edge") == pytest.approx([0.5 * 2.14 - 1, None, 0.2 * 3.85 - 1])
    for heading in "Stake alone", "Joint stake":
        assert get_column(market, "Stakes", heading) == pytest.approx([500 * 0.07 / 1.14, None, 0])
    market.click_button("Side: Lay")
    liability = 500 * (0.8 - 0.2 * 3 / 0.95)
    assert get_column(market, "Lay stakes", "Liability") == pytest.approx([0, None, liability])
    assert get_column(market, "Lay stakes", "Stake alone") == pytest.approx([0, None, liability / 3])
    profits = [0.95 * liability / 3] * 2 + [-liability]
    assert get_column(market, "Lay stakes", "Profit if it wins") == pytest.approx(profits)
    market.click_button("Remove outcome 2")
    assert market.project.odds.market.offered == ("2.2", "4")
    save_project(tmp_path / "market.logit", SavedProject(market.project))
    assert load_project(tmp_path / "market.logit").project.odds == market.project.odds


def test_a_paste_into_the_offer_column_matches_names_and_keeps_the_prices(market):
    rows = market.project.odds.market.rows
    market.type_text("Outcome 1 price on offer", "1")
    assert market.is_stale
    QGuiApplication.clipboard().setText("Away 5.5\nHome 1.8")
    market.press_keys("Ctrl+V")
    assert (market.project.odds.market.rows, market.project.odds.market.offered) == (rows, ("1.8", "", "5.5"))
    assert get_column(market, "Stakes", "Edge") == pytest.approx([-0.1, None, 0.1])


def test_stakes_from_the_users_probabilities_need_every_outcome(market):
    market.click_button("Kelly stakes and exchanges")
    market.select_option("Edge from", "Your probabilities")
    market.type_text("Your probability", "60%")
    assert "stakes-unavailable" in market.get_notices()
    market.click_button("Remove outcome 3")
    market.type_text("Outcome 2 price", "52%")
    assert get_column(market, "Stakes", "Joint stake") == pytest.approx([500 * (0.6 - 0.52) / 0.48, 0])


def test_the_staking_metrics_fit_a_laptop_screen(app):
    app.window.resize(1366, 768)
    estimate = ProbabilityEstimate(0.8, "Predict for the full-time result = Favourite", (0.55, 0.93))
    forecast = Forecast((OutcomeEstimate("Favourite", "Favourite", estimate),))
    app.open_page("Winnings")
    app.workspace.send_probability(forecast, TabName.WINNINGS)
    app.open_page("Staking")
    app.type_text("Bankroll", "250000")
    strips = app.find_widgets(MetricStrip)
    assert len(strips) == 2
    for label in (label for strip in strips for label in strip.findChildren(QLabel) if label.isVisible()):
        visible, hint = label.visibleRegion().boundingRect(), label.sizeHint()
        assert visible.width() >= hint.width() and visible.height() >= hint.height(), label.text()
