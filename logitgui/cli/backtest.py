"""`logitgui backtest`: walk a model forward against betting prices, and price fixtures."""

import shlex
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from dataclasses import fields, replace
from functools import partial
from pathlib import Path

from logitgui.analysis.analysis import Analysis, run_analysis
from logitgui.analysis.backtest.evaluation import Backtest, evaluate_strategy
from logitgui.analysis.backtest.fixtures import Fixtures, price_fixtures
from logitgui.analysis.backtest.history import build_history, remove_test_set
from logitgui.analysis.backtest.notices import build_row_notices, build_validity_warnings
from logitgui.analysis.backtest.settings import DEFAULT_MIN_TRAINING_ROWS, BacktestSettings, PriceColumns
from logitgui.analysis.backtest.suggestions import resolve_settings
from logitgui.analysis.outcome import find_level
from logitgui.betting.price import MAX_AMOUNT
from logitgui.betting.strategy import Strategy
from logitgui.cli.failures import append_fix_flags
from logitgui.cli.model import add_model_flags, build_model_spec, derive_fix_flags
from logitgui.cli.parser import create_command_parser, use_utf8_output
from logitgui.cli.project import is_project_path, load_project_with_data
from logitgui.cli.reading import add_reading_flags, apply_declared_weights, read_dataset
from logitgui.cli.steps import add_step_flags, prepare_dataset
from logitgui.core.files import validate_export_path
from logitgui.core.formatting import format_list, quote_name
from logitgui.core.messages import InputError, Notice
from logitgui.data.reading import read_prediction_file
from logitgui.data.writing import write_table
from logitgui.project.project import Project
from logitgui.report.backtest import bet_tables, verdict
from logitgui.report.document.blocks import Block, MetricGroup, Paragraph
from logitgui.report.renderers.json import Json, build_notices_json, format_json
from logitgui.report.renderers.text import render_text


def _parse_bounded_number(low: float, high: float, text: str) -> float:
    try:
        value = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise ArgumentTypeError(f"{shlex.quote(text)} is not a number") from None
    if not low <= value <= high:
        raise ArgumentTypeError(f"{text} is not from {low:g} to {high:g}")
    return value


def _build_parser() -> ArgumentParser:
    parser = create_command_parser(
        "backtest", "Test a model against betting prices, refitting on earlier rows."
    )
    parse_fraction = partial(_parse_bounded_number, 0, 1)
    parse_amount = partial(_parse_bounded_number, 0.01, MAX_AMOUNT)
    add = parser.add_argument_group(
        "the history (columns are suggested from the data if omitted)"
    ).add_argument
    add("--time", metavar="COL", help="the date or number that orders the rows")
    for flag, noun in ("--odds", "prices"), ("--closing-odds", "closing prices"):
        add(flag, nargs=2, action="append", metavar=("LEVEL", "COL"), help=f"an outcome's {noun}; give each")
    add("--min-train", type=int, metavar="N", help=f"rows before the first bet ({DEFAULT_MIN_TRAINING_ROWS})")
    add = parser.add_argument_group("the strategy").add_argument
    add(
        "--min-edge", type=partial(_parse_bounded_number, 0, 100), metavar="E", help="bet above this edge (0)"
    )
    add_staking = parser.add_mutually_exclusive_group().add_argument
    add_staking("--kelly", dest="fraction", type=parse_fraction, help="stake this fraction of Kelly")
    add_staking("--stake", type=parse_amount, metavar="AMOUNT", help="the flat stake (1)")
    add("--bankroll", type=parse_amount, metavar="AMOUNT", help="the initial bankroll (100)")
    add("--commission", type=parse_fraction, metavar="FRACTION", help="deducted from each win's profit (0)")
    add("--blend", dest="market_weight", type=parse_fraction, metavar="W", help="the market's weight (0)")
    add = parser.add_argument_group("results").add_argument
    add("--json", action="store_true", help="print JSON instead of text")
    add("--bets", type=Path, metavar="FILE", help="save the list of bets as .csv, .tsv or .xlsx")
    add("--fixtures", type=Path, metavar="FILE", help="price and stake the coming events in this file")
    add_model_flags(parser)
    add_step_flags(parser)
    add_reading_flags(parser)
    return parser


def _match_price_flags(analysis: Analysis, flag: str, pairs: Sequence[Sequence[str]]) -> PriceColumns:
    outcome = analysis.outcome
    name_by_class = {
        outcome.classes[find_level(outcome.name, outcome.classes, level)]: analysis.table[name].name
        for level, name in pairs
    }
    if absent := [quote_name(level) for level in outcome.classes if level not in name_by_class]:
        raise InputError(f"{flag} LEVEL COL is missing for {format_list(absent)}.")
    if len(name_by_class) < len(pairs):
        raise InputError(f"{flag} names a level more than once.")
    return tuple(name_by_class.items())


def _build_settings(flags: Namespace, analysis: Analysis, settings: BacktestSettings) -> BacktestSettings:
    if flags.time is not None:
        settings = replace(settings, time=analysis.table[flags.time].name)
    if flags.odds:
        # Explicit prices get no suggested closing prices, which might belong to another market.
        prices = _match_price_flags(analysis, "--odds", flags.odds)
        settings = replace(settings, prices=prices, closing_prices=settings.closing_prices or ())
    if flags.closing_odds:
        closing_prices = _match_price_flags(analysis, "--closing-odds", flags.closing_odds)
        settings = replace(settings, closing_prices=closing_prices)
    if flags.min_train is not None:
        if flags.min_train < 1:
            raise InputError(f"--min-train must be at least 1, not {flags.min_train}.")
        settings = replace(settings, min_training_rows=flags.min_train)
    settings = resolve_settings(analysis, settings)
    if settings.time is None:
        raise InputError("No column looks like a time. Name one with --time COL.")
    if not settings.prices:
        raise InputError("No columns look like prices. Give --odds LEVEL COL for each level of the outcome.")
    return settings


def _build_strategy(flags: Namespace, base: Strategy) -> Strategy:
    values = {field.name: getattr(flags, field.name, None) for field in fields(Strategy)}
    if flags.fraction is not None or flags.stake is not None:
        values["kelly"] = flags.fraction is not None
    return replace(base, **{name: value for name, value in values.items() if value is not None})


def _format_output(backtest: Backtest, fixtures: Fixtures | None, *, as_json: bool) -> str:
    history = backtest.history
    warnings = build_validity_warnings(history)
    notices = [*warnings, *build_row_notices(history), Notice("tuning", verdict.TUNING_CAVEAT)]
    notices += fixtures.notices if fixtures else []
    fixture_list = bet_tables.build_fixture_list(history, fixtures) if fixtures else None
    if as_json:
        content: Json = {"backtest": verdict.build_backtest_json(backtest, has_warnings=bool(warnings))}
        if fixture_list is not None:
            content["fixtures"] = bet_tables.build_bet_table_json(fixture_list)
        return format_json(content | {"notices": build_notices_json(notices)})
    classes = history.analysis.outcome.classes
    prices = [f"{name} for {level}" for level, name in zip(classes, history.price_names, strict=True)]
    blocks: list[Block] = [
        Paragraph(verdict.format_verdict(backtest, has_warnings=bool(warnings))),
        Paragraph(verdict.format_evidence(backtest)),
        MetricGroup(verdict.build_metrics(backtest)),
        Paragraph(f"Ordered by {history.time_column.name}, at the prices in {format_list(prices)}."),
    ]
    if fixture_list is not None:
        blocks.append(bet_tables.format_bet_table("Fixtures", fixture_list))
    for notice in notices:
        fixes = derive_fix_flags(notice.fixes, history.analysis.spec)
        blocks.append(Paragraph(f"Note: {append_fix_flags(notice.text, fixes)}"))
    return render_text(blocks)


def run_backtest_command(arguments: Sequence[str]) -> int:
    """Run the back-test, print the results and return 0. `run_command` reports the exceptions."""
    use_utf8_output()
    parser = _build_parser()
    flags = parser.parse_args(arguments)
    project = load_project_with_data(flags) if is_project_path(flags.file) else Project()
    state, saved = project.fit, project.winnings.backtest
    if "outcome" not in flags and not state.spec.outcome:
        parser.error("the following arguments are required: --outcome")
    dataset = prepare_dataset(state.dataset or read_dataset(flags), flags)
    if flags.bets:
        sources = [flags.file, flags.fixtures, *dataset.source_paths]
        validate_export_path(flags.bets, (".csv", ".tsv", ".xlsx"), sources, None)
    spec = remove_test_set(build_model_spec(flags, dataset.table, state.spec))
    if state.dataset is None:
        spec = apply_declared_weights(spec, dataset, flags)
    try:
        analysis = run_analysis(dataset, spec)
        history = build_history(analysis, _build_settings(flags, analysis, saved.settings))
    except InputError as error:
        error.fixes = derive_fix_flags(error.fixes, spec)
        raise
    backtest, fixtures = evaluate_strategy(history, _build_strategy(flags, saved.strategy)), None
    if flags.fixtures:
        fixtures = price_fixtures(history, read_prediction_file(flags.fixtures, dataset), backtest.strategy)
    if flags.bets:
        write_table(bet_tables.build_bet_list(backtest), flags.bets)
    print(_format_output(backtest, fixtures, as_json=flags.json))
    return 0
