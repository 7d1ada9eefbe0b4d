"""A fitted cumulative-link model and its predictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import override

import numpy as np

from logitgui.core.arrays import Floats, Ints
from logitgui.stats.links import LINK_FUNCTIONS
from logitgui.stats.model import FittedModel, Parameter, ParameterRole
from logitgui.stats.ordinal.likelihood import IntervalLoss, OrdinalLikelihood, compute_class_losses
from logitgui.stats.ordinal.response import CumulativeResponse
from logitgui.stats.solver.basis import Basis
from logitgui.stats.solver.rows import BlockedRows


def expand_transform(transform: Floats, cutpoint_count: int) -> Floats:
    """Convert a `transform` of (intercept, slopes) to the transform of (cutpoints, slopes).

    Each cutpoint acts as minus an intercept.
    """
    return np.block(
        [
            [np.eye(cutpoint_count), np.tile(-transform[0, 1:], (cutpoint_count, 1))],
            [np.zeros((len(transform) - 1, cutpoint_count)), transform[1:, 1:]],
        ]
    )


def build_coefficient_matrix(basis: Basis, class_count: int) -> Floats:
    """Return the matrix that turns parameters in `basis` into cutpoints and slopes in the data's units."""
    return expand_transform(basis.coefficient_matrix, class_count - 1)


@dataclass(frozen=True, eq=False)
class OrdinalFit(FittedModel):
    """A maximum-likelihood fit of P(y <= k) = F(cutpoint_k - slopes . x).

    `coef` and `std_error` are flat: the (classes - 1) cutpoints, then one slope for each predictor, NaN where
    it is redundant. There is no intercept. `parameters` has the same layout in the solver's basis, and
    `optimum` holds their offset from the null model. Standard errors come from the observed information.

    Equation k is z = slopes . x - cutpoint_k. `inference.influence` does not accept this fit.
    """

    @property
    def cutpoints(self) -> Floats:
        return self.coef[: self.class_count - 1]

    @property
    def slopes(self) -> Floats:
        """For the logit link, exp(slope) is the odds ratio of a higher class."""
        return self.coef[self.class_count - 1 :]

    @cached_property
    @override
    def response(self) -> CumulativeResponse:
        return CumulativeResponse(self.link, self.parameters[: self.class_count - 1])

    @property
    @override
    def slope_classes(self) -> range:
        return range(1, 2)

    @cached_property
    @override
    def layout(self) -> tuple[Parameter, ...]:
        return (
            *(Parameter(ParameterRole.THRESHOLD, code) for code in range(1, self.class_count)),
            *(Parameter(ParameterRole.SLOPE, 1, column) for column in range(len(self.slopes))),
        )

    @cached_property
    @override
    def equation_parameters(self) -> Floats:
        return self._expand_to_equations(self.parameters)

    @cached_property
    @override
    def equation_factor(self) -> Floats:
        assert self.covariance_factor is not None
        return self._expand_to_equations(self.covariance_factor).reshape(-1, len(self.parameters))

    def _expand_to_equations(self, values: Floats) -> Floats:
        """Convert the first axis of `values`, laid out as `parameters`, to axes (equations, basis.size)."""
        cutpoints, slopes = np.split(values, [self.class_count - 1])
        return np.array([(-cutpoint, *slopes) for cutpoint in cutpoints])

    @cached_property
    @override
    def coefficient_matrix(self) -> Floats:
        return build_coefficient_matrix(self.basis, self.class_count)

    @override
    def get_slope_indices(self, columns: Sequence[int]) -> Ints:
        return super().get_slope_indices(columns) + (self.class_count - 2)

    @override
    def build_likelihood(self, rows: BlockedRows) -> OrdinalLikelihood:
        return OrdinalLikelihood(rows, self.link)

    def compute_centered_predictor(self, block: Floats) -> Floats:
        """Return z for a `block` in the fit's basis, on the scale of the cutpoints in `parameters`."""
        z: Floats = self.parameters[self.class_count - 1 :].dot(block[1:])
        return z

    def compute_class_losses(self, block: Floats) -> list[IntervalLoss]:
        """Return each class's -log probability, with its derivatives, for a `block` in the fit's basis."""
        cutpoints = self.parameters[: self.class_count - 1]
        return compute_class_losses(
            LINK_FUNCTIONS[self.link], cutpoints, self.compute_centered_predictor(block)
        )
