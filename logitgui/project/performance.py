"""Saved state of the Performance page. The holdout split is part of ModelSpec."""

from dataclasses import dataclass

from logitgui.analysis.validation_plan import EMPTY_PLAN, ValidationPlan
from logitgui.core.invariants import check_invariant
from logitgui.stats.metrics.thresholds import DEFAULT_THRESHOLD, Payoffs
from logitgui.stats.splits import DEFAULT_FOLD_COUNT, MAX_FOLD_COUNT


@dataclass(frozen=True)
class PerformanceState:
    cross_validate: bool = True
    fold_count: int = DEFAULT_FOLD_COUNT
    threshold: float = DEFAULT_THRESHOLD  # Predictions use it too.
    required: float = 0.9  # The sensitivity or precision to reach.
    payoffs: Payoffs | None = None  # None until the user enters one.
    selected_class: str | None = None  # The softmax class whose curves are drawn.
    validation: ValidationPlan = EMPTY_PLAN  # The window sets it only without folds or a split.

    def __post_init__(self) -> None:
        check_invariant(
            2 <= self.fold_count <= MAX_FOLD_COUNT, f"fold_count must be from 2 to {MAX_FOLD_COUNT}"
        )
        check_invariant(0 <= self.threshold <= 1, f"threshold must be from 0 to 1, not {self.threshold}")
        check_invariant(0 <= self.required <= 1, f"required must be from 0 to 1, not {self.required}")

    @property
    def requested_fold_count(self) -> int | None:
        return self.fold_count if self.cross_validate else None
