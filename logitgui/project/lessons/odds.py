"""Built-in lesson: probability, odds, log-odds and moneylines; expected winnings and the fair bet."""

from logitgui.betting.formats import PriceFormat
from logitgui.betting.grid import Side
from logitgui.betting.price import Price
from logitgui.project.lesson import LessonStep, TabStates, ViewLocation
from logitgui.project.odds import ConverterState, OddsState
from logitgui.project.winnings import GameState, GridState, WinningsState

_CONVERTER, _MARKET = ViewLocation("Odds", "Converter"), ViewLocation("Odds", "Market")
_GAME, _GRID = ViewLocation("Winnings", "Any game"), ViewLocation("Winnings", "Grid")


def _build_converter_states(probability: float, *curves: PriceFormat) -> TabStates:
    converter = ConverterState(Price.from_probability(probability), stake=10.0, curves=curves)
    return TabStates(odds=OddsState(converter=converter))


def _build_game_states(stake: float, payout: str) -> TabStates:
    game = GameState((("The heart", "10%", payout), ("Another card", "90%", "0")), stake)
    return TabStates(winnings=WinningsState(game=game))


def build_odds_steps() -> list[LessonStep]:
    return [
        LessonStep(
            "A probability, and its odds",
            "Ten cards lie face down, and one is a heart. The probability of drawing it is 10%: the ways to "
            "win, out of all the ways. The odds set the ways to win against the ways to lose, p / (1 − p), "
            "which is 1:9. Drag the vertical line: the odds grow without limit as p nears certainty.",
            _build_converter_states(0.1, PriceFormat.ODDS),
            _CONVERTER,
        ),
        LessonStep(
            "Log-odds are symmetric",
            "Odds are lopsided: one side of this contest has odds of 6:1, and the other side only a sixth. "
            "Their logarithms, +1.79 and −1.79, differ only in sign. Log-odds can be any number at all, "
            "which is why a straight line can model them.",
            _build_converter_states(6 / 7, PriceFormat.ODDS, PriceFormat.LOG_ODDS),
            _CONVERTER,
            question="What are the log-odds of an even chance? Type it in to check.",
        ),
        LessonStep(
            "The moneyline",
            "A moneyline is the same odds, written as money. A minus sign marks the favourite, and says what "
            "you must stake to win a hundred; a plus sign says what a stake of a hundred wins. A 90% chance "
            "is −900, so a stake of 10 wins only 1.11. In the table, the heart's 10% is +900.",
            _build_converter_states(0.9),
            _CONVERTER,
        ),
        LessonStep(
            "A bookmaker's prices add up to too much",
            "A price implies a probability: −190 implies 65.52%, and +175 implies 36.36%. One side must win, "
            "yet together they exceed certainty by 1.88%. That excess is the bookmaker's margin. Scaled back "
            "to a whole, the fair probabilities are 64.31% and 35.69%.",
            TabStates(odds=OddsState()),
            _MARKET,
        ),
        LessonStep(
            "Expected winnings",
            "You and the dealer each put up 10, and you take it all if you draw the heart. Multiply each "
            "result by its probability, and add: you gain 10 with probability 10%, and lose 10 with "
            "probability 90%. That comes to −8.00 a game. No single game ends that way; the average of many "
            "does.",
            _build_game_states(10.0, "20"),
            _GAME,
            question="Change what the heart pays. At what pay-off is the game fair?",
        ),
        LessonStep(
            "Every pair of bets",
            "Each cell holds the player's expected winnings for one pair of bets. The best is +0.20, when "
            "the dealer bets 11 and the player 1. The worst is −9.80, with those bets exchanged. Click a "
            "cell to see its arithmetic.",
            TabStates(winnings=WinningsState()),
            _GRID,
        ),
        LessonStep(
            "The fair bet",
            "This is the dealer's side of the same grid. Every sign is reversed, because one side's gain is "
            "the other's loss. On the dashed line neither gains, as when the dealer bets 9 and the player 1. "
            "A bet is fair when the stakes are in the ratio of the odds, so the favourite stakes more.",
            TabStates(winnings=WinningsState(grid=GridState(side=Side.DEALER))),
            _GRID,
            question="With two hearts among the ten cards, which bets would be fair?",
        ),
    ]
