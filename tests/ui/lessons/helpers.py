from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPlainTextEdit, QToolButton

from logitgui.project.lessons.catalog import BUILT_IN_LESSONS
from logitgui.ui.lessons.location import get_location
from tests.driver import strip_mnemonics


def wait_for_step(app):
    """Wait until the current step is shown, and return the visible location."""
    app.wait_until(lambda: not app.window.lessons.is_busy)
    return get_location(app.window.tabs)


def open_built_in_lesson(app, title_prefix):
    ((number, title),) = (
        (number, lesson.title)
        for number, lesson in enumerate(BUILT_IN_LESSONS, start=1)
        if lesson.title.startswith(title_prefix)
    )
    app.trigger_menu("File", "Open lesson", f"{number}. {title}")
    wait_for_step(app)


def trigger_step_action(app, label):
    menu = app.find_widget("Go to, add or edit a step", QToolButton).menu()
    menu.aboutToShow.emit()
    (action,) = (action for action in menu.actions() if strip_mnemonics(action.text()) == label)
    assert action.isEnabled()
    action.trigger()
    app.wait_until_idle()
    wait_for_step(app)


def fill_step_dialog(app, title, text="", question="", hides_fit=False):
    app.type_text("Step title", title)
    app.type_text("Question", question)
    editor = app.find_widget("Step text", QPlainTextEdit)
    QTest.keyClick(editor, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    QTest.keyClicks(editor, text)
    if hides_fit:
        app.click_button("Hide the best fit until it is revealed")
    app.click_button("Save step")
    wait_for_step(app)
