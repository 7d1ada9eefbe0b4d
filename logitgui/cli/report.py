"""The flags that write a report."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from logitgui.analysis.analysis import Analysis
from logitgui.cli.project import is_project_path
from logitgui.cli.results import apply_result_flags
from logitgui.core.files import validate_export_path
from logitgui.core.messages import InputError
from logitgui.project.fit import FitState
from logitgui.report.assembly import build_report
from logitgui.report.renderers import RENDERERS
lazy from logitgui.ui.exports.writing import start_headless_application, write_report

_SUFFIXES = (*RENDERERS, ".pdf")


def add_report_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("writing a report").add_argument
    add("--report", type=Path, metavar="FILE", help="a report as .html or .pdf, or its tables as .xlsx")
    add("--report-rows", action="store_true", help="let the report hold rows of the data")


def check_report_flags(flags: Namespace, state: FitState) -> None:
    """Raise InputError for an invalid report path. `state` is the fitted project's, or else empty."""
    if flags.report is None:
        if flags.report_rows:
            raise InputError("--report-rows needs --report FILE.")
        return
    datasets = filter(None, state.datasets)
    sources = [
        flags.predict,
        flags.validate,
        *flags.append,
        *(path for dataset in datasets for path in dataset.source_paths),
    ]
    if is_project_path(flags.file):
        validate_export_path(flags.report, _SUFFIXES, sources, flags.file)
    else:
        validate_export_path(flags.report, _SUFFIXES, [flags.file, *sources], None)


def write_requested_report(analysis: Analysis, flags: Namespace, state: FitState) -> None:
    """Write the file of --report, if given, with the settings in `state` that `flags` do not replace."""
    if flags.report is None:
        return
    start_headless_application()
    # As in the printed output, only --folds enables cross-validation.
    request = replace(state.build_request(), fold_count=None, include_rows=flags.report_rows)
    write_report(build_report(analysis, apply_result_flags(request, flags, analysis)), flags.report)
