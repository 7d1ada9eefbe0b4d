"""`logitgui backtest`, from flags to output."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from logitgui.cli import main
from tools.simulate_league import simulate_league


@pytest.fixture
def arguments(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    league = simulate_league(1)
    league.to_csv("league.csv", index=False)
    league.drop(columns="FTR").head(4).to_csv("fixtures.csv", index=False)
    return ["backtest", "league.csv", "--outcome", "FTR", "--predictors", "form_gap", "rest_gap"]


def test_the_json_agrees_with_the_saved_bets_and_the_source(arguments, capsys):
    assert (
        main([*arguments, "--kelly", "0.5", "--json", "--bets", "bets.csv", "--fixtures", "fixtures.csv"])
        == 0
    )
    output, bets, league = (
        json.loads(capsys.readouterr().out),
        pd.read_csv("bets.csv"),
        pd.read_csv("league.csv"),
    )
    rows = league.iloc[bets["Row"] - 1].to_dict("records")
    prices, closing_values = [], []
    for row, level in zip(rows, bets["Bet on"], strict=True):
        prices.append(row[f"B365{level}"])
        closing_values.append(
            prices[-1] / row[f"PSC{level}"] / sum(1 / row[f"PSC{item}"] for item in "HDA") - 1
        )
    has_won = bets["Bet on"] == [row["FTR"] for row in rows]
    assert output["backtest"]["roi"] == approx(np.average(has_won * prices - 1, weights=bets["Stake"]))
    assert output["backtest"]["closing_line_value"] == approx(np.mean(closing_values))
    edges = [item["probability"] * item["offered_price"] - 1 for item in output["fixtures"]]
    assert [item["edge"] for item in output["fixtures"]] == approx(sorted(edges, reverse=True))
    assert len(edges) == 12


def test_a_strategy_with_no_bet_still_has_a_verdict(arguments, capsys):
    assert main([*arguments, "--blend", "100%"]) == 0
    assert "placed no bet" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--odds H B365H", "missing for “A” and “D”"),
        ("--odds H B365H --odds D B365H --odds A B365A", "two outcomes"),
        ("--odds H HomeTeam --odds D B365D --odds A B365A", "No row has a possible price"),
        ("--time HomeTeam", "holds text"),
        ("--kelly nan", "not from 0 to 1"),
        ("--min-train 0", "at least 1"),
        ("--bets league.csv", "league.csv"),
    ],
)
def test_bad_input_is_named(arguments, capsys, flags, expected):
    assert main([*arguments, *flags.split()]) == 2
    assert expected in capsys.readouterr().err


def test_a_promoted_team_is_priced_by_its_elo_rating_with_a_notice(arguments, capsys):
    pd.read_csv("fixtures.csv").assign(HomeTeam="Newcomers").to_csv("fixtures.csv", index=False)
    elo_flags = "elo --elo elo HomeTeam AwayTeam Date FTR --fixtures fixtures.csv --json"
    assert main([*arguments, *elo_flags.split()]) == 0
    output = json.loads(capsys.readouterr().out)
    assert sum(item["probability"] for item in output["fixtures"]) == approx(4)
    assert any("Newcomers" in notice["text"] for notice in output["notices"])
