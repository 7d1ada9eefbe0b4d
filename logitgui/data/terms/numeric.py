"""A predictor coded as a number, or as its logarithm."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from logitgui.core.arrays import Bools, Floats, Ints
from logitgui.core.formatting import MINUS, format_count, format_exact, format_number, quote_name
from logitgui.core.messages import InputError
from logitgui.data.coding import CodingKind, ColumnCoding
from logitgui.data.table import Column, NumericColumn
from logitgui.data.terms.encoder import CodingError, ExpressionSyntax, TermEncoder, Values

# Digits that a power may lose to rounding and collinearity and stay distinct from lower powers.
_MAX_LOST_DIGITS, _MAX_LOST_CENTERED_DIGITS = 10.5, 7.9


@dataclass(frozen=True)
class NumericSummary:
    """Statistics of the training rows, in the data's units except `sd`, which is on the model scale."""

    low: float
    high: float
    mean: float
    sd: float
    two_valued: bool


def _compute_mean_and_sd(values: Floats, weights: Floats | None, max_abs: float) -> tuple[float, float]:
    # Dividing by a power of two near `max_abs` is exact, and keeps the squares within range.
    unit = math.ldexp(1, math.frexp(max_abs)[1] - 1)
    scaled = values / unit
    mean = float(np.average(scaled, weights=weights))
    scaled -= mean
    variance = float(np.average(np.square(scaled, out=scaled), weights=weights))
    case_count = len(values) if weights is None else float(weights.sum())
    degrees_of_freedom = case_count - 1 if case_count > 1 else case_count
    return unit * mean, unit * math.sqrt(variance * case_count / degrees_of_freedom)


@dataclass(frozen=True, eq=False)
class NumericEncoder(TermEncoder):
    """The first design column is the value on the model scale. A subclass may add non-linear columns."""

    kind = CodingKind.AUTOMATIC
    type_name = "number"
    log_transformed: ClassVar[bool] = False

    column: NumericColumn
    rows: Ints | slice
    weights: Floats | None
    origin: float = 0  # Subtracted, after any logarithm.

    @classmethod
    def list_codings(cls, column: NumericColumn) -> dict[str, ColumnCoding]:
        return {"Dates" if column.is_date else "Numbers": ColumnCoding(column.name, cls.kind)}

    @classmethod
    def from_column(
        cls, column: Column, coding: ColumnCoding, rows: Ints | slice, weights: Floats | None
    ) -> Self:
        return cls(column.name, _require_numeric(column), rows, weights, labels=column.extract_labels())

    @property
    def label(self) -> str:
        label = f"log({self.display_name})" if self.log_transformed else self.display_name
        sign = "-" if self.origin > 0 else "+"
        return f"({label} {sign} {format_exact(abs(self.origin))})" if self.origin else label

    @property
    def column_names(self) -> tuple[str, ...]:
        return (self.label,)

    @property
    def is_linear(self) -> bool:
        """Whether the model-scale value is the only column. Only such a predictor is raised to powers."""
        return len(self.column_names) == 1

    @property
    def numeric(self) -> Self:
        return self

    @property
    def continuous(self) -> Self | None:
        return None if self.summary.two_valued else self

    @cached_property
    def summary(self) -> NumericSummary:
        values = self.column.values[self.rows]
        low, high = float(values.min()), float(values.max())
        mean, sd = _compute_mean_and_sd(values, self.weights, max(-low, high))
        if self.log_transformed:
            _, sd = _compute_mean_and_sd(np.log(values), self.weights, 1)
        return NumericSummary(low, high, mean, sd, bool(((values == low) | (values == high)).all()))

    @property
    def discrete_values(self) -> tuple[str, ...]:
        limits = sorted({self.summary.low, self.summary.high})
        return () if self.continuous else tuple(map(self.format_value, limits))

    @property
    def typical_value(self) -> float:
        summary = self.summary
        if summary.two_valued:
            return summary.high if summary.mean > (summary.low + summary.high) / 2 else summary.low
        span = summary.high - summary.low
        decimal_count = 0 if span >= 2 and span.is_integer() else 1 - math.floor(math.log10(span))
        rounded = round(summary.mean, max(0, decimal_count))
        return rounded if summary.low <= rounded <= summary.high else summary.mean

    def format_value(self, value: float) -> str:
        """Format `value` with enough digits to resolve it within the training range."""
        summary = self.summary
        if self.column.is_date and not summary.two_valued:
            return self.column.format_value(round(value) if summary.high - summary.low > 10 else value)
        if summary.two_valued:
            return self.labels.get_level_label(self.column.format_value(value))
        text = format_number(value, 3 + int(np.log10(max(1, abs(value) / (summary.high - summary.low)))))
        text = text.replace(",", "") if abs(value) < 10_000 else text  # It may be a year.
        return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text

    def to_model_scale(self, values: Floats) -> Floats:
        scaled = np.log(values) if self.log_transformed else values
        return scaled - self.origin if self.origin else scaled

    def to_data_scale(self, scaled: Floats) -> Floats:
        shifted = scaled + self.origin
        return np.exp(shifted.clip(-700, 700)) if self.log_transformed else shifted

    def center_for_powers(self, degree: int) -> Self:
        """Return the encoder, centred on a round number if powers up to `degree` would lose their digits."""
        low, high = self.to_model_scale(np.array([self.summary.low, self.summary.high])).tolist()
        if low == high or self.summary.two_valued or not self.is_linear:
            return self
        digits_per_power = math.log10(max(1, 2 * abs(low + high) / (high - low)))
        if (
            degree * digits_per_power < _MAX_LOST_DIGITS
            and (degree - 1) * digits_per_power < _MAX_LOST_CENTERED_DIGITS
        ):
            return self
        return replace(self, origin=round((low + high) / 2, -math.floor(math.log10((high - low) / 4))))

    def read_values(self, column: Column) -> Floats:
        return _require_numeric(column).values

    def encode_values(self, values: Values) -> Floats:
        return self.to_model_scale(np.asarray(values, dtype=float))[None]

    def compute_derivative(self, values: Values) -> Floats:
        """Return each design column's derivative by the model-scale value, with shape (columns, rows)."""
        return np.ones((1, len(values)))

    def build_expression(self, index: int, syntax: ExpressionSyntax) -> str:
        value = syntax.format_column(self.name)
        value = f"{syntax.log_function}({value})" if self.log_transformed else value
        return f"({value} - {syntax.format_number(self.origin)})" if self.origin else value

    def build_factor_json(self, index: int, column: Column, power: int) -> dict[str, Any]:
        return {"column": self.name, "log": self.log_transformed, "origin": self.origin, "power": power}

    def describe_coding(self) -> str:
        return "Days" if self.column.is_date else "Number"

    def describe_baseline(self) -> str:
        value = self.column.format_value(self.to_data_scale(np.zeros(1))[0])
        return f"{self.display_name} = {self.labels.get_level_label(value)}"

    def describe_distribution(self) -> str:
        summary, column = self.summary, self.column
        if column.is_date:
            return f"From {column.format_value(summary.low)} to {column.format_value(summary.high)}"
        low, high = (f"{limit:,.7g}".replace("-", MINUS) for limit in (summary.low, summary.high))
        sd = "" if self.log_transformed or summary.two_valued else f" (SD {format_number(summary.sd)})"
        return f"Mean {format_number(summary.mean)}{sd}, from {low} to {high}"


class LogarithmEncoder(NumericEncoder):
    kind = CodingKind.LOGARITHM
    type_name = "log"
    log_transformed = True

    @classmethod
    def list_codings(cls, column: NumericColumn) -> dict[str, ColumnCoding]:
        return {} if column.is_date else {"Logarithm": ColumnCoding(column.name, cls.kind)}

    @classmethod
    def from_column(
        cls, column: Column, coding: ColumnCoding, rows: Ints | slice, weights: Floats | None
    ) -> Self:
        encoder = super().from_column(column, coding, rows, weights)
        if invalid_count := int(encoder.find_invalid_rows(encoder.column.values[rows]).sum()):
            raise CodingError(
                f"{quote_name(column.name)} is zero or negative in {format_count(invalid_count, 'row')}, "
                "where it has no logarithm.",
                "Use it as it is",
                ColumnCoding(column.name),
            )
        return encoder

    def find_invalid_rows(self, values: Values) -> Bools:
        return values <= 0

    def describe_invalid_rows(self) -> str:
        return f"{self.display_name} is zero or negative, so it has no logarithm"

    def describe_coding(self) -> str:
        return "Natural logarithm"

    def describe_method(self) -> str:
        return "Logarithms are natural."


def _require_numeric(column: Column) -> NumericColumn:
    if not isinstance(column, NumericColumn):
        raise InputError(
            f"{quote_name(column.name)} holds text in the rows to score, but numbers in the model's data."
        )
    return column
