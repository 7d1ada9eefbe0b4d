"""Loading data into the window."""

import threading

import pandas as pd
import pytest
from PySide6.QtWidgets import QApplication

from logitgui.analysis.samples import SAMPLES
from logitgui.core.progress import check_cancelled

ROWS = "x,g,y\n1,a,0\n2,b,1\n3,a,1\n4,b,0\n5,a,0\n6,b,1\n7,a,1\n"


@pytest.fixture
def data_file(tmp_path):
    (path := tmp_path / "trial.csv").write_text(ROWS)
    return path


def get_table(app):
    return app.project.fit.dataset.table


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.key)
def test_a_sample_is_one_click_from_its_model(app, sample):
    app.open_page("Fit")
    app.click_button(sample.title)
    assert any("Estimate" in row for row in app.get_table("Coefficients").values())
    app.open_page("Data")
    assert sample.license in app.get_text()


def test_open_by_dialog(app, data_file):
    app.open_page("Fit")
    app.click_button("Open a file…")
    app.select_file(data_file)
    assert "trial.csv: 7 rows and 3 columns" in app.get_text()
    assert "UTF-8, comma separator, decimal point, header in row 1" in app.get_text()


def test_paste(app):
    app.open_page("Fit")
    QApplication.clipboard().clear()
    app.click_button("Paste cells")
    assert "clipboard" in app.get_notices()["error"]
    QApplication.clipboard().setText(ROWS.replace(",", "\t"))
    app.press_keys("Ctrl+V")
    assert get_table(app).names == ("x", "g", "y")
    assert "error" not in app.get_notices()


def test_reload_keeps_the_model_and_names_what_it_cannot_keep(app, data_file):
    app.drop_file(data_file)
    app.select_option("Outcome", "y")
    app.open_page("Data")
    app.click_button("Keep only these rows")
    spec = app.project.fit.spec
    data_file.write_text(ROWS + "8,b,0\n")
    app.click_button("Reload")
    assert (get_table(app).row_count, app.project.fit.spec) == (8, spec)
    data_file.write_text(ROWS.replace("x", "dose"))
    app.press_keys("Ctrl+R")
    assert (app.project.fit.spec.outcome, app.project.fit.spec.filters) == ("y", ())
    assert "“x”" in app.get_notices()["settings-dropped"]


def test_a_failed_read_keeps_the_project_and_offers_a_fix(app, data_file, tmp_path):
    app.drop_file(data_file)
    before = app.project
    (short := tmp_path / "short.csv").write_text(ROWS.replace("3,a,1", "3,a"))
    app.drop_file(short)
    assert "row 4 has 2 cells" in app.get_notices()["error"]
    assert app.project == before
    app.click_button("Fill short rows with blanks")
    assert get_table(app)["y"].missing.sum() == 1


def test_a_file_that_cannot_be_read_can_be_given_its_encoding(app, data_file):
    data_file.write_bytes("x,g\n1,、あ\n2,い\n".encode("cp932"))
    app.drop_file(data_file)
    app.click_button("Change how it is read")
    app.select_option("Encoding", "Japanese (Shift JIS)")
    assert get_table(app)["g"].get_text(1) == "い"


def test_read_options_update_the_table_and_a_wrong_separator_keeps_the_spec(app, data_file):
    app.drop_file(data_file)
    app.select_option("Outcome", "y")
    app.open_page("Data")
    app.click_button("Change reading")
    app.select_option("Separator", "Semicolon")
    assert get_table(app).names == ("x,g,y",)
    app.click_button("Reset")
    assert app.project.fit.spec.outcome == "y"
    app.select_option("Header row", "None")
    assert "8 rows and 3 columns" in app.get_text()
    app.press_keys("Ctrl+Z")
    assert app.find_widget("Header row").currentText() == "Auto: Row 1"


def test_choose_a_sheet(app, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        for name in ("First", "Second"):
            pd.DataFrame({name: [1, 2], "y": [0, 1]}).to_excel(book, sheet_name=name, index=False)
    app.drop_file(path)
    app.click_button("Change reading")
    app.select_option("Sheet", "Second")
    assert get_table(app).names == ("Second", "y")


def test_a_blocking_diagnostic_prevents_the_fit_until_resolved(app, data_file):
    data_file.write_text(ROWS.replace("3,a", "refused,a"))
    app.drop_file(data_file)
    app.select_option("Outcome", "y")
    assert "“refused” in row 4" in app.get_notices()["error"]
    app.click_button("Count them as missing")
    assert "x" in app.get_table("Coefficients")


def test_cancel_keeps_the_project(app, data_file, monkeypatch):
    cancelled = threading.Event()

    def read_slowly(*_):
        cancelled.wait(30)
        check_cancelled()

    app.drop_file(data_file)
    before = app.project
    monkeypatch.setattr("logitgui.ui.fit.loading.read_file", read_slowly)
    app.window.open_file(data_file)
    app.workspace.scheduler.cancel_visible_tasks()
    cancelled.set()
    app.wait_until_idle()
    assert app.project == before
    assert "Cancelled: reading trial.csv" in app.get_notices()["error"]
