import base64
import json
import re
import runpy
import threading
from dataclasses import replace

import openpyxl
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from logitgui.data.reading import read_file, read_pasted_cells
from logitgui.stats.options import FitMethod, Link
from logitgui.ui import theme
from logitgui.ui.exports import exporter
from tests.report.exports.cases import build_ill_spec
from tests.tables import generate_patients


@pytest.fixture
def fitted_app(app, tmp_path):
    generate_patients().to_csv(tmp_path / "ward.csv", index=False)
    app.open_dataset(read_file(tmp_path / "ward.csv"), build_ill_spec())
    return app


def change_spec(app, **settings):
    app.workspace.fit.edit_fields("Change", spec=replace(app.project.fit.spec, **settings))
    app.wait_until_idle()


def test_there_is_nothing_to_export_without_a_model(app):
    app.open_page("Fit")
    assert not any(action.isEnabled() for action in app.window.export_menu.actions())


def test_the_report_is_of_the_current_state_and_light_in_the_dark_theme(fitted_app, tmp_path):
    fitted_app.trigger_menu("View", "Dark")
    change_spec(fitted_app, link=Link.PROBIT)
    fitted_app.workspace.fit.bind_child("performance").edit_fields("Change", threshold=0.35)
    fitted_app.press_keys("Ctrl+E")
    fitted_app.select_file(tmp_path / "sent")
    fitted_app.trigger_menu("View", "Light")
    text = (tmp_path / "sent.html").read_text(encoding="utf-8")
    assert "Probit model of ill = 1" in text
    assert "of 35% up" in text
    assert "Data rows" not in text
    images = [base64.b64decode(item).decode() for item in re.findall('base64,([^"]+)', text)]
    assert any(">Forest plot for " in item for item in images)
    assert all(theme.LIGHT.ink in item and theme.DARK.surface not in item for item in images)


def test_pdf_rows_and_results(fitted_app, tmp_path):
    for entry, name in (("report", "r.pdf"), ("report with data rows", "r.html"), ("results", "r.xlsx")):
        fitted_app.trigger_menu("File", f"Export {entry}…")
        fitted_app.select_file(tmp_path / name)
        assert fitted_app.window.statusBar().currentMessage() == f"Saved {name}."
    assert (tmp_path / "r.pdf").read_bytes().rstrip().endswith(b"%%EOF")
    assert "Data rows" in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "Coefficients" in openpyxl.load_workbook(tmp_path / "r.xlsx").sheetnames


def test_the_export_button_opens_the_same_entries(fitted_app):
    QTimer.singleShot(0, lambda: QTest.keyClick(QApplication.activePopupWidget(), Qt.Key.Key_U))
    fitted_app.click_button("Export a report, the results or the model")
    assert [dialog.windowTitle() for dialog in fitted_app.find_widgets(QFileDialog)] == ["Export results"]


def test_a_model_is_shown_and_copied(fitted_app):
    for target, part in (("Command", "--outcome ill"), ("Excel formula", "\t=IF("), ("R script", "glm(")):
        fitted_app.trigger_menu("File", "Export as", f"{target}…")
        preview_text = fitted_app.find_widget(target).toPlainText()
        fitted_app.click_button("Copy")
        assert part in QApplication.clipboard().text() == preview_text.rstrip()
    fitted_app.trigger_menu("File", "Export as", "JSON…")
    fitted_app.click_button("Copy")
    assert json.loads(QApplication.clipboard().text())["rows_used"] == 300


def test_a_script_of_pasted_cells_is_saved_with_a_copy_of_the_data(fitted_app, tmp_path):
    fitted_app.workspace.fit.edit_fields(
        "Paste", dataset=read_pasted_cells(generate_patients().to_csv(sep="\t", index=False))
    )
    fitted_app.trigger_menu("File", "Export as", "Python script…")
    assert "a copy of the data that is saved beside it" in fitted_app.get_text()
    assert not fitted_app.find_widget("Copy").isEnabled()
    fitted_app.click_button("Save…")
    fitted_app.select_file(tmp_path / "model")
    assert "the data in Pasted cells-" in fitted_app.window.statusBar().currentMessage()
    assert runpy.run_path(str(tmp_path / "model.py"))["result"].nobs == 300


def test_a_model_that_cannot_be_exported_says_why(fitted_app, tmp_path):
    change_spec(fitted_app, outcome="ward", predictors=("age",), method=FitMethod.FIRTH)
    fitted_app.trigger_menu("File", "Export as", "Python script…")
    assert "cannot fit Firth's method to more than two classes" in fitted_app.answer_dialog("OK")
    change_spec(fitted_app, predictors=())
    fitted_app.trigger_menu("File", "Export report…")
    fitted_app.select_file(tmp_path / "r.html")
    assert "There is no predictor" in fitted_app.answer_dialog("OK")
    assert not (tmp_path / "r.html").exists()


def test_the_source_data_is_never_replaced(fitted_app, tmp_path):
    before = (tmp_path / "ward.csv").read_bytes()
    fitted_app.trigger_menu("File", "Export results…")
    fitted_app.find_widgets(QFileDialog)[0].setOption(QFileDialog.Option.DontConfirmOverwrite)
    fitted_app.select_file(tmp_path / "ward.csv")
    assert "is the source data" in fitted_app.answer_dialog("OK")
    assert (tmp_path / "ward.csv").read_bytes() == before


def test_an_unsupported_suffix_is_refused(fitted_app, tmp_path):
    fitted_app.trigger_menu("File", "Export results…")
    fitted_app.select_file(tmp_path / "results.csv")
    assert "must end in .xlsx" in fitted_app.answer_dialog("OK")
    assert not (tmp_path / "results.csv").exists()


def test_closing_while_a_plot_is_awaited_stops_and_writes_nothing(fitted_app, tmp_path, monkeypatch):
    drawing, write = threading.Event(), exporter.write_report
    monkeypatch.setattr(exporter, "write_report", lambda *args: (drawing.set(), write(*args)))
    fitted_app.trigger_menu("File", "Export report…")
    name = fitted_app.find_widget("fileNameEdit", QLineEdit)
    name.setText(str(tmp_path / "r.pdf"))
    fitted_app.find_widgets(QFileDialog)[0].accept()
    assert drawing.wait(60)
    fitted_app.workspace.scheduler.shut_down()
    assert not (tmp_path / "r.pdf").exists()
