"""Binned residual diagnostic: whether observed rates deviate from the fitted probabilities."""

from dataclasses import dataclass, replace

from logitgui.analysis.analysis import Analysis, cache_per_analysis, compute_fitted_probabilities
from logitgui.analysis.checks.status import (
    CheckNotApplicableError,
    CheckStatus,
    grade_lack_of_fit,
    refit_unpenalized,
)
from logitgui.analysis.dispersion import get_dispersion_factor, scale_lack_of_fit
from logitgui.core.progress import iterate_with_progress
from logitgui.stats.inference.lack_of_fit import BinnedResiduals, compute_binned_residuals

_SIGNIFICANCE = 0.01


@dataclass(frozen=True)
class ResidualPattern:
    outcome_class: int  # The reported class that is fitted worst.
    bins: BinnedResiduals
    status: CheckStatus
    is_shrinkage: bool = False  # The penalty causes the pattern.


def _find_worst_pattern(analysis: Analysis) -> ResidualPattern:
    cases, p = analysis.cases, compute_fitted_probabilities(analysis)
    bins_by_class = {
        code: compute_binned_residuals(p[:, code], (cases.y == code).astype(float), cases.weights)
        for code in iterate_with_progress(analysis.fit.response.reported_classes)
    }
    bins_by_class = {
        code: replace(
            bins,
            std_error=bins.std_error * get_dispersion_factor(analysis.fit) ** 0.5,
            lack_of_fit=scale_lack_of_fit(bins.lack_of_fit, analysis.fit),
        )
        for code, bins in bins_by_class.items()
    }
    tested = [code for code, bins in bins_by_class.items() if bins.lack_of_fit.test.df > 0]
    if not tested:
        raise CheckNotApplicableError(
            "There are too few cases with an uncertain outcome, or too few kinds of case, for three bins."
        )
    worst = min(
        tested,
        key=lambda code: (
            bins_by_class[code].lack_of_fit.test.p_value,
            -bins_by_class[code].lack_of_fit.size,
        ),
    )
    return ResidualPattern(
        worst,
        bins_by_class[worst],
        grade_lack_of_fit(bins_by_class[worst].lack_of_fit, len(tested), _SIGNIFICANCE),
    )


@cache_per_analysis
def check_residuals(analysis: Analysis) -> ResidualPattern:
    """Test the binned residuals, and attribute a pattern to shrinkage if the unpenalized fit has none."""
    pattern = _find_worst_pattern(analysis)
    if pattern.status is CheckStatus.GOOD or not analysis.fit.penalty:
        return pattern
    try:
        if _find_worst_pattern(refit_unpenalized(analysis)).status is not CheckStatus.GOOD:
            return pattern
    except CheckNotApplicableError:
        pass  # With this many terms, the fitted rows always lie beyond their shrunken probabilities.
    status = CheckStatus.GOOD if analysis.penalty_selection else CheckStatus.CAUTION
    return ResidualPattern(pattern.outcome_class, pattern.bins, status, is_shrinkage=True)
