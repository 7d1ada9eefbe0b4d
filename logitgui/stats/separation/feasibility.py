"""Find a direction b that satisfies linear constraints, constraints @ b >= 0.

The standard linear programme is solved through its dual, as non-negative least squares. Its orthogonal
factorisations are accurate to rounding; the simplex method drops small entries and can cycle on polynomial
terms.
"""

from typing import cast

import numpy as np
lazy from scipy.optimize import nnls

from logitgui.core.arrays import Floats
from logitgui.core.messages import InputError
from logitgui.core.progress import check_cancelled

_MAX_REFINEMENTS = 8


def find_nearest_direction(target: Floats, constraints: Floats, tolerance: float) -> Floats:
    """Return the feasible direction nearest to `target`, with max norm 1.

    Return zero if no feasible direction has a positive component along `target`.
    """
    if not target.any():
        return target
    for _ in range(_MAX_REFINEMENTS):
        check_cancelled()
        # After rounding, exactly opposed constraints would appear infeasible, so relax them slightly.
        relaxed = constraints + target * (tolerance / 2 / np.abs(target).sum())
        binding = relaxed[_solve_multipliers(target, relaxed) > 0]
        null_space = np.linalg.qr(binding.T, mode="complete")[0][:, len(binding) :]
        direction = null_space @ (target @ null_space)
        if (max_abs := np.abs(direction).max()) <= 1e-14 * np.abs(target).max():
            return np.zeros(len(target))
        # A direction much shorter than `target` has lost digits, which another iteration restores.
        target = direction / max_abs
        if (constraints @ target).min() >= -tolerance:
            return cast(Floats, target)
    raise _create_undecidable_error()


def find_max_margin_direction(constraints: Floats, tolerance: float) -> Floats:
    """Return the direction with the largest minimum margin, with max norm 1.

    Return zero unless that margin exceeds `tolerance`.
    """
    with_margin = np.column_stack((constraints, -np.ones(len(constraints))))
    *direction, margin = find_nearest_direction(np.eye(with_margin.shape[1])[-1], with_margin, tolerance)
    return np.array(direction) / np.abs(direction).max() if margin > tolerance else np.zeros(len(direction))


def _solve_multipliers(target: Floats, constraints: Floats) -> Floats:
    try:
        return nnls(constraints.T, -target, maxiter=30 * len(constraints))[0]
    except RuntimeError as error:
        raise _create_undecidable_error() from error


def _create_undecidable_error() -> InputError:
    return InputError(
        "The predictors are too collinear to determine whether they separate the classes. "
        "Remove some terms, lower the degree or use a ridge penalty."
    )
