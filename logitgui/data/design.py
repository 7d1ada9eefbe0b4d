"""Model terms and the design matrix, which is written in blocks and never materialised whole."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from math import prod

import numpy as np

from logitgui.core.arrays import Floats, Ints
from logitgui.data.polynomial import format_product_name
from logitgui.data.terms.encoder import TermEncoder, Values

INTERCEPT = "(Intercept)"


@dataclass(frozen=True)
class ColumnComponent:
    """One factor of a design column: column `index` of the encoder of `variable`."""

    variable: int
    index: int = 0


@dataclass(frozen=True)
class DesignColumn:
    name: str
    components: tuple[ColumnComponent, ...]
    is_basis_function: bool  # Its coefficient has no meaning alone, and is never shown as an odds ratio.


@dataclass(frozen=True)
class Term:
    """A predictor or a product of predictors, with its range of design columns."""

    name: str
    variables: tuple[int, ...]
    columns: range

    def contains_term(self, other: Term) -> bool:
        """Return whether this is a higher-order term of `other`, as a:b and a^2 are of a."""
        covers = all(
            self.variables.count(variable) >= other.variables.count(variable) for variable in other.variables
        )
        return covers and len(self.variables) > len(other.variables)


@dataclass(frozen=True, eq=False)
class Design:
    """The variables and terms of a model. Column indices exclude the intercept."""

    variables: tuple[TermEncoder, ...]
    products: tuple[tuple[int, ...], ...]  # The variables that each term multiplies.
    offset: TermEncoder | None = None  # It is added to z, and has no design column.

    @property
    def inputs(self) -> tuple[TermEncoder, ...]:
        """The columns that a prediction needs: the variables, then the offset."""
        return self.variables if self.offset is None else (*self.variables, self.offset)

    def __post_init__(self) -> None:
        # Two columns with one label would give terms with one name, and their product would read as a square.
        counts = Counter(variable.display_name for variable in self.variables)
        variables = tuple(
            replace(item, labels=replace(item.labels, label=f"{item.display_name} ({item.name})"))
            if counts[item.display_name] > 1 and item.labels.label
            else item
            for item in self.variables
        )
        object.__setattr__(self, "variables", variables)

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        terms, start = [], 0
        for variable_indices in self.products:
            width = prod(len(self.variables[variable].column_names) for variable in variable_indices)
            name = format_product_name([self.variables[variable].label for variable in variable_indices])
            terms.append(Term(name, variable_indices, range(start, start + width)))
            start += width
        return tuple(terms)

    @property
    def column_count(self) -> int:
        return self.terms[-1].columns.stop if self.terms else 0

    @cached_property
    def columns(self) -> tuple[DesignColumn, ...]:
        return tuple(
            self._build_column(components)
            for variable_indices in self.products
            for components in self._iterate_combinations(variable_indices)
        )

    def _iterate_combinations(
        self, variable_indices: tuple[int, ...]
    ) -> Iterator[tuple[ColumnComponent, ...]]:
        """Iterate over component combinations in R's order: the first variable changes fastest."""
        choices = [self.list_components(variable) for variable in reversed(variable_indices)]
        return (components[::-1] for components in product(*choices))

    def list_components(self, variable: int) -> list[ColumnComponent]:
        """Return one component for each column of the encoder at index `variable`."""
        column_count = len(self.variables[variable].column_names)
        return [ColumnComponent(variable, index) for index in range(column_count)]

    def _build_column(self, components: tuple[ColumnComponent, ...]) -> DesignColumn:
        encoders = [(self.variables[component.variable], component.index) for component in components]
        return DesignColumn(
            format_product_name([encoder.column_names[index] for encoder, index in encoders]),
            components,
            is_basis_function=not all(encoder.has_interpretable_coefficients for encoder, _ in encoders),
        )


@dataclass(frozen=True, eq=False)
class DesignMatrix:
    """A lazy design matrix. `values` has one array per input, and `rows` selects rows from them."""

    design: Design
    values: Sequence[Values]
    rows: Ints | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.values[0] if self.rows is None else self.rows), self.design.column_count

    def select_values(self, variable: int, rows: slice | Ints = slice(None)) -> Values:
        """Return the values of the variable at index `variable` in `rows` of this matrix."""
        return self.values[variable][rows if self.rows is None else self.rows[rows]]

    def read_offset(self, rows: slice) -> Floats | None:
        """Return the offset in `rows` of this matrix, or None if the design has none."""
        return None if self.design.offset is None else np.asarray(self.select_values(-1, rows), dtype=float)

    def write_rows(self, rows: slice | Ints, out: Floats) -> None:
        """Write `rows` into `out`, which has shape (columns, rows)."""
        source_rows = rows if self.rows is None else self.rows[rows]
        blocks = [
            variable.encode_values(values[source_rows])
            for variable, values in zip(self.design.variables, self.values, strict=False)
        ]
        for term in self.design.terms:
            block = blocks[term.variables[0]]
            for variable in term.variables[1:]:
                block = (blocks[variable][:, None] * block).reshape(-1, block.shape[1])
            out[term.columns.start : term.columns.stop] = block

    def to_dense(self, rows: slice | Ints = slice(None)) -> Floats:
        """Return `rows` as an array of shape (rows, columns)."""
        row_count = len(range(self.shape[0])[rows] if isinstance(rows, slice) else rows)
        out = np.empty((self.design.column_count, row_count))
        self.write_rows(rows, out)
        return out.T
