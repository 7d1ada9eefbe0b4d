"""The market's log-odds and the Elo difference, against arithmetic."""

import json
import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.spec import ModelSpec
from logitgui.cli import main
from logitgui.core.messages import InputError
from logitgui.data.reading import read_file
from logitgui.data.transforms.betting_steps import EloDifference, MarketLogOdds
from logitgui.data.transforms.pipeline import edit_steps, replay_steps
from logitgui.data.transforms.steps import ComputedColumn
from logitgui.project.storage import SavedProject, load_project, save_project
from tests.report.exports.test_scripts import reproduction_checker  # noqa: F401

ELO = EloDifference("elo", "HomeTeam", "AwayTeam", "Date", "FTR")
MARKET = MarketLogOdds("market", ("B365H", "B365D", "B365A"))


@pytest.fixture
def league():
    """Return 120 matches on 20 dates in random order. A team can play twice on one date."""
    generator, row_count = np.random.default_rng(0), 120
    teams = np.array([generator.choice(list("PQRSTU"), 2, replace=False) for _ in range(row_count)])
    frame = pd.DataFrame({"HomeTeam": teams[:, 0], "AwayTeam": teams[:, 1]})
    frame["Date"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(generator.integers(20, size=row_count), "D")
    frame["FTR"] = generator.choice(list("HDA"), row_count)
    frame[list(MARKET.prices)] = generator.uniform(2, 3.6, (row_count, 3)).round(2)
    return frame


@pytest.fixture
def read_frame(tmp_path):
    def write_and_read(frame, *steps):
        frame.to_csv(tmp_path / "league.csv", index=False)
        return edit_steps(read_file(tmp_path / "league.csv"), steps)

    return write_and_read


def compute_expected_elo(frame, k_factor=20, advantage=0):
    ratings, differences = dict.fromkeys("PQRSTU", 1500.0), np.zeros(len(frame))
    for _, matches in frame.groupby("Date"):
        before = dict(ratings)
        for match in matches.itertuples():
            difference = differences[match.Index] = before[match.HomeTeam] - before[match.AwayTeam]
            expected_score = 1 / (1 + 10 ** (-(difference + advantage) / 400))
            change = k_factor * ("ADH".index(match.FTR) / 2 - expected_score)
            ratings[match.HomeTeam] += change
            ratings[match.AwayTeam] -= change
    return differences, ratings


def test_future_and_simultaneous_results_change_no_rating(league, read_frame):
    original = read_frame(league, ELO).table["elo"].values
    assert original == pytest.approx(compute_expected_elo(league)[0])
    cutoff = pd.Timestamp("2024-01-10")
    league.loc[league.Date >= cutoff, "FTR"] = league.FTR.map({"H": "D", "D": "A", "A": "H"})
    changed = read_frame(league, ELO).table["elo"].values
    assert (changed == original)[league.Date <= cutoff].all()
    assert (changed != original)[league.Date > "2024-01-13"].all()


def test_fixtures_start_from_the_final_ratings(league, read_frame):
    training = read_frame(league, replace(ELO, new_team_rating=1400))
    ratings = compute_expected_elo(league)[1]
    fixtures = read_frame(pd.DataFrame({"HomeTeam": ["P", "Z", "P"], "AwayTeam": ["Q", "R", None]}))
    replayed = replay_steps(fixtures, training)
    expected = [ratings["P"] - ratings["Q"], 1400 - ratings["R"], np.nan]
    assert replayed.table["elo"].values == pytest.approx(expected, nan_ok=True)
    assert [item.is_blocking for item in replayed.diagnostics if item.column == "elo"] == [False]


def test_fixtures_need_no_inputs_of_a_computed_result(league, read_frame):
    steps = ComputedColumn("won", "FTR = 'H'"), replace(ELO, result="won")
    training = read_frame(league, *steps)
    replayed = replay_steps(read_frame(league[["HomeTeam", "AwayTeam"]]), training)
    assert not replayed.table["elo"].missing.any()
    assert not any(item.is_blocking for item in replayed.diagnostics)


def test_a_replay_counts_each_earlier_match_once(league, read_frame):
    training = read_frame(league[league.Date < "2024-01-12"], ELO)
    replayed = replay_steps(read_frame(league), training)
    assert replayed.table["elo"].values == pytest.approx(compute_expected_elo(league)[0])


@pytest.mark.parametrize(
    ("home", "away"),
    [(["1.5", "3", "1"], ["2.5", "1.25", "2"]), (["-200", "+200", "50"], ["+150", "-400", "100"]),
     (["1/2", "2/1", "0/1"], ["6/4", "1/4", "evens"])],
)  # fmt: skip
def test_log_odds_in_each_price_format(home, away, read_frame):
    dataset = read_frame(pd.DataFrame({"home": home, "away": away}), MarketLogOdds("m", ("home", "away")))
    expected = np.log([2.5 / 1.5, 1.25 / 3, np.nan])
    assert dataset.table["m"].values == pytest.approx(expected, nan_ok=True)
    assert any(item.column == "m" for item in dataset.diagnostics)


@pytest.mark.parametrize(
    "step",
    [
        replace(ELO, away="HomeTeam"),
        replace(ELO, time="FTR", result="Date"),
        replace(ELO, result="B365H"),
        replace(ELO, home_win="W", away_win="A"),
        replace(ELO, k_factor=0),
        MarketLogOdds("market", ("B365H",)),
        MarketLogOdds("market", ("B365H", "Date")),
    ],
)
def test_invalid_steps_are_rejected(step, league, read_frame):
    with pytest.raises(InputError):
        read_frame(league, step)


def test_flags_match_statsmodels(league, tmp_path, capsys):
    league["won"] = (league.FTR == "H").astype(int)
    league.to_csv(tmp_path / "league.csv", index=False)
    league.drop(columns=["FTR", "won"]).to_csv(tmp_path / "fixtures.csv", index=False)
    flags = "--elo elo HomeTeam AwayTeam Date FTR k=30 home-advantage=60 --outcome won --json"
    flags += " --market-log-odds market B365H B365D B365A --predictors elo market --predict"
    files = str(tmp_path / "league.csv"), str(tmp_path / "fixtures.csv")
    assert main(["fit", files[0], *shlex.split(flags), files[1]]) == 0
    league["elo"] = compute_expected_elo(league, 30, 60)[0]
    league["market"] = -np.log(league.B365H * (1 / league.B365D + 1 / league.B365A))
    expected = smf.logit("won ~ elo + market", league).fit(disp=0)
    assert json.loads(capsys.readouterr().out)["log_likelihood"] == pytest.approx(expected.llf)


def test_exports_reproduce_the_fit(league, read_frame, reproduction_checker):  # noqa: F811
    spec = ModelSpec("FTR", predictors=("elo", "market"))
    reproduction_checker(run_analysis(read_frame(league, ELO, MARKET), spec))


def test_the_add_menu_creates_edits_and_saves_both_columns(app, league, read_frame, tmp_path):
    app.open_dataset(read_frame(league), ModelSpec("FTR", predictors=("B365H",)))
    app.open_page("Data")
    app.select_menu_item("Add", "Market log-odds…")
    app.click_button("Save column")
    app.select_menu_item("Add", "Elo rating difference…")
    app.type_text("K factor", "0")
    app.click_button("Save column")
    assert app.project.fit.dataset.steps == (MARKET,)
    app.type_text("K factor", "10")
    app.click_button("Save column")
    app.click_button("Edit the formula")
    app.type_text("K factor", "30")
    app.click_button("Save column")
    save_project(tmp_path / "league.logit", SavedProject(app.project))
    dataset = load_project(tmp_path / "league.logit").project.fit.dataset
    assert dataset.steps == (MARKET, replace(ELO, home_win="H", draw="D", away_win="A", k_factor=30))
    assert dataset.table["elo"].values == pytest.approx(compute_expected_elo(league, 30)[0])
