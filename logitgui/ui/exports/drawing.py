"""Render a chart for a report: offscreen, in the light theme, at a fixed size."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QFont
from shiboken6 import delete

from logitgui.core.progress import check_cancelled
from logitgui.report.chart import Chart
from logitgui.ui.plots.chart_view import ChartView
from logitgui.ui.plots.export import record_plot
from logitgui.ui.plots.plot_view import PlotView
from logitgui.ui.theme import LIGHT

_POLL_SECONDS = 0.05
_FONT_PIXELS = 11


@dataclass(frozen=True, eq=False)
class CustomChart[V: PlotView](Chart):
    """A plot that marks cannot describe, such as a heat map. `draw_view` must be idempotent."""

    create_view: Callable[[], V]
    draw_view: Callable[[V], object]


def render_chart[T](chart: Chart, size: tuple[int, int], capture: Callable[[PlotView], T]) -> T:
    """Draw `chart` at `size` pixels and return `capture(view)`. Call it on the UI thread only."""
    view = chart.create_view() if isinstance(chart, CustomChart) else ChartView(chart.title)
    try:
        font = QFont()
        font.setPixelSize(_FONT_PIXELS)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        view.setFixedSize(*size)
        view.show()
        view.apply_print_style(LIGHT, font)
        view.y_axis.max_name_length = (size[0] - 170) // 7  # Characters; leaves 170 pixels for the marks.
        chart.draw_view(view) if isinstance(chart, CustomChart) else view.show_chart(chart)
        record_plot(view)  # An axis measures its tick labels only when it is painted.
        view.plotItem.layout.activate()
        for axis in (view.x_axis, view.y_axis):
            axis.resizeEvent()
        if isinstance(chart, CustomChart):
            chart.draw_view(view)  # Its layers may be in pixels, and the layout has changed.
        return capture(view)
    finally:
        delete(view)


class UiThreadInvoker(QObject):
    """Lets a worker thread run a callable on the UI thread, the only thread that may create a plot."""

    _call_requested = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._call_requested.connect(self._run_task, Qt.ConnectionType.QueuedConnection)

    def invoke_blocking[T](self, task: Callable[[], T]) -> T:
        future: Future[T] = Future()
        self._call_requested.emit(task, future)
        try:
            while not wait([future], _POLL_SECONDS).done:
                check_cancelled()  # A closing window joins this thread and would never run the task.
        finally:
            future.cancel()
        return future.result()

    def _run_task(self, task: Callable[[], Any], future: Future[Any]) -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(task())
            except Exception as error:
                future.set_exception(error)
