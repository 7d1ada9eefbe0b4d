import pytest
from PySide6.QtWidgets import QApplication


@pytest.fixture
def results(app):
    app.open_page("Winnings")
    app.open_page("Any game")
    return app.window.tabs.get_page("Winnings").get_page("Any game").results


def test_a_pasted_game(app, results):
    QApplication.clipboard().setText("Heart 0.1 +10\nAny other card 9/10 −10")
    app.click_button("Paste a block")
    app.type_text("Stake", "0")
    assert list(app.get_metrics().values()) == ["−8.00", "6.00", "−8.00", "90.00%"]
    assert "paid 8.00 to play" in app.get_text()


def test_probabilities_that_do_not_sum_to_one_are_marked(app, results):
    app.type_text("Outcome 1 chance", "2%")
    assert "sum to 101%" in app.find_widget("Outcome 3 chance").accessibleDescription() and results.is_stale
    app.type_text("Outcome 3 chance", "79%")
    assert "sum to" not in app.get_text() and not app.find_widget("Outcome 1 chance").accessibleDescription()
    assert app.get_metrics()["Fair stake"] == "1.95" and not results.is_stale
