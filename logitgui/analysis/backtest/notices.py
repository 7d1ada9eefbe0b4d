"""Warnings that invalidate a back-test, and counts of the rows that it could not use."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import SupportsInt

import numpy as np
lazy from scipy.optimize import linear_sum_assignment

from logitgui.analysis.backtest.evaluation import estimate_mean
from logitgui.analysis.backtest.history import History
from logitgui.analysis.backtest.suggestions import PLAUSIBLE_BOOK_TOTALS, is_closing_price_name
from logitgui.betting.strategy import remove_margin
from logitgui.core.arrays import Floats
from logitgui.core.formatting import format_count, format_list, format_percent, quote_name
from logitgui.core.messages import Notice, SuggestedFix
from logitgui.data.dataset import collect_read_notices
from logitgui.data.transforms.steps import expand_dependencies

# football-data.co.uk's goals, results and match statistics, and common names for the same.
_POST_EVENT_NAME = re.compile(
    r"[FH]T([HA]G|R)|[HA](G|S|ST|HW|C|F|FKC|O|Y|R|BP)"
    r"|(?i:(home|away|final)[ _.]?(goals|score|shots|corners))"
)
_MAX_PLAUSIBLE_IMPROVEMENT = 0.1  # Of the market's log-loss. Profitable models gain about a tenth of this.
_WARNING_LEVEL = 0.99
_MODEL_NOTICE_KINDS = ("rows-dropped", "rows-filtered")


def build_validity_warnings(history: History) -> list[Notice]:
    """Return the reasons to distrust the result. A fix holds a `ModelSpec` or `BacktestSettings`."""
    pairing_warnings = [
        *_iterate_pairing_warnings(history, history.prices, history.price_names, "prices"),
        *_iterate_pairing_warnings(history, history.closing_prices, history.closing_names, "closing_prices"),
    ]
    warnings = [*_iterate_look_ahead_warnings(history), *pairing_warnings]
    return warnings or list(_iterate_implausibility_warnings(history))


def _iterate_look_ahead_warnings(history: History) -> Iterator[Notice]:
    spec, steps = history.analysis.spec, history.analysis.dataset.steps
    bets_at_close = any(map(is_closing_price_name, history.price_names))
    for predictor in filter(None, (*(spec.predictors or ()), spec.offset)):
        # A rating reads the outcomes of earlier rows only, so the outcome is no evidence of a leak.
        for name in expand_dependencies(steps, [predictor]):
            if name in (*history.price_names, spec.outcome):
                continue
            if name in history.closing_names or (is_closing_price_name(name) and not bets_at_close):
                cause = "a closing price, which is not known when the bet is placed"
            elif _POST_EVENT_NAME.fullmatch(name):
                cause = "a match statistic, which is not known before the event"
            else:
                continue
            subject = quote_name(predictor)
            if name != predictor:
                subject += f" is computed from {quote_name(name)}, which"
            fixed = (
                replace(spec, offset=None) if predictor == spec.offset else spec.without_predictor(predictor)
            )
            fix = SuggestedFix(f"Leave out {predictor}", fixed)
            yield Notice("look-ahead", f"The predictor {subject} looks like {cause}.", (fix,))
            break


def _iterate_pairing_warnings(
    history: History, prices: Floats, names: tuple[str, ...], field: str
) -> Iterator[Notice]:
    """Warn if another assignment of columns `names` to the classes predicts significantly better."""
    rows = np.flatnonzero(np.isfinite(prices).all(axis=1))
    losses, y, classes = (
        -np.log(remove_margin(prices[rows])),
        history.y[rows],
        history.analysis.outcome.classes,
    )
    _, assignment = linear_sum_assignment(np.eye(len(classes))[y].T @ losses)
    indices = np.arange(len(y))
    gains = losses[indices, y] - losses[indices, assignment[y]]
    if estimate_mean(gains, indices.astype(float), _WARNING_LEVEL).low > 0:
        pairs = tuple((level, names[index]) for level, index in zip(classes, assignment, strict=True))
        changes = [
            f"{name} with {level}" for (level, name), old in zip(pairs, names, strict=True) if name != old
        ]
        if field == "prices":
            settings = replace(history.settings, prices=pairs)
        else:
            settings = replace(history.settings, closing_prices=pairs)
        text = (
            f"The {field.replace('_', ' ')} look paired with the wrong outcomes: pairing "
            f"{format_list(changes)} predicts the results far better."
        )
        yield Notice("prices-mismatched", text, (SuggestedFix("Pair them so", settings),))


def _iterate_implausibility_warnings(history: History) -> Iterator[Notice]:
    observed = np.arange(len(history.y)), history.y
    market_losses = -np.log(remove_margin(history.prices)[observed])
    gains = market_losses + np.log(np.maximum(history.probabilities[observed], 1e-15))
    gain = estimate_mean(gains / market_losses.mean(), observed[0].astype(float), _WARNING_LEVEL)
    if gain.value > _MAX_PLAUSIBLE_IMPROVEMENT and gain.low > _MAX_PLAUSIBLE_IMPROVEMENT / 2:
        text = (
            f"The model's log-loss is {format_percent(gain.value, 0)} below the market's, which is "
            "implausible. Check that every predictor is known before the event."
        )
        yield Notice("look-ahead", text)


def build_row_notices(history: History) -> list[Notice]:
    """Return a count of each kind of row that was omitted or needs attention."""
    walk, analysis, time_name = history.walk, history.analysis, history.time_column.name
    totals, (low, high) = (1 / history.prices).sum(axis=1), PLAUSIBLE_BOOK_TOTALS
    time_counts = np.unique(history.times, return_counts=True)[1]
    lacks_closing = np.isnan(history.closing_prices).any(axis=1) & bool(history.closing_names)
    unscored = "trained later models, with no score and no bet"
    counts: list[tuple[str, SupportsInt, str]] = [
        (
            "prices-implausible",
            np.count_nonzero((totals < low) | (totals > high)),
            f"had prices whose implied probabilities sum to under {low:.0%} or over {high:.0%}. Look for a "
            "mistyped price or a wrong column",
        ),
        ("prices-missing", history.missing_price_count, f"lacked a price, and {unscored}"),
        ("prices-impossible", history.impossible_price_count, f"had an impossible price, and {unscored}"),
        *(
            ("rows-unscored", count, f"had no prediction: {why}")
            for why, count in walk.failure_counts.items()
        ),
        ("time-missing", walk.missing_time_count, f"lacked {quote_name(time_name)}, and had no part"),
        ("closing-prices-missing", lacks_closing.sum(), "lacked a closing price, so no closing-line value"),
    ]
    notices = [
        Notice(kind, f"{format_count(int(count), 'row')} {text}.") for kind, count, text in counts if count
    ]
    notices += [notice for notice in analysis.notices if notice.kind in _MODEL_NOTICE_KINDS]
    read_notices = collect_read_notices(analysis.dataset, [time_name])
    notices += [replace(notice, fixes=()) for notice in read_notices if notice not in analysis.notices]
    if tied_count := int(time_counts[time_counts > 1].sum()):
        text = f"{tied_count:,} rows share a time with another. Such rows never train on each other."
        notices.append(Notice("time-ties", text))
    return notices
