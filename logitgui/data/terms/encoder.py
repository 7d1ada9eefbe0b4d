"""The interface of a term encoder."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self

import numpy as np

from logitgui.core.arrays import Bools, Floats, Ints
from logitgui.core.messages import InputError
from logitgui.data.coding import CodingKind, ColumnCoding
from logitgui.data.table import NO_LABELS, Column, LabelledColumn, NumericColumn

if TYPE_CHECKING:
    from logitgui.data.terms.numeric import NumericEncoder

type Values = Floats | Ints  # Numbers in the data's units, or indices into an encoder's levels.


class CodingError(InputError):
    """The training rows do not allow a coding. `fallback` is a coding to suggest, labelled `fix_label`."""

    def __init__(self, message: str, fix_label: str, fallback: ColumnCoding) -> None:
        super().__init__(message)
        self.fix_label, self.fallback = fix_label, fallback


class ExpressionSyntax(Protocol):
    """What differs between R, Python and Excel. All share arithmetic, and count a comparison as 1 or 0."""

    power_sign: str
    log_function: str

    def format_column(self, name: str) -> str: ...

    def format_number(self, value: float) -> str: ...

    def format_level_test(self, name: str, level: str) -> str:
        """Return a parenthesised test of whether column `name` equals `level`."""


@dataclass(frozen=True, eq=False)
class TermEncoder(ABC):
    """One predictor's coding, with the parameters that it has learned from the training rows."""

    kind: ClassVar[CodingKind]
    type_name: ClassVar[str]  # Shown beside the column in the list of predictors.
    has_reference: ClassVar[bool] = False  # Whether `ColumnCoding.reference` applies: a level or a value.
    # False if the columns are basis functions, whose coefficients are not odds ratios.
    has_interpretable_coefficients: ClassVar[bool] = True
    # True if other training rows give another column span, so that each resample must fit a new encoder.
    depends_on_training_rows: ClassVar[bool] = False

    name: str  # Of the table column.
    levels: tuple[str, ...] = field(default=(), kw_only=True)  # Reference first; empty if numeric.
    labels: LabelledColumn = field(default=NO_LABELS, kw_only=True)  # `remove_labels` clears them.

    @classmethod
    @abstractmethod
    def list_codings(cls, column: NumericColumn) -> dict[str, ColumnCoding]:
        """Return the codings of this kind that the menu of `column` offers, by label."""

    @classmethod
    @abstractmethod
    def from_column(
        cls, column: Column, coding: ColumnCoding, rows: Ints | slice, weights: Floats | None
    ) -> Self:
        """Learn the encoder from `rows` of `column`, with frequency `weights`. May raise CodingError."""

    @property
    def display_name(self) -> str:
        return self.labels.label or self.name

    @property
    def level_labels(self) -> tuple[str, ...]:
        """The display names of `levels`."""
        return tuple(map(self.labels.get_level_label, self.levels))

    @property
    def label(self) -> str:
        """The display name of the term."""
        return self.display_name

    @property
    @abstractmethod
    def column_names(self) -> tuple[str, ...]: ...

    @property
    def numeric(self) -> NumericEncoder | None:
        """This encoder if its values are numbers, or None if they are indices into `levels`."""
        return None

    @property
    def continuous(self) -> NumericEncoder | None:
        """This encoder if its training values are more than two distinct numbers, else None."""
        return None

    @property
    @abstractmethod
    def discrete_values(self) -> tuple[str, ...]:
        """The labels of the levels, or the one or two numbers as text. Empty if continuous."""

    @property
    @abstractmethod
    def typical_value(self) -> float | str:
        """The mode of a discrete predictor, or the rounded mean of a continuous one."""

    @abstractmethod
    def read_values(self, column: Column) -> Values:
        """Return the values of every row of `column`. Raise InputError if its type is wrong."""

    @abstractmethod
    def encode_values(self, values: Values) -> np.ndarray:
        """Return the design columns of `values`, with shape (columns, rows)."""

    def find_invalid_rows(self, values: Values) -> Bools:
        """Return the mask of `values` that cannot be encoded. Missing values may or may not be in it."""
        return np.zeros(len(values), dtype=bool)

    def describe_invalid_rows(self) -> str:
        """Return a clause that says why `find_invalid_rows` rejects a row."""
        return f"{self.display_name} is invalid"

    @abstractmethod
    def build_expression(self, index: int, syntax: ExpressionSyntax) -> str:
        """Return code for design column `index` that needs no parentheses as an operand."""

    @abstractmethod
    def build_factor_json(self, index: int, column: Column, power: int) -> dict[str, Any]:
        """Return the model file's definition of design column `index` to `power`, given its `column`."""

    @abstractmethod
    def describe_coding(self) -> str:
        """Return a short phrase for the coding, such as "Natural logarithm"."""

    def describe_method(self) -> str:
        """Return a sentence for a report's methods, or "" if the coding needs none of its own."""
        return ""

    @abstractmethod
    def describe_baseline(self) -> str:
        """Return the value at which every design column is zero, as "name = value"."""

    @abstractmethod
    def describe_distribution(self) -> str:
        """Return a one-line summary of the training values."""
