"""The teacher's walk, as described in docs/teacher.md."""

from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from logitgui.core.number_parsing import parse_number
from tests.driver import LEFT

PLOT = "playground-plot"


def drag_to_end(app, slider):
    start, end = (QPoint(x, slider.height() // 2) for x in (6, slider.width()))
    QTest.mousePress(slider, LEFT, pos=start)
    QTest.mouseMove(slider, end)
    QTest.mouseRelease(slider, LEFT, pos=end)
    app.action_count += 1
    app.wait_until_idle()


def test_the_teacher_needs_six_actions_and_one_window(app):
    def capture_frame():
        marks = app.find_widget(PLOT).chart.marks
        boundary = next(mark for mark in marks if mark.label.startswith("Boundary"))
        return app.find_widget("Equation").text(), app.get_metrics()["Log-loss"], boundary.x.tobytes()

    frames = [capture_frame()]
    app.click_plot(PLOT, 0.5, -3)
    frames.append(capture_frame())
    app.drag_plot(PLOT, (0.5, -3), (4, 0), step_count=4, on_move=lambda: frames.append(capture_frame()))
    assert all(len(set(part)) == 6 for part in zip(*frames, strict=True))

    app.click_button("Overfitting")
    linear_metrics = app.get_metrics()
    drag_to_end(app, app.find_widget("Degree"))
    assert "Degree 8 overfits" in app.get_text()
    assert float(app.get_metrics()["Log-loss"]) < float(linear_metrics["Log-loss"])
    assert parse_number(app.get_metrics()["Held-out loss"]) > float(linear_metrics["Held-out loss"])

    app.click_button("Watch it learn")
    initial_loss = float(app.get_metrics()["Log-loss"])
    app.click_button("Step")
    assert float(app.get_metrics()["Log-loss"]) < initial_loss
    assert "Step 1: the log-loss plus penalty is down" in app.get_text()

    assert app.action_count <= 6
    assert [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()] == [app.window]
