"""Select the data source of an exported script.

The script reads the original file if one `read_csv` call, verified here, reproduces the fitted table.
Anything else (a workbook, dates, 12%, a footer, a changed file) uses a cleaned copy.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from logitgui.analysis.analysis import Analysis
from logitgui.core.progress import check_cancelled
from logitgui.data.dataset import Dataset, FileFormat
from logitgui.data.escaping import escape_formula
from logitgui.data.table import CategoricalColumn, NumericColumn, Table
from logitgui.report.exports.export import DataCopy, to_single_line

_CHUNK_CELLS = 50_000
_CHUNK_BYTES = 1 << 18
_R_ENCODING_PATTERN = re.compile(r"utf-8|cp125\d")


@dataclass(frozen=True)
class ScriptDataSource:
    """Delimited text with a header.

    Columns are selected by index, as reading may have changed their names.
    """

    file: str | DataCopy
    column_indices: dict[str, int]  # In the file's order.
    text_columns: tuple[str, ...]
    separator: str = ","
    decimal: str = "."
    encoding: str = "utf-8"
    skipped_row_count: int = 1
    missing: tuple[str, ...] = ("",)
    replacements: tuple[tuple[str, dict[str, str]], ...] = ()  # Per column, the level for each variant.

    @property
    def copy(self) -> DataCopy | None:
        return self.file if isinstance(self.file, DataCopy) else None

    def build_pandas_options(self) -> dict[str, Any]:
        return {
            "sep": self.separator,
            "decimal": self.decimal,
            "encoding": self.encoding,
            "skiprows": self.skipped_row_count,
            "header": None,
            "usecols": list(self.column_indices.values()),
            "names": list(self.column_indices),
            "index_col": False,
            "dtype": {name: "str" if name in self.text_columns else "float" for name in self.column_indices},
            "na_values": list(self.missing),
            "keep_default_na": False,
        }


def select_data_source(analysis: Analysis, table: Table) -> ScriptDataSource:
    source_names = analysis.dataset.unprepared_table.names
    needs_copy = analysis.held_out or analysis.dataset.appended or not set(table.names) <= set(source_names)
    original = None if needs_copy else _build_original_source(analysis.dataset, table)
    return original or _build_copy_source(analysis.dataset.name, table)


def _get_text_columns(table: Table) -> dict[str, CategoricalColumn]:
    return {column.name: column for column in table.columns if isinstance(column, CategoricalColumn)}


def _build_copy_source(name: str, table: Table) -> ScriptDataSource:
    columns = [
        replace(original, name=to_single_line(original.name))
        if isinstance(original, CategoricalColumn)
        else NumericColumn(to_single_line(original.name), original.values)  # Dates as days.
        for original in table.columns
    ]
    escaped_levels = {
        name: {escape_formula(level): level for level in column.levels if escape_formula(level) != level}
        for name, column in _get_text_columns(table).items()
    }
    return ScriptDataSource(
        DataCopy.from_table(name, Table(tuple(columns))),
        {name: index for index, name in enumerate(table.names)},
        tuple(escaped_levels),
        replacements=tuple((name, spellings) for name, spellings in escaped_levels.items() if spellings),
    )


def _build_original_source(dataset: Dataset, table: Table) -> ScriptDataSource | None:
    detected = dataset.detected
    if not (dataset.path and detected and detected.format is FileFormat.TEXT and detected.header_row):
        return None
    if not (
        detected.separator
        and detected.separator != " "
        and _R_ENCODING_PATTERN.fullmatch(detected.encoding or "")
    ):
        return None
    source = ScriptDataSource(
        dataset.path,
        {name: dataset.unprepared_table.names.index(name) for name in table.names},
        tuple(_get_text_columns(table)),
        detected.separator,
        detected.decimal or ".",
        detected.encoding or "",
        detected.header_row,
    )
    try:
        if not Path(dataset.path).is_file() or not _has_plain_quotes(Path(dataset.path), detected.separator):
            return None
        source = _with_replacements(source, table)
        return source if _reproduces_table(source, table) else None
    except OSError, ValueError, IndexError:  # Missing, unparsable, or longer than it was.
        return None


def _has_plain_quotes(path: Path, separator: str) -> bool:
    """Return whether every quote encloses a whole cell on one line. Only then do R and pandas agree."""
    mark = re.escape(separator)
    enclosed = re.compile(rf'(?<![^{mark}\n\xbf])"(?:[^"\n]|"")*+"(?![^{mark}\n])')  # BF ends a BOM.
    with path.open(encoding="latin-1") as file:
        while text := "".join(file.readlines(_CHUNK_BYTES)):
            check_cancelled()
            if '"' in text and '"' in enclosed.sub("", text):
                return False
    return True


def _iterate_chunks(source: ScriptDataSource, **options: Any) -> Iterator[pd.DataFrame]:
    chunk_row_count = max(1, _CHUNK_CELLS // len(source.column_indices))
    with pd.read_csv(
        str(source.file), chunksize=chunk_row_count, **source.build_pandas_options() | options
    ) as blocks:
        for block in blocks:
            check_cancelled()
            yield block


def _with_replacements(source: ScriptDataSource, table: Table) -> ScriptDataSource:
    """Infer the missing-value markers and merged level variants by comparing the file with `table`."""
    missing = {""}
    replacements: dict[str, dict[str, str]] = {name: {} for name in source.text_columns}
    for block in _iterate_chunks(source, dtype=object, na_filter=False):
        rows = block.index.to_numpy()
        for column in table.columns:
            texts = block[column.name].to_numpy()
            missing.update(texts[column.missing[rows]])
            if isinstance(column, CategoricalColumn):
                for text, code in dict(zip(texts, column.codes[rows].tolist(), strict=True)).items():
                    if code >= 0 and text != column.levels[code]:
                        replacements[column.name][text] = column.levels[code]
    changed = tuple((name, spellings) for name, spellings in replacements.items() if spellings)
    return replace(source, missing=tuple(sorted(missing)), replacements=changed)


def _reproduces_table(source: ScriptDataSource, table: Table) -> bool:
    """Return whether reading `source` as the script does reproduces `table`."""
    replacements, row_count = dict(source.replacements), 0
    levels = {name: pd.Index(column.levels) for name, column in _get_text_columns(table).items()}
    for block in _iterate_chunks(source):
        rows = block.index.to_numpy()
        row_count += len(rows)
        for column in table.columns:
            cells = block[column.name]
            if isinstance(column, CategoricalColumn):
                codes = levels[column.name].get_indexer(
                    pd.Index(cells.replace(replacements.get(column.name, {})))
                )
                is_same = np.array_equal(codes, column.codes[rows])
            else:
                is_same = np.array_equal(cells, column.values[rows], equal_nan=True)
            if not is_same:
                return False
    return row_count == table.row_count
