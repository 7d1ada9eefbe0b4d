"""Read columns of decimal, American or fractional prices as decimal prices."""

import math

import numpy as np

from logitgui.betting.parsing import detect_format, parse_offer
from logitgui.core.arrays import Floats
from logitgui.core.formatting import quote_name
from logitgui.core.messages import InputError
from logitgui.core.progress import check_cancelled
from logitgui.data.table import CategoricalColumn, Column

_MIN_AMERICAN_MAGNITUDE = 100
_CONTEXT_LEVEL_COUNT = 20


def read_decimal_prices(column: Column) -> Floats:
    """Return `column` as decimal prices, NaN where missing or impossible. Raise InputError for dates.

    Numbers are American prices if most have a magnitude of at least 100.
    """
    if isinstance(column, CategoricalColumn):
        return _parse_price_texts(column)
    if column.is_date:
        raise InputError(f"{quote_name(column.name)} was read as dates. If it holds prices, read it as text.")
    values = column.values
    is_line = np.abs(values) >= _MIN_AMERICAN_MAGNITUDE
    if 2 * np.count_nonzero(is_line) > np.count_nonzero(~column.missing & (values != 0)):
        lines = np.where(is_line, values, np.nan)
        values = 1 + np.where(lines > 0, lines / 100, -100 / lines)
    return np.where((values > 1) & np.isfinite(values), values, np.nan)


def _parse_price_texts(column: CategoricalColumn) -> Floats:
    context = column.levels[:_CONTEXT_LEVEL_COUNT]

    def parse_level(text: str) -> float:
        check_cancelled()
        try:
            return parse_offer(text, detect_format(text, context)).decimal
        except InputError:
            return math.nan

    prices: Floats = np.array([*map(parse_level, column.levels), math.nan])
    return prices[column.codes]
