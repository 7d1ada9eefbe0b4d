"""Sandwich covariance: robust, cluster-robust and survey-linearised."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import batched, starmap

import numpy as np

from logitgui.core.arrays import Floats, Ints
from logitgui.core.parallel import single_blas_thread
from logitgui.core.progress import check_cancelled
from logitgui.stats.model import FittedModel
from logitgui.stats.options import FitMethod
from logitgui.stats.solver.blocks import compute_weighted_gram
from logitgui.stats.solver.training_data import TrainingData

_BLOCKS_PER_BATCH = 12


@dataclass(frozen=True, eq=False)
class SamplingUnits:
    """The independent units of a sample, drawn with replacement within strata."""

    codes: Ints | None  # The unit index of each case. None: case i is unit i.
    strata: Ints  # The stratum index of each unit.
    stratum_sizes: Floats  # Units in each stratum, at least 2. It includes those outside a subpopulation.
    frequencies: Floats | None = None  # The number of identical units that each one stands for.
    design_df: float = math.inf  # For a survey: the units that have cases, minus their strata.


@single_blas_thread
def compute_sandwich_factor(data: TrainingData, fit: FittedModel, units: SamplingUnits) -> Floats:
    """Return the square factor of the sandwich covariance of `fit.parameters`; `fit` was fitted to `data`.

    The score's covariance is HC0, centred and multiplied by n / (n - 1) in each stratum of n units.
    """
    bread_factor = fit.model_covariance_factor
    assert bread_factor is not None
    eigenvalues, eigenvectors = np.linalg.eigh(
        bread_factor.T @ _compute_score_covariance(data, fit, units) @ bread_factor
    )
    # Separated rows have residuals near 0, which would shrink the variance where it is largest.
    minimum = 1.0 if fit.method is FitMethod.FIRTH else 0.0
    eigenvalues[eigenvalues < 1e-13 * eigenvalues[-1]] = 0
    factor: Floats = bread_factor @ (eigenvectors * np.sqrt(eigenvalues.clip(minimum)))
    return factor


def _compute_score_covariance(data: TrainingData, fit: FittedModel, units: SamplingUnits) -> Floats:
    rows, size, sizes = data.independent_rows, fit.parameters.size, units.stratum_sizes
    likelihood = fit.build_likelihood(rows)
    corrections = sizes / np.maximum(sizes - 1, 1)
    covariance, stratum_totals = np.zeros((size, size)), np.zeros((size, len(sizes)))

    def add_units(scores: Floats, span: slice) -> None:
        factors = corrections[units.strata[span]]
        if units.frequencies is not None:
            factors /= units.frequencies[span]
        covariance[:] += compute_weighted_gram(scores, factors)
        stratum_totals[:] += _sum_by_index([(units.strata[span], scores)], len(sizes))

    def iterate_scores() -> Iterator[tuple[slice, Floats]]:
        start = 0
        for block in likelihood.rows.iterate_blocks():
            check_cancelled()
            span = slice(start, start := start + len(block.y))
            yield span, likelihood.compute_scores(block, fit.parameters.ravel())

    if (codes := units.codes) is None:
        for span, scores in iterate_scores():
            add_units(scores, span)
    else:
        parts = ((codes[span], scores) for span, scores in iterate_scores())
        add_units(_sum_by_index(parts, len(units.strata)), slice(None))
    return covariance - compute_weighted_gram(stratum_totals, corrections / np.maximum(sizes, 1))


def _sum_by_index(parts: Iterable[tuple[Ints, Floats]], count: int) -> Floats:
    """Sum the columns of each part's values by its indices, into an array with `count` columns."""
    totals: Floats = np.zeros(())
    # In a batch, one row of the totals stays in the CPU cache while scattered indices update it.
    for batch in batched(starmap(_sum_runs, parts), _BLOCKS_PER_BATCH, strict=False):
        if not totals.ndim:
            totals = np.zeros((len(batch[0][1]), count))
        for row, total in enumerate(totals):
            for indices, values in batch:
                np.add.at(total, indices, values[row])
    return totals


def _sum_runs(indices: Ints, values: Floats) -> tuple[Ints, Floats]:
    """Merge adjacent columns of `values` that have equal `indices`, if that leaves few."""
    starts = np.flatnonzero(np.diff(indices, prepend=-1))
    if 4 * len(starts) > len(indices):
        return indices, values
    return indices[starts], np.add.reduceat(values, starts, axis=1)
