"""Read a Parquet file, if the optional pyarrow is installed."""

from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np
import pyarrow as arrow
from pyarrow import parquet

from logitgui.core.formatting import MAX_SAFE_INTEGER
from logitgui.core.messages import InputError
from logitgui.core.progress import iterate_with_progress
from logitgui.data.dataset import DetectedReadOptions, FileFormat
from logitgui.data.formats.stored_values import widen_floats
from logitgui.data.limits import check_shape
from logitgui.data.parsing.cells import CellGrid, Cells, build_column, format_cell
from logitgui.data.parsing.header import ROW_NAMES
from logitgui.data.table import MAX_DECIMALS


def read_parquet(file: BinaryIO) -> CellGrid:
    """Return the cells of `file`. Raise InputError if it is not valid Parquet."""
    try:
        source = parquet.ParquetFile(file)
        check_shape(source.metadata.num_rows, source.metadata.num_columns)
        table = source.read()
        columns = tuple(_convert_column(column) for column in iterate_with_progress(table.columns))
    except (arrow.ArrowException, OSError) as error:
        cause = str(error).strip(". ")
        raise InputError(f"it is damaged, truncated or not Parquet data ({cause}).") from None
    names = tuple(ROW_NAMES if name == "__index_level_0__" else name for name in table.column_names)
    return CellGrid(names, columns, DetectedReadOptions(FileFormat.PARQUET), np.arange(table.num_rows) + 1)


def _convert_column(column: Any) -> Cells:
    column_type = column.type
    if isinstance(column_type, arrow.BaseExtensionType):  # Such as UUID, which has no dictionary encoding.
        return build_column(column.to_pylist())
    is_float, is_decimal = arrow.types.is_floating(column_type), arrow.types.is_decimal(column_type)
    if is_float or is_decimal or arrow.types.is_integer(column_type):
        is_narrow = is_float and column_type.bit_width < 64
        numbers = (
            widen_floats(column.to_numpy())
            if is_narrow
            else column.cast(arrow.float64(), safe=False).to_numpy()
        )
        is_lossy = np.isinf(numbers) if is_float else np.abs(numbers) > MAX_SAFE_INTEGER
        if is_lossy.any():
            return build_column(column.cast(arrow.string()).to_pylist())
        scale = column_type.scale if is_decimal else 0
        if not 0 < scale <= MAX_DECIMALS:
            return Cells.from_numbers(numbers)
        # The direct cast from a decimal is not correctly rounded.
        numbers = column.cast(arrow.string()).cast(arrow.float64()).to_numpy()
        return replace(Cells.from_numbers(numbers), decimals=scale)
    if arrow.types.is_nested(column_type) or arrow.types.is_null(column_type):
        return build_column(column.to_pylist())
    declared = arrow.types.is_dictionary(column_type)
    encoded = (column if declared else column.dictionary_encode()).combine_chunks()
    texts = _format_values(encoded.dictionary)
    codes = encoded.indices.cast(arrow.int32()).fill_null(-1).to_numpy()
    return Cells(codes, texts, declared=declared).take_rows(slice(None))


def _format_values(values: Any) -> list[str]:
    """Return the texts of `values`. Arrow formats those that Python rejects, such as the year 10000."""
    try:
        return [format_cell(value) for value in values.to_pylist()]
    except OverflowError, ValueError:
        return [format_cell(value) for value in values.cast(arrow.string()).to_pylist()]
