"""How one column enters a model."""

from dataclasses import dataclass
from enum import StrEnum


class CodingKind(StrEnum):
    AUTOMATIC = "automatic"  # Numeric or categorical, as the column was read.
    LOGARITHM = "logarithm"
    CATEGORICAL = "categorical"
    SPLINE = "spline"


@dataclass(frozen=True)
class ColumnCoding:
    """The coding of `column`. A column read as text is categorical whatever its `kind`."""

    column: str
    kind: CodingKind = CodingKind.AUTOMATIC
    reference: str | None = None  # A level, or a spline's reference value. None: the first, or the median.
    level_order: tuple[str, ...] = ()  # These levels come first; the others keep their order.
    knot_count: int | None = None  # None unless `kind` is SPLINE.

    def __post_init__(self) -> None:
        if self.kind is not CodingKind.SPLINE:  # A canonical form, so that equal codings compare equal.
            object.__setattr__(self, "knot_count", None)
