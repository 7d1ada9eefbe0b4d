"""The Back-test page: whether the Fit tab's model beats the market, and the stakes for coming events."""

from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtWidgets import QVBoxLayout

from logitgui.analysis.backtest.settings import BacktestSettings
from logitgui.analysis.samples import LEAGUE_SAMPLE
from logitgui.analysis.spec import ModelSpec
from logitgui.betting.price import MAX_AMOUNT
from logitgui.core.messages import SuggestedFix
from logitgui.data.dataset import DATA_SUFFIXES, Dataset
from logitgui.data.table import Table
from logitgui.project.fit import FitState
from logitgui.project.winnings import BacktestState
from logitgui.ui.document import StateBinding
from logitgui.ui.plots.chart_view import ChartView
from logitgui.ui.tasks import TaskChannel
from logitgui.ui.theme import MARGIN
from logitgui.ui.widgets.calculator import Calculator, create_stake_field
from logitgui.ui.widgets.controls import SegmentedControl
from logitgui.ui.widgets.dialogs import prompt_open_path
from logitgui.ui.widgets.factories import TextLabel, create_button, create_column, create_row, wrap_layout
from logitgui.ui.widgets.fields import create_number_field, create_probability_field
from logitgui.ui.widgets.form import Form
from logitgui.ui.widgets.saving import prompt_save_table
from logitgui.ui.widgets.tables import TableView
from logitgui.ui.winnings.backtest_columns import BacktestColumns
from logitgui.ui.workspace import TabName, Workspace
lazy from logitgui.analysis.analysis import Analysis
lazy from logitgui.analysis.backtest.history import build_history, remove_test_set
lazy from logitgui.analysis.backtest.suggestions import resolve_settings
lazy from logitgui.data.reading import read_prediction_file
lazy from logitgui.data.writing import write_table
lazy from logitgui.report.backtest.verdict import describe_model
lazy from logitgui.report.backtest.views import BacktestContent, build_backtest_content

_VIEWS = ("Bankroll", "Edge", "Bets", "Fixtures")
_INTRODUCTION = (
    "It needs past events with a time, a result and a price for each outcome, and a model on the Fit tab. "
    "Each event is predicted from earlier ones only."
)


class BacktestPage(Calculator):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._binding: StateBinding[BacktestState] = workspace.winnings.bind_child("backtest")
        self._read_channel = TaskChannel(workspace.scheduler)
        self._view, self._export_title = _VIEWS[0], ""
        self._export_table: Table | None = None
        self._displayed_dataset: Dataset | None = None
        self._add_controls()
        self._add_results()
        self.results.notices.fix_selected.connect(self._apply_fix)

    def _add_controls(self) -> None:
        self.sidebar.add_heading("The history")
        self._model_label = self.sidebar.add_widget(TextLabel(role="muted"))
        self._columns = self.sidebar.add_widget(BacktestColumns(self._binding.bind_child("settings")))
        self._strategy_heading = self.sidebar.add_heading("The strategy")
        self._form = form = self.sidebar.add_widget(Form(self._binding.bind_child("strategy")))
        form.bind_field("min_edge", create_probability_field("Minimum edge"), "Bet only above this edge.")
        plans = SegmentedControl("Staking", {False: "Flat", True: "Kelly"})
        form.bind_field(
            "kelly", plans, "The same amount, or a share of the bankroll that grows with the edge."
        )
        self._stake = form.bind_field("stake", create_stake_field(), "The same amount on every bet.")
        fraction = create_probability_field("Part of Kelly")
        self._fraction = form.bind_field("fraction", fraction, "100% is full Kelly and 50% is half.")
        bankroll = create_number_field("Bankroll", minimum=0.01, maximum=MAX_AMOUNT)
        form.bind_field("bankroll", bankroll, "The money you start with, and that fixtures are staked from.")
        form.bind_field("commission", create_probability_field("Commission"), "Taken from each win's profit.")
        blend = create_probability_field("Market blend")
        form.bind_field("market_weight", blend, "0% uses the model's probabilities, and 100% the market's.")
        self._caveat = self.sidebar.add_widget(TextLabel(role="muted"))

    def _add_results(self) -> None:
        self._evidence = TextLabel()
        cast(QVBoxLayout, self.results.layout()).insertWidget(1, self._evidence)  # Below the headline.
        self._sample_button = create_button(
            "Try a simulated league", self._load_sample, "Three invented seasons, with a model ready."
        )
        fit_button = create_button(
            "Go to Fit", partial(self.workspace.show_tab, TabName.FIT), "Open data and choose the model."
        )
        self._start_buttons = wrap_layout(
            create_column(create_row(fit_button, self._sample_button, None), None)
        )
        views = SegmentedControl("View", {name: name for name in _VIEWS})
        views.show_value(self._view)
        views.edited.connect(self._set_view)
        self._open_button = create_button(
            "Open fixtures…",
            self._prompt_open,
            "A file of coming events, with the predictors and the prices.",
        )
        self._save_button = create_button("Save list…", self._prompt_save, "Unrounded, as CSV or xlsx.")
        self._plots, self._table = (ChartView("Back-test plot"), ChartView("Drawdown")), TableView()
        toolbar = create_row(views, None, self._open_button, self._save_button)
        content = create_row((self._plots[0], 3), (self._plots[1], 2), (self._table, 1), gap=MARGIN)
        self._details = wrap_layout(create_column(toolbar, (content, 1)))
        self.results.body.addWidget(self._start_buttons, 1)
        self.results.body.addWidget(self._details, 1)
        self._details.hide()

    def get_inputs(self) -> object:
        fit = self.workspace.fit.state
        return self._binding.state, fit.dataset, fit.spec, fit.predict.cases, self._view

    def refresh_view(self) -> None:
        fit, state, view = self.workspace.fit.state, self._binding.state, self._view
        dataset = fit.dataset
        has_model = dataset is not None and bool(fit.spec.outcome)
        self._form.set_row_visible(self._stake, not state.strategy.kelly)
        self._form.set_row_visible(self._fraction, state.strategy.kelly)
        self._start_buttons.setVisible(not has_model)
        self._sample_button.setVisible(dataset is None)
        for widget in self._columns, self._strategy_heading, self._form, self._caveat:
            widget.setVisible(has_model)
        if dataset is None or not has_model:
            self._show_introduction("The Fit tab has no model yet.")
            return
        if dataset is not self._displayed_dataset:  # Another dataset's verdict would mislead, even dimmed.
            self._displayed_dataset = dataset
            self._show_introduction("")
        get_analysis = self.workspace.analyses.get_analysis

        def resolve_columns() -> tuple[Analysis, BacktestSettings]:
            analysis = get_analysis(dataset, remove_test_set(fit.spec))
            return analysis, resolve_settings(analysis, state.settings)

        def start_backtest(result: tuple[Analysis, BacktestSettings]) -> None:
            analysis, settings = result

            def build_content() -> BacktestContent:
                history = build_history(analysis, settings)  # Cached, so a new strategy refits nothing.
                return build_backtest_content(history, state.strategy, view, fit.predict.cases)

            self._model_label.set_text(describe_model(analysis))
            self._columns.show_settings(analysis.table, analysis.outcome.classes, settings)
            self.results.compute_async("Back-testing", build_content, self._show_content)

        self.results.compute_async("Fitting", resolve_columns, start_backtest)

    def _show_introduction(self, model_text: str) -> None:
        self.results.cancel_computation()
        self.results.show_headline("Does your model beat the market?")
        self.results.show_metrics(())
        self.results.show_notices()
        self._evidence.set_text(_INTRODUCTION)
        self._model_label.set_text(model_text)
        self._details.hide()

    def _show_content(self, content: BacktestContent) -> None:
        self.results.show_headline(content.headline)
        self.results.show_metrics(content.metrics)
        self.results.show_notices(content.notices)
        self._evidence.set_text(content.evidence)
        self._caveat.setText(content.footnote)
        for index, plot in enumerate(self._plots):
            plot.setVisible(index < len(content.charts))
            if index < len(content.charts):
                plot.show_chart(content.charts[index])
        if content.table:
            self._table.show_table(content.table)
            self._export_title = content.table.title
        self._table.setVisible(content.table is not None)
        self._export_table = content.export_table
        self._save_button.setVisible(content.export_table is not None)
        self._open_button.setVisible(self._view == "Fixtures")
        self._details.show()
        self.on_validity_changed()

    def _set_view(self, view: str) -> None:
        self._view = view
        self.update_from_project()

    def _apply_fix(self, fix: SuggestedFix) -> None:
        if isinstance(fix.settings, BacktestSettings):
            self._binding.edit_fields(fix.label, settings=fix.settings)
        elif isinstance(fix.settings, ModelSpec):
            self.workspace.fit.set_state(fix.label, self.workspace.fit.state.with_spec(fix.settings))
        else:  # A change to the data, which the Fit tab offers too.
            self.workspace.show_tab(TabName.FIT)

    def _load_sample(self) -> None:
        def on_success(dataset: Dataset) -> None:
            if self.workspace.fit.state.dataset is None:
                self.workspace.fit.set_state(f"Open {dataset.name}", FitState(dataset, LEAGUE_SAMPLE.spec))

        self._read_channel.submit_task(
            "Reading", LEAGUE_SAMPLE.load_dataset, on_success, self.results.show_error
        )

    def _prompt_open(self) -> None:
        prompt_open_path(self, "Choose the fixtures", {"Data files": DATA_SUFFIXES}, self._read_fixtures)

    def _read_fixtures(self, path: Path) -> None:
        fit = self.workspace.fit
        if (training := fit.state.dataset) is None:
            return

        def read_dataset() -> Dataset:
            return read_prediction_file(path, training)

        def on_success(cases: Dataset) -> None:
            if fit.state.dataset is training:
                fit.bind_child("predict").edit_fields("Open fixtures", cases=cases)

        self._read_channel.submit_task(
            f"Reading {path.name}", read_dataset, on_success, self.results.show_error
        )

    def _prompt_save(self) -> None:
        if (export_table := self._export_table) is not None:
            name = self._export_title.lower()
            prompt_save_table(self, self.workspace, f"Save {name}", name, partial(write_table, export_table))
