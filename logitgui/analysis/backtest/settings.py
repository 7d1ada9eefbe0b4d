"""The columns that a back-test reads, besides the model's."""

from dataclasses import dataclass

from logitgui.core.invariants import check_invariant

DEFAULT_MIN_TRAINING_ROWS = 200

type PriceColumns = tuple[tuple[str, str], ...]  # (class, column name)


@dataclass(frozen=True)
class BacktestSettings:
    """None selects the columns that the data suggests."""

    time: str | None = None
    prices: PriceColumns | None = None
    closing_prices: PriceColumns | None = None
    min_training_rows: int = DEFAULT_MIN_TRAINING_ROWS

    def __post_init__(self) -> None:
        check_invariant(self.min_training_rows >= 1, "min_training_rows must be at least 1")
