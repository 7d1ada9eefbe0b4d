"""How each predictor's distribution differs between the training cases and the validation cases."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.groups import get_case_values
from logitgui.core.arrays import Floats, Ints
from logitgui.core.formatting import format_number, format_percent
from logitgui.data.terms.encoder import Values
from logitgui.stats.metrics.bins import assign_equal_bins

_BIN_COUNT = 10
_EMPTY_BIN_COUNT = 0.5  # Replaces a count of 0, whose logarithm is infinite.


@dataclass(frozen=True)
class PredictorShift:
    name: str
    display_name: str
    training_summary: str  # The mean, or the share of the level that changed most.
    validation_summary: str
    stability_index: float


def compute_stability_index(expected_counts: Floats, actual_counts: Floats) -> float:
    """Return the population stability index of two histograms with the same bins."""
    is_used = expected_counts + actual_counts > 0
    expected, actual = (
        np.where(counts > 0, counts, _EMPTY_BIN_COUNT)[is_used] / counts.sum()
        for counts in (expected_counts, actual_counts)
    )
    return float((actual - expected) @ np.log(actual / expected))


def compare_populations(
    analysis: Analysis, values: Sequence[Values], weights: Floats | None
) -> tuple[PredictorShift, ...]:
    """Compare `values`, one array per design variable, with the training cases, by level or by decile."""
    shifts, training_weights = [], analysis.cases.weights
    for index, (variable, new) in enumerate(zip(analysis.design.variables, values, strict=True)):
        old = get_case_values(analysis, index)
        old_codes: Ints
        new_codes: Ints
        if variable.numeric:
            old_codes = assign_equal_bins(np.asarray(old, dtype=float), training_weights, _BIN_COUNT)
            upper_limits = np.full(int(old_codes.max()) + 1, -np.inf)
            np.maximum.at(upper_limits, old_codes, old)
            new_codes, bin_count = upper_limits[:-1].searchsorted(new), len(upper_limits)
        else:
            old_codes, new_codes, bin_count = old.astype(np.intp), new.astype(np.intp), len(variable.levels)
        expected = np.bincount(old_codes, training_weights, bin_count).astype(float)
        actual = np.bincount(new_codes, weights, bin_count).astype(float)
        if numeric := variable.numeric:
            format_mean = numeric.column.format_value if numeric.column.is_date else format_number
            means = np.average(old, weights=training_weights), np.average(new, weights=weights)
            before, after = (f"mean {format_mean(float(mean))}" for mean in means)
        else:
            shares = expected / expected.sum(), actual / actual.sum()
            level = int(np.abs(shares[0] - shares[1]).argmax())
            before, after = (
                f"{format_percent(item[level])} {variable.level_labels[level]}" for item in shares
            )
        stability_index = compute_stability_index(expected, actual)
        shifts.append(PredictorShift(variable.name, variable.display_name, before, after, stability_index))
    return tuple(shifts)
