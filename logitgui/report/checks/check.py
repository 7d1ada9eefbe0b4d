"""The displayed result of one model check."""

from collections.abc import Sequence
from dataclasses import dataclass

from logitgui.analysis.checks.status import CheckStatus
from logitgui.core.messages import SuggestedFix
from logitgui.report.chart import Chart
from logitgui.report.content import TextTable

STATUS_NAMES = {
    CheckStatus.GOOD: "Fine",
    CheckStatus.CAUTION: "Caution",
    CheckStatus.PROBLEM: "Problem",
    CheckStatus.NOT_CHECKED: "Not checked",
}


@dataclass(frozen=True, eq=False)
class CheckReport:
    name: str
    status: CheckStatus
    verdict: str
    chart: Chart | None = None  # None, like the table, if the check does not apply.
    table: TextTable | None = None
    advice: str = ""  # The recommended action, if the check failed.
    fixes: Sequence[SuggestedFix] = ()
    is_borderline: bool = False  # The status is GOOD, although an unadjusted p-value is below 0.05.

    @property
    def status_name(self) -> str:
        return "Borderline" if self.is_borderline else STATUS_NAMES[self.status]
