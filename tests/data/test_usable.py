import numpy as np
import pytest

from logitgui.data.table import CategoricalColumn, NumericColumn
from logitgui.data.usable import get_unusable_reason

SEQUENCE = np.arange(100.0)


@pytest.mark.parametrize(
    ("column", "reason"),
    [
        (NumericColumn("x", np.full(5, np.nan)), "empty"),
        (NumericColumn("x", np.array([np.nan, 2, 2])), "constant"),
        (CategoricalColumn("x", np.array([0, -1, 0]), ("a",)), "constant"),
        (NumericColumn("PassengerId", SEQUENCE), "an identifier"),
        (NumericColumn("patient", SEQUENCE), "an identifier"),
        (CategoricalColumn("x", np.arange(100), tuple(f"T{n}" for n in range(100))), "an identifier"),
        (CategoricalColumn("x", np.arange(100), tuple(f"it took {n} days" for n in range(100))), "free text"),
        (NumericColumn("dose", SEQUENCE), None),
        (NumericColumn("paid", SEQUENCE), None),
        (NumericColumn("index", SEQUENCE / 7), None),
        (NumericColumn("clinic_id", SEQUENCE % 3), None),
        (NumericColumn("x", np.r_[np.zeros(20_000), 1]), None),
        (CategoricalColumn("x", np.arange(100) % 30, tuple(map(str, range(30)))), None),
    ],
)
def test_unusable_reason(column, reason):
    assert get_unusable_reason(column) == reason
