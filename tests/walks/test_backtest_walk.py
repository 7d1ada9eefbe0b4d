"""The walk of docs/backtest.md: from three season files to the stakes for the fixtures, in 15 actions."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from pytest import approx

from tools.simulate_league import simulate_league

PREDICTORS = ["market", "elo"]


def add_expected_predictors(league, played_count):
    """Add the home win's fair log-odds, and the Elo difference from the first `played_count` results."""
    league["market"] = -np.log(league["B365H"] * (1 / league["B365D"] + 1 / league["B365A"]))
    ratings = dict.fromkeys(league["HomeTeam"], 0.0)
    for _, matches in league.groupby("Date"):
        differences = matches["HomeTeam"].map(ratings) - matches["AwayTeam"].map(ratings)
        league.loc[matches.index, "elo"] = differences
        for match in matches[matches.index < played_count].itertuples():
            expected_score = 1 / (1 + 10 ** (-differences[match.Index] / 400))
            change = 20 * ("ADH".index(match.FTR) / 2 - expected_score)
            ratings[match.HomeTeam] += change
            ratings[match.AwayTeam] -= change


def tick_predictor(app, name):
    tree = app.find_widget("Predictors")
    (item,) = tree.findItems(name, Qt.MatchFlag.MatchExactly)
    tree.scrollToItem(item)
    rectangle = tree.visualItemRect(item)
    QTest.mouseClick(tree.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(10, rectangle.center().y()))
    app._finish_action()


def test_from_three_dropped_seasons_to_staked_fixtures(app, tmp_path):
    league = simulate_league(3)
    history, fixtures = league.iloc[:-11], league.iloc[-11:].drop(columns=["FTR", "PSCH", "PSCD", "PSCA"])
    paths = [tmp_path / f"season-{index}.csv" for index in range(3)]
    for index, path in enumerate(paths):
        history.iloc[380 * index : 380 * (index + 1)].to_csv(path, index=False, date_format="%d/%m/%Y")
    fixtures.to_csv(tmp_path / "fixtures.csv", index=False, date_format="%d/%m/%Y")

    app.drop_file(*paths)
    app.select_option("Outcome", "FTR")
    app.open_page("Data")
    for label in "Market log-odds…", "Elo rating difference…":
        app.select_menu_item("Add", label)
        app.click_button("Save column")
    app.click_button("Untick every column shown")
    for name in PREDICTORS:
        tick_predictor(app, name)
    app.open_page("Winnings")
    app.open_page("Back-test")
    assert app.find_widget("Price of H").currentText() == "B365H"
    app.click_button("Staking: Kelly")
    app.click_button("View: Fixtures")
    app.click_button("Open fixtures…")
    app.select_file(tmp_path / "fixtures.csv")
    assert app.action_count <= 15
    assert "luck" in app.get_text() and "better than the market" not in app.get_text()

    app.click_button("Save list…")
    app.select_file(tmp_path / "stakes.csv")
    stake_table = pd.read_csv(tmp_path / "stakes.csv")
    add_expected_predictors(league, len(history))
    history, fixtures = league.loc[history.index], league.loc[fixtures.index]
    model = sm.MNLogit(history["FTR"], sm.add_constant(history[PREDICTORS])).fit(disp=0)
    prices = fixtures[["B365A", "B365D", "B365H"]].to_numpy()
    edges = model.predict(sm.add_constant(fixtures[PREDICTORS])).to_numpy() * prices - 1
    stakes = np.where(edges == edges.max(axis=1, keepdims=True), 25 * edges.clip(0) / (prices - 1), 0)
    order = np.argsort(-edges.ravel())
    assert stake_table["Edge"].to_numpy() == approx(edges.ravel()[order], abs=1e-6)
    assert stake_table["Stake"].to_numpy() == approx(stakes.ravel()[order], abs=0.01)
