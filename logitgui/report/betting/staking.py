"""A bet's edge and stake, and the results of simulating it repeatedly."""

import math

import numpy as np

from logitgui.betting.offers import Offer
from logitgui.betting.price import Price
from logitgui.betting.simulation import FixedStake, ProportionalStake, QuantileBands, Simulation
from logitgui.betting.staking import Staking, compute_growth, compute_growth_curve, compute_kelly_fraction
from logitgui.betting.value import ProbabilityEstimate, compute_break_even_probability, compute_edge
from logitgui.core.arrays import Floats
from logitgui.core.formatting import (
    format_count,
    format_fixed,
    format_input_percent,
    format_number,
    format_percent,
)
from logitgui.core.messages import Notice
from logitgui.report.betting.text import (
    CalculatorSummary,
    build_edge_metric,
    build_interval_metric,
    build_uncertainty_notices,
    describe_edge,
    describe_estimate,
    format_money,
    format_percentage,
)
from logitgui.report.chart import Axis, Band, Chart, ColorRole, Line, Mark, Points, ReferenceLine, Scale
from logitgui.report.content import Metric

NO_EDGE_NOTICE_KIND = "no-edge"


def _build_break_even_metric(price: Price) -> Metric:
    return Metric(
        "Break-even",
        format_percentage(compute_break_even_probability(price.profit, -1)),
        "The probability above which the bet pays.",
    )


def build_unpaired_summary(offer: Offer) -> CalculatorSummary:
    """Return the summary for a price that no probability is paired with: it has no edge or stake."""
    headline = f"{offer} needs the probability of its outcome before a stake can be worked out."
    return CalculatorSummary(headline, [_build_break_even_metric(offer.price)])


def build_staking_summary(estimate: ProbabilityEstimate, offer: Offer, staking: Staking) -> CalculatorSummary:
    price = offer.price
    plan = staking.build_plan(estimate.value, price)
    kelly = compute_kelly_fraction(estimate.value, price)
    stake = build_interval_metric(
        "Stake",
        estimate if staking.kelly else ProbabilityEstimate(estimate.value),  # A fixed stake has no range.
        lambda probability: format_money(staking.build_plan(probability, price).stake),
        "What your plan stakes on the first bet.",
    )
    metrics = [
        _build_break_even_metric(price),
        build_edge_metric(estimate, price),
        Metric(
            "Full Kelly",
            format_percentage(kelly),
            "The share of the bankroll whose staking grows it fastest.",
        ),
        stake,
    ]
    notices = _build_plan_notices(plan, kelly, build_uncertainty_notices(estimate, price))
    if estimate.value == 1:
        notices.append(Notice("certain", "At 100% the bet cannot lose. For one in a hundred, type 1%."))
    plan_text = _describe_plan(plan, kelly, compute_edge(estimate.value, price))
    verdict = f"{offer} {describe_edge(estimate, price)}{plan_text}"
    return CalculatorSummary(
        f"{verdict}. Your probability is {describe_estimate(estimate)}.", metrics, notices
    )


def _describe_plan(plan: FixedStake | ProportionalStake, kelly: float, edge: float) -> str:
    if isinstance(plan, ProportionalStake):
        stake = f": stake {format_money(plan.stake)}, or {format_percentage(plan.fraction)} of the bankroll"
        return stake if kelly else ", so Kelly's stake is 0"
    result = f"{'wins' if edge > 0 else 'loses'} {format_money(abs(edge) * plan.stake)} a bet on average"
    full_kelly = f", and full Kelly would stake {format_money(kelly * plan.bankroll)}" if kelly else ""
    return f": your stake of {format_money(plan.stake)} {result}{full_kelly}"


def _build_plan_notices(
    plan: FixedStake | ProportionalStake, kelly: float, uncertainty_notices: list[Notice]
) -> list[Notice]:
    if isinstance(plan, ProportionalStake) and not kelly:  # Every message concerns the edge, so merge them.
        texts = (
            *(notice.text for notice in uncertainty_notices),
            "With nothing staked, the bankroll stays as it is.",
        )
        return [Notice(NO_EDGE_NOTICE_KIND, " ".join(texts))]
    if plan.fraction > 1:
        return [
            *uncertainty_notices,
            Notice("unaffordable", "The stake is more than the bankroll, so no bet can be made."),
        ]
    return uncertainty_notices


def build_growth_chart(probability: float, price: Price, plan: FixedStake | ProportionalStake) -> Chart:
    def compute_point(staked: float) -> tuple[Floats, Floats]:
        fractions = np.array([min(staked, 1)])
        return fractions, compute_growth(probability, price, fractions)

    marks = (
        ReferenceLine(0),
        Line(*compute_growth_curve(probability, price, plan.fraction)),
        Points(
            *compute_point(compute_kelly_fraction(probability, price)),
            ColorRole.FOREGROUND,
            "Full Kelly",
            size=12,
            hollow=True,
        ),
        Points(*compute_point(plan.fraction), ColorRole.ACCENT, "Yours"),
    )
    x, y = Axis("Share of the bankroll staked", Scale.PERCENT), Axis("Growth per bet", Scale.PERCENT)
    return Chart("Typical growth", x, y, marks)


def _format_bankroll(amount: float) -> str:
    if math.isinf(amount):
        return "over 1e308"
    return format_number(amount) if amount >= 100 else format_fixed(amount)


def build_simulation_metrics(result: Simulation, plan: FixedStake | ProportionalStake) -> list[Metric]:
    low, _, median, _, high = map(_format_bankroll, result.bankroll.quantiles[:, -1].tolist())
    if isinstance(plan, FixedStake):
        ruin = "could no longer pay the stake"
    else:
        ruin = f"fell to {format_input_percent(plan.ruin)} of their bankroll"
    return [
        Metric(
            f"Median after {format_count(int(result.bet_counts[-1]), 'bet')}",
            median,
            "Half of the runs end below this.",
        ),
        Metric(
            "9 runs in 10 end at", f"{low} to {high}", "The 5th and 95th percentiles of the final bankroll."
        ),
        Metric(
            "Ends behind",
            format_percent(result.loss_fraction),
            "The share of runs that end with less than they began.",
        ),
        Metric("Ruin", format_percent(result.ruin_fraction), f"The share of runs that {ruin}, and stopped."),
    ]


def _build_quantile_marks(bets: Floats, bands: QuantileBands, example_count: int) -> list[Mark]:
    low, lower, _, upper, high = bands.quantiles
    paths = bands.examples[:example_count]
    # The example runs are one NaN-separated line, which draws faster than separate lines.
    x = np.tile(np.append(bets, np.nan), len(paths))
    y = np.pad(paths, ((0, 0), (0, 1)), constant_values=np.nan).ravel()
    return [
        Band(bets, low, high, label="50% and 90% of runs" if example_count > 1 else ""),
        Band(bets, lower, upper),
        Line(x, y, ColorRole.MUTED, "Single runs" if example_count > 1 else "One run", width=1, opacity=0.7),
    ]


def build_bankroll_chart(result: Simulation, plan: FixedStake | ProportionalStake) -> Chart:
    bets = result.bet_counts.astype(float)
    marks = [
        ReferenceLine(plan.bankroll),
        *_build_quantile_marks(bets, result.bankroll, example_count=5),
        Line(bets, result.bankroll.quantiles[2], label="Median"),
    ]
    logarithmic = isinstance(plan, ProportionalStake) and plan.fraction > 0
    y = Axis("Bankroll (log scale)", Scale.LOG) if logarithmic else Axis("Bankroll")
    return Chart("Repeated play", Axis("Bets made, if your probability is right"), y, marks)


def build_average_chart(result: Simulation, probability: float, price: Price) -> Chart:
    after_first = QuantileBands(result.average.quantiles[:, 1:], result.average.examples[:, 1:])
    marks = [
        *_build_quantile_marks(result.bet_counts[1:].astype(float), after_first, example_count=1),
        ReferenceLine(compute_edge(probability, price), color=ColorRole.FOREGROUND, label="Expected"),
    ]
    # Exclude the first bets from the axis limits: their variance would flatten the rest.
    later_quantiles = after_first.quantiles[:, len(result.bet_counts) // 25 :]
    visible = np.append(later_quantiles, compute_edge(probability, price))
    y = Axis("Profit per unit staked", Scale.PERCENT, (visible.min(), visible.max()))
    return Chart("Average so far", Axis("Bets made"), y, marks)
