"""Read a file or pasted cells into a typed table."""

import io
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from logitgui.core.formatting import quote_name
from logitgui.core.messages import InputError
from logitgui.data.dataset import (
    DEFAULT_READ_OPTIONS,
    STATISTICAL_FORMATS,
    Dataset,
    DetectedReadOptions,
    FileFormat,
    ReadDiagnostic,
    ReadOptions,
    attach_detected_options,
)
from logitgui.data.deduplication import reuse_unchanged_columns
from logitgui.data.formats.delimited import read_delimited
from logitgui.data.formats.format_detection import detect_file_format, get_suffix_format
from logitgui.data.limits import MAX_FILE_BYTES, check_bytes
from logitgui.data.parsing.cells import CellGrid
from logitgui.data.parsing.column_conversion import convert_columns
from logitgui.data.parsing.spellings import normalize_text
from logitgui.data.parsing.trimming import drop_sum_row, trim_grid
from logitgui.data.table import CategoricalColumn
from logitgui.data.transforms.appending import append_dataset
from logitgui.data.transforms.pipeline import apply_steps, replay_steps
lazy from logitgui.data.formats.parquet import read_parquet
lazy from logitgui.data.formats.statistical import read_statistical
lazy from logitgui.data.formats.workbook import read_workbook

PASTED_NAME = "Pasted cells"


def read_file(path: Path | str, options: ReadOptions = DEFAULT_READ_OPTIONS) -> Dataset:
    """Read the table at `path`. Raise InputError, with the file name and the cause, if that fails."""
    return _read_dataset(Path(path), options, None)


def read_prediction_file(path: Path | str, training: Dataset, options: ReadOptions | None = None) -> Dataset:
    """Read new cases with the types, levels and missing-value tokens of `training`, preserving row positions.

    The layout is detected again, because the file may come from another program. The steps of `training`
    are replayed.
    """
    cases = _read_matching_file(path, apply_steps(training, ()), options)
    # Only the model's data can have steps, so a suspected missing code is a warning here.
    diagnostics = (
        replace(item, is_blocking=False) if item.missing_codes else item for item in cases.diagnostics
    )
    return replay_steps(replace(cases, diagnostics=tuple(diagnostics)), training)


def append_files(dataset: Dataset, paths: Iterable[Path | str]) -> Dataset:
    """Return `dataset` with the rows of `paths` after its own, and its steps applied to all of them."""
    combined = apply_steps(dataset, ())
    for path in paths:
        combined = append_dataset(combined, _read_matching_file(path, combined, None, is_appended=True))
    return apply_steps(combined, dataset.steps)


def _read_matching_file(
    path: Path | str, training: Dataset, options: ReadOptions | None, *, is_appended: bool = False
) -> Dataset:
    if options is None:
        training_options = training.options
        # A statistical file declares its own encoding.
        training_format = training.detected.format if training.detected else None
        is_text = not {training_format, get_suffix_format(Path(path))} & STATISTICAL_FORMATS
        options = ReadOptions(
            encoding=training_options.encoding if is_text else None,
            day_first=training_options.day_first,
            pad_rows=training_options.pad_rows,
            as_text=tuple(
                column.name for column in training.table.columns if isinstance(column, CategoricalColumn)
            ),
            exact_spelling=training_options.exact_spelling,
            not_missing=training_options.not_missing,
            first_years=training_options.first_years,
        )
        if is_appended:  # Every answer about a column also holds for its further rows.
            column_options: dict[str, Any] = {
                name: value for name, value in vars(training_options).items() if isinstance(value, tuple)
            }
            column_options["as_text"] = options.as_text
            options = replace(options, **column_options)
        elif str(Path(path).resolve()) == training.path:
            options = replace(training_options, as_text=options.as_text)
    return _read_dataset(Path(path), options, training)


def read_pasted_cells(text: str, options: ReadOptions = DEFAULT_READ_OPTIONS) -> Dataset:
    """Read delimited clipboard `text`. Raise InputError if it holds no table."""
    with _translate_read_errors("the pasted cells"):
        if not text.strip():
            raise InputError("the clipboard holds no text. Copy some cells, with their column names.")
        file = io.BytesIO(text.encode(errors="replace"))
        grid = read_delimited(file, options, ())
        grid = replace(grid, detected=replace(grid.detected, format=FileFormat.PASTED, encoding=None))
        return replace(_build_dataset(grid, PASTED_NAME, options, None), pasted=text)


def reload_dataset(dataset: Dataset, options: ReadOptions) -> Dataset:
    """Read the sources of `dataset` again with `options` and apply its steps, sharing unchanged columns."""
    appended_paths = [file.path for file in dataset.appended if file.path]
    if (dataset.pasted is None and dataset.path is None) or len(appended_paths) < len(dataset.appended):
        raise InputError(f"{dataset.name} has no source file in this project, so it cannot be read again.")
    if dataset.pasted is not None:
        current = read_pasted_cells(dataset.pasted, options)
    else:
        current = replace(read_file(str(dataset.path), options), name=dataset.name)
    current = reuse_unchanged_columns(append_files(current, appended_paths), apply_steps(dataset, ()))
    return reuse_unchanged_columns(apply_steps(current, dataset.steps), dataset) if dataset.steps else current


@contextmanager
def _translate_read_errors(name: str) -> Iterator[None]:
    """Re-raise failures as InputError("Could not read `name`: cause"). Readers supply only the cause."""
    try:
        yield
    except InputError as error:
        error.args = (f"Could not read {name}: {error}",)
        raise
    except FileNotFoundError:
        raise InputError(f"Could not read {name}: there is no such file.") from None
    except PermissionError:
        raise InputError(
            f"Could not read {name}: it is locked by another program, or you have no permission to open it."
        ) from None
    except OSError as error:
        raise InputError(f"Could not read {name}: {(error.strerror or str(error)).lower()}.") from None
    except MemoryError:
        raise InputError(f"Could not read {name}: it does not fit in this computer's memory.") from None


def _read_dataset(path: Path, options: ReadOptions, training: Dataset | None) -> Dataset:
    with _translate_read_errors(path.name or str(path)):
        if path.exists() and not path.is_file():
            raise InputError("it is a directory." if path.is_dir() else "it is not a regular file.")
        check_bytes(path.stat().st_size, MAX_FILE_BYTES)
        grid = _check_suffix(path, _read_grid(path, options, training.table.names if training else ()))
        return replace(_build_dataset(grid, path.name, options, training), path=str(path.resolve()))


def _read_grid(path: Path, options: ReadOptions, known_names: Collection[str]) -> CellGrid:
    with path.open("rb") as file:
        head = file.read(256)
        file.seek(0)
        match file_format := detect_file_format(path, head):
            case FileFormat.TEXT:
                with attach_detected_options(DetectedReadOptions()):
                    return read_delimited(file, options, known_names)
            case FileFormat.WORKBOOK:
                return read_workbook(file, options, known_names)
            case FileFormat.PARQUET:
                if not find_spec("pyarrow"):
                    raise InputError(
                        "Parquet files need the optional pyarrow package. Install it with pip install "
                        "pyarrow, or save the table as CSV."
                    )
                return read_parquet(file)
            case _:
                return read_statistical(path, file_format, head, options)


def _check_suffix(path: Path, grid: CellGrid) -> CellGrid:
    """Return `grid`, with a diagnostic if the extension of `path` contradicts its format."""
    actual = grid.detected.format
    if get_suffix_format(path) in (None, actual):
        return grid
    if actual is FileFormat.TEXT and (len(grid.columns) < 2 or grid.detected.separator == " "):
        raise InputError(f"its extension is {path.suffix}, but it is not a workbook.")
    text = f"{quote_name(path.name)} was read as a {actual} file, which does not match its extension."
    return replace(grid, diagnostics=(ReadDiagnostic("mislabelled", text), *grid.diagnostics))


def _build_dataset(grid: CellGrid, name: str, options: ReadOptions, training: Dataset | None) -> Dataset:
    with attach_detected_options(grid.detected):
        grid = trim_grid(grid, options, keep_gaps=training is not None)
    if training:
        grid = replace(grid, names=_match_training_names(grid.names, training.table.names))
    dataset = convert_columns(grid, name, options, training)
    if trimmed := drop_sum_row(grid, dataset.table, options):
        return convert_columns(trimmed, name, options, training)
    return dataset


def _match_training_names(names: tuple[str, ...], known_names: tuple[str, ...]) -> tuple[str, ...]:
    """Match `names` to `known_names` ignoring case (AGE to age), where that is unambiguous."""
    unmatched = {normalize_text(name).casefold(): name for name in known_names if name not in names}
    return tuple(name if name in known_names else unmatched.pop(name.casefold(), name) for name in names)
