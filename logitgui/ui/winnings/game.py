"""The Any game page: outcomes with probabilities and pay-offs."""

from logitgui.betting.offers import iterate_named_rows
from logitgui.betting.parsing import parse_amount
from logitgui.betting.value import check_total
from logitgui.core.messages import InputError
from logitgui.core.number_parsing import parse_probability
from logitgui.project.winnings import GameState
from logitgui.report.betting.game import GameReport
from logitgui.ui.document import StateBinding
from logitgui.ui.plots.chart_view import ChartView
from logitgui.ui.widgets.calculator import Calculator, create_stake_field
from logitgui.ui.widgets.form import Form
from logitgui.ui.widgets.row_list import ListColumn, RowList
from logitgui.ui.widgets.tables import TableView
from logitgui.ui.workspace import Workspace

_COLUMNS = (
    ListColumn("Chance", "10%, 0.1 or, to be exact, a fraction such as 1/3.", parse_probability),
    ListColumn("Pay-off", "What the player receives. A loss is negative.", parse_amount),
)


class GamePage(Calculator):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._binding: StateBinding[GameState] = workspace.winnings.bind_child("game")
        form = self.sidebar.add_widget(Form(self._binding))
        form.bind_field(
            "stake", create_stake_field(), "The cost of playing. Use 0 if the pay-offs already allow for it."
        )
        self.sidebar.add_heading("Every outcome")
        self._list = self.sidebar.add_widget(RowList("Outcome", _COLUMNS, paste_column_count=2))
        self._list.limit_increased.connect(self.force_refresh)
        self._list.edited.connect(
            lambda rows, gesture: self._binding.edit_fields("Change the game", gesture, rows=rows)
        )
        self._table = TableView(max_rows=6)
        self._plot = ChartView("Outcomes of one game")
        self.results.body.addWidget(self._table)
        self.results.body.addWidget(self._plot, 1)

    def get_inputs(self) -> GameState:
        return self._binding.state

    def refresh_view(self) -> None:
        state = self._binding.state
        if not self.set_inputs_valid(self._list.show_rows(state.rows)):
            return
        rows = list(iterate_named_rows(state.rows))
        probabilities = [parse_probability(text) for _, _, (text, _) in rows]
        try:
            check_total(probabilities)
        except InputError as error:
            self._list.set_column_error(1, str(error))
            self.set_inputs_valid(False)
            return
        payoffs = [parse_amount(payoff) for _, _, (_, payoff) in rows]
        report = GameReport([name for _, name, _ in rows], probabilities, payoffs, state.stake)
        self.show_summary(report.build_summary())
        self._table.show_table(report.build_table())
        self._plot.show_chart(report.build_chart())
