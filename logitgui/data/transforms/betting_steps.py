"""The steps that create predictors for betting: the market's fair log-odds and an Elo rating difference."""

from dataclasses import dataclass, field, replace

import numpy as np

from logitgui.betting.ratings import INITIAL_RATING, NEW_TEAM_MATCH_COUNT, EloResult, compute_elo
from logitgui.core.arrays import Floats, Ints
from logitgui.core.formatting import format_count, format_list, format_lossless, quote_name
from logitgui.core.messages import InputError
from logitgui.data.table import CategoricalColumn, NumericColumn, Table
from logitgui.data.transforms.steps import BaseStep, Stage, StepOutput
lazy from logitgui.data.level_matching import match_levels
lazy from logitgui.data.price_columns import read_decimal_prices
lazy from logitgui.data.transforms.formula_evaluation import format_unknown_level

MAX_RATING = 10_000
# Map each setting of `--elo` to its field.
ELO_NUMBER_SETTINGS = {"k": "k_factor", "home-advantage": "home_advantage", "new-team": "new_team_rating"}
ELO_LEVEL_SETTINGS = {"home-win": "home_win", "draw": "draw", "away-win": "away_win"}
_RESULT_CONVENTIONS = (  # Home win, draw, away win.
    ("h", "d", "a"),
    ("home", "draw", "away"),
    ("home win", "draw", "away win"),
    ("1", "0.5", "0"),
    ("1", "0", "-1"),
    ("1", "x", "2"),
    ("w", "d", "l"),
    ("win", "draw", "loss"),
    ("yes", "", "no"),
    ("true", "", "false"),
)


def _check_distinct_columns(names: tuple[str, ...]) -> None:
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"The input columns must differ; {quote_name(name)} is given more than once.")


@dataclass(frozen=True)
class MarketLogOdds(BaseStep):
    """The log-odds of the outcome of `prices[0]`, with the margin removed proportionally."""

    stage = Stage.CREATE

    prices: tuple[str, ...]  # One column for each outcome of the market.

    def list_inputs(self) -> tuple[str, ...]:
        return self.prices

    def transform_column(self, table: Table, training_rows: Ints | slice | None) -> StepOutput:
        if len(self.prices) < 2:
            raise InputError(f"A market needs at least 2 price columns; got {len(self.prices)}.")
        _check_distinct_columns(self.prices)
        columns = [table[name] for name in self.prices]
        implied = 1 / np.column_stack([read_decimal_prices(column) for column in columns])
        values = np.log(implied[:, 0] / implied[:, 1:].sum(axis=1))
        is_invalid = np.isnan(implied) & ~np.column_stack([column.missing for column in columns])
        invalid_count = int(is_invalid.any(axis=1).sum())
        warning = (
            f"{quote_name(self.column)} is missing in {format_count(invalid_count, 'row')} with an invalid "
            "price, such as a decimal price of 1 or less."
        )
        return StepOutput(NumericColumn(self.column, values), self, warning * bool(invalid_count))

    def format_summary(self) -> str:
        return f"Fair log-odds from {', '.join(self.prices)}"

    def describe_method(self, table: Table) -> str:
        names = [table.get_display_name(name) for name in self.prices]
        return (
            f"{table.get_display_name(self.column)} is the market's log-odds of the outcome priced by "
            f"{names[0]}, with the margin of {format_list(names, len(names))} removed proportionally."
        )

    def format_flags(self) -> list[tuple[str, ...]]:
        return [("--market-log-odds", self.column, *self.prices)]


def detect_result_levels(column: CategoricalColumn) -> tuple[str, str, str] | None:
    """Return the levels of a home win, a draw and an away win, or None if they follow no convention."""
    levels = {level.casefold(): level for level in column.levels}
    convention = max(_RESULT_CONVENTIONS, key=lambda names: len(levels.keys() & names))
    home_win, draw, away_win = (levels.get(name, name.upper()) for name in convention)
    has_other_number = any(level.lstrip("-").isdigit() for level in levels.keys() - convention)
    is_detected = home_win in column.levels and away_win in column.levels and not has_other_number
    return (home_win, draw, away_win) if is_detected else None


@dataclass(frozen=True)
class EloDifference(BaseStep):
    """The home team's Elo rating minus the away team's, from matches with an earlier time only."""

    stage = Stage.CREATE

    home: str
    away: str
    time: str
    result: str
    home_win: str = ""  # Levels of `result`. If all three are empty, they are detected.
    draw: str = ""
    away_win: str = ""
    k_factor: float = 20.0
    home_advantage: float = 0.0
    new_team_rating: float = INITIAL_RATING
    ratings: tuple[tuple[str, float], ...] = field(default=(), compare=False)  # After the last match.

    def list_inputs(self) -> tuple[str, ...]:
        return self.home, self.away, self.time, self.result

    def validate_input(self, table: Table) -> None:
        column = table[self.result].categorical
        for level in filter(None, (self.home_win, self.away_win)):
            if level not in column.levels:
                raise InputError(format_unknown_level(column, level))

    def transform_column(self, table: Table, training_rows: Ints | slice | None) -> StepOutput:
        step = self._resolve_levels(table)
        step._check_settings()
        results = table[self.result].categorical
        scores, teams = step._read_scores(results), dict[str, int]()
        home, away = (_index_teams(table[name].categorical, teams) for name in (self.home, self.away))
        elo = step._compute_ratings(home, away, self._read_times(table), scores)
        ratings = tuple((name, elo.ratings[index]) for name, index in teams.items() if index in elo.ratings)
        unknown_count = int((np.isnan(scores) & ~results.missing).sum())
        warning = (
            f"{quote_name(self.column)} ignores the result of {format_count(unknown_count, 'row')} where "
            f"{quote_name(self.result)} is not the level of a home win, a draw or an away win."
        )
        column = NumericColumn(self.column, elo.differences)
        return StepOutput(column, replace(step, ratings=ratings), warning * bool(unknown_count))

    def replay_column(self, table: Table, training: Table) -> StepOutput:
        """Rate the rows of `table` from the earlier matches of `training`, which holds the input columns.

        The time and result columns are optional. A row without a time follows all others. A result updates
        the ratings only if it is later than all results of `training`, so that no match counts twice.
        """
        teams: dict[str, int] = {}
        home, away = (
            np.concatenate(
                [
                    _index_teams(training[name].categorical, teams),
                    _index_teams(match_levels(table[name], training[name]), teams),
                ]
            )
            for name in (self.home, self.away)
        )
        past_times = self._read_times(training)
        past_scores = self._read_scores(training[self.result].categorical)
        times = self._read_times(table) if self.time in table else np.full(table.row_count, np.nan)
        scores = np.full(table.row_count, np.nan)
        if self.result in table:
            is_later = times > np.fmax.reduce(past_times[~np.isnan(past_scores)], initial=-np.inf)
            results = match_levels(table[self.result], training[self.result])
            scores[is_later] = self._read_scores(results)[is_later]
        all_times = np.concatenate([past_times, np.where(np.isnan(times), np.inf, times)])
        elo = self._compute_ratings(home, away, all_times, np.concatenate([past_scores, scores]))
        known = {name for name, _ in self.ratings}
        indices = {*home[training.row_count :].tolist(), *away[training.row_count :].tolist()}
        new_teams = [quote_name(name) for name in teams if name not in known and teams[name] in indices]
        warning = (
            f"{quote_name(self.column)} has no training matches for {format_list(new_teams, 6)}. "
            "Each starts at the rating of a new team."
            if new_teams
            else ""
        )
        return StepOutput(NumericColumn(self.column, elo.differences[training.row_count :]), self, warning)

    def _resolve_levels(self, table: Table) -> EloDifference:
        if self.home_win or self.draw or self.away_win:
            return self
        column = table[self.result].categorical
        if (levels := detect_result_levels(column)) is None:
            raise InputError(
                f"Specify which levels of {quote_name(self.result)} are a home win, a draw and an away win "
                f"(home-win=, draw=, away-win=). It has {format_list(column.levels, 6)}."
            )
        return replace(self, home_win=levels[0], draw=levels[1], away_win=levels[2])

    def _check_settings(self) -> None:
        _check_distinct_columns(self.list_inputs())
        if not (self.home_win and self.away_win) or len({self.home_win, self.draw, self.away_win}) < 3:
            raise InputError("A home win and an away win each need a level, which differs from the others.")
        if not 0 < self.k_factor <= MAX_RATING:
            raise InputError(f"The K factor must be above 0 and at most {MAX_RATING}; got {self.k_factor:g}.")
        for name, value in ("home advantage", self.home_advantage), ("new team rating", self.new_team_rating):
            if not abs(value) <= MAX_RATING:
                raise InputError(f"The {name} must be from -{MAX_RATING} to {MAX_RATING}; got {value:g}.")

    def _read_times(self, table: Table) -> Floats:
        column = table[self.time]
        if isinstance(column, NumericColumn):
            return column.values
        if column.missing.all():
            return np.full(len(column), np.nan)
        raise InputError(f"The time column {quote_name(self.time)} holds text; it needs dates or numbers.")

    def _read_scores(self, results: CategoricalColumn) -> Floats:
        by_level = {self.home_win: 1.0, self.draw: 0.5, self.away_win: 0.0}
        scores: Floats = np.array([*(by_level.get(level, np.nan) for level in results.levels), np.nan])
        return scores[results.codes]

    def _compute_ratings(self, home: Ints, away: Ints, times: Floats, scores: Floats) -> EloResult:
        return compute_elo(
            home,
            away,
            times,
            scores,
            k_factor=self.k_factor,
            home_advantage=self.home_advantage,
            new_team_rating=self.new_team_rating,
        )

    def format_summary(self) -> str:
        return f"Elo of {self.home} minus {self.away}"

    def describe_method(self, table: Table) -> str:
        column, home, away, time, result = map(table.get_display_name, (self.column, *self.list_inputs()))
        return (
            f"{column} is the Elo rating of {home} minus that of {away}, from {result} in the matches with "
            f"an earlier {time} (K = {self.k_factor:g}, home advantage {self.home_advantage:g}). Teams "
            f"started at {INITIAL_RATING:g}, or at {self.new_team_rating:g} if another team had already "
            f"played {NEW_TEAM_MATCH_COUNT} matches."
        )

    def format_flags(self) -> list[tuple[str, ...]]:
        levels = (f"{key}={getattr(self, name)}" for key, name in ELO_LEVEL_SETTINGS.items())
        numbers = (
            f"{key}={format_lossless(getattr(self, name))}" for key, name in ELO_NUMBER_SETTINGS.items()
        )
        return [("--elo", self.column, *self.list_inputs(), *levels, *numbers)]


def _index_teams(column: CategoricalColumn, teams: dict[str, int]) -> Ints:
    """Return each row's index in `teams`, or -1 if it is missing. Unknown names are added to `teams`."""
    indices: Ints = np.array([*(teams.setdefault(level, len(teams)) for level in column.levels), -1])
    return indices[column.codes]
