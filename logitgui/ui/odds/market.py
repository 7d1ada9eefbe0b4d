"""The Market page: computes the margin, fair prices and the user's edge from a market's prices."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from logitgui.betting.forecast import Forecast, create_row_estimate
from logitgui.betting.formats import PriceFormat
from logitgui.betting.market import MarginMethod
from logitgui.betting.market_stakes import BetSide, BetTerms
from logitgui.betting.offers import InputRows
from logitgui.betting.parsing import parse_offer
from logitgui.betting.price import MAX_AMOUNT
from logitgui.betting.value import ProbabilityEstimate
from logitgui.core.formatting import format_input_percent
from logitgui.core.messages import InputError, Notice
from logitgui.core.number_parsing import parse_number
from logitgui.project.betting import replace_market_rows
from logitgui.project.odds import MarketState
from logitgui.project.probability_source import ProbabilitySource
from logitgui.report.betting.market import MarketReport
from logitgui.report.betting.market_stakes import StakeReport, build_margin_chart
from logitgui.report.betting.text import CalculatorSummary
from logitgui.ui.document import StateBinding
from logitgui.ui.plots.chart_view import ChartView
from logitgui.ui.theme import SPACING_LARGE, SPACING_SMALL
from logitgui.ui.widgets.calculator import PRICE_TOOLTIP, Calculator, create_stake_field
from logitgui.ui.widgets.controls import ComboBox, SegmentedControl
from logitgui.ui.widgets.factories import (
    create_button,
    create_column,
    create_row,
    create_scroll_area,
    wrap_layout,
)
from logitgui.ui.widgets.fields import Field, create_number_field, create_probability_field
from logitgui.ui.widgets.form import Form
from logitgui.ui.widgets.pairing import ProbabilityEditor
from logitgui.ui.widgets.row_list import ListColumn, RowList
from logitgui.ui.widgets.send import SendProbabilityButtons
from logitgui.ui.widgets.sidebar import CollapsibleSection
from logitgui.ui.widgets.tables import TableView
from logitgui.ui.workspace import TabName, Workspace

_FORMATS = {None: "Detect"} | {price_format: price_format.value for price_format in PriceFormat}
_MAX_VISIBLE_ROWS = 12
_CHART_MIN_SIZE = 240, 220
_CHART_MAX_HEIGHT = 330
_PROBABILITY_SOURCES = {False: "Fair prices", True: "Your probabilities"}


def _parse_commission(text: str) -> float:
    """Parse a percentage, with or without its sign. Blank is 0."""
    commission = parse_number(text.strip().removesuffix("%") or "0") / 100
    if not 0 <= commission < 1:
        raise InputError("The commission must be at least 0% and below 100%.")
    return commission


class MarketPage(Calculator):
    def __init__(self, workspace: Workspace, show_converter: Callable[[], None]) -> None:
        super().__init__(workspace)
        self._binding: StateBinding[MarketState] = workspace.odds.bind_child("market")
        self._show_converter = show_converter
        self._fair_forecast: Forecast | None = None
        self._add_price_controls()
        self._add_stake_controls()
        self._add_bet_controls()
        self._add_send_controls()
        self._implied, self._probabilities, self._prices, self._edges = tables = [
            TableView(_MAX_VISIBLE_ROWS) for _ in range(4)
        ]
        for table in tables[:3]:
            table.row_activated.connect(self._select_backed_row)
        self._stakes = TableView(_MAX_VISIBLE_ROWS)
        self._stakes.hide()
        self._chart = ChartView("Implied and fair probabilities")
        self._chart.setMinimumSize(*_CHART_MIN_SIZE)
        self._chart.setMaximumHeight(_CHART_MAX_HEIGHT)
        table_column = create_column(*tables, None, gap=SPACING_LARGE)
        row = create_row((table_column, 2), (create_column((self._chart, 100), None), 1), gap=SPACING_LARGE)
        self.results.body.addWidget(
            create_scroll_area(create_column(self._stakes, (row, 1), gap=SPACING_LARGE))
        )

    def _add_price_controls(self) -> None:
        self.sidebar.add_heading("Prices for every outcome")
        price = ListColumn(
            "Price", PRICE_TOOLTIP, lambda text: parse_offer(text, self._binding.state.price_format)
        )
        offered = ListColumn(
            "Price on offer",
            "Optional: another book's price, to compare with the fair one.",
            lambda text: text.strip() and price.validate(text),
        )
        self._list = self.sidebar.add_widget(RowList("Outcome", [price, offered]))
        self._list.limit_increased.connect(self.force_refresh)
        self._list.edited.connect(self._edit_rows)
        form = self.sidebar.add_widget(Form(self._binding))
        form.bind_field(
            "price_format",
            ComboBox("Format", _FORMATS),
            "Hong Kong, Indonesian and Malay prices must be named.",
        )

    def _add_stake_controls(self) -> None:
        form = Form(self._binding)
        form.bind_field(
            "uses_forecast",
            ComboBox("Edge from", _PROBABILITY_SOURCES),
            "This market without its margin, or the probabilities that you typed or sent.",
        )
        sides = {side: side.value for side in BetSide}
        form.bind_field("side", SegmentedControl("Side", sides), "Bet on an outcome, or against it.")
        commission = Field("Commission", _parse_commission, format_input_percent)
        form.bind_field("commission", commission, "The percentage of net winnings that an exchange keeps.")
        bankroll = create_number_field("Bankroll", minimum=0.01, maximum=MAX_AMOUNT)
        form.bind_field("bankroll", bankroll, "The money that the Kelly stakes are a part of.")
        fraction = create_probability_field("Part of Kelly")
        form.bind_field("kelly_fraction", fraction, "100% is full Kelly and 50% is half.")
        self._stake_section = self.sidebar.add_widget(CollapsibleSection("Kelly stakes and exchanges", form))
        self._stake_section.toggled.connect(self.on_validity_changed)

    def _add_bet_controls(self) -> None:
        self.sidebar.add_heading("Your bet")
        form = self.sidebar.add_widget(Form(self._binding))
        self._backed = form.bind_field(
            "backed", ComboBox("Bet on"), "The Winnings tab stakes on this outcome too."
        )
        self._probability = ProbabilityEditor(
            self.workspace, self._binding, form, lambda: self._binding.state.backed_index, optional=True
        )
        form.bind_field("stake", create_stake_field())
        self._plan_bet_button = self.sidebar.add_widget(
            create_button(
                "Plan this bet in Winnings",
                self._send_bet_to_winnings,
                "Go to Staking, with this price and probability.",
            )
        )

    def _add_send_controls(self) -> None:
        self.sidebar.add_heading("Or use the fair probability")
        form = self.sidebar.add_widget(Form(self._binding))
        self._method = form.bind_field(
            "method", ComboBox("Method", list(MarginMethod)), "How the margin is removed."
        )
        self._send_fair = SendProbabilityButtons(
            self.workspace, ProbabilitySource.MARKET, (TabName.WINNINGS,)
        )
        convert = create_button("Convert", self._convert_fair, "See the fair probability in every format.")
        self._send_container = self.sidebar.add_widget(
            wrap_layout(create_row(convert, self._send_fair, gap=SPACING_SMALL))
        )

    def get_inputs(self) -> object:
        return self._binding.state, self._probability.get_outdated_notices()

    def refresh_view(self) -> None:
        state = self._binding.state
        self._fair_forecast = None
        self._probability.refresh_controls()
        self._stake_section.expand_on_first_use(
            state.uses_forecast or BetTerms(state.side, state.commission) != BetTerms()
        )
        try:
            if self.set_inputs_valid(self._list.show_rows(state.rows_with_offered)):
                self._show_market(state)
        finally:
            self._send_fair.set_forecast(self._fair_forecast)
            self.on_validity_changed()

    def on_validity_changed(self) -> None:
        super().on_validity_changed()
        self._send_container.setEnabled(self._fair_forecast is not None)
        self._plan_bet_button.setEnabled(
            self._probability.get_probability() is not None and not self.results.is_stale
        )

    def _show_market(self, state: MarketState) -> None:
        offers = state.get_offers()
        self._offer_indices = list(offers)
        backed, estimate = state.backed_index, self._probability.get_probability()
        self._backed.set_options({index: str(offer) for index, offer in offers.items()})
        self._backed.show_value(backed)
        report = MarketReport(
            list(offers.values()), self._offer_indices.index(backed) if offers else 0, estimate, state.stake
        )
        examples = [offer.text for index, offer in offers.items() if index in state.example_indexes]
        summary = self._show_stakes(state, report).mark_examples(examples)
        self.show_summary(summary.with_leading_notices(self._probability.build_notices(offers)))
        self._implied.show_table(report.build_implied_table())
        self._probabilities.show_table(report.build_fair_probability_table())
        self._prices.show_table(report.build_fair_price_table())
        self._edges.setVisible(estimate is not None)
        if estimate:
            self._edges.show_table(report.build_edge_table(estimate))
        unavailable = [method for method in MarginMethod if method not in report.backed_fair_probabilities]
        self._method.set_disabled_values(dict.fromkeys(unavailable, "No answer here."))
        if (fair := report.fair_probabilities[state.method]) is not None:
            estimates = tuple(
                create_row_estimate(
                    state.rows,
                    index,
                    ProbabilityEstimate.from_model(value, f"the fair price of {offer.name}"),
                )
                for (index, offer), value in zip(offers.items(), fair, strict=True)
            )
            self._fair_forecast = Forecast(estimates, report.backed_index)

    def _show_stakes(self, state: MarketState, report: MarketReport) -> CalculatorSummary:
        """Show the chart and the stake table, and return the page's summary."""
        summary, fair = report.build_summary(), report.fair_probabilities[state.method]
        names, by_index = [offer.name for offer in report.offers], state.parse_offered()
        offers = [by_index.get(index) for index in self._offer_indices]
        decimals = np.array([offer.price.decimal if offer else math.nan for offer in offers])
        self._chart.show_chart(build_margin_chart(names, report.book, fair, state.method, decimals))
        if state.uses_forecast:
            paired = state.get_paired_probabilities()
            probabilities, source = None if paired is None else np.array(paired), "your probabilities"
            reason = "Stakes from your probabilities need one for every outcome, with a sum of 100%."
            offers = offers if by_index else list(report.offers)
        else:
            probabilities, source = fair, f"the fair prices ({state.method})"
            reason = f"There are no stakes, because the {state.method} method has no answer here."
        self._stakes.setVisible(any(offers) and probabilities is not None)
        if not any(offers):
            if BetTerms(state.side, state.commission) == BetTerms():
                return summary
            reason = "Side and commission apply to the stake table. Enter a price on offer to see it."
        if not any(offers) or probabilities is None:
            return summary.with_leading_notices([Notice("stakes-unavailable", reason)])
        terms = BetTerms(state.side, state.commission)
        stakes = StakeReport(
            names, probabilities, source, offers, terms, state.bankroll, state.kelly_fraction
        )
        self._stakes.show_table(stakes.build_table())
        if report.estimate is None:  # Otherwise the headline explains the edge among the metrics.
            summary = replace(summary, headline=stakes.describe_stakes())
        return summary.with_leading_notices(stakes.build_notices())

    def _edit_rows(self, rows: InputRows, gesture: object) -> None:
        document = self.workspace.document
        document.apply_edit("Change the market", replace_market_rows(document.project, rows), gesture)

    def _select_backed_row(self, index: int) -> None:
        if not self.results.is_stale:
            self._binding.edit_fields("Change the outcome to bet on", backed=self._offer_indices[index])

    def _send_bet_to_winnings(self) -> None:
        state = self._binding.state
        if (index := state.forecast.resolve_pairs(state.rows).get(state.backed_index)) is not None:
            self.workspace.winnings.bind_child("bet").edit_fields("Take the market's price", price="")
            self.workspace.send_probability(replace(state.forecast, selected_index=index), TabName.WINNINGS)

    def _convert_fair(self) -> None:
        """Show the fair probability in the Converter, leaving the user's own probability unchanged."""
        if self._fair_forecast and (estimate := self._fair_forecast.selected_probability):
            self.workspace.record_probability_source(self._fair_forecast, ProbabilitySource.MARKET)
            converter = self.workspace.odds.bind_child("converter")
            converter.set_state("Convert the fair probability", converter.state.with_estimate(estimate))
            self._show_converter()
