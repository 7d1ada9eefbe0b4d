"""A table with its read options, the detected options and the read diagnostics."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import StrEnum
from shlex import join

from logitgui.core.invariants import check_invariant
from logitgui.core.messages import InputError, Notice, SuggestedFix
from logitgui.data.table import CategoricalColumn, NumericColumn, Table
from logitgui.data.transforms.steps import MissingCodes, Step, expand_dependencies, find_step

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
DECIMAL_MARKS = {"point": ".", "comma": ","}
SEPARATOR_NAMES = {mark: name for name, mark in SEPARATORS.items()}
NO_HEADER = 0


class FileFormat(StrEnum):
    TEXT = "text"
    PASTED = "pasted cells"
    WORKBOOK = "workbook"
    SPSS = "SPSS"
    STATA = "Stata"
    SAS = "SAS"
    PARQUET = "Parquet"


STATISTICAL_FORMATS = frozenset({FileFormat.SPSS, FileFormat.STATA, FileFormat.SAS})
SUFFIXES = {
    FileFormat.TEXT: (".csv", ".tsv", ".txt", ".tab", ".dat"),
    FileFormat.WORKBOOK: (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    FileFormat.SPSS: (".sav", ".zsav"),
    FileFormat.STATA: (".dta",),
    FileFormat.SAS: (".sas7bdat", ".xpt"),
    FileFormat.PARQUET: (".parquet",),
}
DATA_SUFFIXES = tuple(suffix for suffixes in SUFFIXES.values() for suffix in suffixes)


@dataclass(frozen=True)
class ReadOptions:
    """The user's read options. None means detect the option from the file."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None  # Counted from 1, or NO_HEADER.
    sheet: str | None = None
    day_first: bool | None = None
    keep_all_rows: bool = False  # Totals, footers and rows of units stay in the table.
    pad_rows: bool = False  # Rows with too few cells are filled with blanks.
    as_numbers: tuple[str, ...] = ()  # Columns in which non-numeric text is missing.
    as_text: tuple[str, ...] = ()
    exact_spelling: tuple[str, ...] = ()  # Columns in which Yes and yes are distinct.
    not_missing: tuple[tuple[str, str], ...] = ()  # (column, text)
    first_years: tuple[tuple[str, int], ...] = ()  # (column, the start of the century of its two-digit years)

    def with_type(self, column: str, *, text: bool) -> ReadOptions:
        """Return the options with `column` forced to categories if `text`, otherwise to numbers."""
        numbers = tuple(name for name in self.as_numbers if name != column)
        texts = tuple(name for name in self.as_text if name != column)
        if text:
            return replace(self, as_numbers=numbers, as_text=(*texts, column))
        return replace(self, as_numbers=(*numbers, column), as_text=texts)


DEFAULT_READ_OPTIONS = ReadOptions()


@dataclass(frozen=True)
class DetectedReadOptions:
    """The options that were used to read a file. None means not applicable."""

    format: FileFormat = FileFormat.TEXT
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    day_first: bool | None = None
    percent_columns: tuple[str, ...] = ()  # Written with % signs, so that 12% became 12.
    first_rows: tuple[str, ...] = ()  # Row previews, for choosing another header.
    tick_columns: tuple[str, ...] = ()  # A tick became Yes, and a blank No.
    duration_columns: tuple[str, ...] = ()  # Written as times, which became seconds.
    minutes_first_columns: tuple[str, ...] = ()  # 12:30 is minutes and seconds, not hours and minutes.
    weight_column: str | None = None  # Declared by the file. A new model starts with it as its weights.


class ReadError(InputError):
    """A read failure that other options might fix. `detected` holds the options detected before it."""

    def __init__(self, error: InputError, detected: DetectedReadOptions) -> None:
        super().__init__(str(error), *error.fixes)
        self.detected = detected


@contextmanager
def attach_detected_options(detected: DetectedReadOptions) -> Iterator[None]:
    """Re-raise any InputError as a ReadError that carries `detected`."""
    try:
        yield
    except InputError as error:
        raise ReadError(error, detected) from None


@dataclass(frozen=True)
class ReadAlternative:
    """Alternative read options, and the command-line flag that selects them."""

    label: str
    options: ReadOptions
    flag: str

    @property
    def fix(self) -> SuggestedFix:
        return SuggestedFix(self.label, self.options, self.flag)


@dataclass(frozen=True)
class ReadDiagnostic:
    """A diagnostic about `column`, or about the whole file if `column` is None."""

    kind: str
    text: str
    alternatives: tuple[ReadAlternative, ...] = ()
    column: str | None = None
    is_blocking: bool = False  # The column is unusable until an alternative is selected.
    excerpt: str = ""  # Cells of a row that is not in the table. Never exported: they can hold names.
    missing_codes: tuple[str, ...] = ()  # A step that makes these missing also resolves the diagnostic.

    @property
    def notice(self) -> Notice:
        fixes = [alternative.fix for alternative in self.alternatives]
        if self.column is not None and self.missing_codes and self.is_blocking:
            flag = join(["--missing", self.column, *self.missing_codes])
            fixes.insert(
                0, SuggestedFix("Count as missing", MissingCodes(self.column, self.missing_codes), flag)
            )
        return Notice(self.kind, self.text, tuple(fixes))

    def is_resolved(self, steps: Sequence[Step]) -> bool:
        """Return whether `steps` declare all of `missing_codes` missing."""
        step = find_step(steps, MissingCodes, self.column) if self.column and self.missing_codes else None
        return step is not None and {*map(_normalize_code, self.missing_codes)} <= {
            *map(_normalize_code, step.codes)
        }


def _normalize_code(text: str) -> float | str:
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        return text


@dataclass(frozen=True, eq=False)
class AppendedFile:
    """A further file, whose rows follow those of the dataset's own."""

    name: str
    path: str | None
    row_count: int


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table with its source, its read options, its diagnostics and the steps that prepared it."""

    table: Table
    name: str
    path: str | None = None
    options: ReadOptions = DEFAULT_READ_OPTIONS
    detected: DetectedReadOptions | None = None  # None for a generated table.
    diagnostics: tuple[ReadDiagnostic, ...] = ()
    unreadable: tuple[CategoricalColumn, ...] = ()  # Unparsed text in numeric or date columns.
    pasted: str | None = None  # Kept so that pasted cells can be read again with other options.
    steps: tuple[Step, ...] = ()  # Already applied to `table`.
    source_table: Table | None = None  # The table before `steps`. None if there are none.
    appended: tuple[AppendedFile, ...] = ()
    source_column: str | None = None  # Names the file of each row, if any is appended.

    def __post_init__(self) -> None:
        columns = (*self.table.columns, *(self.source_table.columns if self.source_table else ()))
        lengths = {len(column) for column in (*columns, *self.unreadable)}
        check_invariant(len(lengths) <= 1, "columns must have equal lengths")
        check_invariant(len(self.table.names) == len(self.table.columns), "column names must be unique")
        is_finite = all(column.is_finite for column in columns if isinstance(column, NumericColumn))
        check_invariant(is_finite, "a value is infinite")

    @property
    def unprepared_table(self) -> Table:
        return self.source_table or self.table

    @property
    def unresolved_diagnostics(self) -> list[ReadDiagnostic]:
        return [diagnostic for diagnostic in self.diagnostics if not diagnostic.is_resolved(self.steps)]

    @property
    def declared_weights(self) -> str | None:
        """The column that the file declares as its weights, if any."""
        return self.detected.weight_column if self.detected else None

    @property
    def source_paths(self) -> list[str]:
        """The files that the rows were read from."""
        return [path for path in (self.path, *(file.path for file in self.appended)) if path]

    def get_unreadable_text(self, column: str, row: int) -> str:
        """Return the original text of a cell that failed to parse as a number or date, otherwise ""."""
        return next((unparsed.get_text(row) for unparsed in self.unreadable if unparsed.name == column), "")


def collect_read_notices(
    dataset: Dataset, columns_in_use: Collection[str], *, include_excerpts: bool = False
) -> tuple[Notice, ...]:
    """Return the notices about the file and `columns_in_use`, blocking ones first.

    `include_excerpts` appends the cells of excluded rows. It is for display only, never for an export.
    """
    notices, columns_in_use = [], expand_dependencies(dataset.steps, list(columns_in_use))
    for diagnostic in sorted(
        dataset.unresolved_diagnostics, key=lambda diagnostic: not diagnostic.is_blocking
    ):
        if diagnostic.column is None or diagnostic.column in columns_in_use:
            if include_excerpts and diagnostic.excerpt:
                text = f"{diagnostic.text.removesuffix('.')}: {diagnostic.excerpt}."
                diagnostic = replace(diagnostic, text=text)
            notices.append(diagnostic.notice)
    return tuple(notices)


def check_unambiguous(dataset: Dataset, columns_in_use: Collection[str]) -> None:
    """Raise InputError if any of `columns_in_use` has a blocking diagnostic, or an input that has one."""
    columns_in_use = expand_dependencies(dataset.steps, list(columns_in_use))
    for diagnostic in dataset.unresolved_diagnostics:
        if diagnostic.is_blocking and diagnostic.column in columns_in_use:
            raise InputError(diagnostic.text, *diagnostic.notice.fixes)
