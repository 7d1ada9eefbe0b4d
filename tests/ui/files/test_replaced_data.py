"""Save asks before it replaces the table in a project file, and only then."""

import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QMessageBox

from logitgui.data.dataset import ReadOptions
from logitgui.project.storage import load_project, save_project
from tests.project.examples import build_example_project
from tests.ui.files.helpers import add_point, block_saves, press_without_waiting


def build_csv(first_value):
    return f"x,y\n{first_value},0\n2,1\n3,0\n4,1\n"


def paste_table(app, directory, version):
    QGuiApplication.clipboard().setText(build_csv(version))
    app.trigger_menu("Edit", "Paste data")


def open_file(app, directory, version):
    (directory / "data.csv").write_text(build_csv(version))
    app.drop_file(directory / "data.csv")


def send_points(app, directory, version):
    add_point(app, version)
    if not version:  # The panel stays expanded.
        app.click_button("Points")
    app.click_button("Send to Fit")


def open_sample(app, directory, version):
    app.trigger_menu("File", "Open sample", ("Buying a house", "Challenger O-rings")[version])


def save_by_menu(app, directory):
    app.press_keys("Ctrl+S")
    app.select_file(directory / "study.logit")
    return directory / "study.logit"


@pytest.mark.parametrize("load_table", [paste_table, open_file, send_points, open_sample])
def test_another_table_asks_until_it_is_undone(app, tmp_path, load_table):
    load_table(app, tmp_path, 0)
    path = save_by_menu(app, tmp_path)
    expected = path.read_bytes()
    load_table(app, tmp_path, 1)
    app.press_keys("Ctrl+S")
    app.answer_dialog("Cancel")
    assert path.read_bytes() == expected
    app.press_keys("Ctrl+Z")
    app.press_keys("Ctrl+S")
    assert not app.find_widgets(QMessageBox)


def test_undoing_past_an_overwrite_asks_again(app, tmp_path):
    paste_table(app, tmp_path, 0)
    path = save_by_menu(app, tmp_path)
    paste_table(app, tmp_path, 1)
    app.press_keys("Ctrl+S")
    app.answer_dialog("Overwrite")
    app.press_keys("Ctrl+Z")
    app.press_keys("Ctrl+S")
    app.answer_dialog("Cancel")
    assert load_project(path).project.fit.dataset.table["x"].values[0] == 1


def test_reload_and_reading_options_are_the_same_data(app, tmp_path):
    open_file(app, tmp_path, 0)
    path = save_by_menu(app, tmp_path)
    app.drop_file(path)
    (tmp_path / "data.csv").write_text(build_csv(9))
    app.press_keys("Ctrl+R")
    app.window.loader.reread_data(ReadOptions(as_text=("y",)))
    app.wait_until_idle()
    app.press_keys("Ctrl+S")
    assert not app.find_widgets(QMessageBox)
    dataset = load_project(path).project.fit.dataset
    assert (dataset.table["x"].values[0], dataset.options.as_text) == (9, ("y",))


def test_a_table_that_is_still_being_saved_is_protected(app, tmp_path, monkeypatch):
    path = save_by_menu(app, tmp_path)
    paste_table(app, tmp_path, 7)
    release = block_saves(monkeypatch)
    press_without_waiting(app, "Ctrl+S")
    app.workspace.fit.set_state("Open houses", build_example_project().project.fit)
    press_without_waiting(app, "Ctrl+S")
    release.set()
    app.wait_until_idle()
    app.answer_dialog("Cancel")
    assert load_project(path).project.fit.dataset.table["x"].values[0] == 7


def test_a_copy_for_sharing_leaves_the_project_and_its_file_unchanged(app, tmp_path):
    app.trigger_menu("File", "Open sample", "Palmer penguins")
    expected_table = app.get_table("Coefficients")
    path = save_by_menu(app, tmp_path)
    project, expected_bytes = app.project, path.read_bytes()
    app.trigger_menu("File", "Save a copy for sharing…")
    app.select_file(tmp_path / "copy.logit")
    assert "5 columns" in app.window.statusBar().currentMessage()
    assert (app.project, app.window.project_file.path, path.read_bytes()) == (project, path, expected_bytes)
    app.drop_file(tmp_path / "copy.logit")
    assert app.get_table("Coefficients") == expected_table


def test_a_copy_for_sharing_cannot_replace_the_open_project(app, tmp_path):
    path = tmp_path / "study.logit"
    save_project(path, build_example_project())
    app.drop_file(path)
    expected = path.read_bytes()
    app.trigger_menu("File", "Save a copy for sharing…")
    app.find_widgets(QFileDialog)[0].setOption(QFileDialog.Option.DontConfirmOverwrite)
    app.select_file(path)
    assert "open project" in app.answer_dialog("OK")
    assert path.read_bytes() == expected
