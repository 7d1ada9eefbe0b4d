"""The table, and what can be done with a column."""

import threading

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from logitgui.core.progress import check_cancelled
from logitgui.project.fit import FitState
from logitgui.ui import theme
from tests.driver import LEFT
from tests.tables import generate_patients, to_dataset

ROWS = """dose,<b>site,code,day,y
4,north,01,2024-01-05,0
1.5,south,02,2024-01-06,1
,north,01,2024-01-07,1
9,east,02,2024-01-08,0
2,south,01,2024-01-09,0
7,east,03,2024-01-10,1
3,north,03,2024-01-11,1
6,south,02,2024-01-12,0
8,north,01,2024-01-13,0
"""


@pytest.fixture(autouse=True)
def opened_file(app, tmp_path):
    (path := tmp_path / "trial.csv").write_text(ROWS)
    app.drop_file(path)


def get_column_texts(app, column_index):
    model = app.find_widget("Data table").model()
    return [model.index(row, column_index).data() for row in range(model.rowCount())]


def click_heading(app, column_index):
    header = app.find_widget("Data table").horizontalHeader()
    QTest.mouseClick(
        header.viewport(), LEFT, pos=QPoint(header.sectionViewportPosition(column_index) + 20, 10)
    )
    app.wait_until_idle()


def toggle_level(app, row):
    levels = app.find_widget("Levels")
    levels.setCurrentRow(row)
    QTest.keyClick(levels, Qt.Key.Key_Space)


def fit_predictors(app, *predictors):
    app.select_option("Outcome", "y")
    app.workspace.fit.bind_child("spec").edit_fields("Choose predictors", predictors=predictors)
    app.open_page("Data")


def get_terms(app):
    app.open_page("Model")
    return list(app.get_table("Coefficients"))


def test_headings_give_type_missing_count_and_distribution(app):
    headings = app.find_widget("Data table").horizontalHeader().headings
    assert [(heading.name, heading.kind, heading.missing_label) for heading in headings[:4]] == [
        ("dose", "numbers", "1 missing"),
        ("<b>site", "3 levels", "complete"),
        ("code", "3 levels", "complete"),
        ("day", "dates", "complete"),
    ]
    assert headings[1].summary.bars.tolist() == [2, 4, 3]
    assert "8 values, median 5\nFrom 1.5 to 9" in app.get_text()


def test_heading_clicks_cycle_the_sort_order(app):
    file_order = get_column_texts(app, 0)
    ascending = ["1.5", "2.0", "3.0", "4.0", "6.0", "7.0", "8.0", "9.0"]
    for expected in ([*ascending, "missing"], [*ascending[::-1], "missing"], file_order):
        click_heading(app, 0)
        assert get_column_texts(app, 0) == expected


def test_sorting_by_keyboard_keeps_the_rows_numbers(app):
    app.find_widget("Data table").setFocus()
    app.press_keys("Right")
    app.select_option("Sort", "Ascending")
    assert get_column_texts(app, 1)[:3] == ["east", "east", "north"]
    assert app.find_widget("Data table").model().headerData(0, Qt.Orientation.Vertical) == "4"


def test_filters_are_combined_and_removed(app):
    app.type_text("Value", "2,5")
    app.click_button("Keep only these rows")
    app.select_option("Column", "day")
    app.select_option("Comparison", "is below")
    app.type_text("Value", "01/02/2024")
    assert not app.find_widget("Keep only these rows").isEnabled()
    app.type_text("Value", "2024-01-11")
    app.click_button("Keep only these rows")
    assert get_column_texts(app, 0) == ["4.0", "9.0", "7.0"]
    assert "3 of 9 rows" in app.get_text()
    app.click_button(f"Remove {app.project.fit.dataset.table.names[0]} > 2.5")
    assert len(get_column_texts(app, 0)) == 6


def test_levels_become_a_yes_or_no_outcome(app):
    app.select_option("Column", "<b>site")
    toggle_level(app, 0)
    toggle_level(app, 2)
    app.click_button("Use as a yes/no outcome")
    spec = app.project.fit.spec
    assert (spec.outcome, spec.event_rule.levels) == ("<b>site", ("east", "south"))


def test_reference_level(app):
    fit_predictors(app, "<b>site")
    app.select_option("Column", "<b>site")
    app.select_option("Reference", "north")
    assert get_terms(app) == ["(Intercept)", "<b>site[east]", "<b>site[south]"]


def test_levels_are_reordered_by_dragging_and_by_keyboard(app):
    fit_predictors(app, "<b>site")
    app.select_option("Column", "<b>site")
    app.click_button("Edit levels")
    level_list = app.find_widget("Ordered levels")

    def get_shown_levels():
        return [level_list.item(row).text() for row in range(level_list.count())]

    last, middle, first = (level_list.visualItemRect(level_list.item(row)).center() for row in (2, 1, 0))
    QTest.mousePress(level_list.viewport(), LEFT, pos=last)
    for position in middle, first:
        QTest.mouseMove(level_list.viewport(), position)
    QTest.mouseRelease(level_list.viewport(), LEFT, pos=first)
    assert app.project.fit.spec.get_coding("<b>site").level_order == ("south", "east", "north")
    app.press_keys("Ctrl+Z")  # The whole drag is one undo step.
    assert get_shown_levels() == ["east", "north", "south"]

    QTest.mouseClick(level_list.viewport(), LEFT, pos=first)
    for keys in "Alt+Up", "Alt+Down", "Alt+Down", "Alt+Down":
        app.press_keys(keys)
    assert get_shown_levels() == ["north", "south", "east"]
    assert get_terms(app) == ["(Intercept)", "<b>site[south]", "<b>site[east]"]
    app.open_page("Data")
    app.click_button("Reset the level order")
    assert (get_shown_levels(), app.project.fit.spec.codings) == (["east", "north", "south"], ())


def test_logarithm(app):
    fit_predictors(app, "dose")
    app.click_button("Use its logarithm")
    assert get_terms(app) == ["(Intercept)", "log(dose)"]


def test_types_change_both_ways(app):
    app.select_option("Type", "Categories")
    assert app.project.fit.spec.categorical == {"dose"}
    app.select_option("Column", "code")
    app.select_option("Type", "Numbers")
    assert get_column_texts(app, 2)[:2] == ["1", "2"]
    app.select_option("Type", "Categories")
    assert get_column_texts(app, 2)[:2] == ["01", "02"]


def test_cells_copy_and_the_rows_in_view_save(app, tmp_path):
    app.type_text("Value", "8")
    app.click_button("Keep only these rows")
    app.find_widget("Data table").setFocus()
    app.press_keys("Ctrl+A")
    app.press_keys("Ctrl+C")
    assert "9\teast\t02\t2024-01-08\t0" in QApplication.clipboard().text()
    app.click_button("Save as…")
    app.select_file(tmp_path / "part.csv")
    assert (tmp_path / "part.csv").read_text("utf-8-sig").splitlines()[1:] == ["9,east,02,2024-01-08,0"]


def test_typing_on_a_long_table_reads_only_the_cells_in_view(app, monkeypatch):
    app.open_dataset(to_dataset(generate_patients(5000)))
    grid, rows_read = app.find_widget("Data table"), set()
    monkeypatch.setattr(grid.cell_model, "get_cell_text", lambda row, column_index: rows_read.add(row))
    QTest.mouseClick(grid.viewport(), LEFT, pos=QPoint(20, 10))
    QTest.keyClicks(grid, "q ")
    app.wait_until_idle()
    assert 0 < len(rows_read) < 100


def test_the_old_column_cannot_be_changed_while_new_rows_are_computed(app):
    app.workspace.fit.set_state("Open", FitState(to_dataset(generate_patients())))
    assert not app.find_widget("Type").isEnabled()
    app.wait_until_idle()
    assert app.find_widget("Type").isEnabled() and app.find_widget("Column").currentText() == "age"


def test_a_second_save_does_not_cancel_the_first(app, tmp_path, monkeypatch):
    both_submitted = threading.Event()

    def write_when_released(table, path):
        both_submitted.wait(5)
        check_cancelled()
        path.write_text("saved")

    monkeypatch.setattr("logitgui.ui.fit.data.page.write_table", write_when_released)
    with monkeypatch.context() as patch:
        patch.setattr(app, "wait_until_idle", QApplication.processEvents)
        for name in ("first.csv", "second.csv"):
            app.click_button("Save as…")
            app.select_file(tmp_path / name)
    both_submitted.set()
    app.wait_until_idle()
    assert (tmp_path / "first.csv").exists() and (tmp_path / "second.csv").exists()


def test_an_outcome_with_a_chosen_event_has_no_reference_to_choose(app):
    app.select_option("Outcome", "<b>site")
    app.open_page("Data")
    app.select_option("Column", "<b>site")
    reference = app.find_widget("Reference")
    app.select_option("Event", "north")
    assert not reference.isVisible()


def test_an_outcome_of_dates_is_described_in_dates(app):
    app.select_option("Outcome", "day")
    assert "2024-01-05 to 2024-01-13" in app.get_notices()["error"]


def test_the_table_shows_the_focus_as_soon_as_it_is_tabbed_into(app):
    app.open_dataset(to_dataset(generate_patients()))
    app.open_page("Data")
    app.find_widget("Save as…").setFocus()
    app.press_keys("Tab")
    grid = app.find_widget("Data table")
    assert grid.hasFocus() and grid.grab().toImage().pixelColor(0, 100) == QColor(
        theme.get_current_theme().accent
    )
