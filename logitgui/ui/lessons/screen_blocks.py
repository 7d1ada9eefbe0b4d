"""Convert the results that a tab shows into report blocks, so that a report covers any page."""

from collections.abc import Iterator
from itertools import batched, groupby

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QWidget

from logitgui.report.chart import Chart
from logitgui.report.document.blocks import Block, MetricGroup, Paragraph, ParagraphStyle, PlotRow
from logitgui.ui.exports.drawing import CustomChart
from logitgui.ui.playground.canvas import Canvas
from logitgui.ui.playground.summary_bar import ConfusionWidget
from logitgui.ui.plots.chart_view import ChartView
from logitgui.ui.widgets.factories import TextLabel
from logitgui.ui.widgets.metrics import MetricStrip
from logitgui.ui.widgets.notices import NoticeList
from logitgui.ui.widgets.sidebar import Sidebar
from logitgui.ui.widgets.tables import TableView
from logitgui.ui.winnings.heat_map import HeatMap

# By role, or else by object name.
_LABEL_STYLES = {
    "headline": ParagraphStyle.LEAD,
    "equation": ParagraphStyle.EQUATION,
    "scene-message": ParagraphStyle.BODY,
}


def collect_screen_blocks(tabs: QWidget) -> list[Block]:
    """Return the visible sentences, metrics, tables and plots of `tabs`. Call it on the UI thread only."""
    sidebars = tabs.findChildren(Sidebar)
    widgets = [
        widget
        for widget in tabs.findChildren(QWidget)
        if widget.isVisible() and not any(sidebar.isAncestorOf(widget) for sidebar in sidebars)
    ]
    widgets.sort(key=lambda widget: ((origin := widget.mapTo(tabs, QPoint())).y(), origin.x()))
    items = [item for widget in widgets for item in _convert_widget(widget)]
    blocks: list[Block] = []
    for is_chart, group in groupby(items, lambda item: isinstance(item, Chart)):
        if is_chart:
            charts = [item for item in group if isinstance(item, Chart)]
            blocks += map(PlotRow, batched(charts, 2, strict=False))
        else:
            blocks += [item for item in group if not isinstance(item, Chart)]
    return blocks


def _convert_widget(widget: QWidget) -> Iterator[Block | Chart]:
    match widget:
        case TextLabel() if widget.text():
            if style := _LABEL_STYLES.get(widget.property("role") or widget.objectName()):
                yield Paragraph(widget.text(), style)
        case MetricStrip():
            yield MetricGroup(widget.metrics)
        case NoticeList():
            yield from (Paragraph(notice.text, ParagraphStyle.NOTICE) for notice in widget.notices)
        case TableView() | ConfusionWidget() if widget.table.rows:
            yield widget.table
        case Canvas():
            yield PlotRow([_copy_canvas(widget)])
        case HeatMap() if grid := widget.grid:
            axes = widget.x_axis.axis, widget.y_axis.axis
            yield PlotRow([CustomChart(widget.title, *axes, (), HeatMap, lambda view: view.show_grid(grid))])
        case ChartView() if widget.chart:
            yield widget.chart


def _copy_canvas(canvas: Canvas) -> Chart:
    state, viewport = canvas.state, canvas.view

    def draw_canvas(view: Canvas) -> None:
        view.set_view(viewport, notify=False)
        view.draw_state(state)

    axes = canvas.x_axis.axis, canvas.y_axis.axis
    return CustomChart("Playground", *axes, (), lambda: Canvas(state.point_set), draw_canvas)
