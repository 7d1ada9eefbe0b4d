"""Back, lay and joint Kelly stakes, against arithmetic and a numerical optimiser."""

import numpy as np
import pytest
from scipy.optimize import minimize

from logitgui.betting.market_stakes import BetSide, BetTerms


def maximize_log_growth(probabilities, decimals, sign, commission):
    """Optimise the stakes and each outcome's net profit, which both branches of the commission bound."""
    count = len(decimals)

    def compute_slack(x):
        gross = sign * (x[:count] * np.nan_to_num(decimals) - x[:count].sum())
        return np.concatenate([gross - x[count:], (1 - commission) * gross - x[count:]])

    result = minimize(
        lambda x: -100 * probabilities @ np.log1p(x[count:]),
        np.zeros(2 * count),
        method="SLSQP",
        bounds=[(0, 0 if np.isnan(price) else None) for price in decimals] + [(-0.999, None)] * count,
        constraints={"type": "ineq", "fun": compute_slack},
        options={"ftol": 1e-13, "maxiter": 500},
    )
    return result.x[:count]


@pytest.mark.parametrize("commission", [0, 0.05])
@pytest.mark.parametrize("side", BetSide)
@pytest.mark.parametrize("seed", range(3))
def test_joint_stakes_match_an_optimiser(seed, side, commission):
    generator, sign = np.random.default_rng(seed), 1 if side is BetSide.BACK else -1
    probabilities = generator.dirichlet([8] * 5)
    implied = probabilities * generator.lognormal(0, 0.3, 5)
    decimals = implied.sum() / implied / (1 + 0.03 * sign)
    if seed % 2:
        decimals[0] = np.nan
    stakes = BetTerms(side, commission).compute_joint_kelly(probabilities, decimals)
    assert stakes.any()
    assert stakes == pytest.approx(maximize_log_growth(probabilities, decimals, sign, commission), abs=1e-4)


def test_arbitrages_and_a_market_without_an_edge():
    probabilities = np.array([0.6, 0.4])
    assert BetTerms().compute_joint_kelly(probabilities, np.array([2.1, 2.1])) == pytest.approx([0.6, 0.4])
    assert BetTerms(BetSide.LAY).compute_joint_kelly(probabilities, np.array([1.9, 1.9])) is None
    for side in BetSide:
        assert not BetTerms(side).compute_joint_kelly(probabilities, 1 / probabilities).any()
    # An edge of 2% does not cover the commission.
    assert not BetTerms(commission=0.1).compute_joint_kelly(probabilities, np.array([1.7, np.nan])).any()
