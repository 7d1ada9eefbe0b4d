import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit


@pytest.fixture(autouse=True)
def market(app):
    app.open_page("Odds")


def is_stale(app):
    return app.window.tabs.get_page("Odds").get_page("Market").results.is_stale


def paste_rows(app, text):
    QApplication.clipboard().setText(text)
    app.click_button("Paste a block")


def test_it_opens_on_a_two_sided_market(app):
    assert app.get_metrics() == {"Total implied": "101.88%", "Overround": "1.88%", "Hold": "1.85%"}
    assert "64.31% to 64.71%" in app.get_text()
    rows = [(row["Price"], row["Implied"], row["Ratio"]) for row in app.get_table("Implied").values()]
    assert rows == [("−190", "65.52%", "1.80"), ("+175", "36.36%", "0.56")]
    fair_rows = app.get_table("Fair probabilities").values()
    assert [row["Proportional"] for row in fair_rows] == ["64.31%", "35.69%"]
    assert app.get_table("Fair prices")["Underdog"]["Proportional"] == "+180"


def test_a_market_is_typed_with_the_keyboard_alone(app):
    app.type_text("Outcome 1 price", "4,2")
    for price in "3.7", "1.95":
        app.press_keys("Return")
        QTest.keyClicks(QApplication.focusWidget(), price)
    cells = list(app.get_table("Fair probabilities")["Outcome 3"].values())
    assert cells[1:5] == ["50.22%", "50.58%", "50.44%", "50.58%"]
    names = []
    for _ in range(7):
        app.press_keys("Tab")
        names.append(QApplication.focusWidget().accessibleName())
    assert names == [
        "Outcome 3 price on offer",
        "Remove outcome 3",
        "Outcome 4 name",
        "Outcome 4 price",
        "Outcome 4 price on offer",
        "Remove outcome 4",
        "Paste a block",
    ]


def test_a_block_pasted_into_a_cell_replaces_the_list_and_undoes_in_one_step(app):
    QApplication.clipboard().setText("R&D <b>\t2.6\nDraw\t2.4\nAway\t4.3\n")
    app.find_widget("Outcome 1 name").setFocus()
    app.press_keys("Ctrl+V")
    assert app.get_table("Fair probabilities")["R&D <b>"]["Shin"] == "37.30%"
    app.press_keys("Ctrl+Z")
    assert list(app.get_table("Implied")) == ["Favourite", "Underdog"]


def test_a_book_under_100_percent_is_reported_with_its_stake_split(app):
    paste_rows(app, "3.1 3.5 3.1")
    assert "7.43%" in app.get_notices()["arbitrage"]
    assert [row["Stake split"] for row in app.get_table("Implied").values()] == ["34.65", "30.69", "34.65"]
    assert app.get_table("Fair probabilities")["Outcome 1"]["Shin"] == "no answer"


def test_a_method_without_a_solution_reports_the_cause(app):
    paste_rows(app, "1.18\n4.6\n13\n151")
    assert "additive method gives a negative probability" in app.get_text()
    assert app.get_table("Fair probabilities")["Outcome 4"]["Power"] == "0.18%"


@pytest.mark.parametrize(
    ("text", "cause"),
    [("+60", "−100 or lower"), ("0.8", "exceed 1"), ("7/0", "zero denominator"), ("", "Enter a price")],
)
def test_a_bad_price_is_marked_and_the_results_are_stale(app, text, cause):
    app.type_text("Outcome 2 price", text)
    app.press_keys("Escape")
    assert cause in app.find_widget("Outcome 2 price").accessibleDescription() and cause in app.get_text()
    assert is_stale(app) and not app.find_widget("Send to Winnings").isEnabled()
    app.type_text("Outcome 2 price", "7/4")
    assert not is_stale(app) and app.get_metrics()["Overround"] == "1.88%"


def test_naming_the_format_fixes_prices_that_look_invalid(app):
    paste_rows(app, "0.90 / 0.90")
    assert is_stale(app)
    app.select_option("Format", "Hong Kong")
    assert not is_stale(app) and app.get_metrics()["Hold"] == "5.00%"


def test_an_unusable_paste_keeps_the_list(app):
    paste_rows(app, "nothing to see")
    assert "No rows were found" in app.get_text()
    assert list(app.get_table("Implied")) == ["Favourite", "Underdog"]


def test_one_outcome_is_not_a_market(app):
    app.click_button("Remove outcome 2")
    assert "at least two outcomes" in app.get_text() and is_stale(app)


def test_edge_and_a_verdict_that_depends_on_the_method(app):
    app.type_text("Your probability", "70%")
    assert (app.get_metrics()["Edge"], app.get_metrics()["Expected value"]) == ("+6.84%", "+6.84")
    assert "method-dependent" not in app.get_notices()
    app.type_text("Your probability", "64.5%")
    assert "yes by Proportional, no by Additive" in app.get_notices()["method-dependent"]
    assert "has no edge" in app.get_text()


def test_the_bet_follows_a_click_and_survives_the_removal_of_another_row(app):
    paste_rows(app, "Home 2.15\nDraw 3.4\nAway 3.55")
    table = app.find_widget("Fair prices")
    QTest.mouseClick(
        table.viewport(), Qt.MouseButton.LeftButton, pos=table.visualRect(table.model().index(1, 0)).center()
    )
    app.click_button("Remove outcome 1")
    assert app.find_widget("Bet on").currentText() == "Draw at 3.4"
    assert [field.text() for field in app.find_widgets(QLineEdit)[:5]] == ["Draw", "3.4", "", "Away", "3.55"]


def test_a_fair_price_goes_to_the_converter_or_to_winnings(app):
    app.select_option("Method", "Power")
    app.click_button("Convert")
    assert app.find_widget("Probability").text() == "64.71%"
    assert not app.project.odds.market.forecast.estimates
    app.open_page("Market")
    app.click_button("Send to Winnings")
    assert "64.71% as sent from the fair price of Favourite" in app.get_text()
    assert app.get_metrics()["Stake"] == "0.00"


def test_a_long_list_counts_in_full_and_expands_on_request_or_to_its_first_error(app):
    paste_rows(app, "50\n" * 100)
    assert app.get_metrics()["Total implied"] == "200.00%" and len(app.find_widgets(QLineEdit)) < 90
    app.click_button("Show more rows")
    assert app.find_widget("Outcome 50 price").text() == "50"
    paste_rows(app, "50\n" * 79 + "+5\n" + "50\n" * 20)
    assert "−100 or lower" in app.find_widget("Outcome 80 price").accessibleDescription() and is_stale(app)


def test_moving_the_bet_to_the_other_side_offers_the_other_probability(app):
    app.open_page("Odds")
    app.type_text("Your probability", "70%")
    app.select_option("Bet on", "Underdog at +175")
    assert "70.00%" in app.get_notices()["missing-probability"] and "Edge" not in app.get_metrics()
    app.click_button("Use 30.00%")
    assert app.get_metrics()["Edge"] == f"−{100 * (1 - 0.3 * 2.75):.2f}%"
    assert "missing-probability" not in app.get_notices()


def test_a_typed_hyphen_stays_in_its_field_and_is_a_minus_elsewhere(app):
    app.type_text("Outcome 1 price", "-140")
    app.type_text("Outcome 2 price", "5-4")
    assert app.find_widget("Outcome 1 price").text() == "-140"
    assert app.find_widget("Bet on").currentText() == "Favourite at −140"
    assert [row["Price"] for row in app.get_table("Implied").values()] == ["−140", "5-4"]
    app.click_button("Copy Implied probabilities")
    assert "Favourite\t-140\t" in QApplication.clipboard().text()
    app.type_text("Your probability", "60%")
    app.click_button("Plan this bet in Winnings")
    assert app.find_widget("Price").text() == "−140" and app.get_metrics()["Break-even"] == "58.33%"


def test_a_probability_is_sent_to_the_market_once_one_has_been_typed(app):
    def send_and_get_page():
        app.open_page("Playground")
        app.click_button("Send to Odds")
        return app.window.tabs.get_page("Odds").current_name

    app.open_page("Playground")
    app.click_button("Use a probability")
    assert send_and_get_page() == "Converter"
    app.open_page("Market")
    app.type_text("Outcome 1 price", "-150")
    assert send_and_get_page() == "Market" and "Edge" not in app.get_metrics()
    app.click_button("Favourite is B")
    assert "Edge" in app.get_annotations()
