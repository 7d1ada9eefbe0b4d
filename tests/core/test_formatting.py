import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from logitgui.core import formatting
from logitgui.core.messages import InputError
from logitgui.core.number_parsing import parse_number, parse_probability


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (formatting.format_number(3e-9), "3.00e−9"),
        (formatting.format_number(-1234.56), "−1,235"),
        (formatting.format_number(0.99996), "1.00"),
        (formatting.format_number(math.inf), "∞"),
        (formatting.format_number(math.nan), "undefined"),
        (formatting.format_fixed(-0.001), "0.00"),
        (formatting.format_percent(0.00001), "< 0.1%"),
        (formatting.format_percent(0.99999), "> 99.9%"),
        (formatting.format_p_value(3e-9), "< 0.001"),
        (formatting.format_p_phrase(3e-9), "p < 0.001"),
        (formatting.format_p_phrase(0.0421), "p = 0.042"),
        (formatting.format_p_phrase(math.nan), "p undefined"),
        (formatting.format_count(1200, "row"), "1,200 rows"),
        (formatting.format_list(list("abcde"), 2), "a, b and 3 more"),
    ],
)
def test_numbers_are_formatted(actual, expected):
    assert actual == expected


@pytest.mark.parametrize(
    ("input_text", "value"),
    [("1,85", 1.85), ("+1,400", 1400), ("1.400,5", 1400.5), ("−3e2", -300), ("0,125", 0.125)],
)
def test_numbers_are_parsed(input_text, value):
    assert parse_number(input_text) == value


@pytest.mark.parametrize("input_text", ["", "nan", "1e999", "1,2,3", "1_0"])
def test_non_numeric_text_is_rejected(input_text):
    with pytest.raises(InputError):
        parse_number(input_text)


@pytest.mark.parametrize("input_text", ["55%", "0.55", "11/20", "55"])
def test_probabilities_are_parsed(input_text):
    assert parse_probability(input_text) == pytest.approx(0.55)


@given(st.floats(-1e300, 1e300))
def test_formatted_numbers_round_trip(value):
    assert parse_number(formatting.format_number(value)) == pytest.approx(value, rel=0.0051, abs=1e-320)
