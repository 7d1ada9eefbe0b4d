from PySide6.QtGui import QFont, QFontMetrics

from logitgui.report.content import ColumnHeading, TextTable
from logitgui.ui.widgets.tables import TableView
from logitgui.ui.widgets.wrapping import ColumnWidthHint, distribute_widths, wrap_text

HEADINGS = [ColumnHeading("Term", numeric=False), ColumnHeading("p")]
LONG_NAME = "Annual household income before tax (USD)"


def show_table(qtbot, table):
    view = TableView()
    qtbot.addWidget(view)
    view.resize(240, 400)
    view.show()
    view.show_table(table)
    return view


def test_only_the_widest_text_shrinks_and_numbers_never_do():
    hints = [ColumnWidthHint(0, 400), ColumnWidthHint(0, 100), ColumnWidthHint(150, 150)]
    assert distribute_widths(hints, 680) == [410, 110, 160]
    assert distribute_widths(hints, 500) == [250, 100, 150]
    assert distribute_widths(hints, 330) == [90, 90, 150]
    assert distribute_widths(hints, 200) == [200, 100, 150]


def test_a_term_wraps_after_its_separators_and_loses_nothing(qtbot):
    font = QFont()
    width = QFontMetrics(font).horizontalAdvance("annual_income:o")
    assert wrap_text("annual_income:owns_home[yes]", font, width + 8)[0] == "annual_income:"
    lines = wrap_text("😀x" * 300, font, width)
    assert len(lines) == 5 and "".join(lines) == "😀x" * 300


def test_rows_are_resized_when_scrolled_into_view_and_when_the_table_widens(qtbot):
    view = show_table(
        qtbot, TextTable("Tests", HEADINGS, [(f"{LONG_NAME} {index}", "0.5") for index in range(500)])
    )
    grid, line_height = view.grid, view.grid.verticalHeader().defaultSectionSize()
    grid.verticalScrollBar().setValue(300)
    assert grid.rowHeight(305) > line_height
    view.resize(600, 400)
    qtbot.waitUntil(lambda: grid.rowHeight(305) == line_height)


def test_a_table_without_rows_shows_the_reason_instead(qtbot):
    view = show_table(qtbot, TextTable("Tests", HEADINGS, [], "A penalised fit has none."))
    note = view.layout().itemAt(2).widget()
    qtbot.waitUntil(lambda: note.y() < 50)
    assert not view.grid.isVisible()
    view.show_table(TextTable("Tests", HEADINGS, [("age", "0.5")], "Type II."))
    assert view.grid.isVisible()
