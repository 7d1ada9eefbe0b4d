"""The contract of the option table."""

import random
from argparse import ArgumentParser
from dataclasses import fields, replace
from itertools import chain

import pandas as pd
import pytest

from logitgui.analysis.options import OPTIONS, format_changed_flags, list_named_columns, validate_options
from logitgui.analysis.outcome import find_level
from logitgui.analysis.spec import IntervalMethod, ModelSpec
from logitgui.analysis.spec_reconciliation import reconcile_spec
from logitgui.cli.model import add_model_flags, build_model_spec, derive_fix_flags
from logitgui.core.messages import InputError, SuggestedFix
from logitgui.data.coding import CodingKind, ColumnCoding
from logitgui.data.conditions import ComparisonOperator, Condition
from logitgui.data.table import Table
from logitgui.stats.options import FitMethod, Link
from tests.tables import to_dataset

NUMERIC_NAMES, LEVELS = ["age", "net pay", "dose", "n", "w"], ["east", "it's west", "north"]
DATASET = to_dataset(pd.DataFrame({name: [1, 2, 3] for name in ("y", *NUMERIC_NAMES)} | {"ward": LEVELS}))


def parse_flags(tokens, base=None):
    add_model_flags(parser := ArgumentParser())
    return build_model_spec(parser.parse_args(tokens), DATASET.table, base or ModelSpec())


def generate_spec(seed):
    """Return a random spec in which every setting that differs from its default applies."""
    generator = random.Random(seed)
    choose, sample = generator.choice, generator.sample

    def generate_condition(name):
        if name == "ward":
            return Condition(name, choose(list(ComparisonOperator)[:2]), levels=tuple(sample(LEVELS, 2)))
        return Condition(name, choose(list(ComparisonOperator)), choose([-1e-7, 0.1 + 0.2, 1e22]))

    names, method = [*NUMERIC_NAMES, "ward"], choose(list(FitMethod))
    codings = [
        *(
            ColumnCoding(name, choose([CodingKind.LOGARITHM, CodingKind.CATEGORICAL]))
            for name in ("age", "n")
        ),
        ColumnCoding("dose", CodingKind.CATEGORICAL, "2", ("3",)),
        ColumnCoding("net pay", CodingKind.SPLINE, choose([None, "-1.5"]), knot_count=choose([3, 4, 5])),
        ColumnCoding("ward", reference=choose(LEVELS), level_order=tuple(sample(LEVELS, choose([0, 2])))),
    ]
    optional_settings = {
        "predictors": tuple(sample(names, 3)),
        "codings": tuple(sample(codings, 3)),
        "filters": tuple(map(generate_condition, sample(names, 2))),
        "interactions": (tuple(sample(names, 2)), tuple(sample(names, 2))),
        "degree": generator.randint(2, 8),
        "weights": "w",
        "robust": True,
        "imputation_count": generator.randint(2, 1000),
        **{field: choose(NUMERIC_NAMES) for field in ("matched_by", "random_intercept")},
        **{
            field: choose(NUMERIC_NAMES)
            for field in ("cluster", "sampling_weights", "survey_strata", "offset")
        },
        "link": choose(list(Link)),
        "level": generator.random(),
        "seed": generator.getrandbits(32),
        **choose([{"event": "2"}, {"event_rule": generate_condition("y")}, {"trials": "n"}]),
        **(
            {"c": choose([None, 1e-9, 2.5])}
            if method.is_penalized
            else {"intervals": choose(list(IntervalMethod))}
        ),
        **({"l1_ratio": generator.random()} if method is FitMethod.ELASTIC_NET else {}),
    }
    settings = {field: value for field, value in optional_settings.items() if generator.random() < 0.7}
    settings["weights_are_counts"] = "weights" in settings and choose([True, False])
    split = choose([{}, {"test_size": generator.random(), "stratify": choose([True, False])}])
    return ModelSpec("y", method=method, **settings, **split)


SPECS = [generate_spec(seed) for seed in range(200)]


def test_spec_round_trips_through_flags():
    for spec in SPECS:
        flags = chain.from_iterable(format_changed_flags(spec, ModelSpec()).values())
        assert parse_flags(list(chain.from_iterable(flags))) == spec


def test_every_spec_field_has_an_option():
    assert {field.name for field in fields(ModelSpec)} - {option.field for option in OPTIONS} == {"codings"}


@pytest.mark.parametrize("option", OPTIONS, ids=lambda option: option.flag)
def test_flag_restores_its_setting_on_another_spec(option):
    specs = [spec for spec in SPECS if option in format_changed_flags(spec, ModelSpec())]
    for spec in specs[:20]:
        other = replace(SPECS[0], method=spec.method, test_size=spec.test_size, codings=(), weights="w")
        parsed = parse_flags(list(chain.from_iterable(option.format_flags(spec))), other)
        assert option.get_value(parsed) == option.get_value(spec)


@pytest.mark.parametrize("name", DATASET.table.names)
def test_reconciliation_removes_only_the_missing_column(name):
    table = Table(tuple(column for column in DATASET.table.columns if column.name != name))
    for spec in SPECS:
        reconciled, dataset = reconcile_spec(spec, replace(DATASET, table=table))
        assert repr(name) not in repr(reconciled)
        assert reconciled.filters == tuple(rule for rule in spec.filters if rule.column != name)
        assert reconciled.interactions == tuple(pair for pair in spec.interactions if name not in pair)
        assert (dataset.diagnostics != DATASET.diagnostics) == (name in list_named_columns(spec))
        validate_options(reconciled, table)


@pytest.mark.parametrize(
    "option", [option for option in OPTIONS if option.bounds], ids=lambda option: option.flag
)
def test_out_of_range_value_is_rejected(option):
    spec = next(spec for spec in SPECS if option.is_applicable(spec))
    for value in option.bounds.minimum - 1, option.bounds.maximum + 1, float("nan"):
        with pytest.raises(InputError, match=option.bounds.subject):
            validate_options(option.with_value(spec, value), DATASET.table)


def test_codings_are_canonical():
    first = ModelSpec().with_coding("b", reference="x").with_coding_kind("a", CodingKind.LOGARITHM)
    second = ModelSpec().with_coding_kind("a", CodingKind.LOGARITHM).with_coding("b", reference="x")
    assert first == second
    assert first.with_coding("b", reference=None).codings == (ColumnCoding("a", CodingKind.LOGARITHM),)


def test_fix_flag_is_the_difference_between_specs():
    pairs = ("age", "dose"), ("age", "n")
    spec = ModelSpec("y", link=Link.PROBIT, interactions=pairs)
    resolved = replace(spec, predictors=("age", "dose", "n"))
    expected_flags = {
        replace(resolved, link=Link.LOGIT): "--link logit",
        resolved.with_coding_kind("net pay", CodingKind.LOGARITHM): "--log 'net pay'",
        replace(resolved.without_predictor("n"), trials="n"): "--trials n",
        resolved.without_interaction(pairs[0]): "",
        resolved.without_predictor("dose"): "",
    }
    fixes = derive_fix_flags([SuggestedFix("Fix", fixed) for fixed in expected_flags], spec)
    assert [fix.flag for fix in fixes] == list(expected_flags.values())


def test_levels_match_as_exact_numbers():
    levels = ("1234567890123456789", "2.5", "sNaN")
    assert find_level("code", levels, "2.50") == 1
    with pytest.raises(InputError, match="has no level"):
        find_level("code", levels, "1234567890123456788")
