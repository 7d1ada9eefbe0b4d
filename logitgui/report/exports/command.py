"""The `logitgui fit` command that fits the same model."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.option_types import Flag
from logitgui.analysis.options import OPTIONS, format_changed_flags
from logitgui.analysis.request import ResultRequest
from logitgui.analysis.spec import ModelSpec
from logitgui.core.formatting import quote_name
from logitgui.core.messages import InputError
from logitgui.data.coding import CodingKind, ColumnCoding
from logitgui.data.dataset import DECIMAL_MARKS, SEPARATOR_NAMES, ReadOptions
from logitgui.data.parsing.missing_codes import list_suspected_codes
from logitgui.data.parsing.spellings import MISSING_LABELS
from logitgui.data.reading import append_files, read_file
from logitgui.data.table import CategoricalColumn, Column, NumericColumn, Table
from logitgui.data.terms import get_encoder_class
from logitgui.data.transforms.pipeline import select_input_columns, select_steps
from logitgui.data.transforms.steps import MissingCodes, Step, find_step
from logitgui.report.exports.export import DataCopy, Export
from logitgui.report.exports.script_plan import select_used_columns
from logitgui.report.sections import SECTIONS

_FLAG_PATTERN = re.compile(r"-(?!\d*\.?\d+\Z|\Z)")
# These flags accumulate when repeated, so that each argument can be written as --flag=argument.
_LIST_FLAGS = {"--as-numbers", "--as-text", "--exact-spelling"} | {
    option.flag for option in OPTIONS if option.get_parser_keywords().get("action") == "extend"
}


def export_command(analysis: Analysis, request: ResultRequest | None = None) -> Export:
    """Return the command for `analysis` and `request`. Raise InputError if no command can express them."""
    request = request or ResultRequest()
    dataset, used_columns = analysis.dataset, select_used_columns(analysis)
    steps = select_steps(dataset.steps, used_columns.names)
    used_columns = select_input_columns(dataset, used_columns.names)
    step_flags = [flag for step in steps for flag in step.format_flags()]
    appended = dataset.source_paths[1:]
    if dataset.path and _file_matches_table(Path(dataset.path), dataset.options, used_columns, appended):
        copy, file, options = None, dataset.path, dataset.options
        step_flags += [("--append", *appended)] if appended else []
        note = f"The command reads {Path(file).name} from where it is now."
    else:
        copy, options = _create_verified_copy(dataset.name, used_columns)
        file = copy.name
        note = (
            f"The command reads {file}, a copy of the model's columns that is saved beside it. Run it there."
        )
    options = _with_accepted_codes(options, used_columns, steps)
    spec = analysis.spec
    is_unweighted = copy is None and dataset.declared_weights and not (spec.weights or spec.sampling_weights)
    model_flags = format_changed_flags(_build_effective_spec(analysis), ModelSpec())
    result_flags = (flag for section in SECTIONS for flag in section.export_flags(request, analysis))
    flags = [
        *step_flags,
        *chain.from_iterable(model_flags.values()),
        *_iterate_reading_flags(options),
        *([("--unweighted",)] if is_unweighted else []),
        *result_flags,
    ]
    tokens = ["logitgui", "fit", file, *(token for flag in flags for token in _tokenize_flag(flag))]
    if os.name == "nt":
        return Export(
            format_powershell_command(tokens) + "\n", ".ps1", f"{note} It is quoted for PowerShell 7.", copy
        )
    return Export(shlex.join(tokens) + "\n", ".sh", note, copy)


def _with_accepted_codes(options: ReadOptions, table: Table, steps: Sequence[Step]) -> ReadOptions:
    """Return `options` that answer the question about each suspected missing code that the model keeps."""
    pairs = list(options.not_missing)
    for name, code in list_suspected_codes(table):
        step = find_step(steps, MissingCodes, name)
        pairs += [(name, code)] if step is None or code not in step.codes else []
    return replace(options, not_missing=tuple(dict.fromkeys(pairs)))


def format_powershell_command(tokens: list[str]) -> str:
    def quote_token(token: str) -> str:  # PowerShell takes curly quotes for straight ones.
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", token) + "'"

    return " ".join(token if re.fullmatch("[A-Za-z_-]+", token) else quote_token(token) for token in tokens)


def _are_columns_equal(first: Column, second: Column) -> bool:
    if isinstance(first, CategoricalColumn) and isinstance(second, CategoricalColumn):
        return first.levels == second.levels and np.array_equal(first.codes, second.codes)
    if isinstance(first, NumericColumn) and isinstance(second, NumericColumn):
        return np.array_equal(first.values, second.values, equal_nan=True)
    return False


def _file_matches_table(
    path: Path, options: ReadOptions, used_columns: Table, appended: Sequence[str] = ()
) -> bool:
    try:
        table = append_files(read_file(path, options), appended).table
        return table.row_count == used_columns.row_count and all(
            _are_columns_equal(column, table[column.name]) for column in used_columns.columns
        )
    except InputError:
        return False


def _create_verified_copy(name: str, used_columns: Table) -> tuple[DataCopy, ReadOptions]:
    """Return a verified CSV copy and its read options, for pasted data or a changed or missing file."""
    text_columns = [column for column in used_columns.columns if isinstance(column, CategoricalColumn)]
    options = ReadOptions(
        separator=",",
        decimal=".",
        header_row=1,
        keep_all_rows=True,
        as_text=tuple(column.name for column in text_columns),
        exact_spelling=tuple(column.name for column in text_columns),
        not_missing=tuple(
            (column.name, level)
            for column in text_columns
            for level in column.levels
            if level in MISSING_LABELS
        ),
    )
    copy = DataCopy.from_table(name, used_columns)
    with TemporaryDirectory() as temporary_directory:
        copy.save_to_directory(Path(temporary_directory))
        if not _file_matches_table(Path(temporary_directory, copy.name), options, used_columns):
            raise InputError(
                f"The command needs a file that reads as {quote_name(name)} does. There is none now, and "
                "a CSV copy would change its names or levels. Export the Python or R script instead."
            )
    return copy, options


def _tokenize_flag(flag: Flag) -> list[str]:
    name, *values = flag
    flag_like = [value for value in values if _FLAG_PATTERN.match(value) and " " not in value]
    if not flag_like:
        return list(flag)
    if len(values) == 1 or name in _LIST_FLAGS:
        return [f"{name}={value}" for value in values]
    raise InputError(
        f"The command line would take {quote_name(flag_like[0])} after {name} for a flag. "
        "Export the Python or R script instead."
    )


def _build_effective_spec(analysis: Analysis) -> ModelSpec:
    """Return the spec as fitted: with an explicit event, and without settings that had no effect."""
    spec, outcome = analysis.spec, analysis.outcome
    for condition in filter(None, (*spec.filters, spec.event_rule)):
        if condition.number is None and not condition.levels:
            raise InputError(f"The condition on {quote_name(condition.column)} names no level. Remove it.")
    codings = [_get_effective_coding(analysis, name) for name in spec.predictors or ()]
    if spec.trials or spec.event_rule:
        event_rule = None if spec.trials else spec.event_rule
        return replace(spec, event=None, event_rule=event_rule, codings=tuple(codings))
    outcome_coding = _get_effective_coding(analysis, spec.outcome)
    if outcome_coding.kind in (CodingKind.AUTOMATIC, CodingKind.CATEGORICAL):
        codings.append(replace(outcome_coding, reference=None) if outcome.event else outcome_coding)
    return replace(spec, event=outcome.event, codings=tuple(codings))


def _get_effective_coding(analysis: Analysis, name: str) -> ColumnCoding:
    coding = analysis.spec.get_coding(name)
    if isinstance(analysis.table[name], CategoricalColumn):
        return replace(coding, kind=CodingKind.AUTOMATIC)
    has_reference = get_encoder_class(analysis.table[name], coding).has_reference
    return coding if has_reference else replace(coding, reference=None, level_order=())


def _iterate_reading_flags(options: ReadOptions) -> Iterator[Flag]:
    single = {
        "--sheet": options.sheet,
        "--encoding": options.encoding,
        "--separator": options.separator and SEPARATOR_NAMES.get(options.separator, options.separator),
        "--decimal": {mark: mark_name for mark_name, mark in DECIMAL_MARKS.items()}.get(
            options.decimal or ""
        ),
        "--header-row": options.header_row,
        "--dates": {True: "day-first", False: "month-first", None: None}[options.day_first],
    }
    yield from ((name, str(setting)) for name, setting in single.items() if setting is not None)
    switches = {"--keep-all-rows": options.keep_all_rows, "--pad-rows": options.pad_rows}
    yield from ((name,) for name, is_on in switches.items() if is_on)
    lists = {
        "--as-numbers": options.as_numbers,
        "--as-text": options.as_text,
        "--exact-spelling": options.exact_spelling,
    }
    yield from ((name, *columns) for name, columns in lists.items() if columns)
    yield from (("--not-missing", *pair) for pair in options.not_missing)
    yield from (("--first-year", column, str(year)) for column, year in options.first_years)
