import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from logitgui.betting.grid import AxisRange, Side, Wager, build_bet_grid, build_price_grid
from logitgui.betting.price import Price
from logitgui.betting.staking import compute_growth, compute_growth_curve, compute_kelly_fraction
from logitgui.betting.value import compute_break_even_probability, compute_edge, evaluate_game
from logitgui.core.messages import InputError

BETS = AxisRange(1, 11, 2)


def test_expected_value_is_a_dot_product():
    assert evaluate_game([0.1, 0.9], [10, -10]).expected == approx(-8)
    assert evaluate_game([0.9, 0.1], [5, -5]).expected == approx(4)


def test_a_die_that_pays_its_face():
    game = evaluate_game([1 / 6] * 6, range(1, 7), stake=4)
    assert (game.expected, game.fair_stake, game.loss_probability) == approx((-0.5, 3.5, 0.5))
    assert game.standard_deviation == approx((35 / 12) ** 0.5)


def test_probabilities_must_sum_to_one():
    with pytest.raises(InputError, match=r"sum to 99\.99%"):
        evaluate_game([0.3333] * 3, [1, 2, 3])


def test_break_even():
    assert (
        compute_break_even_probability(
            true_positive=50, false_positive=-20, false_negative=-5, true_negative=5
        )
        == 25 / 80
    )
    assert compute_break_even_probability(100, -190) == approx(0.6552, abs=5e-5)


def test_the_card_game():
    grid = build_bet_grid(0.1, BETS, BETS, Side.PLAYER)
    assert grid.rows.tolist() == grid.columns.tolist() == [1, 3, 5, 7, 9, 11]
    assert (grid.get_wager(grid.best_cell), grid.winnings[grid.best_cell]) == (Wager(0.1, 11, 1), approx(0.2))
    assert (grid.get_wager(grid.worst_cell), grid.winnings[grid.worst_cell]) == (
        Wager(0.1, 1, 11),
        approx(-9.8),
    )
    assert np.argwhere(grid.winnings == 0).tolist() == [[4, 0]]  # Dealer 9, player 1.
    assert np.interp(4, *grid.fair_line) == approx(0)


def test_one_wager_sums_to_zero():
    values = [
        build_bet_grid(0.1, AxisRange(5, 5, 1), AxisRange(10, 10, 1), side).winnings.item() for side in Side
    ]
    assert values == approx([-8.5, 8.5])


@settings(derandomize=True, deadline=None)
@given(st.floats(0, 1), st.floats(0, 100), st.floats(0.01, 10))
def test_the_two_sides_winnings_sum_to_zero(probability, first, step):
    bets = AxisRange(first, first + 7 * step, step)
    player, dealer = (build_bet_grid(probability, bets, BETS, side).winnings for side in Side)
    assert player.shape == (8, 6) and not (player + dealer).any()


def test_probability_by_price():
    grid = build_price_grid(10, AxisRange(0, 1, 0.1), AxisRange(1.5, 3, 0.5), Side.PLAYER)
    assert grid.winnings == approx(10 * (np.outer(np.linspace(0, 1, 11), [1.5, 2, 2.5, 3]) - 1))
    assert 0.1 * grid.fair_line[0] * (1.5 + 0.5 * grid.fair_line[1]) == approx(1)


@pytest.mark.parametrize(
    ("axis_range", "cause"),
    [
        (AxisRange(1, 5, 0), "above zero"),
        (AxisRange(5, 1, 1), "below its start"),
        (AxisRange(0, 1, 0.001), "at most 1,000"),
        (AxisRange(1, 1, 1e-320), "too small"),
    ],
)
def test_an_invalid_range_is_rejected(axis_range, cause):
    with pytest.raises(InputError, match=cause):
        axis_range.compute_values()


def test_kelly():
    price = Price(1, 1.1)
    assert compute_kelly_fraction(0.55, price) / 2 == approx(0.0705, abs=5e-5)
    assert [compute_kelly_fraction(p, price) for p in (0, 0.4, 1 / 2.1, 1)] == [0, 0, 0, approx(1)]
    assert compute_edge(0.55, price) == approx(0.155)


@settings(derandomize=True, deadline=None)
@given(st.floats(0, 1), st.floats(0.01, 100))
def test_no_fraction_grows_faster_than_kelly(probability, profit):
    price = Price(1, profit)
    kelly_growth = compute_growth(probability, price, np.array(compute_kelly_fraction(probability, price)))
    assert compute_growth_curve(probability, price)[1].max() <= kelly_growth + 1e-12
