"""Average marginal effects on the probability, with delta-method standard errors, in one pass over the rows.

Column 0 is the constant of each equation. A model with a product also has its lower-order terms, so when one
predictor changes, each column becomes a multiple of another column and no second design matrix is needed.

Working arrays have shape (settings, equations, rows).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from logitgui.core.arrays import Floats, Ints
from logitgui.stats.model import FittedModel, to_coefficient_factor
from logitgui.stats.solver.basis import Predictors, split_row_spans, sum_in_parallel, write_block


@dataclass(frozen=True, eq=False)
class ColumnChange:
    """In setting s, column `columns[s, i]` is `factors[s, i]` times column `sources[i]`."""

    columns: Ints
    factors: Floats
    sources: Ints


@dataclass(frozen=True, eq=False)
class SlopeChange(ColumnChange):
    """Each setting gives the derivatives of the columns in one predictor, and one effect."""

    # Maps a span of rows to a further factor for each source and row. None if the encoding is linear.
    compute_row_factors: Callable[[slice], Floats] | None = None


class ContrastChange(ColumnChange):
    """Each setting puts one predictor at one value. All but the first give an effect, against the first."""


class MarginalEffectArrays(NamedTuple):
    """Arrays of shape (effects, reported classes). Errors are NaN under a penalty."""

    effect: Floats
    std_error: Floats


def compute_marginal_effect_arrays(
    x: Floats | Predictors, weights: Floats | None, fit: FittedModel, changes: Sequence[ColumnChange]
) -> MarginalEffectArrays:
    """Return the average marginal effects for `changes` over the rows of `x`."""
    coef = fit.equation_coef
    row_count, width = x.shape[0], coef.shape[1]
    row_fractions = np.full(row_count, 1 / row_count) if weights is None else weights / weights.sum()

    def sum_span(span: slice) -> Floats:
        columns = np.empty((width, span.stop - span.start))
        columns[0] = 1
        write_block(x, span, columns[1:])
        block = _EffectBlock(fit, columns, row_fractions[span])
        block.z += fit.read_offset(x, span)
        return np.concatenate(
            [
                block.compute_slopes(change, span)
                if isinstance(change, SlopeChange)
                else block.compute_contrasts(change)
                for change in changes
            ]
        )

    return _apply_delta_method(sum_in_parallel(sum_span, split_row_spans(row_count, 4 * coef.size)), fit)


def compute_probability_change(
    before: Predictors, after: Predictors, weights: Floats | None, fit: FittedModel
) -> MarginalEffectArrays:
    """Return the one effect of replacing the rows of `before` with those of `after`."""
    coef, row_count = fit.equation_coef, before.shape[0]
    row_fractions = np.full(row_count, 1 / row_count) if weights is None else weights / weights.sum()

    def sum_matrix(x: Predictors, span: slice) -> Floats:
        columns = np.ones((coef.shape[1], span.stop - span.start))
        write_block(x, span, columns[1:])
        return _EffectBlock(fit, columns, row_fractions[span]).compute_means()

    totals = sum_in_parallel(
        lambda span: sum_matrix(after, span) - sum_matrix(before, span),
        split_row_spans(row_count, 4 * coef.size),
    )
    return _apply_delta_method(totals, fit)


def _apply_delta_method(totals: Floats, fit: FittedModel) -> MarginalEffectArrays:
    effect, gradient = totals[..., 0], totals[..., 1:]
    if fit.equation_factor is None:
        return MarginalEffectArrays(effect, np.full_like(effect, np.nan))
    errors = gradient @ to_coefficient_factor(fit.basis, fit.equation_factor)
    return MarginalEffectArrays(effect, np.hypot.reduce(errors, axis=-1, initial=0))


class _EffectBlock:
    """One block's contribution to each effect, with shape (effects, responses, 1 + gradient size)."""

    def __init__(self, fit: FittedModel, x: Floats, row_fractions: Floats) -> None:
        self.response, self.coef, self.x, self.row_fractions = (
            fit.response,
            fit.equation_coef,
            x,
            row_fractions,
        )
        self.z = self.coef @ x

    def compute_means(self) -> Floats:
        responses = [
            self._pack_result(probability, self._multiply_columns(jacobian * self.row_fractions, self.x))
            for probability, jacobian in self.response.iterate_jacobians(self.z[None])
        ]
        return np.stack(responses, axis=1)

    def compute_slopes(self, change: SlopeChange, span: slice) -> Floats:
        sources = self.x[change.sources]
        if change.compute_row_factors:
            sources *= change.compute_row_factors(span)
        rates = self._compute_predictor_change(change, sources)
        responses = []
        for slope, jacobian_rate, jacobian in self.response.iterate_slopes(self.z, rates):
            gradient = self._multiply_columns(jacobian_rate * self.row_fractions, self.x)
            self._add_direct_gradient(gradient, change, (jacobian * self.row_fractions).dot(sources.T))
            responses.append(self._pack_result(slope, gradient))
        return np.stack(responses, axis=1)

    def compute_contrasts(self, change: ColumnChange) -> Floats:
        sources, changed_columns = self.x[change.sources], np.unique(change.columns)
        z = (
            self.z
            - self.coef[:, changed_columns] @ self.x[changed_columns]
            + self._compute_predictor_change(change, sources)
        )
        responses = []
        for probability, jacobian in self.response.iterate_jacobians(z):
            weighted = jacobian * self.row_fractions
            gradient = self._multiply_columns(weighted, self.x)
            gradient[..., changed_columns] = 0
            self._add_direct_gradient(gradient, change, self._multiply_columns(weighted, sources))
            responses.append(self._pack_result(probability, gradient))
        means = np.stack(responses, axis=1)
        effects: Floats = means[1:] - means[0]
        return effects

    def _compute_predictor_change(self, change: ColumnChange, sources: Floats) -> Floats:
        """Return the contribution of the changed columns to the linear predictors."""
        coef = (self.coef[:, change.columns] * change.factors).swapaxes(0, 1)
        return self._multiply_columns(coef, sources.T)

    def _pack_result(self, values: Floats, gradient: Floats) -> Floats:
        return np.column_stack([values.dot(self.row_fractions), gradient.reshape(len(gradient), -1)])

    @staticmethod
    def _multiply_columns(values: Floats, columns: Floats) -> Floats:
        """Compute values @ columns.T as one matrix product, where NumPy would use one per setting."""
        product: Floats = values.reshape(-1, values.shape[-1]).dot(columns.T)
        return product.reshape(*values.shape[:2], -1)

    @staticmethod
    def _add_direct_gradient(gradient: Floats, change: ColumnChange, sums: Floats) -> None:
        """Add the part of the gradient that comes through the changed columns."""
        settings = np.arange(len(gradient))[:, None]
        gradient[settings, :, change.columns] += (sums * change.factors[:, None]).swapaxes(1, 2)
