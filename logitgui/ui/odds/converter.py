"""The Converter page: one price in nine formats, on its curves and on the ladder."""

from collections.abc import Callable
from functools import partial

from logitgui.betting.formats import PriceFormat, format_price, to_number
from logitgui.betting.parsing import parse_price
from logitgui.betting.price import Price
from logitgui.core.messages import SuggestedFix
from logitgui.project.odds import ConverterState
from logitgui.report.betting.converter import (
    FORMAT_DESCRIPTIONS,
    RECEIVED_NOTICE_KIND,
    REFERENCE_PRICES,
    build_converter_chart,
    build_converter_summary,
    build_reference_table,
)
from logitgui.ui.document import StateBinding
from logitgui.ui.plots.chart_view import ChartView
from logitgui.ui.widgets.calculator import Calculator, create_probability_slider, create_stake_field
from logitgui.ui.widgets.controls import CheckBox, SegmentedControl
from logitgui.ui.widgets.factories import create_row
from logitgui.ui.widgets.fields import Field
from logitgui.ui.widgets.form import Form
from logitgui.ui.widgets.tables import TableView
from logitgui.ui.workspace import Workspace

_VIEWS = {
    (PriceFormat.ODDS,): "Odds",
    (PriceFormat.LOG_ODDS,): "Log-odds",
    (PriceFormat.ODDS, PriceFormat.LOG_ODDS): "Together",
    (): "Ladder",
}


class ConverterPage(Calculator):
    def __init__(self, workspace: Workspace, show_market: Callable[[], None]) -> None:
        super().__init__(workspace)
        self._binding: StateBinding[ConverterState] = workspace.odds.bind_child("converter")
        self._market_fix = SuggestedFix("See the edge in the market", show_market)
        self._add_fields()
        self._views = Form(self._binding, horizontal=True)
        self._views.bind_field("curves", SegmentedControl("Show", _VIEWS))
        self._swap = self._views.bind_field("swapped", CheckBox("Swap the axes"))
        self._plot = ChartView("Odds curves")
        self._vertical_handle = self._plot.add_handle()
        self._horizontal_handle = self._plot.add_handle(vertical=False)
        self._vertical_handle.edited.connect(self._on_vertical_handle_moved)
        self._horizontal_handle.edited.connect(
            lambda position: self._set_probability(position, self._horizontal_handle.gesture)
        )
        self._ladder = TableView()
        self._ladder.row_activated.connect(self._select_ladder_row)
        self.results.body.addLayout(create_row(self._views, None))
        for view in (self._plot, self._ladder):
            self.results.body.addWidget(view, 1)

    def _add_fields(self) -> None:
        self.sidebar.add_heading("Type in any one")
        form = self.sidebar.add_widget(Form(self._binding))
        for price_format in PriceFormat:
            # "In favour" distinguishes these odds from a bookmaker's, which are against.
            name = "Odds in favour" if price_format is PriceFormat.ODDS else price_format.value
            field = Field(
                name,
                partial(parse_price, price_format=price_format),
                partial(format_price, price_format=price_format),
            )
            form.bind_field("price", field, FORMAT_DESCRIPTIONS[price_format])
            if price_format is PriceFormat.PROBABILITY:
                self._slider = form.add_control(create_probability_slider(), labeled=False)
        self._slider.edited.connect(lambda value: self._set_probability(value, self._slider.gesture))
        self.sidebar.add_heading("What it pays")
        self.sidebar.add_widget(Form(self._binding)).bind_field("stake", create_stake_field())

    def get_inputs(self) -> object:
        state = self._binding.state
        forecast = self.workspace.odds.state.market.forecast
        return state, forecast, self.workspace.get_outdated_notices(state.estimate)

    def refresh_view(self) -> None:
        state = self._binding.state
        summary = build_converter_summary(state.price, state.stake, state.estimate)
        if state.estimate == self.workspace.odds.state.market.forecast.selected_probability:
            summary = summary.with_fix(RECEIVED_NOTICE_KIND, self._market_fix)
        self.show_summary(summary.with_leading_notices(self.workspace.get_outdated_notices(state.estimate)))
        self._slider.show_value(state.price.probability)
        self._views.set_row_visible(self._swap, bool(state.curves))
        self._plot.setVisible(bool(state.curves))
        self._ladder.setVisible(not state.curves)
        if state.curves:
            chart = build_converter_chart(state.price, state.curves, state.swapped, state.estimate)
            self._plot.show_chart(chart)
            self._update_handles(state)
        else:
            self._ladder.show_table(build_reference_table(state.price))

    def _get_x_format(self) -> PriceFormat | None:
        """Return the format of the horizontal axis, or None if two curves share it."""
        state = self._binding.state
        if not state.swapped:
            return PriceFormat.PROBABILITY
        return state.curves[0] if len(state.curves) == 1 else None

    def _update_handles(self, state: ConverterState) -> None:
        x_format = self._get_x_format()
        self._horizontal_handle.setVisible(x_format is None)
        self._vertical_handle.setVisible(x_format is not None)
        handle = self._horizontal_handle if x_format is None else self._vertical_handle
        handle.setBounds(self._plot.chart and (self._plot.chart.x if x_format else self._plot.chart.y).limits)
        handle.show_value(to_number(state.price, x_format or PriceFormat.PROBABILITY))

    def _on_vertical_handle_moved(self, position: float) -> None:
        x_format = self._get_x_format() or PriceFormat.PROBABILITY
        if x_format is PriceFormat.PROBABILITY:
            self._set_probability(position, self._vertical_handle.gesture)
        else:
            price = parse_price(f"{position:.2f}", x_format)
            self._binding.edit_fields("Change the price", self._vertical_handle.gesture, price=price)

    def _set_probability(self, probability: float, gesture: object) -> None:
        price = Price.from_probability(round(probability, 3))
        self._binding.edit_fields("Change the price", gesture, price=price)

    def _select_ladder_row(self, index: int) -> None:
        if index:  # The first row holds the ranges.
            self._binding.edit_fields("Change the price", price=REFERENCE_PRICES[index - 1])
