"""The flags that prepare columns and append rows."""

from argparse import Action, ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from logitgui.core.formatting import quote_name
from logitgui.core.messages import InputError
from logitgui.core.number_parsing import parse_number
from logitgui.data.dataset import Dataset
from logitgui.data.reading import append_files
from logitgui.data.transforms.betting_steps import (
    ELO_LEVEL_SETTINGS,
    ELO_NUMBER_SETTINGS,
    EloDifference,
    MarketLogOdds,
)
from logitgui.data.transforms.pipeline import edit_steps
from logitgui.data.transforms.steps import (
    Bins,
    ColumnLabels,
    ComputedColumn,
    MergedLevels,
    MissingCodes,
    MissingLevel,
    Step,
    add_steps,
    find_step,
)

_FLAGS = {
    "--compute": ("NAME FORMULA", "a new column, as in bmi 'weight / height^2'"),
    "--market-log-odds": ("NAME PRICE PRICE...", "the fair log-odds of the first price column's outcome"),
    "--elo": (
        "NAME HOME AWAY TIME RESULT...",
        "the Elo rating difference before each match; after RESULT, any of k=20 home-advantage=0 "
        "new-team=1500 home-win=H draw=D away-win=A",
    ),
    "--missing": ("COL VALUE...", "codes that mean missing, such as 999"),
    "--bin": ("COL CUT...", "classes closed on the left, in place of the numbers"),
    "--quantile-bins": ("COL N", "N classes of about equal size, in place of the numbers"),
    "--merge": ("COL NEW LEVEL...", "join levels into NEW; makes the column categorical"),
    "--missing-level": ("COL", "keep missing values as a level of their own"),
    "--label": ("COL TEXT", "the column's name in tables, plots and sentences"),
    "--level-label": ("COL LEVEL TEXT", "a level's name in tables, plots and sentences"),
}


class _AppendStep(Action):
    """Collects the flags in one list, because merges apply in the order given."""

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, values: Any, flag: str | None = None
    ) -> None:
        namespace.steps = [*namespace.steps, (flag, *values)]


def add_step_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("preparing the data", "The file itself is never changed.").add_argument
    add(
        "--append",
        nargs="+",
        action="extend",
        default=[],
        type=Path,
        metavar="FILE",
        help="add these files' rows",
    )
    for flag, (usage, help_text) in _FLAGS.items():
        names = usage.removesuffix("...").split()
        is_list = usage.endswith("...")
        metavar = (
            (" ".join(names), "KEY=VALUE" if flag == "--elo" else names[-1]) if is_list else tuple(names)
        )
        nargs = "+" if is_list else len(names)
        add(flag, nargs=nargs, action=_AppendStep, dest="steps", default=[], metavar=metavar, help=help_text)


def prepare_dataset(dataset: Dataset, flags: Namespace) -> Dataset:
    """Return `dataset` with the files and steps in `flags`. Raise InputError if one is invalid."""
    if flags.append:
        dataset = append_files(dataset, flags.append)
    steps = dataset.steps
    for arguments in flags.steps:
        steps = add_steps(steps, _parse_step(arguments, steps))
    return edit_steps(dataset, steps) if flags.steps else dataset


def _parse_elo_settings(settings: Sequence[str]) -> dict[str, Any]:
    """Return the fields of `EloDifference` that the KEY=VALUE items of `settings` set."""
    fields: dict[str, Any] = {}
    for setting in settings:
        key, separator, value = setting.partition("=")
        if separator and key in ELO_LEVEL_SETTINGS:
            fields[ELO_LEVEL_SETTINGS[key]] = value
        elif separator and key in ELO_NUMBER_SETTINGS:
            try:
                fields[ELO_NUMBER_SETTINGS[key]] = parse_number(value)
            except InputError:
                raise InputError(f"--elo needs a number for {key}; got {quote_name(value)}.") from None
        else:
            keys = ", ".join(ELO_NUMBER_SETTINGS | ELO_LEVEL_SETTINGS)
            raise InputError(f"--elo takes KEY=VALUE with a key of {keys}; got {quote_name(setting)}.")
    return fields


def _parse_step(arguments: Sequence[str], steps: Sequence[Step]) -> Step:
    flag, column, *values = arguments
    labels = find_step(steps, ColumnLabels, column) or ColumnLabels(column)
    match flag, values:
        case "--compute", [formula]:
            return ComputedColumn(column, formula.strip())
        case "--market-log-odds", [_, _, *_]:
            return MarketLogOdds(column, tuple(values))
        case "--elo", [home, away, time, result, *settings]:
            return EloDifference(column, home, away, time, result, **_parse_elo_settings(settings))
        case "--missing", [_, *_]:
            previous = find_step(steps, MissingCodes, column)
            return MissingCodes(
                column, tuple(dict.fromkeys((*(previous.codes if previous else ()), *values)))
            )
        case "--bin", [_, *_]:
            return Bins(column, tuple(values))
        case "--quantile-bins", [count] if count.isdecimal() and len(count) < 10:
            return Bins(column, quantile_count=int(count))
        case "--merge", [new_level, *levels] if levels:
            return MergedLevels(column, new_level, tuple(levels))
        case "--missing-level", []:
            return MissingLevel(column)
        case "--label", [label]:
            return replace(labels, label=label)
        case "--level-label", [level, label]:
            return labels.with_level_label(level, label)
    raise InputError(f"{flag} takes {_FLAGS[flag][0]}; got {quote_name(' '.join(arguments[1:]))}.")
