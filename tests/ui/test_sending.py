import pytest

from logitgui.analysis.spec import ModelSpec
from logitgui.project.fit import FitState
from logitgui.stats.options import FitMethod
from tests.tables import generate_patients, to_dataset

OUTDATED_KIND = "sent-outdated"


def send_from_predict(app, *tabs, **settings):
    app.workspace.fit.set_state(
        "Load", FitState(to_dataset(generate_patients()), ModelSpec("ill", **settings))
    )
    for tab in tabs:
        app.open_page("Fit")
        app.open_page("Predict")
        app.click_button(f"Send to {tab}")


def get_pages_with_warning(app):
    pages = []
    for tab, page in ("Odds", "Market"), ("Odds", "Converter"), ("Winnings", "Staking"):
        app.open_page(tab)
        app.open_page(page)
        pages += [page] * (OUTDATED_KIND in app.get_notices())
    return pages


def test_a_send_builds_only_the_page_that_receives_it(app):
    send_from_predict(app, "Odds", "Winnings")
    built = [list(app.window.tabs.get_page(tab).built_pages) for tab in ("Odds", "Winnings")]
    assert built == [["Converter"], ["Staking"]]


def test_a_changed_case_is_noticed_on_each_page_until_it_is_sent_there_again(app):
    send_from_predict(app, "Odds", "Winnings")
    assert not get_pages_with_warning(app) and "as sent from Predict for ill = 1" in app.get_text()
    app.open_page("Fit")
    app.type_text("age", "33")
    assert get_pages_with_warning(app) == ["Market", "Converter", "Staking"]
    app.open_page("Fit")
    app.click_button("Send to Odds")
    assert get_pages_with_warning(app) == ["Staking"]
    app.type_text("Your probability", "60%")
    assert not get_pages_with_warning(app)


def test_a_changed_model_is_noticed_until_it_is_undone_and_a_threshold_is_no_change(app):
    send_from_predict(app, "Winnings")
    app.workspace.fit.bind_child("performance").edit_fields("Change", threshold=0.3)
    assert OUTDATED_KIND not in app.get_notices()
    app.workspace.fit.bind_child("spec").edit_fields("Change", predictors=("age",))
    assert "Fit tab" in app.get_notices()[OUTDATED_KIND]
    app.press_keys("Ctrl+Z")
    assert OUTDATED_KIND not in app.get_notices()


def test_the_notice_follows_a_probability_to_the_other_side_and_to_winnings(app):
    app.click_button("Use a probability")
    app.click_button("Send to Odds")
    app.open_page("Playground")
    app.click_plot("playground-plot", -4, 3)
    app.open_page("Odds")
    app.open_page("Market")
    app.click_button("Favourite is B")
    app.select_option("Bet on", "Underdog at +175")
    app.click_button("Underdog is A")
    app.click_button("Plan this bet in Winnings")
    assert "Playground" in app.get_notices()[OUTDATED_KIND]


@pytest.mark.parametrize("button", ["Convert", "Send to Winnings"])
def test_a_fair_probability_is_outdated_by_a_new_price(app, button):
    app.open_page("Odds")
    app.click_button(button)
    assert OUTDATED_KIND not in app.get_notices()
    app.workspace.odds.bind_child("market").edit_fields(
        "Change", rows=(("Favourite", "-150"), ("Underdog", "+130"))
    )
    assert "market" in app.get_notices()[OUTDATED_KIND]


def test_an_opened_project_is_not_compared_with_the_one_before(app):
    send_from_predict(app, "Winnings")
    app.workspace.fit.set_state("Close", FitState())
    app.workspace.document.reset_project(app.project)
    assert not get_pages_with_warning(app) and "as sent from Predict" in app.get_text()


def test_a_penalised_model_sends_no_interval(app):
    send_from_predict(app, "Winnings", method=FitMethod.RIDGE)
    estimate = app.project.winnings.bet.forecast.selected_probability
    assert estimate.source and estimate.interval is None
