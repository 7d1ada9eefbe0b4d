"""The Model page's own views. Each builds its content on a worker thread, then displays it."""

from typing import Any

from PySide6.QtWidgets import QWidget

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.request import ResultRequest
from logitgui.report.chart import Chart
from logitgui.report.coefficients import build_coefficient_table, build_forest_chart
from logitgui.report.content import TextTable
from logitgui.report.effect_table import build_effect_table
from logitgui.ui.fit.forest import ForestPlot, TableAndForest
from logitgui.ui.fit.model.effect_table import EffectTableView
from logitgui.ui.plots.row_forest import RowForest
from logitgui.ui.widgets.factories import create_row


class ModelView(QWidget):
    @staticmethod
    def build_content(analysis: Analysis, request: ResultRequest) -> tuple[Any, ...]:
        """Return the arguments of `show_content`. Runs on a worker thread."""
        raise NotImplementedError

    def show_content(self, *content: Any) -> None:
        raise NotImplementedError


class EffectSummaryView(ModelView):
    def __init__(self) -> None:
        super().__init__()
        self.table = EffectTableView()
        self.setLayout(create_row(self.table))

    @staticmethod
    def build_content(analysis: Analysis, request: ResultRequest) -> tuple[RowForest]:
        content = build_effect_table(
            analysis, request.increments, has_crude=request.include_crude, has_plot=True
        )
        return (RowForest(content),)

    def show_content(self, *content: Any) -> None:
        self.table.show_forest(*content)
        self.table.grid.clearSelection()  # The headline is no longer about that row.


class CoefficientsView(ModelView):
    def __init__(self) -> None:
        super().__init__()
        self._table_and_forest = TableAndForest("Forest plot")
        self.table = self._table_and_forest.table
        self.setLayout(create_row(self._table_and_forest))

    @staticmethod
    def build_content(analysis: Analysis, request: ResultRequest) -> tuple[TextTable, Chart]:
        return build_coefficient_table(analysis, request.increments), build_forest_chart(
            analysis, request.increments
        )

    def show_content(self, *content: Any) -> None:
        self._table_and_forest.show_table_and_chart(*content)
        self.table.grid.clearSelection()  # The headline is no longer about that row.


class ForestView(ModelView):
    def __init__(self) -> None:
        super().__init__()
        self._forest = ForestPlot("Forest plot")
        self.setLayout(create_row(self._forest))

    @staticmethod
    def build_content(analysis: Analysis, request: ResultRequest) -> tuple[Chart]:
        return (build_forest_chart(analysis, request.increments),)

    def show_content(self, *content: Any) -> None:
        self._forest.show_chart(*content)
