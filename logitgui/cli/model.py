"""The flags that make a `ModelSpec`, generated from the option table."""

import shlex
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

from logitgui.analysis.option_types import EVENT_FIELDS
from logitgui.analysis.options import FIT_OPTIONS, MODEL_OPTIONS, OPTIONS, format_changed_flags
from logitgui.analysis.predictors import select_predictors
from logitgui.analysis.spec import ModelSpec
from logitgui.core.messages import InputError, SuggestedFix
from logitgui.data.table import Table


def add_model_flags(parser: ArgumentParser) -> None:
    """Add a flag for each option. One that is not given is absent from the parsed namespace."""
    for title, options in ("what to model", MODEL_OPTIONS), ("how to fit it", FIT_OPTIONS):
        group = parser.add_argument_group(title, argument_default=SUPPRESS)
        for option in options:
            group.add_argument(
                option.flag, dest=option.field, help=option.help, **option.get_parser_keywords()
            )
        if options is MODEL_OPTIONS:
            help_text = "columns to remove from the predictors"
            group.add_argument("--leave-out", metavar="COL", nargs="+", action="extend", help=help_text)


def build_model_spec(flags: Namespace, table: Table, base: ModelSpec) -> ModelSpec:
    """Return `base` with the settings in `flags` replaced. Raise InputError for a flag with no effect."""
    if sum(field in flags for field in EVENT_FIELDS) > 1:
        raise InputError("Give only one of --event, --event-if and --trials.")
    spec = base
    for option in OPTIONS:
        if option.field in flags:
            spec = option.apply_arguments(spec, getattr(flags, option.field), table)
    if "leave_out" in flags:
        spec = replace(spec, predictors=select_predictors(table, spec)[0])
        for name in flags.leave_out:
            spec = spec.without_predictor(table[name].name)
    for option in OPTIONS:
        requirement, is_changed = option.requirement, option.get_value(spec) != option.get_value(base)
        if requirement and is_changed and not (requirement.is_met(spec) or requirement.is_tolerated(spec)):
            raise InputError(f"{option.flag} {requirement.text}.")
    return spec


def derive_fix_flags(fixes: Iterable[SuggestedFix], spec: ModelSpec) -> tuple[SuggestedFix, ...]:
    """Return `fixes`, where each one that replaces `spec` has the flags for the difference."""
    return tuple(
        replace(fix, flag=fix.flag or _format_difference(fix.settings, spec))
        if isinstance(fix.settings, ModelSpec)
        else fix
        for fix in fixes
    )


def _format_difference(fixed: ModelSpec, spec: ModelSpec) -> str:
    """Return the flags to append to the command for `spec`. A removal from a list has no flag."""
    tokens: list[str] = []
    # The engine makes default predictors explicit, which is no part of the fix.
    for option, flags in format_changed_flags(replace(fixed, predictors=spec.predictors), spec).items():
        is_cumulative = option.get_parser_keywords().get("action") in ("append", "extend")
        if not is_cumulative or all(item in option.get_value(fixed) for item in option.get_value(spec)):
            tokens += chain.from_iterable(flags)
    return shlex.join(tokens)
