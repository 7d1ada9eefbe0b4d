"""Ridge, lasso and elastic net, as scikit-learn defines them on standardised columns."""

from dataclasses import dataclass, replace

import numpy as np

from logitgui.core.arrays import Floats
from logitgui.core.messages import InputError
from logitgui.core.progress import check_cancelled
from logitgui.stats.options import Penalty
from logitgui.stats.solver.blocks import Block
from logitgui.stats.solver.rank import ROUNDING_TOLERANCE, get_centering_offsets
from logitgui.stats.solver.rows import BlockedRows
from logitgui.stats.solver.step_rules import StepResult, StepRule, compute_inverse_factor

_DAMPING = 1e-14  # A pure lasso Hessian is singular if columns repeat or outnumber rows.


def drop_constant_columns(rows: BlockedRows) -> tuple[BlockedRows, Floats]:
    """Return `rows` without constant columns, and each remaining column's population SD (intercept: 0)."""
    total = rows.total_weight
    mean = rows.sum_blocks(lambda block: (block.sum_columns(block.row_weights),))[0] / total

    def compute_moments(block: Block) -> tuple[Floats, Floats]:
        deviations, weights = block.x - mean[:, None], block.row_weights
        return deviations.dot(weights), np.square(deviations, out=deviations).dot(weights)

    error, squares = rows.sum_blocks(compute_moments)
    column_sd = np.sqrt(np.maximum(squares / total - (error / total) ** 2, 0))
    column_sd[0] = 0
    varies = column_sd > ROUNDING_TOLERANCE * (np.abs(mean) + get_centering_offsets(rows))
    varies[0] = True
    if varies.all():
        return rows, column_sd
    return rows.with_basis(replace(rows.basis, retained=np.flatnonzero(varies))), column_sd[varies]


@dataclass(frozen=True, eq=False)
class RidgeStep(StepRule):
    """Newton steps with the penalty ridge . b^2 / 2."""

    ridge: Floats

    def compute_penalty(self, parameters: Floats) -> float:
        return 0.5 * float(self.ridge @ parameters**2)

    def compute_step(self, parameters: Floats, gradient: Floats, negative_hessian: Floats) -> StepResult:
        step, gain, _ = super().compute_step(
            parameters, gradient - self.ridge * parameters, negative_hessian + np.diag(self.ridge)
        )
        return StepResult(step, gain)


@dataclass(frozen=True, eq=False)
class ElasticNetStep(RidgeStep):
    """Adds the penalty lasso . |b|, and steps to the exact optimum of the penalised quadratic model."""

    lasso: Floats

    def compute_penalty(self, parameters: Floats) -> float:
        return super().compute_penalty(parameters) + float(self.lasso @ np.abs(parameters))

    def compute_step(self, parameters: Floats, gradient: Floats, negative_hessian: Floats) -> StepResult:
        gradient = gradient - self.ridge * parameters
        negative_hessian = negative_hessian + np.diag(self.ridge + _DAMPING * negative_hessian.diagonal())
        target = _solve_lasso_quadratic(parameters, gradient, negative_hessian, self.lasso)
        step = target - parameters
        gain = gradient.dot(step) - self.lasso.dot(np.abs(target) - np.abs(parameters))
        return StepResult(step, float(gain))


@np.errstate(all="ignore")
def build_penalty_rule(penalty: Penalty, rows: BlockedRows, column_sd: Floats) -> RidgeStep:
    """Return the step rule for `penalty`, scaled for unstandardised parameters and the log-likelihood."""
    column_sd = column_sd if rows.class_count == 2 else np.tile(column_sd, rows.class_count)
    ridge = (1 - penalty.l1_ratio) / penalty.c * column_sd**2
    lasso = penalty.l1_ratio / penalty.c * column_sd
    if not np.isfinite(ridge + lasso).all():
        raise InputError(f"C must be larger: {penalty.c:g} makes the penalty overflow.")
    if rows.class_count > 2:
        # The likelihood is invariant to a common shift of the intercepts, so constrain the first to 0.
        ridge[0] = rows.class_weights.min()
    return ElasticNetStep(ridge, lasso) if penalty.l1_ratio else RidgeStep(ridge)


def _solve_lasso_quadratic(
    start: Floats, gradient: Floats, negative_hessian: Floats, lasso: Floats
) -> Floats:
    """Maximize gradient . d - d' negative_hessian d / 2 - lasso . |start + d|, and return start + d.

    The method is an active-set search over signs.
    """
    parameters, is_free, is_optimal = start, lasso == 0, False
    for _ in range(20 + 10 * len(start)):
        check_cancelled()
        is_active = (parameters != 0) | is_free
        excess = np.where(is_active, 0, np.abs(gradient) - lasso * (1 + 1e-10))
        entering = np.flatnonzero(excess > 0)
        if is_optimal and not len(entering):
            break
        # Adding all columns at once would make the system singular on wide data.
        if len(entering) > (max_entering := 10 + np.count_nonzero(is_active) // 2):
            entering = entering[np.argsort(-excess[entering] / lasso[entering])[:max_entering]]
        signs = np.sign(parameters)
        signs[entering] = np.sign(gradient[entering])
        signs[is_free] = 0
        step, is_optimal = _step_within_signs(parameters, signs, gradient, negative_hessian, lasso)
        if not (parameters + step != parameters).any():
            break
        parameters, gradient = parameters + step, gradient - negative_hessian @ step
    return parameters


def _step_within_signs(
    parameters: Floats, signs: Floats, gradient: Floats, negative_hessian: Floats, lasso: Floats
) -> tuple[Floats, bool]:
    """Return an improving step that changes no sign, and whether it reaches the optimum for `signs`."""
    net_gradient = gradient - lasso * signs
    is_active = (signs != 0) | (lasso == 0)
    while True:
        active = np.flatnonzero(is_active)
        inverse_factor = compute_inverse_factor(negative_hessian.take(active, axis=0).take(active, axis=1))
        step = np.zeros(len(parameters))
        step[active] = inverse_factor @ (net_gradient[active] @ inverse_factor)
        crosses = (parameters + step) * signs < 0
        if not crosses.any():
            return step, True
        if not (reversed_entries := crosses & (parameters == 0)).any():
            break
        is_active &= ~reversed_entries
    # Stopping at the first zero always gains; zeroing all that cross often gains more.
    step_sizes = np.where(crosses, -parameters / step, np.inf)
    truncated_step = np.where(step_sizes == step_sizes.min(), -parameters, step_sizes.min() * step)
    projected_step = np.where(crosses, -parameters, step)
    candidates = truncated_step, projected_step
    return max(candidates, key=lambda d: float(d @ (net_gradient - 0.5 * (negative_hessian @ d)))), False
