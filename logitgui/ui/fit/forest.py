"""A forest plot, alone or beside its table."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QWidget

from logitgui.report.chart import Chart
from logitgui.report.content import TextTable
from logitgui.report.forest import MAX_LABEL_LENGTH
from logitgui.ui.plots.chart_view import ChartView
from logitgui.ui.theme import MARGIN
from logitgui.ui.widgets.factories import create_row, create_scroll_area
from logitgui.ui.widgets.tables import TableView

_MAX_SIDE_BY_SIDE_TERMS = 14
_MIN_FOREST_WIDTH, _FOREST_FRACTION = 150, 0.38  # The width excludes term names.


def _create_plot(name: str) -> ChartView:
    plot = ChartView(name)
    plot.y_axis.max_name_length = MAX_LABEL_LENGTH
    return plot


class ForestPlot(QWidget):
    """A forest plot that scrolls when its term names exceed the height."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._forest = _create_plot(name)
        self.setLayout(create_row(create_scroll_area(create_row(self._forest))))

    def show_chart(self, chart: Chart) -> None:
        self._forest.show_chart(chart)
        self._forest.fit_height_to_names()


class TableAndForest(QWidget):
    """A table beside a forest plot. The plot is hidden unless both fit, so it also needs its own view."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.table, self._forest = TableView(), _create_plot(name)
        self._splitter = QSplitter(childrenCollapsible=False, handleWidth=MARGIN)
        self._splitter.addWidget(self.table)
        self._splitter.addWidget(self._forest)
        self.setLayout(create_row(self._splitter))

    def show_table_and_chart(self, table: TextTable, chart: Chart) -> None:
        self.table.show_table(table)
        self._forest.show_chart(chart)
        self._distribute_width()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._distribute_width()

    def _distribute_width(self) -> None:
        names, required_width = self._forest.y_axis.axis.names, self.table.required_width
        free_width = self.width() - required_width - MARGIN
        min_width = _MIN_FOREST_WIDTH + max(map(self.fontMetrics().horizontalAdvance, names), default=0)
        fits = len(names) <= _MAX_SIDE_BY_SIDE_TERMS and free_width >= min_width
        self._forest.setVisible(fits)
        table_width, forest_width = self._splitter.sizes()
        if fits and (table_width < required_width or forest_width < min_width):
            new_width = min(free_width, max(min_width, round(_FOREST_FRACTION * self.width())))
            self._splitter.setSizes([self.width() - MARGIN - new_width, new_width])
