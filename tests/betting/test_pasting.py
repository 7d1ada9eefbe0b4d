import pytest

from logitgui.betting.pasting import split_block
from logitgui.core.messages import InputError

MATCH = [("Home", "2.15"), ("Draw", "3.4"), ("Away", "3.55")]


@pytest.mark.parametrize(
    "text",
    [
        "Home 2.15\nDraw 3.4\nAway 3.55",
        "Outcome\tPrice\r\nHome\t2.15\r\nDraw\t3.4\r\nAway\t3.55\r\n",
        "team,odds\nHome,2.15\nDraw,3.4\nAway,3.55",
        "Home\n2.15\n\nDraw\n3.4\n\nAway\n3.55",
        "Home\tDraw\tAway\n2.15\t3.4\t3.55",
        "Home: 2.15; Draw @ 3.4 | Away (3.55)",
        "Home 2.15, Draw 3.4, Away 3.55",
        "Home 2.15 Draw 3.4 Away 3.55",
        "Home Draw Away\n2.15 3.4 3.55",
        'Home - 2.15\nDraw, 3.4\n"Away",3.55',
        "Home\t2.15\t46%\nDraw\t3.4\t29%\nAway\t3.55\t28%",
    ],
)
def test_layouts_of_one_market(text):
    assert split_block(text) == MATCH


@pytest.mark.parametrize(
    ("text", "prices"),
    [
        ("-190 / +175", ["-190", "+175"]),
        ("−190/+175", ["−190", "+175"]),
        ("-190,+175", ["-190", "+175"]),
        ("2.15,3.4,3.55", ["2.15", "3.4", "3.55"]),
        ("5 to 1\n1 / 6", ["5/1", "1/6"]),
        ("1,85 2,05", ["1,85", "2,05"]),
        ("8/13\n6/4\nEvens", ["8/13", "6/4", "Evens"]),
        ("+1,400\n-2,500", ["+1,400", "-2,500"]),
    ],
)
def test_prices_without_names(text, prices):
    assert split_block(text) == [("", price) for price in prices]


@pytest.mark.parametrize(
    "rows",
    [
        [("49ers", "+175"), ("Schalke 04", "1,85")],
        [("Over 2.5", "1.91"), ("Under 2.5", "1.95")],
        [("Lakers -3.5", "-110"), ("Celtics +3.5", "EVEN")],
        [("1", "2.15"), ("X", "3.4"), ("2", "3.55")],
        [("1-0", "13/2"), ("2-1", "8/1")],
        [("Smith, J.", "+1,400"), ("Jones, K.", "-2,500")],
    ],
)
@pytest.mark.parametrize("separator", [" ", "\t"])
def test_names_may_hold_numbers(rows, separator):
    assert split_block("\n".join(map(separator.join, rows))) == rows


@pytest.mark.parametrize("separator", [" ", "\t"])
def test_a_row_with_a_mistyped_or_missing_price_is_kept_to_be_marked(separator):
    rows = split_block(f"Home{separator}2.1S\nDraw{separator}3.4\nAway{separator}3.55\nVoid")
    assert [" ".join(row).strip() for row in rows] == ["Home 2.1S", "Draw 3.4", "Away 3.55", "Void"]


def test_two_values_to_a_row():
    assert split_block("Heart 10% +10\nOther\t9/10\t-10", 2) == [
        ("Heart", "10%", "+10"),
        ("Other", "9/10", "-10"),
    ]
    assert split_block("0.1\t10\n0.9\t-10", 2) == [("", "0.1", "10"), ("", "0.9", "-10")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("hello\nthere", "No rows"), ("2.5\n" * 201, "at most 200"), ("x" * 10**6, "too much")],
)
def test_invalid_text_is_rejected(text, cause):
    with pytest.raises(InputError, match=cause):
        split_block(text)
