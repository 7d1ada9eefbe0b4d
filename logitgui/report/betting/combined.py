"""Summaries, tables and charts for parlays and hedges."""

import math
from collections.abc import Sequence
from itertools import accumulate
from operator import mul

from logitgui.betting.combined import HedgeStrategies, compute_parlay_price
from logitgui.betting.formats import PriceFormat, format_price
from logitgui.betting.offers import Offer
from logitgui.betting.value import ProbabilityEstimate, compute_edge
from logitgui.core.formatting import format_count
from logitgui.core.messages import Notice
from logitgui.report.betting.text import (
    CalculatorSummary,
    build_edge_metric,
    build_price_cell,
    format_money,
    format_percentage,
    format_signed_money,
)
from logitgui.report.chart import Axis, Chart, ColorRole, Line, Points, ReferenceLine
from logitgui.report.content import ColumnHeading, Metric, TextTable, build_number_cell

_INDEPENDENCE_NOTICE = Notice(
    "independence",
    "The legs are assumed to be independent. Legs from the same game rarely are, "
    "and their true chance together is then not this product.",
)


def build_parlay_summary(
    legs: Sequence[Offer], user_probabilities: Sequence[float | None], stake: float
) -> CalculatorSummary:
    """Summarize a parlay. `user_probabilities` holds the user's probability for each leg, or None."""
    price = compute_parlay_price([leg.price for leg in legs])
    profit = price.compute_profit(stake)
    headline = (
        f"A stake of {format_money(stake)} on {format_count(len(legs), 'leg')} returns "
        f"{format_money(stake + profit)} if all win. "
        f"It breaks even if they do so {format_percentage(price.probability)} of the time."
    )
    metrics = [
        Metric(
            "Decimal", format_price(price, PriceFormat.DECIMAL), "The product of the legs' decimal prices."
        ),
        Metric("American", format_price(price, PriceFormat.AMERICAN), "The same price as a moneyline."),
        Metric("Profit if all win", format_signed_money(profit), "The return less the stake."),
    ]
    entered = [probability for probability in user_probabilities if probability is not None]
    if len(entered) < len(legs):
        incomplete_notice = Notice("incomplete", "Give your probability for every leg to see the edge.")
        notices = [_INDEPENDENCE_NOTICE, incomplete_notice] if entered else [_INDEPENDENCE_NOTICE]
        return CalculatorSummary(headline, metrics, notices)
    probability = math.prod(entered)
    metrics += [
        Metric(
            "Your probability",
            format_percentage(probability),
            "The product of your probabilities for the legs.",
        ),
        build_edge_metric(ProbabilityEstimate(probability), price),
        Metric(
            "Expected value",
            format_signed_money(stake * compute_edge(probability, price)),
            "The average profit, at your probability.",
        ),
    ]
    return CalculatorSummary(headline, metrics, [_INDEPENDENCE_NOTICE])


def build_parlay_table(legs: Sequence[Offer], stake: float) -> TextTable:
    headings = [
        ColumnHeading("Leg", numeric=False),
        ColumnHeading("Decimal", "What a stake of 1 on this leg alone returns."),
        ColumnHeading("Implied", "The probability at which this leg alone breaks even."),
        ColumnHeading("Implied so far", "The product for this leg and those above it."),
        ColumnHeading(
            "Return so far", "What the stake has become once this leg and those above it have won."
        ),
    ]
    products = accumulate((leg.price.decimal for leg in legs), mul)
    rows = [
        (
            leg.name,
            build_price_cell(leg.price, PriceFormat.DECIMAL),
            build_number_cell(leg.price.probability, format_percentage),
            build_number_cell(1 / decimal, format_percentage),
            build_number_cell(stake * decimal, format_money),
        )
        for leg, decimal in zip(legs, products, strict=True)
    ]
    return TextTable("Leg by leg", headings, rows)


def build_hedge_summary(hedges: HedgeStrategies) -> CalculatorSummary:
    equal = hedges.equal_profit
    result = "a profit" if equal.if_first_wins > -1e-9 else "a loss"
    headline = (
        f"A hedge of {format_money(equal.stake)} locks in {result} of "
        f"{format_money(abs(equal.if_first_wins))}, "
        "provided that exactly one of the two bets wins."
    )
    metrics = [
        Metric(
            "Hedge stake",
            format_money(equal.stake),
            "First stake × its decimal price ÷ the hedge's decimal price.",
        ),
        Metric(
            "Locked in",
            format_signed_money(equal.if_first_wins),
            "The profit of both bets together, whichever wins.",
        ),
    ]
    return CalculatorSummary(headline, metrics)


def build_hedge_table(hedges: HedgeStrategies) -> TextTable:
    headings = [
        ColumnHeading("Aim", numeric=False),
        ColumnHeading("Hedge stake", "What to bet on the opposite outcome."),
        ColumnHeading("If the first bet wins", "The profit of both bets together."),
        ColumnHeading("If the hedge wins", "The profit of both bets together."),
    ]
    strategies = {
        "No hedge": hedges.unhedged,
        "Get the stake back": hedges.stake_back,
        "Same either way": hedges.equal_profit,
    }
    rows = [
        (
            strategy,
            build_number_cell(option.stake, format_money),
            build_number_cell(option.if_first_wins, format_signed_money),
            build_number_cell(option.if_hedge_wins, format_signed_money),
        )
        for strategy, option in strategies.items()
    ]
    return TextTable("Ways to hedge", headings, rows)


def build_hedge_chart(hedges: HedgeStrategies) -> Chart:
    extremes = hedges.unhedged, hedges.overhedged
    stakes = [option.stake for option in extremes]
    equal = hedges.equal_profit
    marks = (
        ReferenceLine(0),
        Line(stakes, [option.if_first_wins for option in extremes], 0, "If the first bet wins"),
        Line(stakes, [option.if_hedge_wins for option in extremes], 1, "If the hedge wins", dashed=True),
        Points([equal.stake], [equal.if_first_wins], ColorRole.FOREGROUND, "Same either way", size=10),
    )
    return Chart("Profit by hedge stake", Axis("Hedge stake"), Axis("Profit"), marks)
