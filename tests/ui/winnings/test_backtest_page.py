"""The Back-test page, by mouse and keyboard."""

import json

import pandas as pd
from pytest import approx

from logitgui.analysis.backtest import walk_forward
from logitgui.analysis.spec import ModelSpec
from logitgui.cli import main
from logitgui.project.fit import FitState
from logitgui.project.sharing import build_shareable_project
from tests.tables import to_dataset
from tools.simulate_league import simulate_league


def open_backtest(app, predictors=("form_gap", "rest_gap")):
    league = simulate_league(1, seed=3)
    league["Date"] = league["Date"].rank(method="dense")
    app.workspace.fit.set_state("Open", FitState(to_dataset(league), ModelSpec("FTR", predictors=predictors)))
    app.open_page("Winnings")
    app.open_page("Back-test")


def test_the_sample_is_one_click_from_its_verdict_and_has_fixtures(app):
    app.open_page("Winnings")
    app.open_page("Back-test")
    app.click_button("Try a simulated league")
    assert "luck" in app.get_text() and "Closing-line value" in app.get_metrics()
    app.click_button("View: Fixtures")
    assert len(app.get_table("Fixtures")) == app.project.fit.dataset.table["FTR"].missing.sum()


def test_the_strategy_changes_with_no_refit_and_the_bets_can_be_saved(app, monkeypatch, tmp_path):
    open_backtest(app)
    initial_metrics = app.get_metrics()
    monkeypatch.delattr(walk_forward, "_SequentialPredictor")
    app.type_text("Minimum edge", "10%")
    app.click_button("View: Bets")
    app.click_button("Save list…")
    app.select_file(tmp_path / "bets.csv")
    bets = pd.read_csv(tmp_path / "bets.csv")
    assert bets["Edge"].min() > 0.1
    assert float(app.get_metrics()["Final bankroll"]) == approx(100 + bets["Profit"].sum(), abs=0.01)
    app.press_keys("Ctrl+Z")
    assert app.get_metrics() == initial_metrics


def test_each_warning_overrides_the_verdict_and_has_a_fix(app):
    open_backtest(app, ("form_gap", "PSCH"))
    assert "cannot be trusted" in app.get_text()
    app.click_button("Leave out PSCH")
    assert "cannot be trusted" not in app.get_text()
    app.select_option("Price of H", "B365A")
    assert app.is_stale and "two outcomes" in app.get_text()
    app.select_option("Price of A", "B365H")
    app.click_button("Pair them so")
    assert dict(app.project.winnings.backtest.settings.prices)["H"] == "B365H"
    assert build_shareable_project(app.project).winnings.backtest.settings.prices is None


def test_a_saved_project_gives_the_same_verdict_on_the_command_line(app, tmp_path, capsys):
    open_backtest(app)
    app.select_option("Price of H", "PSCH")
    app.click_button("Staking: Kelly")
    app.trigger_menu("File", "Save")
    app.select_file(tmp_path / "league.logit")
    assert main(["backtest", str(tmp_path / "league.logit"), "--json"]) == 0
    output = json.loads(capsys.readouterr().out)["backtest"]
    assert output["odds"]["H"] == "PSCH"
    assert output["final_bankroll"] == approx(float(app.get_metrics()["Final bankroll"]), abs=0.005)
