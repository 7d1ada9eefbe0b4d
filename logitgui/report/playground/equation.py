"""A curve as an equation in the axes' units."""

import re
from collections.abc import Callable

from logitgui.analysis.playground.curve import PolynomialClassifier
from logitgui.analysis.playground.point_set import PointSet
from logitgui.core.formatting import MINUS, format_number
from logitgui.data.polynomial import format_product_name
from logitgui.stats.options import Link

_SUPERSCRIPTS = str.maketrans("2345678:", "²³⁴⁵⁶⁷⁸·", "^")
_NO_BREAK_SPACE = "\u00a0"  # Lines break between terms, not within them.


def format_term_names(curve: PolynomialClassifier, points: PointSet) -> list[str]:
    """Return names such as x₁ and x₁²·x₂; the intercept's is empty."""
    names = points.feature_names
    if curve.terms.degree > 1:
        names = [name if re.fullmatch(r"[^\W²³]+", name) else f"({name})" for name in names]
    # Substitute the names last, so that `translate` does not alter them.
    return [
        format_product_name([("{0}", "{1}")[axis] for axis in product])
        .translate(_SUPERSCRIPTS)
        .format(*names)
        for product in curve.terms.products
    ]


def format_coefficient_names(curve: PolynomialClassifier, points: PointSet) -> list[str]:
    """Return a name for each coefficient, class by class."""
    names = [name or "Intercept" for name in format_term_names(curve, points)]
    if curve.is_binary:
        return names
    return [f"{points.class_names[label]}: {name}" for label in curve.classes[1:] for name in names]


def format_class_name(points: PointSet, label: int) -> str:
    """Return the name of class `label`, prefixed by the outcome column if it is like "1" or "yes"."""
    name = points.class_names[label]
    is_vague = not name[:1].isalpha() or name.casefold() in ("yes", "no", "true", "false")
    return f"{points.outcome} = {name}" if is_vague else name


def format_probability_label(points: PointSet, label: int) -> str:
    return f"P({format_class_name(points, label)})"


def format_curve_equation(
    curve: PolynomialClassifier, points: PointSet, formatter: Callable[[float], str] = format_number
) -> str:
    """Format one line for two classes, or else one line per class against the first."""
    names = format_term_names(curve, points)
    sums = [_format_sum(row, names, formatter) for row in curve.compute_axis_coefficients().tolist()]
    first, *others = curve.classes
    if curve.is_binary:
        inverse = "logistic" if curve.link is Link.LOGIT else "Φ"
        return f"{format_probability_label(points, others[0])} = {inverse}(z),   z = {sums[0]}"
    return "\n".join(
        f"ln({format_probability_label(points, label)} / {format_probability_label(points, first)}) = {text}"
        for label, text in zip(others, sums, strict=True)
    )


def _format_sum(coefficients: list[float], names: list[str], formatter: Callable[[float], str]) -> str:
    terms = [
        _NO_BREAK_SPACE.join((MINUS if value < 0 else "+", formatter(abs(value)), name))
        for value, name in zip(coefficients[1:], names[1:], strict=True)
        if value
    ]
    return " ".join((formatter(coefficients[0]), *terms))
