"""Which combinations of slopes the data determine, when redundant columns have been dropped.

A predictor that is dropped whole leaves the model without it, whose slopes keep their meaning. One that loses
only some columns changes the meaning of the columns that they depend on.
"""

from dataclasses import dataclass

import numpy as np

from logitgui.analysis.analysis import Analysis, cache_per_analysis
from logitgui.analysis.groups import get_case_values
from logitgui.core.arrays import Floats
from logitgui.stats.solver.basis import split_row_spans, sum_in_parallel

_TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False)
class NullSpace:
    """The directions of the slopes along which no fitted value changes, on standardised columns."""

    directions: Floats  # Shape (directions, columns), with unit rows.
    column_scales: Floats

    def is_estimable(self, weights: Floats) -> bool:
        """Return whether `weights @ slopes` is the same whichever redundant columns are dropped."""
        scaled = weights / self.column_scales
        return bool((np.abs(self.directions @ scaled) <= _TOLERANCE * np.abs(scaled).max()).all())


@dataclass(frozen=True, eq=False)
class Nesting:
    """Each level of the variable at index `inner` has one value of the variable at index `outer`."""

    inner: int
    outer: int
    outer_values: Floats  # For each level of `inner`: a number, or an index into the levels of `outer`.


def find_dropped_variables(analysis: Analysis) -> set[int]:
    """Return the indices of the variables whose own columns are all redundant."""
    aliased = set(analysis.fit.aliased)
    return {
        term.variables[0]
        for term in analysis.design.terms
        if len(term.variables) == 1 and aliased.issuperset(term.columns)
    }


def _list_partial_aliases(analysis: Analysis) -> list[int]:
    """Return the redundant columns that involve no wholly dropped variable."""
    dropped, columns = find_dropped_variables(analysis), analysis.design.columns
    return [
        column
        for column in analysis.fit.aliased
        if dropped.isdisjoint(component.variable for component in columns[column].components)
    ]


@cache_per_analysis
def compute_null_space(analysis: Analysis) -> NullSpace:
    """Regress each redundant column on the retained ones, in the solver's well-conditioned basis."""
    basis, width, aliased = analysis.fit.basis, analysis.design.column_count, _list_partial_aliases(analysis)
    if not aliased:
        return NullSpace(np.empty((0, width)), np.ones(width))
    matrix, targets = analysis.build_matrix(), np.array(aliased) + 1

    def sum_span(span: slice) -> tuple[Floats, Floats]:
        centered = basis.write_centered(matrix, span, np.empty((width + 1, span.stop - span.start)))
        retained = basis.reduce_block(centered)
        return retained @ np.vstack([retained, centered[targets]]).T, np.square(centered[1:]).sum(axis=1)

    products, squares = sum_in_parallel(
        sum_span, split_row_spans(matrix.shape[0], width + 1), lambda a, b: (a[0] + b[0], a[1] + b[1])
    )
    gram, cross = np.split(products, [basis.size], axis=1)
    directions = -basis.to_centered(np.linalg.solve(gram, cross).T)[:, 1:]
    directions[np.arange(len(aliased)), aliased] = 1
    scales = np.sqrt(np.where(squares > 0, squares / matrix.shape[0], 1))
    directions *= scales
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    return NullSpace(directions, scales if basis.scale is None else scales * basis.scale)


@cache_per_analysis
def find_nestings(analysis: Analysis) -> tuple[Nesting, ...]:
    """Return the nestings of each categorical variable that has lost some of its columns."""
    design, dropped = analysis.design, find_dropped_variables(analysis)
    aliased_components = (design.columns[column].components for column in _list_partial_aliases(analysis))
    nestings = []
    for inner in sorted(
        {components[0].variable for components in aliased_components if len(components) == 1}
    ):
        if not design.variables[inner].levels:
            continue
        codes = get_case_values(analysis, inner).astype(np.intp)
        for outer in sorted(set(range(len(design.variables))) - dropped - {inner}):
            values, outer_values = (
                get_case_values(analysis, outer),
                np.zeros(len(design.variables[inner].levels)),
            )
            outer_values[codes] = values
            if (outer_values[codes] == values).all():
                nestings.append(Nesting(inner, outer, outer_values))
    return tuple(nestings)
