import numpy as np
import pytest
from PySide6.QtGui import QFontMetricsF

from logitgui.report.chart import Axis, Chart, Line, Scale
from logitgui.ui.plots.axes import PlotAxis
from logitgui.ui.plots.chart_view import ChartView


@pytest.mark.parametrize("pixels", [250, 400, 900])
@pytest.mark.parametrize(("low", "high"), [(-300, 300), (-200, 5), (0, 320), (-40, 40), (0, 12), (6, 8)])
def test_the_labels_of_a_log_axis_stay_apart(qapp, pixels, low, high):
    axis = PlotAxis("bottom")
    axis.set_axis(Axis("", Scale.LOG))
    ((_, ticks),) = axis.tickValues(low, high, pixels)
    labels = axis.tickStrings(ticks)
    half_widths = np.array([QFontMetricsF(qapp.font()).horizontalAdvance(label) / 2 for label in labels])
    centers = np.array(ticks) * pixels / (high - low)
    assert len(set(labels)) == len(labels) > 1
    assert ((centers - half_widths)[1:] > (centers + half_widths)[:-1]).all()


@pytest.mark.parametrize("ends", [(0, 5e-324), (0, 1e-310), (0, 1.7e308), (-1.7e308, 1.7e308)])
def test_a_chart_draws_values_at_the_ends_of_the_number_range(qtbot, ends):
    view = ChartView("Ends")
    qtbot.addWidget(view)
    view.show_chart(Chart("Ends", Axis("x"), Axis("y"), [Line(ends, ends)]))
    for axis, (low, high) in zip((view.x_axis, view.y_axis), view.view_box.viewRange(), strict=True):
        ((_, ticks),) = axis.tickValues(low, high, 400)
        assert len(ticks) > 1
