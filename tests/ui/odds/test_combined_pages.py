def test_a_parlay(app):
    app.open_page("Odds")
    app.open_page("Parlay")
    app.type_text("Leg 3 price", "-110")
    assert app.get_metrics() == {"Decimal": "6.96", "American": "+596", "Profit if all win": "+59.58"}
    assert "independence" in app.get_notices()
    for leg in 1, 2, 3:
        app.type_text(f"Leg {leg} chance", "50%")
    assert (app.get_metrics()["Your probability"], app.get_metrics()["Expected value"]) == ("12.50%", "−1.30")
    app.click_button("Clear")
    assert "at least one leg" in app.get_text()


def test_a_hedge(app):
    app.open_page("Odds")
    app.open_page("Hedge")
    assert app.get_metrics() == {"Hedge stake": "240.00", "Locked in": "+60.00"}
    app.type_text("Price now", "1.25")
    assert "locks in a loss of 20.00" in app.get_text()
    assert app.get_table("Ways to hedge")["Get the stake back"]["Hedge stake"] == "400.00"
