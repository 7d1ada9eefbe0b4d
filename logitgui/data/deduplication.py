"""Reuse the unchanged parts of a dataset that was read again, so that memory holds one copy of them."""

from collections.abc import Iterable
from dataclasses import fields, is_dataclass, replace

import numpy as np

from logitgui.core.progress import check_cancelled
from logitgui.data.dataset import Dataset
from logitgui.data.table import Column, Table


def reuse_unchanged_columns(current: Dataset, previous: Dataset) -> Dataset:
    """Return `current` with each column that is unchanged from `previous` replaced by that object."""
    return replace(
        current,
        table=Table(_reuse_columns(current.table.columns, previous.table.columns)),
        unreadable=_reuse_columns(current.unreadable, previous.unreadable),
    )


def _reuse_columns[C: Column](current: Iterable[C], previous: Iterable[C]) -> tuple[C, ...]:
    by_name = {column.name: column for column in previous}
    return tuple(by_name[new.name] if _is_equal(new, by_name.get(new.name)) else new for new in current)


def _is_equal(first: object, second: object) -> bool:
    """Compare by value. Arrays compare bitwise, so NaN equals NaN and -0.0 differs from 0.0."""
    if type(first) is not type(second):
        return False
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
        check_cancelled()
        bits = f"u{first.itemsize}"
        return first.dtype == second.dtype and np.array_equal(first.view(bits), second.view(bits))
    if is_dataclass(first):
        names = (field.name for field in fields(first))
        return all(_is_equal(getattr(first, name), getattr(second, name)) for name in names)
    return first == second
