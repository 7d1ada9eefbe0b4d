import os
import shutil

import pytest
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QFileDialog, QMessageBox

from logitgui.core.paths import RESOURCES
from logitgui.project.project import Project
from logitgui.project.storage import load_project, save_project
from logitgui.ui.app import create_window
from tests.project.examples import build_example_project
from tests.ui.files.helpers import (
    add_point,
    block_saves,
    get_point_count,
    get_window_title,
    press_without_waiting,
)

INITIAL_POINT_COUNT = len(Project().playground.point_set)


@pytest.fixture
def saved_path(app, tmp_path):
    """The path of the open project, which was saved with one point added."""
    add_point(app)
    app.press_keys("Ctrl+S")
    app.select_file(tmp_path / "work")
    return tmp_path / "work.logit"


def count_saved_points(path):
    return len(load_project(path).project.playground.point_set)


def test_the_title_marks_unsaved_changes(app, saved_path):
    assert get_window_title(app) == "work – logitgui"
    add_point(app, 1)
    assert get_window_title(app) == "work* – logitgui"
    app.press_keys("Ctrl+Z")
    assert get_window_title(app) == "work – logitgui"
    add_point(app, 1)
    app.press_keys("Ctrl+S")
    assert get_window_title(app) == "work – logitgui"
    assert count_saved_points(saved_path) == INITIAL_POINT_COUNT + 2


def test_a_project_reopens_to_the_same_numbers_without_its_source(app, tmp_path):
    source = tmp_path / "penguins.csv"
    shutil.copy(RESOURCES / "samples" / "penguins.csv", source)
    app.drop_file(source)
    app.select_option("Outcome", "sex")
    before = app.get_table("Coefficients")
    app.trigger_menu("File", "Save as…")
    app.select_file(tmp_path / "study.logit")
    source.unlink()
    app.trigger_menu("File", "New")
    assert (app.project, get_window_title(app)) == (Project(), "Untitled – logitgui")
    app.open_page("Odds")
    app.trigger_menu("File", "Open…")
    app.select_file(tmp_path / "study.logit")
    assert app.get_table("Coefficients") == before
    assert get_window_title(app) == "study – logitgui"
    assert not app.workspace.document.history.canUndo()


@pytest.mark.parametrize(
    ("answer", "is_open", "added_count"), [("Cancel", True, 1), ("Discard", False, 1), ("Save", False, 2)]
)
def test_closing_asks_first(app, saved_path, answer, is_open, added_count):
    add_point(app, 1)
    app.press_keys("Ctrl+Q")
    assert "Save the changes to “work”?" in app.answer_dialog(answer)
    assert (app.window.isVisible(), count_saved_points(saved_path)) == (
        is_open,
        INITIAL_POINT_COUNT + added_count,
    )


def test_new_and_open_ask_first(app, tmp_path):
    save_project(tmp_path / "other.logit", build_example_project())
    add_point(app)
    app.press_keys("Ctrl+N")
    app.answer_dialog("Cancel")
    app.drop_file(tmp_path / "other.logit")
    app.answer_dialog("Save")
    app.find_widgets(QFileDialog)[0].reject()
    app.wait_until_idle()
    assert get_point_count(app) == INITIAL_POINT_COUNT + 1
    app.drop_file(tmp_path / "other.logit")
    app.answer_dialog("Discard")
    assert (get_point_count(app), app.project.fit.dataset.name) == (INITIAL_POINT_COUNT, "houses")


def test_saving_before_reopening_the_same_file_shows_what_was_saved(app, saved_path):
    add_point(app, 1)
    app.drop_file(saved_path)
    app.answer_dialog("Save")
    assert get_point_count(app) == count_saved_points(saved_path) == INITIAL_POINT_COUNT + 2


def test_a_damaged_file_leaves_the_work_open(app, saved_path):
    damaged = saved_path.with_name("cut short.logit")
    damaged.write_bytes(saved_path.read_bytes()[:500])
    add_point(app, 1)
    before = app.project
    app.drop_file(damaged)
    assert "Could not open cut short.logit: it is damaged" in app.answer_dialog("OK")
    assert app.project is before
    assert get_window_title(app) == "work* – logitgui"


def test_a_failed_save_is_reported_and_stops_the_closing(app, saved_path):
    shutil.rmtree(saved_path.parent)
    add_point(app, 1)
    app.window.close()
    app.answer_dialog("Save")
    assert "The project was not saved. Could not write work.logit" in app.answer_dialog("OK")
    assert app.window.isVisible()
    assert get_window_title(app) == "work* – logitgui"


def test_an_edit_made_during_a_save_stays_unsaved(app, saved_path, monkeypatch):
    release = block_saves(monkeypatch)
    add_point(app, 1)
    press_without_waiting(app, "Ctrl+S")
    press_without_waiting(app, "Ctrl+Z")
    release.set()
    app.wait_until_idle()
    assert get_point_count(app) == INITIAL_POINT_COUNT + 1
    assert count_saved_points(saved_path) == INITIAL_POINT_COUNT + 2
    assert get_window_title(app) == "work* – logitgui"


def test_closing_during_a_save_waits_for_it(app, saved_path, monkeypatch):
    release = block_saves(monkeypatch)
    add_point(app, 1)
    press_without_waiting(app, "Ctrl+S")
    assert not app.window.close()
    assert not app.find_widgets(QMessageBox)
    release.set()
    app.wait_until_idle()
    assert (app.window.isVisible(), count_saved_points(saved_path)) == (False, INITIAL_POINT_COUNT + 2)


def test_overwriting_an_externally_changed_file_needs_confirmation(app, saved_path):
    save_project(saved_path, build_example_project())
    os.utime(saved_path, (0, 0))
    add_point(app, 1)
    app.press_keys("Ctrl+S")
    assert "has been changed by another program" in app.answer_dialog("Cancel")
    assert count_saved_points(saved_path) == INITIAL_POINT_COUNT
    app.press_keys("Ctrl+S")
    app.answer_dialog("Overwrite")
    assert count_saved_points(saved_path) == INITIAL_POINT_COUNT + 2


@pytest.mark.parametrize(
    ("answer", "expected_name"), [("Overwrite", "house.csv"), ("Save as a new project…", "houses")]
)
def test_overwriting_a_project_with_other_data_needs_confirmation(app, tmp_path, answer, expected_name):
    save_project(tmp_path / "work.logit", build_example_project())
    app.drop_file(tmp_path / "work.logit")
    app.drop_file(RESOURCES / "samples" / "house.csv")
    app.press_keys("Ctrl+S")
    assert "holds the work on “houses”" in app.answer_dialog(answer)
    assert bool(app.find_widgets(QFileDialog)) == (expected_name == "houses")
    assert load_project(tmp_path / "work.logit").project.fit.dataset.name == expected_name


def test_a_project_always_gets_its_own_suffix(app, tmp_path):
    for exists in (False, True):
        app.press_keys("Ctrl+Shift+S")
        app.select_file(tmp_path / "data.csv")
        assert bool(app.find_widgets(QMessageBox)) == exists
    assert "already exists" in app.answer_dialog("Cancel")
    assert [path.name for path in tmp_path.iterdir()] == ["data.csv.logit"]


def test_a_window_with_unsaved_work_can_be_destroyed(qtbot):
    window = create_window()
    window.show()
    window.workspace.playground.edit_fields("Show contours", contours=True)
    assert not window.close()
    window.workspace.scheduler.shut_down()
    with qtbot.captureExceptions() as errors:
        window.deleteLater()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not errors
