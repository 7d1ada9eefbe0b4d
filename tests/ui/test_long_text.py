"""Long names in legends, drop-downs and tooltips."""

import pytest
from PySide6.QtCore import QEvent, QPoint
from PySide6.QtGui import QHelpEvent, QTextDocument
from PySide6.QtWidgets import QApplication, QGraphicsTextItem, QToolTip

from logitgui.ui.plots.plot_view import PlotView
from logitgui.ui.widgets.controls import ComboBox
from logitgui.ui.widgets.factories import TextLabel, format_tooltip

LONG_NAME = "Type of <b>employment</b> contract held[Self-employed or freelance]"


def show_widget(qtbot, widget, width):
    qtbot.addWidget(widget)
    widget.resize(width, 400)
    widget.show()
    return widget


def read_tooltip(widget):
    """Return the plain text and the size of the tooltip of `widget`."""
    QApplication.sendEvent(widget, QHelpEvent(QEvent.Type.ToolTip, QPoint(), widget.mapToGlobal(QPoint())))
    (tooltip_label,) = (child for child in QApplication.topLevelWidgets() if child.inherits("QTipLabel"))
    document, size = QTextDocument(), tooltip_label.size()
    document.setHtml(QToolTip.text())
    tooltip_label.deleteLater()
    QApplication.sendPostedEvents(tooltip_label, QEvent.Type.DeferredDelete)
    return document.toPlainText(), size


@pytest.mark.parametrize("has_legend_line", [False, True])
def test_a_legend_breaks_only_between_entries(qtbot, has_legend_line):
    plot = show_widget(qtbot, PlotView("Path"), 600)
    plot.has_legend_line = has_legend_line
    plot.set_heading(
        "Path",
        [("●", index, label) for index, label in enumerate([LONG_NAME, "x-ray", LONG_NAME, "a/b c-d"])],
    )
    (heading,) = (child for child in plot.plotItem.childItems() if isinstance(child, QGraphicsTextItem))
    for width in range(160, 900, 7):
        plot.resize(width, 400)
        block = heading.document().lastBlock()
        lines = [block.layout().lineAt(index) for index in range(block.layout().lineCount())]
        assert {block.text()[line.textStart()] for line in lines[1:]} <= {"●"}, width
        assert max(line.naturalTextWidth() for line in lines) <= heading.textWidth(), width
        assert block.text().count("●") == 4


def test_a_drop_down_elides_its_text_and_shows_it_in_full_in_the_tooltip(qtbot):
    box = show_widget(qtbot, ComboBox("Outcome", ["short", LONG_NAME, f"{LONG_NAME[:-3]}XX]"]), 170)
    box.setToolTip(format_tooltip("What to predict."))
    box.show_value(LONG_NAME)
    image = box.grab().toImage()
    assert read_tooltip(box)[0] == f"{LONG_NAME}\nWhat to predict."
    box.setCurrentIndex(2)
    assert box.grab().toImage() != image
    box.show_value("short")
    assert read_tooltip(box)[0] == "What to predict."


def test_a_tooltip_is_one_line_of_plain_text_unless_it_is_very_long(qtbot):
    def measure_tooltip(text):
        return read_tooltip(show_widget(qtbot, TextLabel("Figure", tooltip=text), 100))

    line_height = measure_tooltip("Short")[1].height()
    text, size = measure_tooltip(LONG_NAME)
    assert text == LONG_NAME and size.height() == line_height
    assert measure_tooltip(LONG_NAME * 9)[1].width() < 1280
