"""The verdict of a back-test, its headline figures and its JSON."""

import math
from collections.abc import Callable
from functools import partial

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.backtest.evaluation import MIN_INTERVAL_TIME_COUNT, Backtest, Estimate
from logitgui.core.formatting import (
    format_count,
    format_fixed,
    format_input_percent,
    format_list,
    format_percent,
)
from logitgui.report.content import Metric
from logitgui.report.renderers.json import Json

TUNING_CAVEAT = "Settings tuned on this history flatter it: expect less from new events."

_format_signed_percent = partial(format_percent, plus=True)
_format_difference = partial(format_fixed, decimals=4, plus=True)


def _format_limits(estimate: Estimate, formatter: Callable[[float], str]) -> str:
    return "" if math.isnan(estimate.low) else f"{formatter(estimate.low)} to {formatter(estimate.high)}"


def describe_model(analysis: Analysis) -> str:
    predictors = format_list([variable.display_name for variable in analysis.design.variables], 3)
    return f"The Fit tab's model of {analysis.outcome.name}, from {predictors}."


def format_verdict(backtest: Backtest, *, has_warnings: bool) -> str:
    """Return one sentence on whether the result can be told from luck. `has_warnings` overrides it."""
    difference, roi = backtest.log_loss_difference, backtest.roi
    subject = "The blend" if backtest.strategy.market_weight else "The model"
    if has_warnings:
        return "This back-test cannot be trusted until its warning is resolved."
    if math.isnan(difference.low):
        return f"With fewer than {MIN_INTERVAL_TIME_COUNT} distinct times, nothing can be told from luck."
    if difference.high < 0:
        forecast = f"{subject} predicts better than the market, beyond luck"
    elif difference.low > 0:
        forecast = f"{subject} predicts worse than the market, beyond luck"
    else:
        forecast = f"{subject} shows no edge over the market's predictions"
    if not backtest.bet_count:
        return f"{forecast}, and it placed no bet."
    if roi.low > 0 or roi.high < 0:
        return f"{forecast}; its ROI is {'above' if roi.low > 0 else 'below'} zero, beyond luck."
    return f"{forecast}; its {'profit' if roi.value > 0 else 'loss'} cannot be told from luck."


def format_evidence(backtest: Backtest) -> str:
    """Return the figures behind the verdict, with their intervals."""
    level = format_input_percent(backtest.history.analysis.spec.level)

    def format_estimate(estimate: Estimate, formatter: Callable[[float], str]) -> str:
        limits = _format_limits(estimate, formatter)
        return f"{formatter(estimate.value)} ({f'{level} interval {limits}' if limits else 'no interval'})"

    text = (
        f"Over {format_count(len(backtest.history.rows), 'row')}, log-loss is "
        f"{format_fixed(backtest.log_loss, 4)} against the market's "
        f"{format_fixed(backtest.market_log_loss, 4)}, and lower is better: a difference of "
        f"{format_estimate(backtest.log_loss_difference, _format_difference)}."
    )
    if not backtest.bet_count:
        return text
    roi = format_estimate(backtest.roi, _format_signed_percent)
    return f"{text} ROI on {format_count(backtest.bet_count, 'bet')} is {roi}."


def build_metrics(backtest: Backtest) -> list[Metric]:
    if not backtest.bet_count:
        return []
    closing = backtest.closing_line_value
    metrics = [
        Metric("ROI", _format_signed_percent(backtest.roi.value), "Profit divided by the sum of the stakes."),
        Metric(
            "Claimed edge", _format_signed_percent(backtest.claimed_edge), "The ROI that the model expected."
        ),
        Metric(
            "Final bankroll",
            format_fixed(backtest.bankrolls[-1]),
            f"From {format_fixed(backtest.strategy.bankroll)}. Turnover: {format_fixed(backtest.turnover)}.",
        ),
        Metric(
            "Max drawdown", format_percent(backtest.max_drawdown), "The largest fall from an earlier peak."
        ),
    ]
    if not math.isnan(closing.value):
        tooltip = "The mean edge of the bets at the fair closing probabilities."
        limits = _format_limits(closing, _format_signed_percent)
        metrics.append(Metric("Closing-line value", _format_signed_percent(closing.value), tooltip, limits))
    return metrics


def build_backtest_json(backtest: Backtest, *, has_warnings: bool) -> Json:
    history = backtest.history
    classes = history.analysis.outcome.classes
    return {
        "verdict": format_verdict(backtest, has_warnings=has_warnings),
        "claims_edge": backtest.claims_edge and not has_warnings,
        "time": history.time_column.name,
        "odds": dict(zip(classes, history.price_names, strict=True)),
        "closing_odds": dict(zip(classes, history.closing_names, strict=False)),
        "rows": len(history.rows),
        "training_only_rows": history.walk.training_only_count,
        "unscored_rows": len(history.walk.rows) - len(history.rows),
        "bet_count": backtest.bet_count,
        "turnover": backtest.turnover,
        "profit": backtest.profit,
        "final_bankroll": float(backtest.bankrolls[-1]),
        "roi": backtest.roi.value,
        "roi_interval": backtest.roi[1:],
        "claimed_edge": backtest.claimed_edge,
        "max_drawdown": backtest.max_drawdown,
        "log_loss": backtest.log_loss,
        "market_log_loss": backtest.market_log_loss,
        "log_loss_difference_interval": backtest.log_loss_difference[1:],
        "closing_line_value": backtest.closing_line_value.value,
        "closing_line_value_interval": backtest.closing_line_value[1:],
    }
