"""Status grades and the simplified refits that the diagnostics use."""

from dataclasses import replace
from enum import StrEnum

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.refit import get_side_fit
from logitgui.core.messages import InputError
from logitgui.stats.inference.lack_of_fit import LackOfFitResult
from logitgui.stats.options import FitMethod


class CheckStatus(StrEnum):
    GOOD = "good"
    CAUTION = "caution"
    PROBLEM = "problem"
    NOT_CHECKED = "not-checked"


class CheckNotApplicableError(Exception):
    """The check does not apply to this model. The message gives the reason."""


def grade_statistic(statistic: float, caution_threshold: float, problem_threshold: float) -> CheckStatus:
    """Grade a `statistic` for which larger values are worse."""
    return (
        CheckStatus.PROBLEM
        if statistic > problem_threshold
        else CheckStatus.CAUTION
        if statistic > caution_threshold
        else CheckStatus.GOOD
    )


def grade_lack_of_fit(lack_of_fit: LackOfFitResult, test_count: int, significance: float) -> CheckStatus:
    """Grade `lack_of_fit` by its effect size and its p-value, Bonferroni-adjusted for `test_count` tests."""
    p_value = lack_of_fit.test.p_value * test_count
    if p_value < 0.001 and lack_of_fit.size > 0.2:
        return CheckStatus.PROBLEM
    return CheckStatus.CAUTION if p_value < significance and lack_of_fit.size > 0.1 else CheckStatus.GOOD


def refit_unpenalized(analysis: Analysis, *, include_products: bool = True) -> Analysis:
    """Refit the same rows without a penalty, whose shrinkage would look like misspecification."""
    spec = analysis.spec if include_products else replace(analysis.spec, interactions=(), degree=1)
    if not analysis.fit.penalty:
        return get_side_fit(analysis, spec)
    reason = "It needs a fit without the penalty, and there are too few cases for so many terms."
    if (
        analysis.design.column_count
        >= analysis.cases.case_count - analysis.cases.compute_class_sizes(analysis.fit.class_count).max()
    ):
        raise CheckNotApplicableError(reason)
    try:
        return get_side_fit(analysis, replace(spec, method=FitMethod.AUTO))
    except InputError as error:
        raise CheckNotApplicableError(reason) from error
