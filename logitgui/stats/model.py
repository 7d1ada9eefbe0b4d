"""A fitted model and its predictions. It holds none of the data."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
lazy from scipy.special import stdtrit

from logitgui.core.arrays import Floats, Ints
from logitgui.core.parallel import parallel_map
from logitgui.stats.links import compute_critical_z
from logitgui.stats.options import FitMethod, Link, Penalty
from logitgui.stats.responses import Response, build_response
from logitgui.stats.separation.separating_columns import Separation
from logitgui.stats.solver.basis import Basis, Predictors, split_row_spans
from logitgui.stats.solver.blocks import compute_squared_norms
from logitgui.stats.solver.likelihood import Likelihood, build_likelihood
from logitgui.stats.solver.newton import InitialState, Objective
from logitgui.stats.solver.rows import BlockedRows
from logitgui.stats.solver.training_data import TrainingData

__all__ = ["FittedModel", "Parameter", "ParameterRole", "Separation"]


class ParameterRole(StrEnum):
    INTERCEPT = "intercept"
    SLOPE = "slope"
    THRESHOLD = "threshold"  # A cutpoint, between `outcome_class` and the class below it.


class Parameter(NamedTuple):
    """The meaning of one coefficient."""

    role: ParameterRole
    outcome_class: int  # The class of its equation; 1 for slopes that all equations share.
    column: int | None = None  # The zero-based predictor of a slope.


@dataclass(frozen=True, eq=False)
class CovarianceAdjustment:
    """Marks a covariance that is not the inverse information, so that only Wald inference is valid."""

    name: str  # A plural noun phrase, such as "cluster-robust standard errors".
    model_factor: Floats | None  # The `covariance_factor` that it replaces.
    residual_df: float  # Of t, and the denominator of F. Infinite for z and chi-square.
    coefficient_df: Floats | None = None  # Shaped as `coef`; overrides `residual_df` for single coefficients.
    compute_df: Callable[[Floats], float] | None = None  # Overrides `residual_df` in `compute_test_df`.


@dataclass(frozen=True, eq=False)
class FittedModel:
    """Equations z = B [1, x], one for each class after the first, followed by `response`.

    `layout` names the entries of the flattened `coef`, which are NaN where a column is redundant. In this
    class the intercept comes first, and for softmax `coef` has a row for each equation.
    """

    coef: Floats
    std_error: Floats  # NaN under a penalty.
    aliased: tuple[int, ...]  # The redundant predictors, counted from 0.
    method: FitMethod  # Never AUTO.
    link: Link
    penalty: Penalty | None
    class_count: int
    log_likelihood: float  # At the estimate, without any penalty.
    null_log_likelihood: float
    separation: Separation | None  # Not looked for under a penalty.

    # The estimate in the solver's coordinates, where offsets and collinearity lose no precision.
    basis: Basis
    parameters: Floats  # (classes - 1) x basis.size.
    covariance_factor: Floats | None  # R, where R @ R.T is the parameters' covariance.
    optimum: InitialState  # A warm start for a similar fit.
    adjustment: CovarianceAdjustment | None = field(default=None, kw_only=True)

    def with_covariance(
        self,
        factor: Floats,
        name: str,
        residual_df: float = math.inf,
        coefficient_df: Floats | None = None,
        compute_df: Callable[[Floats], float] | None = None,
    ) -> Self:
        """Return a copy whose `parameters` have the covariance `factor` @ `factor`.T; `factor` is square.

        The other arguments are fields of `CovarianceAdjustment`.
        """
        errors = np.hypot.reduce(self.coefficient_matrix @ factor, axis=1, initial=0).reshape(self.coef.shape)
        return replace(
            self,
            std_error=np.where(np.isnan(self.coef), np.nan, errors),
            covariance_factor=factor,
            adjustment=CovarianceAdjustment(
                name, self.model_covariance_factor, residual_df, coefficient_df, compute_df
            ),
        )

    @property
    def model_covariance_factor(self) -> Floats | None:
        """The factor of the inverse information, whatever the `adjustment`."""
        return self.adjustment.model_factor if self.adjustment else self.covariance_factor

    @property
    def residual_df(self) -> float:
        """The degrees of freedom of Wald's t; infinite if it is a z."""
        return self.adjustment.residual_df if self.adjustment else math.inf

    def compute_test_df(self, gradients: Floats) -> float:
        """Return the `residual_df` of a joint Wald test of `gradients` @ parameters."""
        compute_df = self.adjustment.compute_df if self.adjustment else None
        return compute_df(gradients) if compute_df and len(gradients) else self.residual_df

    def compute_critical_value(self, level: float, df: float | None = None) -> float:
        """Return the multiple of a standard error that gives two-sided Wald limits at confidence `level`.

        `df` defaults to `residual_df`.
        """
        df = df or self.residual_df
        return compute_critical_z(level) if math.isinf(df) else float(-stdtrit(df, (1 - level) / 2))

    @cached_property
    def response(self) -> Response:
        return build_response(self.link, self.class_count)

    @property
    def slope_classes(self) -> range:
        """The `outcome_class` of each distinct set of slopes."""
        return range(1, self.class_count)

    @cached_property
    def layout(self) -> tuple[Parameter, ...]:
        return tuple(
            Parameter(ParameterRole.INTERCEPT if column is None else ParameterRole.SLOPE, code, column)
            for code in self.slope_classes
            for column in (None, *range(len(self.basis.center)))
        )

    @property
    def degrees_of_freedom(self) -> int:
        """The number of estimated coefficients, as in R's `logLik`."""
        return int(np.isfinite(self.coef).sum())

    @property
    def equation_parameters(self) -> Floats:
        """B in the solver's basis, with shape (equations, basis.size)."""
        return self.parameters

    @property
    def equation_factor(self) -> Floats | None:
        """R, where R @ R.T is the covariance of the flattened `equation_parameters`."""
        return self.covariance_factor

    @cached_property
    def equation_coef(self) -> Floats:
        """B in the data's units, with shape (equations, 1 + columns) and 0 for a redundant column."""
        return self.basis.to_coefficients(self.equation_parameters)

    @property
    def equation_intercepts(self) -> Floats:
        return self.equation_coef[:, 0]

    @property
    def equation_slopes(self) -> Floats:
        return self.equation_coef[:, 1:]

    @cached_property
    def covariance(self) -> Floats:
        """The covariance of the flattened coefficients; NaN where the standard errors are NaN."""
        if self.covariance_factor is None:
            return np.full((self.coef.size, self.coef.size), np.nan)
        covariance_factor = self.coefficient_matrix @ self.covariance_factor
        covariance_factor[np.isnan(self.coef.ravel())] = np.nan
        with np.errstate(over="ignore"):
            covariance: Floats = covariance_factor @ covariance_factor.T
        return covariance

    @cached_property
    def coefficient_matrix(self) -> Floats:
        """The matrix that turns the flattened parameters into the flattened coefficients."""
        return np.kron(np.eye(self.class_count - 1), self.basis.coefficient_matrix)

    def get_slope_indices(self, columns: Sequence[int]) -> Ints:
        """Return the flat coefficient indices of the non-aliased, zero-based `columns`."""
        retained = np.array(sorted(set(columns).difference(self.aliased)), dtype=np.intp)
        return (np.arange(0, self.coef.size, self.coef.shape[-1])[:, None] + retained + 1).ravel()

    def build_likelihood(self, rows: BlockedRows) -> Likelihood:
        """Return this model's log-likelihood on `rows`, in the coordinates of an unpenalised `optimum`."""
        return build_likelihood(rows, self.link)

    def build_objective(self, data: TrainingData) -> Objective:
        """Return the log-likelihood of `data` that `optimum` maximizes, for constrained refits."""
        return self.build_likelihood(data.independent_rows)

    @property
    def objective_coefficient_matrix(self) -> Floats:
        """The `coefficient_matrix` of the parameters of `optimum`, which may include nuisance parameters."""
        return self.coefficient_matrix

    def adjust_start(self, start: InitialState) -> InitialState:
        """Return a start near `start` from which the optimiser reaches a constrained maximum."""
        return start

    def count_independent_columns(self, data: TrainingData) -> int:
        """Return the `basis.size` that a fit of this kind to `data` would have."""
        return data.independent_rows.basis.size

    def read_offset(self, x: Floats | Predictors, rows: slice) -> Floats | float:
        """Return what this model adds to z in `rows` of `x`, besides its coefficients."""
        return 0.0

    def compute_linear_predictor(self, x: Floats | Predictors) -> Floats:
        """Return z for each row of `x`, with shape (rows, equations)."""
        return self._map_blocks(x, self.class_count - 1, lambda z, _: z).T

    def predict_probabilities(self, x: Floats | Predictors) -> Floats:
        """Return the probabilities for each row of `x`, with shape (rows, classes)."""
        response = self.response
        return self._map_blocks(x, self.class_count, lambda z, _: response.compute_probabilities(z)).T

    def predict_interval(self, x: Floats | Predictors, level: float = 0.95) -> tuple[Floats, Floats, Floats]:
        """Return probabilities and Wald limits (NaN under a penalty), each with shape (rows, classes)."""
        if self.equation_factor is None:
            p = self.predict_probabilities(x)
            return p, np.full_like(p, np.nan), np.full_like(p, np.nan)
        margin_factor = self.compute_critical_value(level) * self.equation_factor

        def compute_limits(z: Floats, block: Floats) -> Floats:
            def compute_margin(weights: Floats | None) -> Floats:
                gradient = (
                    block if weights is None else (weights[:, None] * block).reshape(len(margin_factor), -1)
                )
                return np.sqrt(compute_squared_norms(margin_factor.T @ gradient))

            limits = self.response.compute_limits(z, compute_margin)
            return limits.reshape(3 * self.class_count, -1)

        p, low, high = (
            part.T for part in np.split(self._map_blocks(x, 3 * self.class_count, compute_limits), 3)
        )
        return p, low, high

    def _map_blocks(
        self, x: Floats | Predictors, output_count: int, function: Callable[[Floats, Floats], Floats]
    ) -> Floats:
        results = np.empty((output_count, x.shape[0]))

        def fill_span(span: slice) -> None:
            block = self.basis.read_rows(x, span)
            results[:, span] = function(self.equation_parameters @ block + self.read_offset(x, span), block)

        with np.errstate(all="ignore"):  # A row with a missing value gets NaN.
            parallel_map(fill_span, split_row_spans(x.shape[0], self.equation_coef.size))
        return results


def to_coefficient_factor(basis: Basis, equation_factor: Floats) -> Floats:
    """Convert a model's `equation_factor` to the covariance factor of its flattened `equation_coef`."""
    coefficients = basis.to_coefficients(equation_factor.T.reshape(-1, basis.size))
    return coefficients.reshape(equation_factor.shape[1], -1).T
