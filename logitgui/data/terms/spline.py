"""A predictor coded as a restricted cubic spline: cubic between its knots and linear beyond them.

With knots t_1 .. t_k and c(t) = max(x - t, 0)^3, the columns are x and, for j = 1 .. k - 2, Harrell's

    (c(t_j) - c(t_k-1) (t_k - t_j) / (t_k - t_k-1) + c(t_k) (t_k-1 - t_j) / (t_k - t_k-1)) / (t_k - t_1)^2.

They span the same functions as R's `splines::ns`. Each is shifted to be zero at the reference value, so that
in an interaction the other predictor's coefficient is its effect at that value.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from logitgui.core.arrays import Floats, Ints
from logitgui.core.formatting import format_list, quote_name
from logitgui.core.messages import InputError
from logitgui.core.number_parsing import parse_number
from logitgui.data.coding import CodingKind, ColumnCoding
from logitgui.data.table import Column, NumericColumn
from logitgui.data.terms.encoder import CodingError, ExpressionSyntax, Values
from logitgui.data.terms.numeric import NumericEncoder
lazy from logitgui.data.parsing.dates import parse_date

KNOT_PROBABILITIES = {
    3: (0.1, 0.5, 0.9),
    4: (0.05, 0.35, 0.65, 0.95),
    5: (0.05, 0.275, 0.5, 0.725, 0.95),
}
_DEFAULT_KNOT_COUNT = 4


@dataclass(frozen=True, eq=False)
class SplineEncoder(NumericEncoder):
    """`origin` is the reference value."""

    kind = CodingKind.SPLINE
    type_name = "spline"
    has_reference = True
    has_interpretable_coefficients = False
    depends_on_training_rows = True

    knots: tuple[float, ...] = ()

    @classmethod
    def list_codings(cls, column: NumericColumn) -> dict[str, ColumnCoding]:
        return {
            f"Spline with {knot_count} knots": ColumnCoding(column.name, cls.kind, knot_count=knot_count)
            for knot_count in KNOT_PROBABILITIES
        }

    @classmethod
    def from_column(
        cls, column: Column, coding: ColumnCoding, rows: Ints | slice, weights: Floats | None
    ) -> Self:
        encoder = super().from_column(column, coding, rows, weights)
        values, knot_count = encoder.column.values[rows], coding.knot_count or 0
        if knot_count not in KNOT_PROBABILITIES:
            message = f"The spline of {quote_name(column.name)} needs 3, 4 or 5 knots, but has {knot_count}."
            raise _build_knot_error(message, encoder, _DEFAULT_KNOT_COUNT)
        if (knots := _compute_knots(values, weights, knot_count)) is None:
            distinct_count = len(np.unique(values))
            cause = ", and ties make two knots coincide" if distinct_count >= knot_count else ""
            message = (
                f"{quote_name(column.name)} has too few distinct values for a spline with {knot_count} "
                f"knots: the training rows have {distinct_count:,}{cause}."
            )
            raise _build_knot_error(message, encoder, knot_count - 1)
        if coding.reference is None:
            return replace(encoder, knots=knots, origin=float(_compute_quantiles(values, weights, (0.5,))[0]))
        return replace(encoder, knots=knots, origin=_parse_reference(encoder.column, coding))

    @property
    def label(self) -> str:
        return f"spline({self.display_name})"

    @cached_property
    def column_names(self) -> tuple[str, ...]:
        return tuple(f"{self.label}[{number}]" for number in range(1, len(self.knots)))

    @property
    def _knot_span(self) -> float:
        return self.knots[-1] - self.knots[0]

    @cached_property
    def _cube_weights(self) -> Floats:
        """The weight of each knot's cube in each non-linear column, with shape (knots - 2, knots)."""
        *leading_knots, penultimate, last = self.knots
        ratios = (last - np.array(leading_knots)) / (last - penultimate)
        return np.column_stack([np.eye(len(ratios)), -ratios, ratios - 1])

    @cached_property
    def _offsets(self) -> Floats:
        return self._compute_nonlinear_columns(np.array([self.origin]))

    def _compute_distances(self, values: Values) -> Floats:
        """Return max(x - knot, 0) in knot spans, shape (knots, rows), with x capped at the last knot.

        Beyond that knot the cubes cancel, which would lose the digits of an outlier.
        """
        distances = np.minimum(values, self.knots[-1]) - np.array(self.knots)[:, None]
        return np.asarray(np.maximum(distances, 0) / self._knot_span)

    def _compute_nonlinear_columns(self, values: Values) -> Floats:
        distances = self._compute_distances(values)
        tail_lengths = np.maximum(values - self.knots[-1], 0)
        # The squares give the slope, which is constant in the tail.
        terms = distances * distances * (self._knot_span * distances + 3 * tail_lengths)
        return np.asarray(self._cube_weights @ terms)

    def encode_values(self, values: Values) -> Floats:
        return np.vstack(
            [super().encode_values(values), self._compute_nonlinear_columns(values) - self._offsets]
        )

    def compute_derivative(self, values: Values) -> Floats:
        slopes = 3 * self._cube_weights @ self._compute_distances(values) ** 2
        return np.vstack([super().compute_derivative(values), slopes])

    def _list_cubes(self, index: int) -> list[tuple[float, float]]:
        """Return the (knot, weight) pairs of non-linear column `index`, in the data's units."""
        weights = (self._cube_weights[index - 1] / self._knot_span**2).tolist()
        return [(knot, weight) for knot, weight in zip(self.knots, weights, strict=True) if weight]

    def build_expression(self, index: int, syntax: ExpressionSyntax) -> str:
        if index == 0:
            return super().build_expression(index, syntax)
        value, format_literal = syntax.format_column(self.name), syntax.format_number
        cubes = [
            f"{format_literal(weight)} * ({value} > {format_literal(knot)}) * "
            f"({value} - {format_literal(knot)}){syntax.power_sign}3"
            for knot, weight in self._list_cubes(index)
        ]
        return f"({' + '.join(cubes)} - {format_literal(self._offsets[index - 1, 0])})"

    def build_factor_json(self, index: int, column: Column, power: int) -> dict[str, Any]:
        if index == 0:
            return super().build_factor_json(index, column, power)
        cubes = [{"knot": knot, "weight": weight} for knot, weight in self._list_cubes(index)]
        return {"column": self.name, "cubes": cubes, "offset": float(self._offsets[index - 1, 0])}

    def _format_knots(self) -> str:
        return format_list([self.format_value(knot) for knot in self.knots])

    def describe_coding(self) -> str:
        return f"Spline with knots at {self._format_knots()}"

    def describe_method(self) -> str:
        percentiles = format_list([f"{100 * p:g}" for p in KNOT_PROBABILITIES[len(self.knots)]])
        return (
            f"The predictor {self.display_name} was modelled by a restricted cubic spline with knots at "
            f"{self._format_knots()} (percentiles {percentiles} of the training rows)."
        )


def suggest_spline_coding(encoder: NumericEncoder) -> ColumnCoding | None:
    """Return a spline coding that is more flexible than `encoder` and fits its training rows, or None."""
    if encoder.is_linear:
        return _find_feasible_coding(encoder, _DEFAULT_KNOT_COUNT)
    knot_count = len(encoder.column_names) + 2
    coding = _find_feasible_coding(encoder, knot_count)
    return coding if coding and coding.knot_count == knot_count else None


def _find_feasible_coding(encoder: NumericEncoder, max_knot_count: int) -> ColumnCoding | None:
    values = encoder.column.values[encoder.rows]
    for knot_count in reversed(KNOT_PROBABILITIES):
        if knot_count <= max_knot_count and _compute_knots(values, encoder.weights, knot_count):
            return ColumnCoding(encoder.name, CodingKind.SPLINE, knot_count=knot_count)
    return None


def _build_knot_error(message: str, encoder: NumericEncoder, max_knot_count: int) -> CodingError:
    if coding := _find_feasible_coding(encoder, max_knot_count):
        return CodingError(message, f"Use {coding.knot_count} knots", coding)
    return CodingError(message, "Use it as it is", ColumnCoding(encoder.name))


def _compute_knots(values: Floats, weights: Floats | None, knot_count: int) -> tuple[float, ...] | None:
    """Return the knots, or None if they are not distinct or outnumber the distinct `values`."""
    knots = _compute_quantiles(values, weights, KNOT_PROBABILITIES[knot_count])
    return tuple(knots.tolist()) if np.diff(knots).all() and len(np.unique(values)) >= knot_count else None


def _compute_quantiles(values: Floats, weights: Floats | None, probabilities: tuple[float, ...]) -> Floats:
    """Return R's default (type 7) quantiles of `values`, each repeated by its frequency in `weights`."""
    if weights is None:
        return np.asarray(np.quantile(values, probabilities))
    order = np.argsort(values)
    # Fractional weights with a mean below 1 are rescaled: they would leave too few ranks to interpolate.
    cumulative_counts = np.cumsum(weights[order]) / min(1, weights.mean())
    ranks, fractions = np.divmod((cumulative_counts[-1] - 1) * np.array(probabilities), 1)
    indices = np.searchsorted(cumulative_counts.round(6), [ranks, ranks + 1], side="right")
    lower, upper = values[order[indices.clip(max=len(values) - 1)]]
    return np.asarray(lower + fractions * (upper - lower))


def _parse_reference(column: NumericColumn, coding: ColumnCoding) -> float:
    # The limits are those of the whole column, so that a valid reference is valid in every fold.
    low, high = float(np.nanmin(column.values)), float(np.nanmax(column.values))
    text = coding.reference or ""
    try:
        value = parse_date(text) if column.is_date else parse_number(text)
    except InputError:
        value = np.nan
    if not low <= value <= high:
        raise CodingError(
            f"The reference value of {quote_name(column.name)} must be from {column.format_value(low)} to "
            f"{column.format_value(high)}, but is {quote_name(text)}.",
            "Use the median",
            replace(coding, reference=None),
        )
    return value
