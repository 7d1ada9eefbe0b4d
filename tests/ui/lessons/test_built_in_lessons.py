import re

import pytest
from PySide6.QtWidgets import QAbstractButton, QLabel, QLineEdit

from logitgui.project.lesson_edits import is_step_modified
from logitgui.project.lessons.catalog import BUILT_IN_LESSONS
from logitgui.ui.widgets.tables import CellView, TableView
from tests.ui.lessons.helpers import open_built_in_lesson, wait_for_step

# A number with its sign, ratio and percent sign, so that none of those can be wrong either.
NUMBER = re.compile(r"−?\d+(?:[.,:]\d+)*%?")
FORMULAS = ("p / (1 − p)", "1 / (1 + exp(−z))")


def find_numbers(text):
    return set(NUMBER.findall(re.sub(r"−\s(?=\d)", "−", text)))


def list_displayed_numbers(app):
    """Return the numbers in the tabs. The lesson strip is outside them."""
    widgets = [widget for widget in app.find_widgets() if app.window.tabs.isAncestorOf(widget)]
    texts = [widget.text() for widget in widgets if isinstance(widget, QLabel | QLineEdit | QAbstractButton)]
    for widget in widgets:
        if isinstance(widget, TableView):
            texts += [str(cell) for row in widget.table.rows for cell in row]
        elif isinstance(widget, CellView):
            model = widget.model()
            texts += [str(model.index(0, column).data()) for column in range(model.columnCount())]
            texts += [str(model.index(1, column).data()) for column in range(model.columnCount())]
    return find_numbers("\n".join(texts))


@pytest.mark.parametrize("title", [lesson.title for lesson in BUILT_IN_LESSONS])
def test_every_number_in_a_step_is_displayed_by_that_step(app, title):
    open_built_in_lesson(app, title)
    steps = app.project.lesson.steps
    assert 6 <= len(steps) <= 10
    missing_numbers = {}
    for step in steps:
        assert wait_for_step(app) == step.location
        assert not is_step_modified(app.project)
        assert not app.is_stale
        assert "error" not in app.get_notices()
        assert step.text in app.get_text()
        text = " ".join((step.title, step.text, step.question))
        for formula in FORMULAS:
            text = text.replace(formula, "")
        if missing := find_numbers(text) - list_displayed_numbers(app):
            missing_numbers[step.title] = missing
        app.press_keys("PgDown")
    assert not missing_numbers
    assert app.window.project_file.is_saved


def test_the_sliders_reach_a_hidden_best_fit(app):
    open_built_in_lesson(app, "Likelihood")
    for name, key in (("Intercept", "End"), ("heart rate", "Home")):
        app.find_widget(f"Coefficient: {name}").setFocus()
        app.press_keys(key)
    intercept, slope = app.project.playground.manual_coefficients
    assert intercept > 20.4  # The best fit is z = 20.4 - 0.298 x.
    assert slope < -0.298
