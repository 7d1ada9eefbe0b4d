"""Helpers for the file-reading tests."""

import math
import struct

import pandas as pd
import pyreadstat

from logitgui.data.formats import blocks, delimited
from logitgui.data.table import CategoricalColumn


def to_column_lists(dataset):
    """Return each column as a list: numbers as floats, labels and dates as text, and None where missing."""
    return {column.name: _to_list(column) for column in dataset.table.columns}


def _to_list(column):
    if isinstance(column, CategoricalColumn) or column.is_date:
        return [column.get_text(row) or None for row in range(len(column))]
    return [None if math.isnan(value) else value for value in column.values.tolist()]


def get_diagnostic_kinds(dataset):
    return [diagnostic.kind for diagnostic in dataset.diagnostics]


def force_block_reading(monkeypatch, block_bytes):
    """Make even a tiny file use the block reader, with blocks of `block_bytes`."""
    monkeypatch.setattr(delimited, "SMALL_FILE_BYTES", 0)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", block_bytes)


def write_weighted_sav(path):
    """Write an SPSS file weighted by `n`. The odds of `y` are 1/3 where `x` is 0, and 2 where it is 1."""
    frame = pd.DataFrame({"note": "a" * 20, "x": [0, 0, 1, 1], "n": [30, 10, 10, 20], "y": [0, 1, 0, 1]})
    pyreadstat.write_sav(frame, path, column_labels=["A note", "", "Count", ""], missing_ranges={"x": [9]})
    content = bytearray(path.read_bytes())
    struct.pack_into("<i", content, 76, 5)  # The weight's record: three for the string, then x and n.
    path.write_bytes(content)
    return path
