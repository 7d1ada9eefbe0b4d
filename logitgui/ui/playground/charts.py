"""The linked plot and the topic's charts, beside the canvas."""

from collections.abc import Sequence

from PySide6.QtCore import Qt

from logitgui.report.chart import Chart
from logitgui.ui.deferred_call import create_deferred_timer
from logitgui.ui.playground.linked_plot import LinkedPlot
from logitgui.ui.plots.chart_view import ChartView
from logitgui.ui.tasks import TaskScheduler
from logitgui.ui.widgets.factories import TextLabel, create_column, create_scroll_area
from logitgui.ui.widgets.results import ResultsView


class SideCharts(ResultsView):
    """Dimmed independently, since they can lag behind a canvas that is up to date."""

    def __init__(self, scheduler: TaskScheduler) -> None:
        super().__init__(scheduler)
        self._views: list[ChartView] = []
        self._charts: Sequence[Chart] = ()
        self._build_timer = create_deferred_timer(self, self._build_views)  # Keeps the click responsive.
        if layout := self.layout():
            layout.setContentsMargins(0, 0, 0, 0)
        self._note = TextLabel("The charts appear once there is a fitted curve.", "muted")
        self._note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.linked_plot = LinkedPlot()
        self._has_topic = False
        self._column = create_column((self.linked_plot, 1), self._note)
        self.body.addWidget(create_scroll_area(self._column))

    def show_charts(self, charts: Sequence[Chart], has_topic: bool, has_linked_plot: bool) -> None:
        """Show `charts`. With `has_topic`, the canvas keeps its size even if `charts` is empty."""
        self._charts, self._has_topic = charts, has_topic
        self.linked_plot.setVisible(has_linked_plot)
        if len(self._views) < len(charts):
            self._build_timer.start()
        self._draw_charts()
        self.setVisible(has_topic or has_linked_plot)

    def _build_views(self) -> None:
        while len(self._views) < len(self._charts):
            self._views.append(ChartView(""))
            self._column.addWidget(self._views[-1], 1)
        self._draw_charts()

    def _draw_charts(self) -> None:
        charts = self._charts
        for index, view in enumerate(self._views):
            if index < len(charts) and view.chart is not charts[index]:
                view.setAccessibleName(charts[index].title)
                view.show_chart(charts[index])
            view.setVisible(index < len(charts))
        self._note.setVisible(self._has_topic and not charts and self.linked_plot.isHidden())
