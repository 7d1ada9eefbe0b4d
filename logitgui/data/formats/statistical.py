"""Read SPSS, Stata and SAS files, with their value labels and declared missing codes."""

import io
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyreadstat

from logitgui.core.arrays import Ints
from logitgui.core.formatting import quote_name
from logitgui.core.messages import InputError
from logitgui.core.progress import check_cancelled
from logitgui.data.dataset import DetectedReadOptions, FileFormat, ReadDiagnostic, ReadOptions
from logitgui.data.formats.decoding import normalize_encoding_name
from logitgui.data.formats.format_detection import SAS_TRANSPORT
from logitgui.data.formats.spss_weight import find_weight_column
from logitgui.data.formats.stored_values import convert_time_values, widen_floats
from logitgui.data.limits import check_shape
from logitgui.data.parsing.cells import CellGrid, Cells, build_column, format_cell
from logitgui.data.parsing.missing_codes import find_missing_codes, is_conventional_code
from logitgui.data.parsing.spellings import normalize_text
from logitgui.data.parsing.text_index import remap_codes
from logitgui.data.table import NumericColumn

_LIBRARY_ERRORS = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError)
# Python's canonical names that iconv does not know, even with hyphens for underscores.
_ICONV_NAMES = {
    "mac-roman": "MACINTOSH",
    "shift_jis": "SHIFT_JIS",
    "utf-16-le": "UTF-16LE",
    "utf-16-be": "UTF-16BE",
}


class _ProgressReader(io.BufferedReader):
    """Checks for cancellation on each read, the only point at which pyreadstat lets other threads run."""

    def __init__(self, path: Path) -> None:
        super().__init__(io.FileIO(path), 1 << 23)
        self._size, self._bytes_read = path.stat().st_size, 0

    def read(self, size: int | None = -1, /) -> bytes:
        content = super().read(size)
        self._bytes_read += len(content)
        check_cancelled(min(1, self._bytes_read / self._size))
        return content


def read_statistical(path: Path, file_format: FileFormat, head: bytes, options: ReadOptions) -> CellGrid:
    """Return the cells of the file at `path`, whose first bytes are `head`."""
    encoding = options.encoding and _get_iconv_name(options.encoding)
    read = partial(
        _select_reader(file_format, head),
        output_format="dict",
        encoding=encoding,
        disable_datetime_conversion=True,
    )
    try:
        with _ProgressReader(path) as file:
            _, metadata = read(file, metadataonly=True)
            check_shape(metadata.number_rows or 0, metadata.number_columns)
            file.seek(0)
            values, metadata = read(file)  # Declared missing codes arrive as blanks.
            is_spss = file_format is FileFormat.SPSS
            weight_column = find_weight_column(file, metadata.readstat_variable_types) if is_spss else None
    except _LIBRARY_ERRORS as error:
        check_cancelled()  # The library reports a cancelled read as a damaged file.
        cause = str(error).rstrip(".")
        if isinstance(error, UnicodeError) or re.search("encoding|character set", cause):
            raise InputError(f"its text could not be decoded ({cause}). Choose its encoding.") from None
        raise InputError(f"it is damaged, truncated or not {file_format} data ({cause}).") from None
    labels, diagnostics = dict(metadata.variable_value_labels), list[ReadDiagnostic]()
    if file_format is FileFormat.SAS:
        labels, diagnostics = _read_catalog_labels(path, metadata.variable_to_label, encoding)
    if weight_column:
        text = f"The file declares {quote_name(weight_column)} as its weights."
        diagnostics.append(ReadDiagnostic("declared-weights", text, column=weight_column))
    names, columns = tuple(values), list[Cells]()
    for name in names:
        cells = _convert_stored_values(build_column(values.pop(name)), name, metadata, file_format)
        cells = _apply_value_labels(cells, labels.get(name, {}), name in options.as_numbers)
        label = normalize_text(metadata.column_names_to_labels.get(name) or "")
        columns.append(replace(cells, label="" if label == name else label))
    rows = np.arange(len(columns[0]) if columns else 0) + 1
    detected = DetectedReadOptions(file_format, weight_column=weight_column)
    return CellGrid(names, tuple(columns), detected, rows, tuple(diagnostics))


def _get_iconv_name(encoding: str) -> str:
    name = normalize_encoding_name(encoding)
    return _ICONV_NAMES.get(name) or name.replace("_", "-").replace("iso8859", "iso-8859").upper()


def _convert_stored_values(cells: Cells, name: str, metadata: Any, file_format: FileFormat) -> Cells:
    if cells.numbers is None:
        return cells
    numbers = cells.numbers
    if metadata.readstat_variable_types[name] == "float":
        numbers = widen_floats(numbers.astype(np.float32))
        cells = replace(cells, numbers=numbers)
    times = convert_time_values(numbers, metadata.original_variable_types[name] or "", file_format)
    return cells if times is None else times


def _select_reader(file_format: FileFormat, head: bytes) -> Any:
    if file_format is FileFormat.SAS:
        return pyreadstat.read_xport if head.startswith(SAS_TRANSPORT) else pyreadstat.read_sas7bdat
    return pyreadstat.read_dta if file_format is FileFormat.STATA else pyreadstat.read_sav


def _read_catalog_labels(
    path: Path, format_names: Mapping[str, str], encoding: str | None
) -> tuple[dict[str, Mapping[Any, str]], list[ReadDiagnostic]]:
    """Return the value labels by column name. SAS stores them in a catalogue file beside the data."""
    catalogs = [path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")]
    if not (catalog := next(filter(Path.is_file, catalogs), None)):
        return {}, []
    try:
        formats = pyreadstat.read_sas7bcat(catalog, encoding=encoding)[1].value_labels
    except (*_LIBRARY_ERRORS, OSError):
        text = f"{quote_name(catalog.name)} could not be read, so the values have no labels."
        return {}, [ReadDiagnostic("labels-not-read", text)]
    by_name = {name.upper(): labels for name, labels in formats.items()}
    # A format's name cannot end in a digit, so any digits are its width.
    return {
        name: by_name.get(text.upper().rstrip("0123456789."), {}) for name, text in format_names.items()
    }, []


def _apply_value_labels(cells: Cells, labels: Mapping[Any, str], as_numbers: bool) -> Cells:
    """Return categories if most values have a label. One label, such as "99, refused", is not enough."""
    if not labels:
        return cells
    if cells.numbers is None:
        if not any(isinstance(value, str) for value in labels):  # Dates, whose labels name raw numbers.
            return cells
        order = sorted(range(len(cells.texts)), key=lambda code: cells.texts[code])
        codes = remap_codes(cells.codes, np.argsort(order))
        return _build_categories(codes, [cells.texts[code] for code in order], labels)
    values = np.unique(cells.numbers[~np.isnan(cells.numbers)])
    value_labels = {
        float(value): text
        for value, label in labels.items()
        if not isinstance(value, str) and (text := normalize_text(label))
    }
    responses = np.setdiff1d(values, find_missing_codes(values, value_labels))
    if 2 * np.count_nonzero(np.isin(responses, list(value_labels))) > len(responses) and not as_numbers:
        categories = _build_categories(
            NumericColumn("", cells.numbers).categorical.codes, values.tolist(), labels
        )
        # Every category has a label, and the spacing of nominal codes is arbitrary.
        missing_codes = find_missing_codes(
            values, [value for value in value_labels if value < 0 or is_conventional_code(value)]
        )
        outlying_levels = (
            normalize_text(categories.texts[index])
            for index in np.searchsorted(values, missing_codes).tolist()
        )
        return replace(categories, outlying_levels=tuple(outlying_levels))
    return replace(cells, value_labels=value_labels)


def _build_categories(codes: Ints, values: list[Any], labels: Mapping[Any, str]) -> Cells:
    texts = [labels.get(value, "").strip() or format_cell(value) for value in values]
    text_counts = Counter(texts)
    texts = [
        f"{text} ({format_cell(value)})" if text_counts[text] > 1 else text
        for text, value in zip(texts, values, strict=True)
    ]
    return Cells(codes, texts, declared=True)
