"""The exact conditional log-likelihood of matched sets, as an objective for the Newton optimiser.

A set with one event is a softmax over its rows. For any other set, add the intercept at which its expected
event count equals the observed count m. The conditional likelihood is then the ordinary one divided by
P(count = m), which is an inverse discrete Fourier transform of the count's characteristic function. At most
about 30 frequencies are above rounding error, so the cost is linear in the set's size.
"""

from dataclasses import replace

import numpy as np

from logitgui.core.arrays import Floats, Ints
from logitgui.core.messages import InputError
from logitgui.core.progress import check_cancelled
from logitgui.stats.grouped.blocks import (
    GroupedBlock,
    build_grouped_blocks,
    compute_logistic,
    compute_softplus,
    get_outcomes,
    sum_evaluations,
)
from logitgui.stats.solver.newton import ObjectiveEvaluation
from logitgui.stats.solver.rank import select_independent_columns
from logitgui.stats.solver.rows import BlockedRows

_BLOCK_ROW_COUNT = 8192
_LOG_NEGLIGIBLE = 37.0  # exp(-37) is below the rounding error of 1.


class ConditionalLikelihood:
    """The parameters are the slopes of `rows.basis`, which lacks the columns that no set can estimate.

    `groups` has a non-negative set code for each of `rows`. Weights are whole numbers of cases within a set.
    """

    is_exact = is_small = True
    rounding_error = 0.0

    def __init__(self, rows: BlockedRows, groups: Ints) -> None:
        y, weights = get_outcomes(rows)
        events = np.bincount(groups, y if weights is None else y * weights)
        non_events = np.bincount(groups, weights) - events
        is_informative = (events > 0) & (non_events > 0)
        self.set_count = int(np.count_nonzero(events + non_events))
        self.informative_set_count = int(np.count_nonzero(is_informative))
        if not self.informative_set_count:
            raise InputError("No matched set has both an event and a non-event, so there is nothing to fit.")
        self.informative_class_sizes = np.array([non_events, events])[:, is_informative].sum(axis=1)
        self.blocks: list[GroupedBlock] = []
        for is_included in (is_informative & (events == 1), is_informative & (events > 1)):
            is_selected = is_included[groups] if weights is None else is_included[groups] & (weights > 0)
            if is_selected.any():
                self.blocks += build_grouped_blocks(
                    rows, groups, np.flatnonzero(is_selected), _BLOCK_ROW_COUNT
                )
        for block in self.blocks:
            # Differences from a member, unlike those from a mean, are exactly 0 in a constant column.
            block.x[1:] -= block.expand_groups(block.x[1:, block.starts])
        column_max_abs = np.max([np.abs(block.x).max(axis=1) for block in self.blocks], axis=0)
        self.constant_columns = tuple(np.flatnonzero(column_max_abs[1:] == 0).tolist())
        column_max_abs[column_max_abs == 0] = 1
        self.rows = select_independent_columns(
            BlockedRows(self.blocks, rows.basis, column_max_abs, self.informative_class_sizes)
        )
        self.column_max_abs = self.rows.column_max_abs[1:]

    def __call__(self, parameters: Floats, with_hessian: bool) -> ObjectiveEvaluation:
        def evaluate_block(block: GroupedBlock) -> ObjectiveEvaluation:
            evaluate_sets = _evaluate_single_events if block.event_counts[0] == 1 else _evaluate_many_events
            return evaluate_sets(block, self.read_columns(block), parameters)

        return sum_evaluations(evaluate_block, self.blocks)

    def read_columns(self, block: GroupedBlock) -> Floats:
        """Return the columns of `block` that the parameters multiply, with shape (parameters, rows)."""
        return self.rows.basis.reduce_block(block.x)[1:]

    def build_difference_rows(self, differences: Floats) -> BlockedRows:
        """Return a binary problem that is separated if, and only if, the columns of `differences` are.

        Each is the stored predictors of an event minus those of a non-event in its set.
        """
        x = np.hstack((differences, -differences))
        x[0] = 1
        y = np.repeat(np.array([1, 0], np.int8), differences.shape[1])
        source = self.rows.source or self.rows
        block = GroupedBlock(x, y, None, np.array([len(y)]))
        rows = replace(source, blocks=[block], class_weights=np.full(2, len(y) / 2))
        rows.column_max_abs = np.append(1, 2 * source.column_max_abs[1:])
        return rows.with_basis(self.rows.basis)


def _evaluate_single_events(block: GroupedBlock, x: Floats, slopes: Floats) -> ObjectiveEvaluation:
    z = slopes.dot(x)
    z -= block.expand_groups(block.compute_group_maxima(z))
    p = block.apply_weights(np.exp(z))
    totals = block.sum_groups(p)
    p /= block.expand_groups(totals)
    centered = x - block.expand_groups(block.sum_groups(x * p))
    value, gradient = float(z.dot(block.y) - np.log(totals).sum()), centered.dot(block.y)
    centered *= np.sqrt(p)
    return ObjectiveEvaluation(value, gradient, centered.dot(centered.T))


def _evaluate_many_events(block: GroupedBlock, x: Floats, slopes: Floats) -> ObjectiveEvaluation:
    z, events, non_events = slopes.dot(x), block.event_counts, block.case_counts - block.event_counts
    log_odds = np.log(events / non_events)
    low, high = log_odds - block.compute_group_maxima(z), log_odds + block.compute_group_maxima(-z)
    z += block.expand_groups(block.solve_intercepts(z, 0, low, high))
    p, complement = compute_logistic(z), compute_logistic(-z)
    row_variances = block.apply_weights(p * complement)
    variances = block.sum_groups(row_variances) + 1e-300
    x = x - block.expand_groups(block.sum_groups(x * row_variances) / variances)  # Avoids cancellation.
    # The transform's period exceeds the count's range, or else Bernstein's bound on it. An odd period has
    # no frequency at pi, where a row's characteristic function can be 0.
    periods = np.minimum(np.maximum(events, non_events) + 1, 9 * np.sqrt(variances) + 22) // 2 * 2 + 1
    # The characteristic function's modulus is at most exp(-variance (1 - cos(angle))).
    max_angles = np.arccos(np.maximum(1 - _LOG_NEGLIGIBLE / np.maximum(variances, 1), -1))
    max_frequency = int((max_angles * periods / (2 * np.pi)).max())

    # Frequency 0 contributes 1. Each other one also stands for its complex conjugate.
    totals, shifts, curvatures = np.ones(len(events)), np.zeros(len(z)), p * complement
    outer_terms = []
    for frequency in range(1, max_frequency + 1):
        check_cancelled()
        angles = 2 * np.pi * frequency / periods
        event_terms = p * block.expand_groups(np.exp(1j * angles))
        factors = complement + event_terms
        log_modulus = block.sum_groups(block.apply_weights(np.log(np.abs(factors))))
        phases = block.sum_groups(block.apply_weights(np.angle(factors))) - events * angles
        terms = 2 * (2 * frequency < periods) * np.exp(log_modulus + 1j * phases)
        tilted, row_terms = event_terms / factors, block.expand_groups(terms)
        totals += terms.real
        shifts += (row_terms * (tilted - p)).real
        curvatures += (row_terms * tilted * complement / factors).real
        outer_terms.append((terms, block.sum_groups(x * block.apply_weights(tilted - p))))
    row_totals = block.expand_groups(totals)
    shifts /= row_totals
    mean_shifts = block.sum_groups(x * block.apply_weights(shifts))
    hessian = (x * block.apply_weights(curvatures / row_totals)).dot(x.T) - mean_shifts.dot(mean_shifts.T)
    for terms, sums in outer_terms:
        hessian += (sums * (terms / totals)).dot(sums.T).real
    value = -block.sum_weighted(compute_softplus(np.where(block.y, -z, z))) - np.log(totals / periods).sum()
    residuals = np.where(block.y, complement, -p) - shifts
    return ObjectiveEvaluation(float(value), x.dot(block.apply_weights(residuals)), hessian)
