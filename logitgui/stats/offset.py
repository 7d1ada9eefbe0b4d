"""A binary model with an offset: a known term of z whose coefficient is fixed at 1."""

from dataclasses import dataclass, fields, replace
from typing import override

import numpy as np

from logitgui.core.arrays import Floats, Ints
from logitgui.core.parallel import single_blas_thread
from logitgui.stats.fitting import fit_model
from logitgui.stats.model import FittedModel
from logitgui.stats.options import FitMethod, Link
from logitgui.stats.solver.basis import Predictors, read_offset
from logitgui.stats.solver.blocks import Block
from logitgui.stats.solver.likelihood import FirthObjective, Likelihood
from logitgui.stats.solver.newton import InitialState, maximize_objective
from logitgui.stats.solver.rows import BlockedRows
from logitgui.stats.solver.step_rules import compute_inverse_factor
from logitgui.stats.solver.training_data import TrainingData


@dataclass(eq=False)
class _OffsetBlock(Block):
    offset: Floats

    @override
    def compute_linear_predictor(self, parameters: Floats) -> Floats:
        return super().compute_linear_predictor(parameters) + self.offset

    @override
    def select_rows(self, rows: Ints) -> Block:
        block = super().select_rows(rows)
        return _OffsetBlock(block.x, block.y, block.weights, self.offset[rows])


def _build_likelihood(
    rows: BlockedRows, link: Link, offset: Floats, column_count: int | None = None
) -> Likelihood:
    """Return the likelihood of the first `column_count` columns of the basis, by default all of them."""
    offsets = np.split(offset, np.cumsum([len(block.y) for block in rows.blocks])[:-1])
    blocks = [
        _OffsetBlock(block.x[:column_count], block.y, block.weights, values)
        for block, values in zip(rows.iterate_blocks(), offsets, strict=True)
    ]
    likelihood = Likelihood(rows, link, 1)
    likelihood.column_max_abs = rows.column_max_abs[:column_count]
    likelihood.rows = likelihood.evaluation_rows = BlockedRows(
        blocks, rows.basis, likelihood.column_max_abs, rows.class_weights
    )
    return likelihood


@dataclass(frozen=True, eq=False)
class OffsetFit(FittedModel):
    """A fit of z = B [1, x] + offset. Rows given as a plain array, which have no offset, get the mean one."""

    training_offset: Floats
    mean_offset: float

    @override
    def read_offset(self, x: Floats | Predictors, rows: slice) -> Floats | float:
        return self.mean_offset if (offset := read_offset(x, rows)) is None else offset

    @override
    def build_likelihood(self, rows: BlockedRows) -> Likelihood:
        return _build_likelihood(rows, self.link, self.training_offset)


@single_blas_thread
def fit_with_offset(data: TrainingData, offset: Floats, link: Link, method: FitMethod) -> OffsetFit:
    """Fit two classes with `offset`, which is finite for each row. `method` must not be penalised."""
    # An offset changes neither the rank nor the separation, so the fit without it decides both.
    base, rows = fit_model(data, link, method), data.independent_rows
    mean_offset = float(np.average(offset, weights=data.weights))
    null_start = InitialState(np.array([-mean_offset]))
    null_result = maximize_objective(_build_likelihood(rows, link, offset, 1), null_start).require_converged()
    model = _build_likelihood(rows, link, offset)
    # Start where the predictors cancel as much of the offset as they can.
    gram, cross = model.rows.sum_blocks(
        lambda block: (
            block.compute_gram(block.weights),
            block.sum_columns(block.apply_weights(block.compute_linear_predictor(np.zeros(len(block.x))))),
        )
    )
    inverse_factor = compute_inverse_factor(gram)
    start = InitialState(base.parameters[0] - inverse_factor @ (cross @ inverse_factor))
    objective = FirthObjective(model) if base.method is FitMethod.FIRTH else model
    result = maximize_objective(objective, start, final_hessian=True).require_converged()
    value, _, information = model.evaluate_with_information(result.parameters)
    parameters = result.parameters[None]
    fit = OffsetFit(
        **{field.name: getattr(base, field.name) for field in fields(base)},
        training_offset=offset,
        mean_offset=mean_offset,
    ).with_covariance(compute_inverse_factor(information), "")
    return replace(
        fit,
        coef=np.where(np.isnan(base.coef), np.nan, rows.basis.to_coefficients(parameters)[0]),
        parameters=parameters,
        log_likelihood=value,
        null_log_likelihood=null_result.value,
        optimum=result.warm_start,
        adjustment=None,  # This covariance is the inverse information.
    )
