"""Elo ratings, updated match by match in order of time."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from logitgui.core.arrays import Floats, Ints
from logitgui.core.progress import check_cancelled

INITIAL_RATING = 1500.0
NEW_TEAM_MATCH_COUNT = 10  # A team is new if another has played this many matches before its first.
_RATING_SCALE = 400  # The difference at which the odds are 10 to 1.
_MAX_EXPONENT = 300


@dataclass(frozen=True, eq=False)
class EloResult:
    differences: Floats  # Home minus away before each match, NaN where a team or the time is missing.
    ratings: dict[int, float]  # By team index, after the last match.


def compute_elo(
    home: Ints,
    away: Ints,
    times: Floats,
    scores: Floats,
    *,
    k_factor: float,
    home_advantage: float,
    new_team_rating: float,
) -> EloResult:
    """Rate each match from those with a strictly earlier time. The rows can be in any order.

    `home` and `away` are team indices, or -1 if missing. `scores` is 1, 0.5 or 0 for the home team, or NaN
    for a match that updates no rating.
    """
    differences = np.full(len(times), np.nan)
    rows = np.flatnonzero((home >= 0) & (away >= 0) & ~np.isnan(times))
    rows = rows[np.argsort(times[rows], kind="stable")]
    matches = zip(*(values.tolist() for values in (times[rows], rows, home[rows], away[rows])), strict=True)
    ratings: dict[int, float] = {}
    match_counts: dict[int, int] = {}
    default_rating = INITIAL_RATING
    for _, simultaneous in groupby(matches, lambda match: match[0]):
        check_cancelled()
        changes: list[tuple[int, float]] = []
        for _, row, home_team, away_team in simultaneous:
            difference = ratings.get(home_team, default_rating) - ratings.get(away_team, default_rating)
            differences[row] = difference
            if (score := float(scores[row])) >= 0 and home_team != away_team:
                exponent = min(-(difference + home_advantage) / _RATING_SCALE, _MAX_EXPONENT)
                change = k_factor * (score - 1 / (1 + 10**exponent))
                changes += (home_team, change), (away_team, -change)
        for team, change in changes:
            ratings[team] = ratings.get(team, default_rating) + change
            match_counts[team] = match_counts.get(team, 0) + 1
        if any(match_counts[team] >= NEW_TEAM_MATCH_COUNT for team, _ in changes):
            default_rating = new_team_rating
    return EloResult(differences, ratings)
