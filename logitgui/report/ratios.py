"""A coefficient as reported: an odds ratio for the logit link, else a change in z."""

import math
from dataclasses import dataclass

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.summary import Coefficient
from logitgui.core.formatting import format_exact, format_fixed, format_number
from logitgui.data.terms.numeric import NumericEncoder
from logitgui.report.content import ColumnHeading
from logitgui.stats.options import Link

_MAX_EXPONENT = 709  # math.exp overflows just above this.


def has_odds_ratios(analysis: Analysis) -> bool:
    return analysis.fit.link is Link.LOGIT


def is_effect(analysis: Analysis, coefficient: Coefficient) -> bool:
    """Return whether `coefficient` may be shown as an odds ratio: no intercept, basis function or NaN."""
    column = coefficient.column
    if column is None or math.isnan(coefficient.estimate):
        return False
    return not analysis.design.columns[column].is_basis_function


def format_confidence_level(analysis: Analysis) -> str:
    return f"{format_exact(100 * analysis.spec.level)}%"


def format_increment(variable: NumericEncoder, increment: float) -> str:
    """Format `increment` as, for example, "10,000", "0.1" or "1 day"."""
    unit = (" day" if increment == 1 else " days") if variable.column.is_date else ""
    return f"{increment:,.15g}{unit}"


def build_limit_headings(analysis: Analysis, quantity: str) -> tuple[ColumnHeading, ColumnHeading]:
    tooltip = f"limit of the {format_confidence_level(analysis)} confidence interval of the {quantity}."
    return ColumnHeading("CI low", f"The lower {tooltip}"), ColumnHeading("CI high", f"The upper {tooltip}")


@dataclass(frozen=True)
class CoefficientEffect:
    estimate: float
    low: float
    high: float
    is_ratio: bool

    def format_value(self, value: float) -> str:
        """Format `value` with enough digits to distinguish a ratio such as 1.00003 from 1."""
        numbers = self.estimate, self.low, self.high
        distance = max((abs(number - 1) for number in numbers if not math.isnan(number)), default=0)
        if self.is_ratio and 0 < distance < 0.1:
            return format_fixed(value, min(12, 1 - math.floor(math.log10(distance))))
        return format_number(value)


def compute_effect(analysis: Analysis, coefficient: Coefficient, increment: float = 1) -> CoefficientEffect:
    """Return the effect of `coefficient` for a change of `increment` in its term."""
    changes = [increment * quantity for quantity in (coefficient.estimate, coefficient.low, coefficient.high)]
    if not has_odds_ratios(analysis):
        return CoefficientEffect(changes[0], changes[1], changes[2], is_ratio=False)
    estimate, low, high = (math.inf if change > _MAX_EXPONENT else math.exp(change) for change in changes)
    return CoefficientEffect(estimate, low, high, is_ratio=True)
