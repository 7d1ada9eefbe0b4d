"""Chained equations with predictive mean matching. Every imputed value is copied from a donor row."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
lazy from scipy.spatial import KDTree

from logitgui.core.arrays import Bools, Floats, Ints
from logitgui.core.progress import check_cancelled

ITERATION_COUNT = 10
DONOR_COUNT = 5

_RANK_TOLERANCE = 1e-10  # Relative to the largest eigenvalue.
_MIN_RESIDUAL_FRACTION = 1e-9
_TIE_DECIMALS = 9
_MAX_MATCHING_DIMENSIONS = 5


class ImputationVariable(NamedTuple):
    values: Floats  # Shape (columns, rows): one column of numbers, or indicators. Arbitrary where missing.
    missing: Bools


class DeterminedVariableError(Exception):
    """The other variables predict variable `index` without error in the training rows that have it."""

    def __init__(self, index: int) -> None:
        super().__init__(index)
        self.index = index


@dataclass(frozen=True, eq=False)
class _Target:
    """An incomplete variable. `missing_rows` is sorted, so its training rows come first."""

    index: int
    columns: slice
    predictor_columns: Ints
    observed_rows: Ints  # Training rows only.
    missing_rows: Ints
    missing_training_count: int


class ChainedImputer:
    """Imputes all rows of `variables`, with regressions and donors from the first `training_count` only.

    Every variable must have a value in at least one training row.
    """

    def __init__(self, variables: Sequence[ImputationVariable], training_count: int) -> None:
        self._training_count = training_count
        column_count = 1 + sum(len(variable.values) for variable in variables)
        self._matrix = np.ones((column_count, len(variables[0].missing)))
        self._targets = []
        start = 1
        for index, (values, missing) in enumerate(variables):
            columns = slice(start, start := start + len(values))
            observed_rows = np.flatnonzero(~missing[:training_count])
            self._matrix[columns] = _standardize_values(values, observed_rows)
            if missing.any():
                self._targets.append(
                    _Target(
                        index,
                        columns,
                        np.delete(np.arange(column_count), columns),
                        observed_rows,
                        np.flatnonzero(missing),
                        training_count - len(observed_rows),
                    )
                )

    def draw_donors(self, generator: np.random.Generator) -> dict[int, Ints]:
        """Run one chain, and return the donor of each missing row, by index of the variable.

        Raise DeterminedVariableError if a variable has no residual variance to draw from.
        """
        matrix, donors = self._matrix, {}
        for target in self._targets:
            donors[target.index] = generator.choice(target.observed_rows, len(target.missing_rows))
            matrix[target.columns, target.missing_rows] = matrix[target.columns, donors[target.index]]
        training = matrix[:, : self._training_count]
        gram = training @ training.T
        # A single incomplete variable has complete predictors, so its first draw is already stationary.
        for _ in range(ITERATION_COUNT if len(self._targets) > 1 else 1):
            for target in self._targets:
                check_cancelled()
                if target.columns.start < target.columns.stop:
                    donors[target.index] = self._update_target(target, gram, generator)
        return donors

    def _update_target(self, target: _Target, gram: Floats, generator: np.random.Generator) -> Ints:
        """Impute `target` again, update the matrix and the training rows' `gram`, and return the donors."""
        matrix, recipients = self._matrix, self._matrix[:, target.missing_rows]
        training_recipients = recipients[:, : target.missing_training_count]
        gram -= training_recipients @ training_recipients.T
        estimate, draw = _draw_coefficients(gram, target, generator)
        fitted = (estimate.T @ matrix[:, : self._training_count])[:, target.observed_rows]
        donors: Ints = target.observed_rows[_match_donors(fitted, draw.T @ recipients, generator)]
        recipients[target.columns] = matrix[target.columns, donors]
        matrix[target.columns, target.missing_rows] = recipients[target.columns]
        gram += training_recipients @ training_recipients.T
        return donors


def _standardize_values(values: Floats, rows: Ints) -> Floats:
    """Scale `values` to mean 0 and variance 1 in `rows`. A column that is constant there becomes 0."""
    observed = values[:, rows]
    ranges = np.ptp(observed, axis=1, keepdims=True)
    # Dividing by the range first keeps the squares from overflowing.
    scaled = (values - observed[:, :1]) / np.where(ranges > 0, ranges, np.inf)
    deviations = np.where(ranges > 0, scaled[:, rows].std(axis=1, keepdims=True), 1) if len(values) else 1
    result: Floats = (scaled - scaled[:, rows].mean(axis=1, keepdims=True)) / deviations
    return result


def _draw_coefficients(
    gram: Floats, target: _Target, generator: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return the least-squares coefficients and a posterior draw, each (all columns, target columns)."""
    predictors, columns = target.predictor_columns, target.columns
    eigenvalues, eigenvectors = np.linalg.eigh(gram[predictors][:, predictors])
    is_retained = eigenvalues > _RANK_TOLERANCE * eigenvalues[-1]
    factor = np.zeros((len(gram), np.count_nonzero(is_retained)))
    factor[predictors] = eigenvectors[:, is_retained] / np.sqrt(eigenvalues[is_retained])
    projections = factor.T @ gram[:, columns]
    residual_squares, directions = np.linalg.eigh(gram[columns, columns] - projections.T @ projections)
    total_squares = np.trace(gram[columns, columns])
    if residual_squares.sum() < _MIN_RESIDUAL_FRACTION * total_squares:
        raise DeterminedVariableError(target.index)
    residual_df = max(len(target.observed_rows) - factor.shape[1], 1)
    deviations = np.sqrt(residual_squares.clip(0) / generator.chisquare(residual_df))
    noise = (generator.standard_normal(projections.shape) * deviations) @ directions.T
    return factor @ projections, factor @ (projections + noise)


def _match_donors(fitted: Floats, predicted: Floats, generator: np.random.Generator) -> Ints:
    """Return, for each column of `predicted`, the index of one of the nearest columns of `fitted`."""
    if len(fitted) > 1:
        centered = fitted - fitted.mean(axis=1, keepdims=True)
        axes = np.linalg.eigh(centered @ centered.T)[1].T[::-1][:_MAX_MATCHING_DIMENSIONS]
        fitted, predicted = axes @ fitted, axes @ predicted
    keys = fitted[0].round(_TIE_DECIMALS)
    order = keys.argsort()
    keys = keys[order]
    is_distinct = keys[1:] > keys[:-1]
    donor_count, recipient_count = min(DONOR_COUNT, len(keys)), predicted.shape[1]
    ranks = generator.integers(donor_count, size=recipient_count)
    if len(fitted) > 1:
        _, neighbors = KDTree(fitted[:, order].T).query(predicted.T, list(range(1, donor_count + 1)))
        positions = neighbors[np.arange(recipient_count), ranks]
    else:
        # The nearest keys are a window, which moves right whenever a value passes one of these midpoints.
        positions = ((keys[:-donor_count] + keys[donor_count:]) / 2).searchsorted(predicted[0]) + ranks
    if is_distinct.all():
        donors: Ints = order[positions]
        return donors
    # Discrete predictors give many donors one key. A Bayesian bootstrap of them all keeps the uncertainty of
    # their distribution. Ties are put in row order, which an unstable sort does not guarantee.
    order = order[np.lexsort((order, keys))]
    cumulative = np.append(0, generator.standard_exponential(len(keys)).cumsum())
    first, stop = keys.searchsorted(keys[positions]), keys.searchsorted(keys[positions], "right")
    draws = generator.uniform(cumulative[first], cumulative[stop])
    tied_donors: Ints = order[(cumulative.searchsorted(draws, "right") - 1).clip(first, stop - 1)]
    return tied_donors
