"""Saved state of the Winnings tab."""

from dataclasses import astuple, dataclass, field, replace
from typing import Self

from logitgui.analysis.backtest.settings import BacktestSettings
from logitgui.betting.forecast import Forecast, OutcomeEstimate
from logitgui.betting.grid import AxisRange, GridLayout, Side, WinningsGrid, build_bet_grid, build_price_grid
from logitgui.betting.offers import InputRows, check_rows
from logitgui.betting.price import check_amounts, check_probabilities
from logitgui.betting.simulation import SimulationSize
from logitgui.betting.staking import Staking
from logitgui.betting.strategy import Strategy
from logitgui.betting.value import ProbabilityEstimate
from logitgui.core.invariants import check_invariant

_EXAMPLE_FORECAST = Forecast(
    (OutcomeEstimate("Favourite", "Favourite", ProbabilityEstimate(0.7), is_example=True),)
)


@dataclass(frozen=True)
class GridState:
    layout: GridLayout = GridLayout.BETS
    side: Side = Side.PLAYER
    probability: float = 0.1
    dealer_bets: AxisRange = field(default=AxisRange(1.0, 11.0, 2.0))
    player_bets: AxisRange = field(default=AxisRange(1.0, 11.0, 2.0))
    stake: float = 10.0
    probabilities: AxisRange = field(default=AxisRange(0.1, 0.9, 0.1))
    prices: AxisRange = field(default=AxisRange(1.5, 5.0, 0.5))

    def __post_init__(self) -> None:
        check_probabilities(self.probability, *astuple(self.probabilities))
        check_amounts(self.stake)
        for axis in self.dealer_bets, self.player_bets, self.prices:
            check_amounts(*astuple(axis))
        check_invariant(self.prices.first > 1, "decimal odds must exceed 1")

    def build_grid(self) -> WinningsGrid:
        if self.layout is GridLayout.BETS:
            return build_bet_grid(self.probability, self.dealer_bets, self.player_bets, self.side)
        return build_price_grid(self.stake, self.probabilities, self.prices, self.side)


@dataclass(frozen=True)
class GameState:
    rows: InputRows = (("Jackpot", "1%", "50"), ("Small prize", "19%", "5"), ("Nothing", "80%", "0"))
    stake: float = 2.0

    def __post_init__(self) -> None:
        check_rows(self.rows, 3)
        check_amounts(self.stake)


@dataclass(frozen=True)
class BetState:
    forecast: Forecast = _EXAMPLE_FORECAST
    price: str = ""  # Empty: use the backed outcome's price from the Odds tab.
    staking: Staking = field(default=Staking())
    size: SimulationSize = field(default=SimulationSize(run_count=10_000, bet_count=250))
    seed: int = 1

    def __post_init__(self) -> None:
        check_invariant(self.seed >= 0, f"seed must be non-negative, not {self.seed}")


@dataclass(frozen=True)
class BacktestState:
    """The model and the fixtures file are in `FitState`."""

    settings: BacktestSettings = field(default=BacktestSettings())
    strategy: Strategy = field(default=Strategy())


@dataclass(frozen=True)
class WinningsState:
    grid: GridState = GridState()
    game: GameState = GameState()
    bet: BetState = BetState()
    backtest: BacktestState = BacktestState()

    def with_estimate(self, forecast: Forecast) -> Self:
        estimate = forecast.selected_probability
        grid = replace(self.grid, probability=estimate.value) if estimate else self.grid
        return replace(self, grid=grid, bet=replace(self.bet, forecast=forecast))
