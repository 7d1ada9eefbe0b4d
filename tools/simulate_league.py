"""Regenerate resources/samples/league.csv, a simulated football league with bookmakers' prices.

    python tools/simulate_league.py

The teams, results and prices are invented. Only the closing prices account for rest.
"""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax

_TEAMS = [
    f"{town} {club}"
    for town, club in product(
        ("Ashby", "Birchley", "Coldwell", "Dunmere", "Elmstow"), ("City", "Town", "Rovers", "Albion")
    )
]
_ROUND_COUNT = 2 * (len(_TEAMS) - 1)
_DATES_PER_SEASON = 100
_REST_EFFECT = 0.06


def _list_matches(round_index, order):
    """Return the (home, away) pairs of one round of a double round robin, by the circle method."""
    circle = [order[0], *np.roll(order[1:], round_index)]
    pairs = [(circle[index], circle[-1 - index]) for index in range(len(order) // 2)]
    return [pair[::-1] for pair in pairs] if round_index % 2 else pairs


def _compute_probabilities(advantage):
    """Return the probabilities of H, D and A, with shape (matches, 3)."""
    return softmax(np.column_stack([0.5 + advantage, np.zeros(len(advantage)), 0.1 - advantage]), axis=1)


def simulate_league(season_count=3, seed=1, is_fair=False):
    """Return 380 matches on 100 dates for each season. If `is_fair`, all prices are the true fair prices."""
    generator, records = np.random.default_rng(seed), []
    strengths = generator.normal(0, 0.35, len(_TEAMS))
    for season in range(season_count):
        order = generator.permutation(len(_TEAMS))
        first_day = pd.Timestamp(2025 - season_count + season, 8, 10)
        pairs = [pair for index in range(_ROUND_COUNT) for pair in _list_matches(index, order)]
        for index, (home, away) in enumerate(pairs):
            strengths = 0.9997 * strengths + generator.normal(0, 0.009, len(_TEAMS))
            date = first_day + pd.Timedelta(days=3 * (index * _DATES_PER_SEASON // len(pairs)))
            records.append((date, _TEAMS[home], _TEAMS[away], strengths[home] - strengths[away]))
    league = pd.DataFrame(records, columns=["Date", "HomeTeam", "AwayTeam", "strength_gap"])
    strength_gap, match_count = league.pop("strength_gap").to_numpy(), len(league)
    rest_gap = generator.integers(-3, 4, match_count)
    advantage = strength_gap + _REST_EFFECT * rest_gap
    probabilities = _compute_probabilities(advantage)
    league["FTR"] = np.array(list("HDA"))[generator.multinomial(1, probabilities).argmax(axis=1)]
    league["form_gap"] = (strength_gap + generator.normal(0, 0.12, match_count)).round(2)
    league["rest_gap"] = rest_gap
    for bookmaker, estimate, noise, margin in (
        ("B365", strength_gap, 0.08, 1.05),
        ("PSC", advantage, 0.03, 1.025),
    ):
        implied = margin * _compute_probabilities(estimate + generator.normal(0, noise, match_count))
        league[[bookmaker + level for level in "HDA"]] = (
            1 / probabilities if is_fair else (1 / implied).round(2)
        )
    return league


def main():
    league = simulate_league()
    is_unplayed = league["Date"] >= league["Date"].iloc[-10]
    league.loc[is_unplayed, ["FTR", "PSCH", "PSCD", "PSCA"]] = None
    path = Path(__file__).resolve().parent.parent / "resources" / "samples" / "league.csv"
    league.to_csv(path, index=False, lineterminator="\n")


if __name__ == "__main__":
    main()
