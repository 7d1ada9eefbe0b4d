"""The Staking page: edge, stake, and the range of outcomes of repeated play."""

from dataclasses import replace
from functools import partial

from logitgui.betting.forecast import CUSTOM_PRICE_INDEX
from logitgui.betting.offers import Offer, parse_single_offer
from logitgui.betting.price import MAX_AMOUNT
from logitgui.betting.simulation import Simulation, simulate_bets
from logitgui.betting.value import ProbabilityEstimate
from logitgui.core.formatting import format_exact
from logitgui.core.messages import InputError, SuggestedFix
from logitgui.core.number_parsing import parse_integer
from logitgui.project.winnings import BetState
from logitgui.report.betting import staking as report
from logitgui.report.betting.text import CalculatorSummary
from logitgui.ui.document import StateBinding
from logitgui.ui.plots.chart_view import ChartView
from logitgui.ui.theme import MARGIN
from logitgui.ui.widgets.calculator import (
    PRICE_TOOLTIP,
    Calculator,
    create_price_field,
    create_probability_slider,
    create_stake_field,
)
from logitgui.ui.widgets.controls import ComboBox, SegmentedControl
from logitgui.ui.widgets.factories import create_column, create_row
from logitgui.ui.widgets.fields import create_number_field, create_probability_field
from logitgui.ui.widgets.form import Form
from logitgui.ui.widgets.metrics import MetricStrip
from logitgui.ui.widgets.pairing import ProbabilityEditor
from logitgui.ui.widgets.sidebar import CollapsibleSection
from logitgui.ui.winnings.field_group import FieldGroup
from logitgui.ui.workspace import Workspace

_PLANS = {True: "Kelly", False: "Fixed"}


class StakingPage(Calculator):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._binding: StateBinding[BetState] = workspace.winnings.bind_child("bet")
        self._add_bet_controls()
        self._add_plan_controls()
        self._add_simulation_controls()
        self._simulation_metrics = MetricStrip()
        self._bankroll_plot, self._growth_plot, self._average_plot = map(
            ChartView, ("Repeated play", "Growth", "Average so far")
        )
        self._growth_plot.padding = 0.08  # Room for the ring at the peak.
        self.results.body.addWidget(self._simulation_metrics)
        side_plots = create_column(self._growth_plot, self._average_plot)
        self.results.body.addLayout(create_row((self._bankroll_plot, 3), (side_plots, 2), gap=MARGIN), 1)

    def _add_bet_controls(self) -> None:
        self.sidebar.add_heading("The bet")
        form = self.sidebar.add_widget(Form(self._binding))
        self._outcome = form.add_control(
            ComboBox("Bet on"), "An outcome in the Odds tab's market, or your own price."
        )
        self._outcome.edited.connect(self._select_outcome)
        self._price = form.add_control(create_price_field("Price"), PRICE_TOOLTIP)
        self._price.edited.connect(self._set_price)
        self._probability = ProbabilityEditor(self.workspace, self._binding, form, self._get_price_index)
        self._slider = form.add_control(create_probability_slider(), labeled=False)
        self._slider.edited.connect(self._set_probability)

    def _add_plan_controls(self) -> None:
        self.sidebar.add_heading("The plan")
        self._plan_form = form = self.sidebar.add_widget(Form(self._binding.bind_child("staking")))
        bankroll = create_number_field("Bankroll", minimum=0.01, maximum=MAX_AMOUNT)
        form.bind_field("bankroll", bankroll, "The money you start with.")
        form.bind_field(
            "kelly", SegmentedControl("Staking", _PLANS), "A share of the bankroll, or the same amount."
        )
        self._kelly_only = [
            form.bind_field(
                "fraction", create_probability_field("Part of Kelly"), "100% is full Kelly and 50% is half."
            ),
            form.bind_field(
                "ruin", create_probability_field("Ruin at"), "A run stops at this part of its first bankroll."
            ),
        ]
        self._amount = form.bind_field("amount", create_stake_field(), "The same amount on every bet.")

    def _add_simulation_controls(self) -> None:
        parts = {"Runs": parse_integer, "Bets in each": parse_integer}
        size = FieldGroup(self._binding.bind_child("size"), "Simulation", parts, format_exact)
        form = Form(self._binding)
        seed = create_number_field("Seed", minimum=0, maximum=2**32, integer=True)
        form.bind_field("seed", seed, "The same seed gives the same runs.")
        section = self.sidebar.add_widget(CollapsibleSection("Simulation", size, form))
        section.toggled.connect(self.on_validity_changed)

    def get_inputs(self) -> object:
        return self._binding.state, self.workspace.odds.state.market, self._probability.get_outdated_notices()

    def refresh_view(self) -> None:
        state, estimate = self._binding.state, self._probability.get_probability()
        self._probability.refresh_controls()
        self._slider.show_value(estimate.value if estimate else 0.0)
        self._plan_form.set_row_visible(self._amount, not state.staking.kelly)
        for field in self._kelly_only:
            self._plan_form.set_row_visible(field, state.staking.kelly)
        self.results.content.setVisible(estimate is not None)
        if estimate is None:  # Also if `_show_offer` raises: the previous stake is for another outcome.
            self.results.cancel_computation()
            self.show_summary(CalculatorSummary("", ()))
        offers = self._show_offer()
        offer = offers[self._get_price_index()]
        summary = (
            report.build_staking_summary(estimate, offer, state.staking)
            if estimate
            else report.build_unpaired_summary(offer)
        )
        summary = (
            summary.mark_examples(self._list_examples())
            .with_leading_notices(self._probability.build_notices(offers))
            .with_fix(report.NO_EDGE_NOTICE_KIND, SuggestedFix("Try a fixed stake", self._use_fixed_stake))
        )
        self.show_summary(summary)
        if estimate is None:
            return
        probability, price = estimate.value, offer.price
        plan = state.staking.build_plan(probability, price)
        self._growth_plot.show_chart(report.build_growth_chart(probability, price, plan))

        def show_result(result: Simulation) -> None:
            self.results.show_notices(summary.notices)
            self._simulation_metrics.show_metrics(report.build_simulation_metrics(result, plan))
            self._bankroll_plot.show_chart(report.build_bankroll_chart(result, plan))
            self._average_plot.show_chart(report.build_average_chart(result, probability, price))

        task = partial(simulate_bets, probability, price, plan, state.size, state.seed)
        self.results.compute_async("Simulating", task, show_result)

    def _get_market_offers(self) -> dict[int, Offer]:
        try:
            return self.workspace.odds.state.market.get_offers()
        except InputError:
            return {}  # The Odds tab shows the error.

    def _get_price_index(self) -> int:
        is_custom = self._binding.state.price or not self._get_market_offers()
        return CUSTOM_PRICE_INDEX if is_custom else self.workspace.odds.state.market.backed_index

    def _list_examples(self) -> list[str]:
        """Return the names of the inputs in use that still have their default value."""
        forecast, market = self._binding.state.forecast, self.workspace.odds.state.market
        index = forecast.resolve_pairs(market.rows).get(self._get_price_index())
        is_example = {
            "the price": self._get_price_index() in market.example_indexes,
            "the probability": index is not None and forecast.estimates[index].is_example,
        }
        return [name for name, applies in is_example.items() if applies]

    def _show_offer(self) -> dict[int, Offer]:
        """Show the selected price. Return the custom price if there is one, else the market's, by index."""
        custom_price, offers, index = (
            self._binding.state.price,
            self._get_market_offers(),
            self._get_price_index(),
        )
        options = {row_index: str(offer) for row_index, offer in offers.items()}
        self._outcome.set_options(options | {CUSTOM_PRICE_INDEX: "Another price"})
        self._outcome.show_value(index)
        if custom_price:
            offers = {CUSTOM_PRICE_INDEX: self._name_custom_offer(parse_single_offer(custom_price), offers)}
        self._price.show_value(offers[index].portable_text if offers else "")
        if not offers:
            raise InputError("The Odds tab's market has a bad or missing price. Mend it, or type one here.")
        return offers

    def _name_custom_offer(self, offer: Offer, market_offers: dict[int, Offer]) -> Offer:
        """Return `offer` named after its paired outcome, unless that is only an example row."""
        forecast, market = self._binding.state.forecast, self.workspace.odds.state.market
        pairs = forecast.resolve_pairs(market.rows)
        if (index := pairs.get(CUSTOM_PRICE_INDEX)) is None:
            return offer
        for row_index, market_offer in market_offers.items():
            if pairs.get(row_index) == index and row_index not in market.example_indexes:
                return replace(offer, name=market_offer.name)
        estimate = forecast.estimates[index]
        return replace(offer, name=estimate.label) if estimate.probability.source else offer

    def _select_outcome(self, index: int) -> None:
        label, gesture = "Change the outcome to bet on", object()
        forecast = self._binding.state.forecast.pair_price(CUSTOM_PRICE_INDEX, None)
        if index == CUSTOM_PRICE_INDEX:
            price = "EVEN" if self._price.error_message else self._price.text()
            self._binding.edit_fields(label, price=price, forecast=forecast)
        else:
            self.workspace.odds.bind_child("market").edit_fields(label, gesture, backed=index)
            self._binding.edit_fields(label, gesture, price="", forecast=forecast)

    def _set_price(self, text: str) -> None:
        """Set a custom price, paired with the same outcome as the price that it replaces."""
        forecast = self._binding.state.forecast
        index = forecast.resolve_pairs(self.workspace.odds.state.market.rows).get(self._get_price_index())
        forecast = forecast.pair_price(CUSTOM_PRICE_INDEX, index)
        self._binding.edit_fields("Change price", self._price.gesture, price=text, forecast=forecast)

    def _set_probability(self, probability: float) -> None:
        self._probability.set_probability(ProbabilityEstimate(probability), self._slider.gesture)

    def _use_fixed_stake(self) -> None:
        self._binding.bind_child("staking").edit_fields("Change staking", kelly=False)
