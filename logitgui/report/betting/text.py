"""Text formatting common to the betting calculators."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from logitgui.betting.formats import PriceFormat, format_price, to_number
from logitgui.betting.price import Price
from logitgui.betting.value import ProbabilityEstimate, compute_edge
from logitgui.core.formatting import format_fixed, format_list, format_number, format_percent
from logitgui.core.messages import Notice, SuggestedFix
from logitgui.report.content import Cell, Metric, NumberCell


@dataclass(frozen=True)
class CalculatorSummary:
    """The headline, metrics and notices above a calculator's plot or table."""

    headline: str
    metrics: Sequence[Metric]
    notices: Sequence[Notice] = ()

    def with_leading_notices(self, notices: Sequence[Notice]) -> CalculatorSummary:
        return replace(self, notices=[*notices, *self.notices])

    def mark_examples(self, names: Sequence[str]) -> CalculatorSummary:
        """Return a copy whose headline first says that the inputs in `names` are examples."""
        if not names:
            return self
        prefix = f"{format_list(names)} {'is an example' if len(names) == 1 else 'are examples'}."
        return replace(self, headline=f"{prefix[0].upper()}{prefix[1:]} {self.headline}")

    def with_fix(self, kind: str, fix: SuggestedFix) -> CalculatorSummary:
        """Return a copy with `fix`, which only the screen can supply, attached to the notices of `kind`."""
        notices = [
            replace(notice, fixes=(fix,)) if notice.kind == kind else notice for notice in self.notices
        ]
        return replace(self, notices=notices)


def format_money(amount: float, *, plus: bool = False) -> str:
    tiny = 1e-9 < abs(amount) < 0.005  # Anything smaller is rounding error.
    return format_number(amount, 2, plus=plus) if tiny else format_fixed(amount, 2, plus=plus)


def format_signed_money(amount: float) -> str:
    return format_money(amount, plus=True)


def format_percentage(fraction: float) -> str:
    return format_percent(fraction, 2)


def format_signed_percentage(fraction: float) -> str:
    return format_percent(fraction, 2, plus=True)


def build_price_cell(price: Price, price_format: PriceFormat) -> Cell:
    text = format_price(price, price_format)
    if price_format in (PriceFormat.ODDS, PriceFormat.FRACTIONAL):
        return text  # As text, or a spreadsheet reads 7/4 as a date.
    return NumberCell(to_number(price, price_format), text)


def format_interval(estimate: ProbabilityEstimate, formatter: Callable[[float], str]) -> str:
    """Format the limits of the interval of `estimate` with `formatter`, or return "" if it has none."""
    return " to ".join(map(formatter, estimate.interval or ()))


def describe_estimate(estimate: ProbabilityEstimate) -> str:
    """Format as "65.00%", or "65.00% as sent from Predict for ill = 1 (interval 52.00% to 76.00%)"."""
    source = f" as sent from {estimate.source}" if estimate.source else ""
    interval = f" (interval {format_interval(estimate, format_percentage)})" if estimate.interval else ""
    return format_percentage(estimate.value) + source + interval


def build_interval_metric(
    label: str, estimate: ProbabilityEstimate, formatter: Callable[[float], str], tooltip: str
) -> Metric:
    """Build a metric from `formatter` applied to `estimate`, annotated with its interval if it has one."""
    if estimate.interval is None:
        return Metric(label, formatter(estimate.value), tooltip)
    tooltip += " In brackets: at the two ends of the model's interval."
    return Metric(label, formatter(estimate.value), tooltip, f"({format_interval(estimate, formatter)})")


def build_edge_metric(estimate: ProbabilityEstimate, price: Price) -> Metric:
    tooltip = "Expected profit per unit staked: probability × decimal − 1."
    return build_interval_metric(
        "Edge",
        estimate,
        lambda probability: format_signed_percentage(compute_edge(probability, price)),
        tooltip,
    )


def describe_edge(estimate: ProbabilityEstimate, price: Price) -> str:
    is_uncertain = bool(build_uncertainty_notices(estimate, price))
    if compute_edge(estimate.value, price) <= 0:
        return "has no edge at the model's estimate" if is_uncertain else "has no edge"
    return "may have an edge" if is_uncertain else "has an edge"


def build_uncertainty_notices(estimate: ProbabilityEstimate, price: Price) -> list[Notice]:
    """Return a notice if the interval of `estimate` includes the break-even probability of `price`."""
    edges = [compute_edge(limit, price) for limit in estimate.interval or ()]
    if edges and edges[0] <= 0 < edges[1]:
        text = (
            f"The model's interval includes the break-even probability, "
            f"{format_percentage(price.probability)}: "
            "the data do not settle whether this bet has an edge."
        )
        return [Notice("edge-uncertain", text)]
    return []
