"""The minimum sample size for developing a binary risk model (Riley and others, 2019)."""

import math

_TARGET_SHRINKAGE = 0.9
_MAX_NAGELKERKE_OPTIMISM = 0.05
_PREVALENCE_MARGIN = 0.05
_DEFAULT_NAGELKERKE = 0.15  # Riley's advice when there is no estimate.


def _compute_null_log_loss(prevalence: float) -> float:
    return -prevalence * math.log(prevalence) - (1 - prevalence) * math.log1p(-prevalence)


def estimate_cox_snell(log_loss: float, prevalence: float, case_count: float, parameter_count: int) -> float:
    """Return the Cox-Snell R² of a fit with mean `log_loss`, times van Houwelingen's shrinkage factor.

    If the fit is no better than chance, return the value that corresponds to a Nagelkerke R² of 0.15.
    """
    null_log_loss = _compute_null_log_loss(prevalence)
    chi_square = 2 * case_count * (null_log_loss - log_loss)
    if chi_square <= parameter_count:
        return -_DEFAULT_NAGELKERKE * math.expm1(-2 * null_log_loss)
    return -math.expm1(-chi_square / case_count) * (1 - parameter_count / chi_square)


def compute_required_sample_size(cox_snell: float, prevalence: float, parameter_count: int) -> int:
    """Return the smallest size that meets all three criteria. `parameter_count` excludes the intercept."""
    max_cox_snell = -math.expm1(-2 * _compute_null_log_loss(prevalence))
    shrinkage = max(_TARGET_SHRINKAGE, cox_snell / (cox_snell + _MAX_NAGELKERKE_OPTIMISM * max_cox_snell))
    shrinkage_size = parameter_count / ((shrinkage - 1) * math.log1p(-cox_snell / shrinkage))
    return math.ceil(max(shrinkage_size, (1.96 / _PREVALENCE_MARGIN) ** 2 * prevalence * (1 - prevalence)))
