"""Summary, table and chart for a game with a list of outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass

from logitgui.betting.value import evaluate_game
from logitgui.report.betting.text import (
    CalculatorSummary,
    format_money,
    format_percentage,
    format_signed_money,
)
from logitgui.report.chart import Axis, Chart, ColorRole, ErrorBars, Points, ReferenceLine, Scale
from logitgui.report.content import ColumnHeading, Metric, TextTable, build_number_cell


@dataclass(frozen=True)
class GameReport:
    names: Sequence[str]
    probabilities: Sequence[float]
    payoffs: Sequence[float]
    stake: float

    def build_summary(self) -> CalculatorSummary:
        game = evaluate_game(self.probabilities, self.payoffs, self.stake)
        verb = "gains" if game.expected > 0 else "loses"
        average = f"On average a player {verb} {format_money(abs(game.expected))} a game."
        if game.fair_stake < 0:
            fair = f"It would be fair if the player were paid {format_money(-game.fair_stake)} to play."
        else:
            fair = f"It would be fair at a stake of {format_money(game.fair_stake)}."
        metrics = [
            Metric(
                "Expected value",
                format_signed_money(game.expected),
                "The sum of probability × pay-off, less the stake.",
            ),
            Metric(
                "Standard deviation",
                format_money(game.standard_deviation),
                "How far one game typically lands from that.",
            ),
            Metric(
                "Fair stake", format_money(game.fair_stake), "The stake at which the expected value is 0."
            ),
            Metric(
                "Chance of a loss",
                format_percentage(game.loss_probability),
                "That one game pays less than the stake.",
            ),
        ]
        headline = f"{average} {fair}" if game.expected else "The game is fair at this stake."
        return CalculatorSummary(headline, metrics)

    def build_table(self) -> TextTable:
        headings = [
            ColumnHeading("Outcome", numeric=False),
            ColumnHeading("Probability", "How often it happens."),
            ColumnHeading("Profit", "The pay-off less the stake."),
            ColumnHeading("Probability × profit", "These add up to the expected value."),
        ]
        rows = [
            (
                name,
                build_number_cell(probability, format_percentage),
                build_number_cell(profit, format_signed_money),
                build_number_cell(probability * profit, format_signed_money),
            )
            for name, probability, profit in zip(
                self.names, self.probabilities, self._compute_profits(), strict=True
            )
        ]
        return TextTable("Outcome by outcome", headings, rows)

    def build_chart(self) -> Chart:
        probability_by_profit: dict[float, float] = {}  # Outcomes that pay the same are one stem.
        for profit, probability in zip(self._compute_profits(), self.probabilities, strict=True):
            probability_by_profit[profit] = probability_by_profit.get(profit, 0) + probability
        profits, heights = list(probability_by_profit), list(probability_by_profit.values())
        expected = evaluate_game(self.probabilities, self.payoffs, self.stake).expected
        marks = (
            ReferenceLine(expected, vertical=True, color=ColorRole.FOREGROUND, label="Expected value"),
            ErrorBars(profits, [0] * len(profits), heights),
            Points(profits, heights),
        )
        return Chart("What one game can bring", Axis("Profit"), Axis("Probability", Scale.PERCENT), marks)

    def _compute_profits(self) -> list[float]:
        return [payoff - self.stake for payoff in self.payoffs]
