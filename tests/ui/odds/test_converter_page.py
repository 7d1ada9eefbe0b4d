import math

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from pytest import approx

from logitgui.betting.formats import PriceFormat
from logitgui.ui.workspace import TabName
from tests.forecasts import create_favourite_forecast

TEN_PERCENT = ["10%", "1:9", "−2.20", "+900", "10.00", "9/1", "9.00", "+9.00", "−0.111"]


@pytest.fixture(autouse=True)
def converter(app):
    app.open_page("Odds")
    app.open_page("Converter")


def get_field_name(price_format):
    return "Odds in favour" if price_format is PriceFormat.ODDS else price_format.value


def get_field_texts(app):
    return [app.find_widget(get_field_name(price_format)).text() for price_format in PriceFormat]


def get_price(app):
    return app.project.odds.converter.price


def test_any_field_updates_the_others_and_is_never_rewritten(app):
    typed = ["0,1", "2 : 18", "-2.1972245773362196", "900", "10", "18/2", "9,0", "9", "−0.1111111111111111"]
    for index, (price_format, text) in enumerate(zip(PriceFormat, typed, strict=True)):
        app.type_text("Decimal" if price_format is PriceFormat.AMERICAN else "American", "EVEN")
        app.type_text(get_field_name(price_format), text)
        assert get_field_texts(app) == [*TEN_PERCENT[:index], text, *TEN_PERCENT[index + 1 :]]


def test_rounding_never_feeds_back(app):
    app.type_text("Decimal", "1.91")
    assert (app.find_widget("Fractional").text(), app.find_widget("American").text()) == ("10/11", "−110")
    for _ in PriceFormat:
        app.press_keys("Tab")
    app.type_text("Stake", "1000")
    assert get_price(app).decimal == approx(1.91, abs=1e-15)
    metrics = app.get_metrics()
    assert (metrics["Profit if it wins"], metrics["Return if it wins"]) == ("+910.00", "1,910.00")


@pytest.mark.parametrize(("text", "log_odds", "profit"), [("0%", "−∞", "+∞"), ("100%", "+∞", "0.00")])
def test_certainty_gives_the_limits(app, text, log_odds, profit):
    app.type_text("Probability", text)
    assert (app.find_widget("Log-odds").text(), app.get_metrics()["Profit if it wins"]) == (log_odds, profit)


def test_bad_input_is_marked_until_another_field_replaces_it(app):
    results = app.window.tabs.get_page("Odds").get_page("Converter").results
    app.type_text("American", "-99")
    assert "−100 or lower" in app.get_text() and results.is_stale
    app.type_text("Odds in favour", "1:9")
    assert get_field_texts(app) == TEN_PERCENT and not results.is_stale
    app.type_text("Stake", "-5")
    assert "cannot be negative" in app.get_text() and results.is_stale


def test_the_slider_moves_the_price(app):
    app.type_text("Probability", "50%")
    app.find_widget("Probability slider").setFocus()
    app.press_keys("PgUp")
    assert app.find_widget("American").text() == "−150"


@pytest.mark.parametrize(
    ("view", "swapped", "start", "end", "probability"),
    [
        ("Together", False, (0.6552, 5), (0.25, 5), 0.25),
        ("Together", True, (-5, 0.6552), (-5, 0.9), 0.9),
        ("Odds", True, (1.9, 0.2), (4, 0.2), 0.8),
        ("Log-odds", True, (math.log(1.9), 0.2), (-2, 0.2), 0.1192),
    ],
)
def test_dragging_the_marker_is_one_edit_of_the_price(app, view, swapped, start, end, probability):
    app.click_button(f"Show: {view}")
    if swapped:
        app.click_button("Swap the axes")
    app.drag_plot("Odds curves", start, end)
    assert get_price(app).probability == approx(probability, abs=0.005)
    app.trigger_menu("Edit", "Undo Change the price")
    assert app.find_widget("American").text() == "−190"


def test_the_ladder(app):
    app.click_button("Show: Ladder")
    ladder = app.get_table("Reference ladder")
    assert list(ladder)[1:9] == ["0%", "0.10%", "1%", "5%", "10%", "25%", "33.33%", "50%"]
    assert len(ladder) == 16
    assert ladder["0% to 100%"]["Log-odds"] == "−∞ to +∞" and ladder["90%"]["American"] == "−900"
    table = app.find_widget("Reference ladder")
    table.setFocus(Qt.FocusReason.TabFocusReason)
    app.press_keys("Down")
    assert app.find_widget("American").text() == "−190"
    QTest.mouseClick(
        table.viewport(), Qt.MouseButton.LeftButton, pos=table.visualRect(table.model().index(5, 0)).center()
    )
    assert get_field_texts(app) == TEN_PERCENT


def test_a_models_interval_is_shown_until_the_price_is_changed(app):
    app.open_page("Hedge")
    app.workspace.send_probability(create_favourite_forecast(0.7, 0.6, 0.8), TabName.ODDS)
    assert "−150 to −400" in app.get_text()
    app.click_button("See the edge in the market")
    assert app.get_annotations()["Edge"] == "−8.42% to +22.11%"
    app.open_page("Converter")
    app.type_text("Probability", "30%")
    assert "a model" not in app.get_text()
