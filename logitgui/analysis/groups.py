"""A predictor's fitted cases in groups: its levels, its two values, or ranges of about equal size."""

from dataclasses import dataclass

import numpy as np

from logitgui.analysis.analysis import Analysis
from logitgui.core.arrays import Floats, Ints
from logitgui.data.terms.encoder import Values
from logitgui.stats.metrics.bins import assign_equal_bins


@dataclass(frozen=True, eq=False)
class PredictorGroups:
    codes: Ints  # For each fitted case.
    values: Values  # Each group's level, value or mean.
    names: tuple[str, ...]
    sizes: Floats

    def select_largest(self, max_count: int) -> Ints:
        """Return the indices of the `max_count` largest groups, in ascending index order."""
        return np.sort(np.argsort(-self.sizes, kind="stable")[:max_count])


def get_case_values(analysis: Analysis, index: int) -> Values:
    variable, rows = analysis.design.variables[index], analysis.cases.rows
    return variable.read_values(analysis.table[variable.name])[rows]


def group_cases(analysis: Analysis, index: int, max_bins: int = 2) -> PredictorGroups:
    """Group the training cases by predictor `index`: by level, or in at most `max_bins` quantile bins."""
    variable, values = analysis.design.variables[index], get_case_values(analysis, index)
    weights = analysis.cases.weights
    if (numeric := variable.numeric) is None:
        codes: Ints = values.astype(np.intp)
        sizes = np.bincount(codes, weights).astype(float)
        return PredictorGroups(codes, np.arange(len(variable.levels)), variable.level_labels, sizes)
    numbers = np.asarray(values, dtype=float)
    codes = assign_equal_bins(numbers, weights, max_bins)
    sizes = np.bincount(codes, weights).astype(float)
    member = np.empty(len(sizes))
    member[codes] = numbers  # Means are taken about a member, so that a group of one value keeps it exactly.
    means = (
        member + np.bincount(codes, (numbers - member[codes]) * (1 if weights is None else weights)) / sizes
    )
    return PredictorGroups(codes, means, tuple(numeric.format_value(mean) for mean in means.tolist()), sizes)
