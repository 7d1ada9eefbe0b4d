"""Step rules for the optimiser, and their shared linear algebra."""

import math
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, cast

import numpy as np

from logitgui.core.arrays import Floats

_SMALL_MATRIX_SIZE = 48


def compute_inverse_factor(matrix: Floats) -> Floats:
    """Return upper triangular R with R R' the inverse of `matrix`, which is damped if it is singular."""
    damped = matrix
    for damping in (1e-14, 1e-11, 1e-8, 1e-4, 1.0):
        try:
            return compute_exact_inverse_factor(damped)
        except np.linalg.LinAlgError:
            damped = matrix + np.diag(damping * np.abs(matrix.diagonal()) + 1e-200)
    return np.full_like(matrix, np.nan)


def compute_exact_inverse_factor(matrix: Floats) -> Floats:
    """Return upper triangular R with R R' the inverse of `matrix`.

    Raise LinAlgError unless `matrix` is positive definite. Column scales do not matter. NumPy has no
    triangular solver, and SciPy's is slow to import.
    """
    size = len(matrix)
    if size > _SMALL_MATRIX_SIZE:
        return invert_upper(np.linalg.cholesky(matrix).T)
    # The Cholesky factor of [[matrix, I], [I, huge]] contains R in a corner: one call instead of two.
    bordered = _build_border(size).copy()
    bordered[:size, :size] = matrix
    return np.linalg.cholesky(bordered)[size:, :size].copy()


@cache
def _build_border(size: int) -> Floats:
    return cast(Floats, np.kron([[0, 1], [1, 1e300]], np.eye(size)))


def compute_upper_factor(matrix: Floats) -> Floats:
    """Return R of the QR factorisation of `matrix`."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def invert_upper(upper: Floats) -> Floats:
    if len(upper) <= _SMALL_MATRIX_SIZE:
        return np.linalg.inv(upper)
    half, inverse = len(upper) // 2, np.zeros(upper.shape)
    inverse[:half, :half] = first = invert_upper(upper[:half, :half])
    inverse[half:, half:] = second = invert_upper(upper[half:, half:])
    inverse[:half, half:] = -(first @ upper[:half, half:]) @ second
    return inverse


class StepResult(NamedTuple):
    step: Floats
    gain: float  # The increase if the objective were linear.
    inverse_factor: Floats | None = None  # Of the negative Hessian, if the rule computed it.


class StepRule:
    """Computes the step and the penalty subtracted from the objective. The base class is plain Newton."""

    def compute_penalty(self, parameters: Floats) -> float:
        return 0.0

    def compute_step(self, parameters: Floats, gradient: Floats, negative_hessian: Floats) -> StepResult:
        inverse_factor = compute_inverse_factor(negative_hessian)
        whitened = gradient.dot(inverse_factor)
        return StepResult(inverse_factor.dot(whitened), float(whitened.dot(whitened)), inverse_factor)


NEWTON_STEP = StepRule()


@dataclass(frozen=True, eq=False)
class ConstrainedNewtonStep(StepRule):
    """The Newton step that leaves `constraints @ parameters` unchanged."""

    constraints: Floats

    def compute_step(self, parameters: Floats, gradient: Floats, negative_hessian: Floats) -> StepResult:
        inverse_factor = compute_inverse_factor(negative_hessian)
        whitened = gradient.dot(inverse_factor)
        constraint_basis = orthonormalize_columns(self.constraints.dot(inverse_factor).T)
        # The gradient lies mostly along the constraints, so one projection would leave rounding error.
        for _ in range(2):
            whitened -= constraint_basis.dot(whitened.dot(constraint_basis))
        return StepResult(inverse_factor.dot(whitened), float(whitened.dot(whitened)), inverse_factor)


def orthonormalize_columns(columns: Floats) -> Floats:
    if columns.shape[1] > 1:
        return np.linalg.qr(columns)[0]
    return columns / math.sqrt(np.vdot(columns, columns))
