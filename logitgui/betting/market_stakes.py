"""Back and lay bets on an exchange, and Kelly stakes on several outcomes of one market."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from logitgui.betting.price import Price
from logitgui.betting.value import RELATIVE_TOLERANCE
from logitgui.core.arrays import Floats

_BISECTION_COUNT = 60


class BetSide(StrEnum):
    BACK = "Back"
    LAY = "Lay"


@dataclass(frozen=True)
class BetTerms:
    """`commission` is the fraction of the market's net winnings that the exchange keeps, below 1.

    A lay's stake is the backer's stake that it accepts. Its liability is that times (decimal price - 1).
    """

    side: BetSide = BetSide.BACK
    commission: float = 0.0

    def compute_net_price(self, price: Price) -> Price:
        """Return what a single bet at `price` risks and wins, after commission."""
        gross = price if self.side is BetSide.BACK else price.opposite
        return Price(gross.risk, gross.reward * (1 - self.commission))

    def compute_profits(self, stakes: Floats, decimals: Floats) -> Floats:
        """Return the profit of all `stakes` if each outcome wins. `decimals` is NaN without a price."""
        gross = np.nan_to_num(stakes * decimals) - stakes.sum()
        gross = gross if self.side is BetSide.BACK else -gross
        profits: Floats = gross - self.commission * np.maximum(gross, 0)
        return profits

    def compute_joint_kelly(self, probabilities: Floats, decimals: Floats) -> Floats | None:
        """Return the stakes, as fractions of the bankroll, that together maximise its expected logarithm.

        `probabilities` covers all outcomes, and `decimals` is NaN for one without a price. Return None for a
        lay arbitrage, which has no finite optimum.
        """
        sign = 1 if self.side is BetSide.BACK else -1
        returns, implied = probabilities * decimals, 1 / decimals
        # Outcomes enter in order of expected return, while that beats the pool of those without a bet.
        selected: list[int] = []
        pool_probability = pool_implied = 1.0
        for index in np.argsort(-sign * returns).tolist():
            if not sign * (returns[index] - pool_probability / pool_implied) > RELATIVE_TOLERANCE:
                break
            if pool_implied - implied[index] < RELATIVE_TOLERANCE:
                excess = max(pool_probability - probabilities[index], implied[index] - pool_implied)
                if self.side is BetSide.LAY and excess > RELATIVE_TOLERANCE:
                    return None
                break
            selected.append(index)
            pool_probability = max(pool_probability - probabilities[index], 0.0)
            pool_implied -= implied[index]
        profits = self._solve_gross_profits(
            np.append(returns[selected], pool_probability / pool_implied),
            np.append(implied[selected], pool_implied),
        )
        stakes = np.zeros(len(decimals))
        stakes[selected] = np.abs(profits[:-1] - profits[-1]) * implied[selected]
        return np.where(stakes > RELATIVE_TOLERANCE, stakes, 0.0)

    def _solve_gross_profits(self, returns: Floats, implied: Floats) -> Floats:
        """Return the optimal profits before commission, whose mean weighted by `implied` must be 0.

        The bisection is on the reciprocal of that constraint's Lagrange multiplier.
        """
        threshold = 1 / (1 - self.commission)
        low, high = 0.0, threshold
        for _ in range(_BISECTION_COUNT):
            middle = (low + high) / 2
            profits: Floats = np.minimum(middle * returns - 1, 0) + np.maximum(
                middle * returns - threshold, 0
            )
            low, high = (middle, high) if profits @ implied < 0 else (low, middle)
        return profits
