"""The validation methods other than random folds and splits."""

from dataclasses import dataclass

from logitgui.core.invariants import check_invariant
from logitgui.data.conditions import Condition
from logitgui.data.dataset import Dataset

DEFAULT_RESAMPLE_COUNT = 200
MIN_RESAMPLE_COUNT = 10
MAX_RESAMPLE_COUNT = 100_000


@dataclass(frozen=True)
class ValidationPlan:
    """Each field that is not None requests one method. The plots follow the first of them."""

    external_data: Dataset | None = None
    test_condition: Condition | None = None  # Matching rows are predicted by a fit to the other rows.
    resample_count: int | None = None

    def __post_init__(self) -> None:
        check_invariant(
            self.resample_count is None or MIN_RESAMPLE_COUNT <= self.resample_count <= MAX_RESAMPLE_COUNT,
            f"resample_count must be from {MIN_RESAMPLE_COUNT} to {MAX_RESAMPLE_COUNT}",
        )


EMPTY_PLAN = ValidationPlan()
