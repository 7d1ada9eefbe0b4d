"""`logitgui fit`: read a data file or a project, fit a model and print it."""

import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from dataclasses import replace

from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.request import ResultRequest
from logitgui.cli.model import add_model_flags, build_model_spec, derive_fix_flags
from logitgui.cli.parser import create_command_parser, use_utf8_output
from logitgui.cli.project import is_project_path, load_project_with_data
from logitgui.cli.reading import add_reading_flags, apply_declared_weights, read_dataset
from logitgui.cli.report import add_report_flags, check_report_flags, write_requested_report
from logitgui.cli.results import add_result_flags, apply_result_flags, format_results
from logitgui.cli.steps import add_step_flags, prepare_dataset
from logitgui.core.messages import InputError
from logitgui.core.progress import Progress
from logitgui.project.fit import FitState


def _build_parser() -> ArgumentParser:
    parser = create_command_parser(
        "fit", "Fit a logistic regression to a data file, or fit a project's model."
    )
    add_model_flags(parser)
    add_result_flags(parser)
    add_step_flags(parser)
    add_reading_flags(parser)
    add_report_flags(parser)
    return parser


def run_fit_command(arguments: Sequence[str]) -> int:
    """Fit the model, print the results and return 0. `run_command` reports the exceptions."""
    use_utf8_output()
    parser = _build_parser()
    flags = parser.parse_args(arguments)
    state = load_project_with_data(flags).fit if is_project_path(flags.file) else FitState()
    if "outcome" not in flags and not state.spec.outcome:
        parser.error("the following arguments are required: --outcome")
    check_report_flags(flags, state)
    dataset = prepare_dataset(state.dataset or read_dataset(flags), flags)
    base_spec = state.spec if flags.folds is None else replace(state.spec, test_size=None)
    spec = build_model_spec(flags, dataset.table, base_spec)
    if state.dataset is None:
        spec = apply_declared_weights(spec, dataset, flags)
    try:
        progress = Progress(
            on_explanation=lambda text: print(f"logitgui: {text}", file=sys.stderr, flush=True)
        )
        analysis = progress.run_task(lambda: run_analysis(dataset, spec))
        request = apply_result_flags(ResultRequest(threshold=state.performance.threshold), flags, analysis)
        output = format_results(analysis, request, as_json=flags.json)
        write_requested_report(analysis, flags, state)
    except InputError as error:
        error.fixes = derive_fix_flags(error.fixes, spec)
        raise
    print(output)
    return 0
