"""The model checks, each as a verdict with a chart and a table."""

from collections.abc import Callable, Sequence

from logitgui.analysis.analysis import Analysis, cache_per_analysis
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.checks.status import CheckNotApplicableError, CheckStatus
from logitgui.core.formatting import format_list
from logitgui.core.progress import iterate_with_progress
from logitgui.report.checks import collinearity, events, influence, linearity, proportional_odds, residuals
from logitgui.report.checks.check import CheckReport
from logitgui.report.content import ColumnHeading, TextTable

__all__ = ["CHECKS", "CheckReport", "build_verdicts_table", "format_checks_headline", "run_all_checks"]

CHECKS: dict[str, Callable[[Analysis], CheckReport]] = {
    check.NAME: check.describe_check
    for check in (collinearity, linearity, residuals, influence, events, proportional_odds)
}
_REQUIRED_CAPABILITIES = {proportional_odds.NAME: Capability.CLASS_ORDER}  # Without it, a check is omitted.
_RESIDUAL_CHECKS = linearity.NAME, residuals.NAME, proportional_odds.NAME
_INDEPENDENCE_CHECKS = *_RESIDUAL_CHECKS, influence.NAME


def _describe_dependence(check_name: str) -> str:
    advice = " A spline of a predictor gives a test that allows for it." * (check_name == linearity.NAME)
    return f"This check assumes a simple sample of independent rows, unlike the study design.{advice}"


@cache_per_analysis
def run_all_checks(analysis: Analysis) -> tuple[CheckReport, ...]:
    def run_check(name: str) -> CheckReport:
        if name in _RESIDUAL_CHECKS and (cause := analysis.get_unsupported_reason(Capability.RESIDUALS)):
            return CheckReport(name, CheckStatus.NOT_CHECKED, cause)
        if name in _INDEPENDENCE_CHECKS and (analysis.spec.cluster or analysis.spec.sampling_weights):
            return CheckReport(name, CheckStatus.NOT_CHECKED, _describe_dependence(name))
        if name == influence.NAME and analysis.spec.offset:
            return CheckReport(
                name, CheckStatus.NOT_CHECKED, "It is not computed for a model with an offset."
            )
        try:
            return CHECKS[name](analysis)
        except CheckNotApplicableError as reason:
            return CheckReport(name, CheckStatus.NOT_CHECKED, str(reason))

    omitted = {
        name for name, required in _REQUIRED_CAPABILITIES.items() if not analysis.has_capability(required)
    }
    return tuple(map(run_check, iterate_with_progress([name for name in CHECKS if name not in omitted])))


def format_checks_headline(checks: Sequence[CheckReport]) -> str:
    def format_names(status: CheckStatus) -> str:
        return format_list([check.name.lower() for check in checks if check.status is status])

    problems, cautions, skipped = map(
        format_names, (CheckStatus.PROBLEM, CheckStatus.CAUTION, CheckStatus.NOT_CHECKED)
    )
    parts = [
        problems and f"There is a problem with {problems}.",
        cautions and f"The checks advise caution on {cautions}.",
        "" if problems or cautions else "No check found a fault both clear and large enough to act on.",
        skipped and f"Not checked: {skipped}.",
    ]
    return " ".join(filter(None, parts))


def build_verdicts_table(checks: Sequence[CheckReport]) -> TextTable:
    headings = [ColumnHeading(name, numeric=False) for name in ("Check", "Result", "Verdict")]
    rows = [(check.name, check.status_name, f"{check.verdict} {check.advice}".strip()) for check in checks]
    return TextTable("Checks", headings, rows)
