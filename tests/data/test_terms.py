"""The contract of `TERM_KINDS`."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx

from logitgui.data.coding import CodingKind
from logitgui.data.table import NumericColumn
from logitgui.data.terms import TERM_KINDS, get_encoder_class

VALUES = np.random.default_rng(0).integers(1, 30, 200).astype(float)
COLUMN, TRAINING_ROWS = NumericColumn("x", VALUES), np.arange(150)
NUMPY_SYNTAX = SimpleNamespace(
    power_sign="**",
    log_function="log",
    format_column=str,
    format_number=lambda value: repr(float(value)),
    format_level_test=lambda name, level: f"({name} == {level})",
)
parametrize_kinds = pytest.mark.parametrize("encoder_class", TERM_KINDS, ids=lambda item: item.kind)


def test_each_coding_kind_has_one_encoder():
    assert sorted(encoder_class.kind for encoder_class in TERM_KINDS) == sorted(CodingKind)


@parametrize_kinds
def test_columns_names_expressions_and_derivatives_agree(encoder_class):
    codings = encoder_class.list_codings(COLUMN)
    assert codings
    for coding in codings.values():
        assert get_encoder_class(COLUMN, coding) is encoder_class
        encoder = encoder_class.from_column(COLUMN, coding, TRAINING_ROWS, None)
        values = encoder.read_values(COLUMN)[TRAINING_ROWS]
        columns = encoder.encode_values(values).astype(float)
        assert not encoder.find_invalid_rows(values).any()
        assert columns.shape == (len(set(encoder.column_names)), len(values))
        for index, expected in enumerate(columns):
            expression = encoder.build_expression(index, NUMPY_SYNTAX)
            assert eval(expression, {"x": VALUES[TRAINING_ROWS], "log": np.log}) == approx(expected, abs=1e-9)
            assert json.loads(json.dumps(encoder.build_factor_json(index, COLUMN, 1)))["column"] == "x"
        if encoder.continuous:
            scaled = encoder.to_model_scale(values)
            assert columns[0] == approx(scaled)
            above, below = (
                encoder.encode_values(encoder.to_data_scale(scaled + step)) for step in (1e-5, -1e-5)
            )
            assert encoder.compute_derivative(values) == approx((above - below) / 2e-5, abs=1e-6)


@parametrize_kinds
def test_an_encoder_depends_only_on_its_training_cases(encoder_class):
    weights = np.resize([1.0, 3.0, 2.0], len(TRAINING_ROWS))
    repeated_column = NumericColumn("x", np.repeat(VALUES[TRAINING_ROWS], weights.astype(int)))
    for coding in encoder_class.list_codings(COLUMN).values():
        weighted = encoder_class.from_column(COLUMN, coding, TRAINING_ROWS, weights)
        repeated = encoder_class.from_column(repeated_column, coding, slice(None), None)
        actual, expected = (
            encoder.encode_values(encoder.read_values(COLUMN)) for encoder in (weighted, repeated)
        )
        assert actual.astype(float) == approx(expected.astype(float))
        assert weighted.describe_distribution() == repeated.describe_distribution()
