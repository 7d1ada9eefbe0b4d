import shutil
import threading

import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from logitgui.analysis.samples import SAMPLES
from logitgui.core.paths import RESOURCES
from logitgui.data import reading
from logitgui.project.storage import save_project
from logitgui.ui.files.recent import add_recent_file, get_recent_files
from logitgui.ui.fit import loading
from tests.project.examples import build_example_project
from tests.ui.files.helpers import press_without_waiting


@pytest.fixture
def data_file(tmp_path):
    shutil.copy(RESOURCES / "samples" / "house.csv", tmp_path / "R&D, 2.csv")
    return tmp_path / "R&D, 2.csv"


def test_recent_files_list_data_and_projects(app, data_file, tmp_path):
    project = tmp_path / "houses.LOGIT"
    save_project(project, build_example_project())
    app.drop_file(project)
    app.press_keys("Ctrl+O")
    app.select_file(data_file)
    assert get_recent_files() == [data_file, project]
    app.trigger_menu("File", "Open recent", project.name)
    app.answer_dialog("Discard")
    assert app.project.fit.dataset.name == "houses"
    app.trigger_menu("File", "Open recent", data_file.name)
    assert app.project.fit.dataset.name == data_file.name
    app.trigger_menu("File", "Open recent", "Clear the list")
    assert get_recent_files() == []


def test_the_list_keeps_the_last_ten_and_distinguishes_equal_names(app, data_file, tmp_path):
    add_recent_file(data_file)
    assert get_recent_files() == [data_file]
    for number in range(12):
        add_recent_file(tmp_path / str(number) / data_file.name)
    add_recent_file(data_file)
    assert [path.parent.name for path in get_recent_files()[1:]] == [
        str(number) for number in range(11, 2, -1)
    ]
    app.trigger_menu("File", "Open recent", str(data_file))
    assert app.project.fit.dataset.path == str(data_file.resolve())


def test_samples_paste_and_reload_are_in_the_menus(app, data_file):
    app.trigger_menu("File", "Open sample", SAMPLES[1].title)
    assert app.project.fit.spec == SAMPLES[1].spec
    QGuiApplication.clipboard().setText("dose\tcured\n1\tno\n2\tyes\n")
    app.trigger_menu("Edit", "Paste data")
    assert app.project.fit.dataset.table.names == ("dose", "cured")
    app.drop_file(data_file)
    data_file.write_text("a,b\n1,0\n2,1\n")
    app.press_keys("Ctrl+R")
    assert app.project.fit.dataset.table.names == ("a", "b")


def test_a_read_in_progress_is_discarded_by_a_new_project(app, data_file, monkeypatch):
    release, dataset = threading.Event(), reading.read_file(data_file)
    monkeypatch.setattr(loading, "read_file", lambda *_: release.wait(30) and dataset)
    app.window.open_file(data_file)
    press_without_waiting(app, "Ctrl+N")
    release.set()
    app.wait_until_idle()
    assert app.project.fit.dataset is None


def test_no_child_widget_accepts_a_dropped_file(app):
    app.trigger_menu("File", "Open sample", SAMPLES[0].title)
    list(app.iterate_pages())
    drop_targets = [widget for widget in app.window.findChildren(QWidget) if widget.acceptDrops()]
    assert not [(type(widget), type(widget.parent())) for widget in drop_targets]
