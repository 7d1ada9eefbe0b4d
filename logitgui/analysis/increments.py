"""The increment in each numeric predictor that an odds ratio is stated for."""

from collections.abc import Container
from dataclasses import dataclass, replace
from enum import StrEnum
from math import floor, inf, log, log10, prod

from logitgui.core.invariants import check_invariant
from logitgui.data.design import Design
from logitgui.data.terms.encoder import TermEncoder

# An increment of 1 is uninformative for a predictor with a narrower range or a larger SD.
_MIN_UNIT_RANGE, _MAX_UNIT_SD = 2, 50
DOUBLING = log(2)


def compute_round_increment(variable: TermEncoder) -> float:
    """Return the default step on the model scale: a doubling for a logarithm, the gap between two values,
    the power of ten below the SD for a very large or small scale, and else 1.
    """
    if (numeric := variable.numeric) is None:
        return 1
    if numeric.log_transformed:
        return DOUBLING
    summary = numeric.summary
    if summary.two_valued:
        return float(f"{summary.high - summary.low:.15g}") or 1
    if summary.high - summary.low >= _MIN_UNIT_RANGE and summary.sd < _MAX_UNIT_SD:
        return 1
    return float(f"1e{floor(log10(summary.sd))}") if 0 < summary.sd < inf else 1


class IncrementKind(StrEnum):
    ROUND = "round"
    UNIT = "unit"
    SD = "sd"
    STEP = "step"


@dataclass(frozen=True)
class PredictorIncrements:
    kind: IncrementKind = IncrementKind.ROUND
    custom: tuple[tuple[str, float], ...] = ()  # (column, increment), for IncrementKind.STEP.

    def __post_init__(self) -> None:
        check_invariant(all(0 < increment < inf for _, increment in self.custom), "a step must be above zero")

    def get_increment(self, variable: TermEncoder) -> float:
        """Return the increment on the model scale. A two-valued predictor has no meaningful SD and uses 1."""
        if variable.numeric is None or self.kind is IncrementKind.UNIT:
            return 1
        if self.kind is IncrementKind.ROUND:
            return compute_round_increment(variable)
        if self.kind is IncrementKind.STEP:
            return dict(self.custom).get(variable.name, 1)
        return variable.continuous.summary.sd if variable.continuous else 1

    def get_column_increment(self, design: Design, column: int) -> float:
        return prod(
            self.get_increment(design.variables[component.variable])
            for component in design.columns[column].components
        )

    def without_columns(self, names: Container[str]) -> PredictorIncrements:
        return replace(self, custom=tuple(pair for pair in self.custom if pair[0] not in names))


ROUND_INCREMENTS = PredictorIncrements()
UNIT_INCREMENTS = PredictorIncrements(IncrementKind.UNIT)
