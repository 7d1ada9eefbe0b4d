"""Pairs of values that an interaction of two discrete predictors needs, and that no row has."""

import numpy as np

from logitgui.core.arrays import Ints
from logitgui.data.design import DesignMatrix


def find_empty_cells(matrix: DesignMatrix, first: int, second: int) -> Ints:
    """Return the empty cells, shape (n, 2), as indices into each predictor's `discrete_values`."""
    design = matrix.design
    interact = first != second and ((first, second) in design.products or (second, first) in design.products)
    shape = [len(design.variables[index].discrete_values) if interact else 0 for index in (first, second)]
    is_observed = np.zeros(shape, dtype=bool)
    if is_observed.size:
        is_observed[_get_value_indices(matrix, first), _get_value_indices(matrix, second)] = True
    return np.argwhere(~is_observed)


def _get_value_indices(matrix: DesignMatrix, index: int) -> Ints:
    numeric, values = matrix.design.variables[index].numeric, matrix.select_values(index)
    return (values > numeric.summary.low if numeric else values).astype(np.intp)
