"""The teacher's walk through a lesson, as described in docs/teacher.md."""

from PySide6.QtWidgets import QApplication

from tests.ui.lessons.helpers import open_built_in_lesson, wait_for_step


def test_the_teacher_presents_a_lesson_in_three_actions_and_one_more_for_each_step(app):
    open_built_in_lesson(app, "Boundaries")
    app.press_keys("F5")
    assert app.window.isFullScreen()
    point_set, equation = app.project.playground.point_set, app.find_widget("Equation").text()
    app.drag_plot("playground-plot", point_set.xy[:, point_set.xy[0].argmax()], (-4, -2), step_count=2)
    assert len(app.project.playground.point_set) == len(point_set)
    assert app.find_widget("Equation").text() != equation
    assert app.action_count == 3

    steps = app.project.lesson.steps[:4]
    for step in steps[1:]:
        app.press_keys("PgDown")
        wait_for_step(app)
        assert step.title in app.get_text()
        assert app.project.playground == step.states.playground
    assert app.action_count == 3 + len(steps) - 1
    app.press_keys("Esc")
    assert not app.window.isFullScreen()
    assert [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()] == [app.window]
