"""The Parlay and Hedge pages."""

from logitgui.betting.combined import compute_hedges
from logitgui.betting.offers import parse_offers
from logitgui.betting.parsing import parse_offer
from logitgui.core.number_parsing import parse_probability
from logitgui.project.odds import HedgeState, ParlayState
from logitgui.report.betting.combined import (
    build_hedge_chart,
    build_hedge_summary,
    build_hedge_table,
    build_parlay_summary,
    build_parlay_table,
)
from logitgui.ui.document import StateBinding
from logitgui.ui.plots.chart_view import ChartView
from logitgui.ui.widgets.calculator import PRICE_TOOLTIP, Calculator, create_price_field, create_stake_field
from logitgui.ui.widgets.form import Form
from logitgui.ui.widgets.row_list import ListColumn, RowList
from logitgui.ui.widgets.tables import TableView
from logitgui.ui.workspace import Workspace


def _parse_optional_probability(text: str) -> float | None:
    return parse_probability(text) if text.strip() else None


class ParlayPage(Calculator):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._binding: StateBinding[ParlayState] = workspace.odds.bind_child("parlay")
        self.sidebar.add_widget(Form(self._binding)).bind_field("stake", create_stake_field())
        self.sidebar.add_heading("Legs")
        columns = [
            ListColumn("Price", PRICE_TOOLTIP, parse_offer),
            ListColumn(
                "Chance", "Optional: your own probability that the leg wins.", _parse_optional_probability
            ),
        ]
        self._list = self.sidebar.add_widget(RowList("Leg", columns))
        self._list.limit_increased.connect(self.force_refresh)
        self._list.edited.connect(
            lambda rows, gesture: self._binding.edit_fields("Change the legs", gesture, rows=rows)
        )
        self._table = TableView()
        self.results.body.addWidget(self._table)

    def get_inputs(self) -> ParlayState:
        return self._binding.state

    def refresh_view(self) -> None:
        state = self._binding.state
        if self.set_inputs_valid(self._list.show_rows(state.rows)):
            legs = parse_offers(state.rows, noun="Leg")
            probabilities = [_parse_optional_probability(state.rows[index][2]) for index in legs]
            defaults = [row[:2] for row in ParlayState().rows]
            examples = [
                f"the price of {leg.name}" for leg in legs.values() if (leg.name, leg.text) in defaults
            ]
            summary = build_parlay_summary(list(legs.values()), probabilities, state.stake)
            self.show_summary(
                summary.mark_examples(["each price"] if len(examples) == len(legs) else examples)
            )
            self._table.show_table(build_parlay_table(list(legs.values()), state.stake))


class HedgePage(Calculator):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._binding: StateBinding[HedgeState] = workspace.odds.bind_child("hedge")
        self.sidebar.add_heading("The bet you have placed")
        bet_form = self.sidebar.add_widget(Form(self._binding))
        bet_form.bind_field("stake", create_stake_field())
        bet_form.bind_field("taken", create_price_field("Price taken"), PRICE_TOOLTIP)
        self.sidebar.add_heading("The opposite outcome")
        self.sidebar.add_widget(Form(self._binding)).bind_field(
            "opposite", create_price_field("Price now"), PRICE_TOOLTIP
        )
        self._table = TableView(max_rows=3)
        self._plot = ChartView("Profit by hedge stake")
        self.results.body.addWidget(self._table)
        self.results.body.addWidget(self._plot, 1)

    def get_inputs(self) -> HedgeState:
        return self._binding.state

    def refresh_view(self) -> None:
        state = self._binding.state
        strategies = compute_hedges(state.stake, parse_offer(state.taken), parse_offer(state.opposite))
        prices = (state.taken, HedgeState().taken), (state.opposite, HedgeState().opposite)
        examples = [text for text, default in prices if text == default]
        self.show_summary(build_hedge_summary(strategies).mark_examples(examples))
        self._table.show_table(build_hedge_table(strategies))
        self._plot.show_chart(build_hedge_chart(strategies))
