"""Bin values into groups of about equal weight. Weights are frequencies, and ties share a bin."""

import numpy as np

from logitgui.core.arrays import Floats, Ints


def assign_equal_bins(values: Floats, weights: Floats | None, max_bins: int) -> Ints:
    """Return each value's ascending bin index. Up to `max_bins` distinct values get a bin each."""
    distinct, inverse = np.unique(values, return_inverse=True)
    if len(distinct) <= max_bins:
        return inverse
    sizes = np.bincount(inverse, weights)
    midpoints = (sizes.cumsum() - sizes / 2) / sizes.sum()
    bins = np.minimum(np.round(midpoints * max_bins, 9).astype(np.intp), max_bins - 1)
    return np.cumsum(np.diff(bins, prepend=bins[0]) > 0)[inverse]


def compute_inner_quantiles(values: Floats, weights: Floats | None, probabilities: Floats) -> Floats:
    """Return quantiles clipped to exclude the extremes. `values` needs at least three distinct values."""
    quantiles = np.quantile(values, probabilities, weights=weights, method="inverted_cdf")
    inner = values[(values > values.min()) & (values < values.max())]
    return np.clip(quantiles, inner.min(), inner.max())
