"""One price in every format: a summary, its curves and a reference table."""

import math
from collections.abc import Sequence

import numpy as np

from logitgui.betting.formats import PriceFormat, format_price, to_number
from logitgui.betting.price import Price
from logitgui.betting.value import ProbabilityEstimate
from logitgui.core.arrays import Floats
from logitgui.core.messages import Notice
from logitgui.report.betting.text import (
    CalculatorSummary,
    build_price_cell,
    describe_estimate,
    format_interval,
    format_money,
    format_signed_money,
)
from logitgui.report.chart import Axis, Chart, ColorRole, Line, Mark, MarkColor, Points, ReferenceLine, Scale
from logitgui.report.content import ColumnHeading, Metric, TextTable

RECEIVED_NOTICE_KIND = "received"
FORMAT_DESCRIPTIONS = {
    PriceFormat.PROBABILITY: "The share of times that it happens: 55%, 0.55 or 11/20.",
    PriceFormat.ODDS: "Times it happens : times it does not. As a number, p / (1 − p).",
    PriceFormat.LOG_ODDS: "The natural logarithm of the odds: the scale on which a logistic model is linear.",
    PriceFormat.AMERICAN: "+175 wins 175 on a stake of 100; −190 needs a stake of 190 to win 100.",
    PriceFormat.DECIMAL: "What a stake of 1 returns, stake included: 1 / p.",
    PriceFormat.FRACTIONAL: "Profit / stake: the odds against.",
    PriceFormat.HONG_KONG: "The profit on a stake of 1: decimal − 1.",
    PriceFormat.INDONESIAN: "American odds divided by 100.",
    PriceFormat.MALAY: "Positive: the profit on a stake of 1. Negative: the stake that wins 1.",
}
_RANGES = (
    "0% to 100%",
    "0 to ∞",
    "−∞ to +∞",
    "|x| ≥ 100",
    "1 to ∞",
    "0 to ∞",
    "0 to ∞",
    "|x| ≥ 1",
    "−1 to +1",
)
_LOW_PROBABILITY_PRICES = [Price(0, 1), *(Price(1, against) for against in (999, 99, 19, 9, 3, 2))]
REFERENCE_PRICES = (
    *_LOW_PROBABILITY_PRICES,
    Price(1, 1),
    *(price.opposite for price in reversed(_LOW_PROBABILITY_PRICES)),
)

_COLORS: dict[PriceFormat, MarkColor] = {PriceFormat.ODDS: 2, PriceFormat.LOG_ODDS: ColorRole.ACCENT}
_MAX_AXIS_LIMIT = 1e6


def build_converter_summary(
    price: Price, stake: float, estimate: ProbabilityEstimate | None
) -> CalculatorSummary:
    probability, odds, log_odds = (
        format_price(price, price_format) for price_format in list(PriceFormat)[:3]
    )
    opposite_log_odds = format_price(price.opposite, PriceFormat.LOG_ODDS)
    headline = (
        f"A probability of {probability} is odds of {odds}. "
        f"Their logarithm, the log-odds, is {log_odds}; for the opposite outcome it is {opposite_log_odds}."
    )
    profit = price.compute_profit(stake)
    metrics = [
        Metric("Profit if it wins", format_signed_money(profit), "What the stake wins at this price."),
        Metric("Return if it wins", format_money(stake + profit), "The profit and the stake together."),
        Metric("If it loses", format_signed_money(-stake), "The stake is lost."),
    ]
    return CalculatorSummary(headline, metrics, [_build_received_notice(estimate)] if estimate else [])


def _build_received_notice(estimate: ProbabilityEstimate) -> Notice:
    def format_prices(price_format: PriceFormat) -> str:
        return format_interval(
            estimate, lambda probability: format_price(Price.from_probability(probability), price_format)
        )

    interval_text = (
        f" As fair prices: {format_prices(PriceFormat.AMERICAN)}, or {format_prices(PriceFormat.DECIMAL)}."
    )
    return Notice(
        RECEIVED_NOTICE_KIND,
        f"This is {describe_estimate(estimate)}.{interval_text if estimate.interval else ''}",
    )


def build_reference_table(price: Price) -> TextTable:
    nearest = int(np.argmin([abs(entry.probability - price.probability) for entry in REFERENCE_PRICES]))
    rows = [[build_price_cell(entry, column) for column in PriceFormat] for entry in REFERENCE_PRICES]
    return TextTable(
        "Reference ladder",
        [ColumnHeading(price_format, FORMAT_DESCRIPTIONS[price_format]) for price_format in PriceFormat],
        [_RANGES, *rows],
        "The first row is each column's range. Click another to convert it.",
        bold_rows=frozenset({1 + nearest}),
    )


def _compute_axis_limits(price: Price, curves: Sequence[PriceFormat]) -> tuple[float, float]:
    """Return the default axis range, doubled until `price` is visible."""
    default_limit = 10 if PriceFormat.ODDS in curves else 6
    magnitude = abs(to_number(price, curves[-1]))
    upper_limit = default_limit
    if default_limit < magnitude < _MAX_AXIS_LIMIT:
        upper_limit *= 2 ** math.ceil(math.log2(magnitude / default_limit))
    return (0 if curves[-1] is PriceFormat.ODDS else -upper_limit), upper_limit


def _sample_curve(curve: PriceFormat, upper_limit: float) -> tuple[Floats, Floats]:
    """Return probabilities and values of `curve`, sampled on the log-odds scale so both tails are smooth."""
    max_log_odds = min(upper_limit, 700) if curve is PriceFormat.LOG_ODDS else max(math.log(upper_limit), 7)
    log_odds = np.sinh(np.linspace(-1, 1, 161) * math.asinh(max_log_odds))
    return 1 / (1 + np.exp(-log_odds)), np.exp(log_odds) if curve is PriceFormat.ODDS else log_odds


def build_converter_chart(
    price: Price, curves: Sequence[PriceFormat], swapped: bool, estimate: ProbabilityEstimate | None
) -> Chart:
    """Plot `curves` with probability on the x axis, or on the y axis if `swapped`."""
    order = slice(None, None, -1 if swapped else 1)
    limits = _compute_axis_limits(price, curves)
    marks: list[Mark] = [ReferenceLine(0, vertical=swapped), ReferenceLine(0.5, vertical=not swapped)]
    for curve in curves:
        x, y = _sample_curve(curve, limits[1])[order]
        marks.append(Line(x, y, _COLORS[curve], curve if len(curves) > 1 else ""))
    for curve in curves:
        point_x, point_y = [price.probability, to_number(price, curve)][order]
        marks.append(Points([point_x], [point_y], _COLORS[curve], size=12))
    for end, label in zip((estimate and estimate.interval) or (), ("Model's interval", ""), strict=False):
        marks.append(ReferenceLine(end, vertical=not swapped, color=ColorRole.ACCENT, label=label))
    scale = Axis(" and ".join(curves).capitalize(), limits=limits)
    x_axis, y_axis = [Axis("Probability", Scale.PERCENT, (0, 1)), scale][order]
    return Chart(f"{y_axis.label} against {x_axis.label.lower()}", x_axis, y_axis, marks)
