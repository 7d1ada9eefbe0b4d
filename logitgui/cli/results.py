"""The flags that the result sections declare, and the text or JSON that the command prints."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.labels import remove_labels
from logitgui.analysis.request import ResultRequest
from logitgui.cli.failures import append_fix_flags
from logitgui.cli.model import derive_fix_flags
from logitgui.report.assembly import build_results_json, collect_output_notices, evaluate_printed_sections
from logitgui.report.document.blocks import Paragraph
from logitgui.report.renderers.json import format_json
from logitgui.report.renderers.text import render_text
from logitgui.report.sections import SECTIONS


def add_result_flags(parser: ArgumentParser) -> None:
    add_argument = parser.add_argument_group("results").add_argument
    add_argument("--json", action="store_true", help="print JSON instead of tables")
    for flag in (flag for section in SECTIONS for flag in section.flags):
        if flag.metavar is None:
            add_argument(flag.name, action="store_const", const=True, help=flag.help)
        else:
            nargs = "+" if flag.is_list else None
            add_argument(flag.name, type=flag.parse_value, nargs=nargs, metavar=flag.metavar, help=flag.help)


def apply_result_flags(request: ResultRequest, flags: Namespace, analysis: Analysis) -> ResultRequest:
    """Return `request` with the given `flags` applied. Raise InputError if one is invalid for `analysis`."""
    for section in SECTIONS:
        if any(getattr(flags, flag.destination) is not None for flag in section.flags):
            request = replace(request, flagged_sections=request.flagged_sections | {section.name})
            request = section.apply_flags(request, flags, analysis)
    return request


def format_results(analysis: Analysis, request: ResultRequest, *, as_json: bool) -> str:
    outputs = evaluate_printed_sections(remove_labels(analysis) if as_json else analysis, request)
    if as_json:
        return format_json(build_results_json(outputs))
    notes = [
        Paragraph(f"Note: {append_fix_flags(notice.text, derive_fix_flags(notice.fixes, analysis.spec))}")
        for notice in collect_output_notices(outputs)
    ]
    return render_text([*(block for output in outputs for block in output.build_blocks()), *notes])
