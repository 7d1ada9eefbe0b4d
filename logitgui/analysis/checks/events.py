"""Whether the rarest class has enough cases for the number of terms."""

from dataclasses import dataclass

import numpy as np

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.checks.influence import check_influence
from logitgui.analysis.checks.status import CheckNotApplicableError, CheckStatus
from logitgui.core.arrays import Floats
from logitgui.stats.model import ParameterRole

RECOMMENDED_EVENTS_PER_TERM, MIN_EVENTS_PER_TERM = 10, 5


@dataclass(frozen=True, eq=False)
class EventsPerTerm:
    class_names: tuple[str, ...]  # Of the classes, or of the groups of them that the family counts.
    class_phrases: tuple[str, ...]
    class_sizes: Floats
    term_count: float  # Per equation, without the intercept. A penalized term counts as less than 1.

    @property
    def rarest_class(self) -> int:
        return int(self.class_sizes.argmin())

    @property
    def ratio(self) -> float:
        return float(self.class_sizes.min() / self.term_count)

    @property
    def status(self) -> CheckStatus:
        if self.ratio >= RECOMMENDED_EVENTS_PER_TERM:
            return CheckStatus.GOOD
        return CheckStatus.CAUTION if self.ratio >= MIN_EVENTS_PER_TERM else CheckStatus.PROBLEM


def check_events_per_term(analysis: Analysis) -> EventsPerTerm:
    model = analysis.fit
    parameter_count = check_influence(analysis).parameter_count if model.penalty else model.degrees_of_freedom
    intercept_count = sum(parameter.role is not ParameterRole.SLOPE for parameter in model.layout)
    intercept_count += analysis.has_capability(Capability.GROUP_EFFECTS)  # The SD of the intercepts.
    term_count = (parameter_count - intercept_count) / len(model.slope_classes)
    if term_count < 0.01:
        raise CheckNotApplicableError("No term is left in the model but the intercept.")
    class_sizes = analysis.cases.compute_class_sizes(len(analysis.outcome.classes))
    class_sizes = analysis.family.get_informative_class_sizes(model, class_sizes)
    names, phrases, sizes = zip(
        *analysis.family.count_limiting_cases(analysis.outcome, class_sizes), strict=True
    )
    return EventsPerTerm(names, phrases, np.array(sizes), term_count)
