"""Read a dataset's price columns as decimal prices."""

from collections.abc import Sequence

import numpy as np

from logitgui.core.arrays import Floats
from logitgui.data.dataset import Dataset
from logitgui.data.price_columns import read_decimal_prices


def read_prices(dataset: Dataset, names: Sequence[str]) -> Floats:
    """Return columns `names` as decimal prices of shape (rows, columns), NaN if missing or impossible."""
    return np.column_stack([_read_price_column(dataset, name) for name in names])


def _read_price_column(dataset: Dataset, name: str) -> Floats:
    column = dataset.table[name]
    prices = read_decimal_prices(column)
    for unparsed in dataset.unreadable:  # Such as EVEN among moneylines.
        if unparsed.name == name:
            prices = np.where(column.missing, read_decimal_prices(unparsed), prices)
    return prices
