"""The flags that set `ReadOptions`."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from dataclasses import replace

from logitgui.analysis.options import list_named_columns
from logitgui.analysis.spec import ModelSpec
from logitgui.core.formatting import quote_name
from logitgui.core.messages import InputError
from logitgui.data.dataset import DECIMAL_MARKS, SEPARATORS, Dataset, ReadDiagnostic, ReadOptions
from logitgui.data.reading import read_file

_DAY_FIRST = {"day-first": True, "month-first": False}
_MAX_HEADER_ROW = 2**31 - 1
_MIN_FIRST_YEAR, _MAX_FIRST_YEAR = 1500, 2100


def _parse_header_row(text: str) -> int:
    with suppress(ValueError):
        if 0 <= (row := int(text)) <= _MAX_HEADER_ROW:
            return row
    raise ArgumentTypeError(f"must be a row number from 0 to {_MAX_HEADER_ROW:,}; got {text!r}")


def add_reading_flags(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading the file", "Each is detected from the file unless given.")
    add = group.add_argument
    add("--sheet", metavar="NAME", help="the workbook's sheet (default: the first visible table)")
    add("--encoding", metavar="NAME", help="such as utf-8, utf-16 or cp1252")
    add("--separator", metavar="SEP", help=f"{', '.join(SEPARATORS)}, or the character itself")
    add("--decimal", choices=[*DECIMAL_MARKS, *DECIMAL_MARKS.values()], metavar="MARK", help="point or comma")
    header_help = "the row with the column names; 0 if there is none"
    add("--header-row", type=_parse_header_row, metavar="N", help=header_help)
    add("--dates", choices=_DAY_FIRST, help="how to read a date such as 01/02/2024")
    add("--keep-all-rows", action="store_true", help="keep rows that look like totals, notes or units")
    add("--pad-rows", action="store_true", help="fill rows that have too few cells with blanks")
    for flag, help_text in {
        "--as-numbers": "read as numbers or dates, counting any word as missing",
        "--as-text": "read as categories, spelled as in the file",
        "--exact-spelling": "keep Yes, yes and YES apart",
    }.items():
        add(flag, nargs="+", action="extend", default=[], metavar="COL", help=help_text)
    add(
        "--not-missing",
        nargs=2,
        action="append",
        default=[],
        metavar=("COL", "VALUE"),
        help="read a word such as NA as a category, or a code such as 999 as a real value",
    )
    add(
        "--first-year",
        nargs=2,
        action="append",
        default=[],
        metavar=("COL", "YEAR"),
        help="two-digit years run from YEAR to YEAR + 99",
    )
    add("--unweighted", action="store_true", help="do not use the weights that an SPSS file declares")


def _parse_first_year(text: str) -> int:
    if not (text.isdecimal() and len(text) == 4 and _MIN_FIRST_YEAR <= int(text) <= _MAX_FIRST_YEAR):
        raise InputError(
            f"--first-year needs a year from {_MIN_FIRST_YEAR} to {_MAX_FIRST_YEAR}; got {quote_name(text)}."
        )
    return int(text)


def apply_declared_weights(spec: ModelSpec, dataset: Dataset, flags: Namespace) -> ModelSpec:
    """Return `spec` with the weights that the file declares, unless `flags` set others or use that column."""
    name = dataset.declared_weights
    if (
        name is None
        or flags.unweighted
        or spec.weights
        or spec.sampling_weights
        or name in list_named_columns(spec)
    ):
        return spec
    return replace(spec, weights=name)


def build_read_options(flags: Namespace) -> ReadOptions:
    separator = "\t" if flags.separator == r"\t" else flags.separator
    return ReadOptions(
        encoding=flags.encoding,
        separator=SEPARATORS.get(separator, separator),
        decimal=DECIMAL_MARKS.get(flags.decimal, flags.decimal),
        header_row=flags.header_row,
        sheet=flags.sheet,
        day_first=_DAY_FIRST.get(flags.dates),
        keep_all_rows=flags.keep_all_rows,
        pad_rows=flags.pad_rows,
        as_numbers=tuple(flags.as_numbers),
        as_text=tuple(flags.as_text),
        exact_spelling=tuple(flags.exact_spelling),
        not_missing=tuple((column, text) for column, text in flags.not_missing),
        first_years=tuple((column, _parse_first_year(text)) for column, text in flags.first_year),
    )


def read_dataset(flags: Namespace) -> Dataset:
    """Read `flags.file`. A flag for an absent column only warns, as one command may serve several files."""
    dataset = read_file(flags.file, build_read_options(flags))
    flagged_columns = [
        *flags.as_numbers,
        *flags.as_text,
        *flags.exact_spelling,
        *dict(flags.not_missing),
        *dict(flags.first_year),
    ]
    diagnostics = (
        ReadDiagnostic(
            "no-such-column", f"There is no column named {quote_name(name)}, so its reading flag did nothing."
        )
        for name in dict.fromkeys(flagged_columns)
        if name not in dataset.table
    )
    return replace(dataset, diagnostics=(*diagnostics, *dataset.diagnostics))
