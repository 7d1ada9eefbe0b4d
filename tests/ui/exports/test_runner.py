"""The guard on every export's path, and closing during an export."""

import threading

import pytest
from PySide6.QtWidgets import QApplication, QFileDialog

from logitgui.core.messages import InputError
from logitgui.core.progress import check_cancelled
from logitgui.data.reading import read_file
from logitgui.data.writing import write_table
from tests.report.exports.cases import build_ill_spec
from tests.tables import generate_patients


@pytest.fixture
def fitted(app, tmp_path):
    for name in ("points.csv", "data.csv", "cases.csv"):
        generate_patients().to_csv(tmp_path / name, index=False)
    app.open_dataset(read_file(tmp_path / "data.csv"), build_ill_spec())
    app.open_page("Data")
    return app


def select_without_confirmation(app, path):
    app.find_widgets(QFileDialog)[0].setOption(QFileDialog.Option.DontConfirmOverwrite)
    app.select_file(path)


def open_table_export(app):
    app.open_page("Data")
    app.click_button("Save as…")


def open_plot_export(app):
    app.open_page("Playground")
    app.find_widget("playground-plot").menu.actions()[1].trigger()


@pytest.mark.parametrize(
    ("open_export", "suffix"),
    [
        (open_table_export, ".csv"),
        (open_plot_export, ".png"),
        (lambda app: app.trigger_menu("File", "Export report…"), ".html"),
    ],
)
def test_no_export_replaces_a_file_in_use(fitted, tmp_path, open_export, suffix):
    fitted.workspace.fit.bind_child("predict").edit_fields("Score", cases=read_file(tmp_path / "cases.csv"))
    fitted.trigger_menu("File", "Save as…")
    fitted.select_file(tmp_path / "study.logit")
    causes = {"s.xls": "must end in"}
    for name, cause in (("study.logit", "open project"), ("data.csv", "source"), ("cases.csv", "source")):
        (tmp_path / f"{name}{suffix}").hardlink_to(tmp_path / name)
        causes |= {name: cause, f"{name}{suffix}": cause}
    contents = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for name, cause in causes.items():
        open_export(fitted)
        select_without_confirmation(fitted, tmp_path / name)
        assert cause in fitted.answer_dialog("OK")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == contents


def test_the_playground_source_is_protected_after_fit_has_other_data(fitted, tmp_path):
    expected = (tmp_path / "data.csv").read_bytes()
    fitted.open_page("Playground")
    fitted.click_button("Points")
    fitted.click_button("Bring in these columns")
    fitted.click_button("Send to Fit")
    fitted.open_page("Playground")
    fitted.click_button("Save as CSV…")
    select_without_confirmation(fitted, tmp_path / "data.csv")
    assert "source data" in fitted.answer_dialog("OK")
    assert (tmp_path / "data.csv").read_bytes() == expected


@pytest.mark.parametrize("result", ["success", "failure", "cancel"])
def test_closing_waits_for_an_export_and_stays_open_unless_it_succeeds(fitted, tmp_path, monkeypatch, result):
    released = threading.Event()

    def write_when_released(table, path):
        released.wait(30)
        check_cancelled()
        if result == "failure":
            raise InputError("The disk is full.")
        write_table(table, path)

    monkeypatch.setattr("logitgui.ui.fit.data.page.write_table", write_when_released)
    fitted.workspace.document.history.setClean()
    fitted.click_button("Save as…")
    with monkeypatch.context() as patch:
        patch.setattr(fitted, "wait_until_idle", QApplication.processEvents)
        fitted.select_file(tmp_path / "out.csv")
    assert not fitted.window.close()
    if result == "cancel":
        fitted.workspace.scheduler.cancel_visible_tasks()
    released.set()
    fitted.wait_until_idle()
    assert fitted.window.isVisible() == (result != "success")
    if result == "success":
        assert len((tmp_path / "out.csv").read_text().splitlines()) == 301
    elif result == "failure":
        assert "disk is full" in fitted.answer_dialog("OK")
