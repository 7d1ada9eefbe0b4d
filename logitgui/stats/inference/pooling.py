"""Rubin's rules, with the degrees of freedom of Barnard and Rubin."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from logitgui.core.arrays import Floats
from logitgui.stats.model import FittedModel

ADJUSTMENT_NAME = "multiple imputation"


@dataclass(frozen=True, eq=False)
class PooledVariance:
    """Factors R of the parameters' covariance R @ R.T: all of it, and the part that missing values add."""

    total_factor: Floats
    between_factor: Floats  # One column for each imputation.
    complete_df: float

    def compute_missing_fraction(self, gradients: Floats) -> float:
        """Return the mean share of variance due to missing values, over the rows of `gradients`."""
        total, between = gradients @ self.total_factor, gradients @ self.between_factor
        norms = np.hypot.reduce(total, axis=1, keepdims=True)
        if not (np.isfinite(norms).all() and norms.all()):
            return 0.0
        whitened = np.linalg.lstsq(total / norms, between / norms)[0]
        return float(np.square(whitened).sum() / len(gradients))

    def compute_df(self, gradients: Floats) -> float:
        """Return the denominator degrees of freedom of a Wald test of `gradients` @ parameters."""
        fraction, df = self.compute_missing_fraction(gradients), self.complete_df
        observed_df = (df + 1) / (df + 3) * df * (1 - fraction)
        between_df = max(len(gradients), 1) * (self.between_factor.shape[1] - 1)
        return float(1 / (fraction**2 / between_df + 1 / observed_df))

    def compute_missing_information(self, gradient: Floats) -> float:
        """Return the fraction of missing information about `gradient` @ parameters, as `mice` defines it."""
        fraction = self.compute_missing_fraction(gradient[None])
        return fraction + (1 - fraction) * 2 / (self.compute_df(gradient[None]) + 3)


def pool_models(models: Sequence[FittedModel], case_count: float) -> tuple[FittedModel, PooledVariance]:
    """Pool two or more unpenalised `models` that have the same columns and the same aliased ones.

    The result is in the basis of the first, and has the mean log-likelihood. Its `residual_df` is the least
    of any coefficient, for results that do not compute their own.
    """
    first, count = models[0], len(models)
    is_estimated = np.isfinite(first.coef).ravel()
    draws, within_factors = [], []
    for model in models:
        assert model.covariance_factor is not None
        transform = np.linalg.solve(
            first.coefficient_matrix[is_estimated], model.coefficient_matrix[is_estimated]
        )
        draws.append(transform @ model.parameters.ravel())
        within_factors.append(transform @ model.covariance_factor / np.sqrt(count))
    parameters = np.mean(draws, axis=0)
    between_factor = (np.array(draws) - parameters).T * np.sqrt((1 + 1 / count) / (count - 1))
    total_factor = np.linalg.qr(np.hstack([*within_factors, between_factor]).T, mode="r").T
    variance = PooledVariance(total_factor, between_factor, max(case_count - first.degrees_of_freedom, 1))
    df = np.array([variance.compute_df(row[None]) for row in first.coefficient_matrix])
    pooled = replace(
        first,
        coef=np.mean([model.coef for model in models], axis=0),
        parameters=np.reshape(parameters, first.parameters.shape),
        log_likelihood=float(np.mean([model.log_likelihood for model in models])),
        separation=next((model.separation for model in models if model.separation), None),
    )
    adjusted = pooled.with_covariance(
        total_factor, ADJUSTMENT_NAME, float(df.min()), df.reshape(first.coef.shape), variance.compute_df
    )
    return adjusted, variance
