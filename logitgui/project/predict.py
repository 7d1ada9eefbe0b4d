"""Saved state of the Predict page."""

import math
from dataclasses import dataclass, replace

from logitgui.core.invariants import check_invariant
from logitgui.data.dataset import Dataset


@dataclass(frozen=True)
class PredictState:
    """The what-if form shows a typical value for each predictor that has no entry."""

    numbers: tuple[tuple[str, float], ...] = ()
    levels: tuple[tuple[str, str], ...] = ()
    selected_class: str | None = None  # The softmax class shown. None: the most probable.
    cases: Dataset | None = None  # The file to score. None: the loaded data.

    def __post_init__(self) -> None:
        check_invariant(all(math.isfinite(value) for _, value in self.numbers), "numbers must be finite")

    @property
    def entries(self) -> dict[str, float | str]:
        return {**dict(self.numbers), **dict(self.levels)}

    def with_entry(self, name: str, entry: float | str) -> PredictState:
        entries = {**self.entries, name: entry}.items()
        return replace(
            self,
            numbers=tuple((key, value) for key, value in entries if not isinstance(value, str)),
            levels=tuple((key, value) for key, value in entries if isinstance(value, str)),
        )
