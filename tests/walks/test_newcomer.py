"""The newcomer's walk: start, click once, and see the sigmoid and the boundary both move."""

import numpy as np
import pytest
import statsmodels.api as sm

from logitgui.report.chart import Line


def get_lines(plot):
    """Return the vertices of the faint previous line and of the current one."""
    return [np.stack((mark.x, mark.y)) for mark in plot.chart.marks if isinstance(mark, Line)]


def test_one_click_moves_the_boundary_and_the_sigmoid(app):
    canvas, sigmoid = app.find_widget("playground-plot"), app.find_widget("sigmoid-plot")
    assert len(app.project.playground.point_set) == 20 and canvas.hint.isVisible()
    left, right = (plot.mapTo(app.window, plot.rect().topLeft()) for plot in (canvas, sigmoid))
    assert left.y() == right.y() and left.x() + canvas.width() <= right.x()
    (_, old_boundary), (_, old_curve) = get_lines(canvas), get_lines(sigmoid)

    app.click_plot(canvas, 2, 2)

    assert app.action_count == 1 and not canvas.hint.isVisible()
    (faint_boundary, boundary), (faint_curve, curve) = get_lines(canvas), get_lines(sigmoid)
    assert faint_boundary == pytest.approx(old_boundary) and faint_curve == pytest.approx(old_curve)
    assert np.abs(canvas.view.to_pixels(boundary) - canvas.view.to_pixels(old_boundary)).max() > 15
    assert np.abs(np.interp(curve[0], *old_curve) - curve[1]).max() * sigmoid.view_box.height() > 15
    points = app.project.playground.point_set
    fit = sm.Logit(points.y, sm.add_constant(points.xy.T)).fit(disp=0)
    assert fit.predict(np.c_[np.ones(2), boundary.T]) == pytest.approx([0.5, 0.5])
    normal = fit.params[1:] / np.linalg.norm(fit.params[1:])
    assert curve[1] == pytest.approx(fit.predict(sm.add_constant(np.outer(curve[0], normal))), abs=1e-6)
