"""Suggest the time and price columns from their names and values."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, permutations

import numpy as np

from logitgui.analysis.analysis import Analysis, cache_per_analysis
from logitgui.analysis.backtest.prices import read_prices
from logitgui.analysis.backtest.settings import BacktestSettings, PriceColumns
from logitgui.betting.strategy import remove_margin
from logitgui.core.messages import InputError
from logitgui.data.table import NumericColumn, Table

PLAUSIBLE_BOOK_TOTALS = 0.9, 1.4  # Of a market's implied probabilities.

_CLASS_ALIASES = ({"h", "home", "home win"}, {"d", "x", "draw", "tie"}, {"a", "away", "away win"})
# football-data.co.uk appends C to a bookmaker's code. VC is itself a code.
_CLOSING_NAME = re.compile(
    r"(?i:clos(e|ing))|^(?!VC[HDA]$)(B365|1XB|Max|Avg|[A-Z]{1,3})C([HDA]|AH[HA]|[<>]2\.5)$"
)
_PRICE_NAME = re.compile(r"odds|price|moneyline|clos(e|ing)|(\b|_)ml(\b|_)|[<>]2\.5", re.IGNORECASE)
_TIME_NAME = re.compile(r"date|time|day|week|round", re.IGNORECASE)
_PREFERRED_PREFIXES = ("PSC", "B365")
_MAX_PERMUTATIONS = 200


def is_closing_price_name(name: str) -> bool:
    return bool(_CLOSING_NAME.search(name))


def resolve_settings(analysis: Analysis, settings: BacktestSettings) -> BacktestSettings:
    """Return `settings` with a suggestion for each choice that is None or does not match `analysis`."""
    table, classes = analysis.table, analysis.outcome.classes

    def is_applicable(columns: PriceColumns | None) -> bool:
        return columns is not None and all(level in classes and name in table for level, name in columns)

    if settings.time is None or settings.time not in table:
        settings = replace(settings, time=_suggest_time(table))
    if not is_applicable(settings.prices):
        prices = _suggest_prices(analysis, is_closing=False) or _suggest_prices(analysis, is_closing=True)
        settings = replace(settings, prices=prices)
    if not is_applicable(settings.closing_prices):
        closing = _suggest_prices(analysis, is_closing=True)
        settings = replace(settings, closing_prices=() if closing == settings.prices else closing)
    return settings


def _suggest_time(table: Table) -> str | None:
    numeric = [column for column in table.columns if isinstance(column, NumericColumn)]
    dates = [column.name for column in numeric if column.is_date]
    named = [name for name in dates or [column.name for column in numeric] if _TIME_NAME.search(name)]
    return next(iter(named or dates), None)


@cache_per_analysis
def _suggest_prices(analysis: Analysis, *, is_closing: bool) -> PriceColumns:
    classes = analysis.outcome.classes
    names = [name for name in analysis.table.names if is_closing_price_name(name) == is_closing]
    names.sort(key=lambda name: not name.startswith(_PREFERRED_PREFIXES))
    matches = {group: _score_prices(analysis, group) for group in _iterate_named_groups(names, classes)}
    coverages = {group: score[0] for group, score in matches.items() if score}
    best = next((group for group, count in coverages.items() if count >= max(coverages.values()) / 2), None)
    if best is None:  # No name contains a class, so take the pairing that predicts the outcomes best.
        groups = islice(permutations(filter(_PRICE_NAME.search, names), len(classes)), _MAX_PERMUTATIONS)
        losses = {group: score[1] for group in groups if (score := _score_prices(analysis, group))}
        best = min(losses, key=losses.__getitem__, default=None)
    return tuple(zip(classes, best, strict=True)) if best else ()


def _list_aliases(level: str) -> list[str]:
    key = level.casefold()
    return sorted(next((aliases for aliases in _CLASS_ALIASES if key in aliases), {key}))


def _iterate_named_groups(names: Sequence[str], classes: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Yield one column for each class, where the names differ only in the class: B365H, B365D and B365A."""
    name_by_key = {name.casefold(): name for name in names}
    for key in name_by_key:
        for alias in _list_aliases(classes[0]):
            for match in re.finditer(re.escape(alias), key):
                prefix, suffix = key[: match.start()], key[match.end() :]
                candidates = (
                    [prefix + token + suffix for token in _list_aliases(level)] for level in classes
                )
                group = [next(filter(None, map(name_by_key.get, keys)), "") for keys in candidates]
                if all(group) and len(set(group)) == len(group):
                    yield tuple(group)


def _score_prices(analysis: Analysis, names: Sequence[str]) -> tuple[int, float] | None:
    """Return the count of priced cases and their log-loss, or None if `names` do not form a market."""
    try:
        prices = read_prices(analysis.dataset, names)[analysis.cases.rows]
    except InputError:
        return None
    rows = np.flatnonzero(np.isfinite(prices).all(axis=1))
    low, high = PLAUSIBLE_BOOK_TOTALS
    totals = (1 / prices[rows]).sum(axis=1)
    if not len(rows) or np.mean((low < totals) & (totals < high)) < 0.8:
        return None
    return len(rows), float(-np.log(remove_margin(prices)[rows, analysis.cases.y[rows]]).mean())
