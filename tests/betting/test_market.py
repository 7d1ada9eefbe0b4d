import csv
from itertools import groupby
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from logitgui.betting.combined import compute_hedges, compute_parlay_price
from logitgui.betting.market import Book, MarginMethod
from logitgui.betting.parsing import parse_offer
from logitgui.betting.price import Price
from logitgui.core.messages import InputError

ROWS = csv.DictReader((Path(__file__).parent / "cases" / "margin.csv").read_text("utf-8").splitlines())
BOOKS = {name: list(rows) for name, rows in groupby(ROWS, lambda row: row["book"])}


def build_book(*decimals):
    return Book.from_prices([Price(1, decimal - 1) for decimal in decimals])


@pytest.mark.parametrize("rows", BOOKS.values(), ids=BOOKS)
def test_reference_books(rows):
    market = build_book(*(float(row["decimal"]) for row in rows))
    assert market.total == approx(float(rows[0]["book_sum"]), rel=1e-13)
    for name in "proportional", "additive", "power", "shin":
        expected = approx([float(row[name]) for row in rows], abs=1e-9) if rows[0][name] else None
        assert market.compute_fair_probabilities(MarginMethod[name.upper()]) == expected


@pytest.mark.parametrize(
    ("method", "decimals", "expected", "tolerance"),
    [
        (MarginMethod.PROPORTIONAL, (4.2, 3.7, 1.95), (0.2331556, 0.2646631, 0.5021813), 1e-7),
        (MarginMethod.ADDITIVE, (4.2, 3.7, 1.95), (0.2310332, 0.2632083, 0.5057585), 1e-7),
        (MarginMethod.ODDS_RATIO, (4.2, 3.7, 1.95), (0.2320045, 0.2636413, 0.5043542), 1e-6),
        (MarginMethod.POWER, (4.2, 3.7, 1.95), (0.231141, 0.263064, 0.505794), 2e-6),
        (MarginMethod.SHIN, (2.6, 2.4, 4.3), (0.3729940603, 0.4047794109, 0.2222265287), 1e-9),
    ],
)
def test_published_fair_probabilities(method, decimals, expected, tolerance):
    assert build_book(*decimals).compute_fair_probabilities(method) == approx(expected, abs=tolerance)


def test_shin_matches_the_formula_at_the_published_insider_fraction():
    market, z = build_book(2.6, 2.4, 4.3), 0.0169425128
    formula = ((z**2 + 4 * (1 - z) * market.implied**2 / market.total) ** 0.5 - z) / (2 * (1 - z))
    assert market.compute_fair_probabilities(MarginMethod.SHIN) == approx(formula, abs=1e-9)


def test_the_default_market():
    market = Book.from_prices([parse_offer("-190"), parse_offer("+175")])
    assert market.implied == approx([0.6552, 0.3636], abs=5e-5)
    assert market.overround == approx(0.0188, abs=5e-5)
    assert market.hold == approx(0.0188088 / 1.0188088, abs=1e-7)
    assert market.ratios == approx([1.80, 0.56], abs=0.005)
    assert market.compute_fair_probabilities(MarginMethod.PROPORTIONAL) == approx([0.6431, 0.3569], abs=5e-5)


def test_an_arbitrage_returns_the_same_whoever_wins():
    market = build_book(3.1, 3.5, 3.1)
    assert market.arbitrage_profit == approx(0.0743, abs=5e-5)
    assert market.stake_fractions * [3.1, 3.5, 3.1] == approx([1.0743] * 3, abs=5e-5)


def test_rounding_does_not_turn_a_fair_book_into_an_arbitrage():
    assert all(build_book(*[size] * size).overround == 0 for size in range(2, 100))


def test_a_market_needs_two_outcomes():
    with pytest.raises(InputError, match="at least two"):
        build_book(2)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(-20, 20), min_size=2, max_size=30))
def test_fair_probabilities_sum_to_one_and_keep_their_order(log_odds):
    market = Book.from_prices([Price.from_log_odds(value) for value in sorted(log_odds)])
    for method in MarginMethod:
        fair = market.compute_fair_probabilities(method)
        if fair is None:
            assert method is (MarginMethod.SHIN if market.total < 1 else MarginMethod.ADDITIVE)
        else:
            assert fair.sum() == approx(1, abs=1e-9)
            assert fair[0] >= 0 and (fair[1:] - fair[:-1] >= -1e-12).all()


def test_three_minus_110_legs_pay_plus_596():
    assert compute_parlay_price([parse_offer("-110")] * 3).american == approx(100 * ((21 / 11) ** 3 - 1))


def test_hedges():
    strategies = compute_hedges(100, parse_offer("+300"), parse_offer("-150"))
    assert tuple(vars(strategies.unhedged).values()) == (0, 300, -100)
    assert tuple(vars(strategies.stake_back).values()) == approx((150, 150, 0))
    assert tuple(vars(strategies.equal_profit).values()) == approx((240, 60, 60))
