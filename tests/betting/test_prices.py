import csv
import math
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from logitgui.betting.formats import PriceFormat, format_price
from logitgui.betting.offers import parse_offers
from logitgui.betting.parsing import parse_offer, parse_price, parse_stake
from logitgui.betting.price import Price
from logitgui.core.messages import InputError


def load_cases(name):
    return list(csv.DictReader((Path(__file__).parent / "cases" / name).read_text("utf-8").splitlines()))


def format_in_all_formats(price):
    return [format_price(price, price_format) for price_format in PriceFormat]


@pytest.mark.parametrize("case", load_cases("parse.csv"), ids=lambda case: case["text"])
def test_reference_prices_are_parsed_or_rejected_with_the_cause(case):
    price_format = PriceFormat[case["format"].upper()]
    if not case["refuse_because"]:
        for price in parse_price(case["text"], price_format), parse_offer(case["text"]):
            assert price.decimal == approx(float(case["decimal"]), rel=1e-13)
            assert price.probability == approx(float(case["probability"]), rel=1e-13)
        return
    with pytest.raises(InputError) as error_info:
        parse_price(case["text"], price_format)
    message = str(error_info.value).lower().replace("−", "-")
    assert all(word in message for word in case["refuse_because"].lower().split())


@pytest.mark.parametrize("case", load_cases("display.csv"), ids=lambda case: case["decimal"])
def test_reference_prices_are_displayed_as_bookmakers_write_them(case):
    price = parse_price(case["decimal"], PriceFormat.DECIMAL)
    assert format_price(price, PriceFormat.FRACTIONAL) == case["fractional"]
    assert format_price(price, PriceFormat.AMERICAN) == case["american"].replace("-", "−")
    assert float(format_price(price, PriceFormat.DECIMAL)) == float(case["decimal"])
    assert price.probability == approx(float(case["probability"]), rel=1e-13)


@pytest.mark.parametrize(
    ("probability", "expected"),
    [
        (0.1, ["10%", "1:9", "−2.20", "+900", "10.00", "9/1", "9.00", "+9.00", "−0.111"]),
        (0.9, ["90%", "9:1", "+2.20", "−900", "1.111", "1/9", "0.111", "−9.00", "+0.111"]),
        (0.5, ["50%", "1:1", "0.00", "+100", "2.00", "1/1", "1.00", "+1.00", "+1.00"]),
        (0.999, ["99.90%", "999:1", "+6.91", "−99900", "1.001", "1/999", "0.001", "−999.00", "+0.001"]),
        (0, ["0%", "0:1", "−∞", "+∞", "∞", "1/0", "∞", "+∞", "0.00"]),
        (1, ["100%", "1:0", "+∞", "−∞", "1.00", "0/1", "0.00", "−∞", "0.00"]),
    ],
)
def test_a_probability_in_every_format(probability, expected):
    assert format_in_all_formats(Price.from_probability(probability)) == expected


def test_worked_values():
    assert parse_price("1:6", PriceFormat.ODDS).log_odds == approx(-1.79, abs=0.005)
    assert parse_price("6 to 1", PriceFormat.ODDS).log_odds == approx(1.79, abs=0.005)
    assert format_in_all_formats(parse_offer("-190"))[:6] == [
        "65.52%",
        "19:10",
        "+0.64",
        "−190",
        "1.526",
        "10/19",
    ]
    assert format_in_all_formats(parse_offer("+175"))[:6] == ["36.36%", "4:7", "−0.56", "+175", "2.75", "7/4"]
    logistic = [Price.from_log_odds(z).probability for z in (-2, -1, 0, 1, 2)]
    assert logistic == approx([0.11920292, 0.26894142, 0.5, 0.73105858, 0.88079708], abs=1e-8)
    assert Price.from_log_odds(-3.48).probability == approx(0.030, abs=5e-4)
    assert parse_offer("-900").compute_profit(10) == approx(1.11, abs=0.005)


@pytest.mark.parametrize("log_odds", [-700, -50, 50, 700])
def test_neither_tail_is_lost(log_odds):
    price = parse_price(str(log_odds), PriceFormat.LOG_ODDS)
    assert price.log_odds == approx(log_odds)
    assert price.odds == approx(math.exp(log_odds), rel=1e-12, abs=0)
    assert format_price(price, PriceFormat.PROBABILITY) not in ("0%", "100%")


@pytest.mark.parametrize(
    ("text", "price_format", "decimal"),
    [
        ("55%", PriceFormat.PROBABILITY, 1 / 0.55),
        ("1,952", PriceFormat.DECIMAL, 1.952),
        ("5-2", PriceFormat.FRACTIONAL, 3.5),
        ("9", PriceFormat.FRACTIONAL, 10),
        ("0,85", PriceFormat.HONG_KONG, 1.85),
        ("−1.25", PriceFormat.INDONESIAN, 1.8),
        ("-0.5", PriceFormat.MALAY, 3),
        ("0.5", PriceFormat.MALAY, 1.5),
        ("+∞", PriceFormat.AMERICAN, math.inf),
    ],
)
def test_alternative_spellings_are_parsed(text, price_format, decimal):
    assert parse_price(text, price_format).decimal == approx(decimal)


@pytest.mark.parametrize(
    ("text", "price_format", "cause"),
    [
        ("101%", PriceFormat.PROBABILITY, "between 0% and 100%"),
        ("0:0", PriceFormat.ODDS, "zero"),
        ("800", PriceFormat.LOG_ODDS, "beyond"),
        ("0.5", PriceFormat.INDONESIAN, "−1 or lower"),
        ("1.5", PriceFormat.MALAY, "between −1 and"),
        ("0", PriceFormat.HONG_KONG, "exceed 0"),
        ("0/3", PriceFormat.FRACTIONAL, "exceed 0"),
        ("100%", None, "No bet"),
        ("1e12", None, "billion"),
        ("", None, "Enter a price"),
    ],
)
def test_an_invalid_offer_is_rejected(text, price_format, cause):
    with pytest.raises(InputError, match=cause):
        parse_offer(text, price_format)


def test_an_ambiguous_price_takes_the_format_of_its_context():
    assert parse_offers((("", "1.18"), ("", "151")))[1].price.decimal == 151
    assert parse_offers((("", "-170"), ("", ""), ("", "151")))[2].price.decimal == approx(2.51)
    assert parse_offers((("", "-2,500"), ("", "1,400")))[1].price.decimal == 15
    assert parse_offers((("", "3,150"), ("", "1,400")))[1].price.decimal == 1.4


def test_a_stake_is_not_negative():
    with pytest.raises(InputError, match="negative"):
        parse_stake("−5")


@settings(derandomize=True, deadline=None)
@given(st.floats(-20, 20))
def test_conversions_round_trip(log_odds):
    price = Price.from_log_odds(log_odds)
    values = {
        PriceFormat.PROBABILITY: price.probability,
        PriceFormat.ODDS: price.odds,
        PriceFormat.LOG_ODDS: price.log_odds,
        PriceFormat.AMERICAN: price.american,
        PriceFormat.DECIMAL: price.decimal,
        PriceFormat.FRACTIONAL: price.profit,
        PriceFormat.HONG_KONG: price.profit,
        PriceFormat.INDONESIAN: price.indonesian,
        PriceFormat.MALAY: price.malay,
    }
    for price_format, value in values.items():
        assert parse_price(repr(value), price_format).log_odds == approx(log_odds, abs=1e-6)
        assert parse_price(format_price(price, price_format), price_format).log_odds == approx(
            log_odds, abs=0.01
        )
