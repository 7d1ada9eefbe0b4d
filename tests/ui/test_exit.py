"""Exit behaviour of a real process."""

import subprocess
import sys
from pathlib import Path

SETUP_SCRIPT = """
from PySide6.QtWidgets import QApplication
from logitgui.ui.app import create_window
from tests.driver import Driver

application = QApplication([])
app = Driver(create_window())
"""
MID_FIT_SCRIPT = """
from logitgui.stats.options import FitMethod

app.trigger_menu("File", "Open sample", "Wisconsin breast cancer")
app.click_button("Copy Coefficients for diagnosis = malignant")
app.workspace.fit.bind_child("spec").edit_fields(
    "Change", predictors=None, degree=2, method=FitMethod.LASSO, c=None
)
assert app.workspace.scheduler.running
"""
PAINT_ERROR_SCRIPT = """
import pyqtgraph as pg
from PySide6.QtCore import QEventLoop, QTimer
from logitgui.ui.playground.canvas import Canvas

class Faulty(pg.InfiniteLine):
    def paint(self, *_):
        1 / 0

for _ in range(5):
    app.find_widgets(Canvas)[0].view_box.addItem(Faulty(0), ignoreBounds=True)
    loop = QEventLoop()
    QTimer.singleShot(50, loop.quit)
    loop.exec()
"""


def run_and_get_stderr(script):
    command = [sys.executable, "-c", SETUP_SCRIPT + script + "app.close_window()"]
    root = Path(__file__).parents[2]
    process = subprocess.run(command, cwd=root, capture_output=True, text=True, timeout=120)
    assert process.returncode == 0, process.stderr
    return process.stderr


def test_closing_in_mid_fit_with_a_table_on_the_clipboard_is_clean():
    assert "Traceback" not in run_and_get_stderr(MID_FIT_SCRIPT)


def test_an_exception_in_painting_a_plot_is_reported_and_does_not_crash():
    assert "ZeroDivisionError" in run_and_get_stderr(PAINT_ERROR_SCRIPT)


BAD_PLOT_EXPORT = """
import pyqtgraph as pg
from logitgui.ui.plots.export import record_plot, render_image
from logitgui.ui.plots.svg import render_svg

class Faulty(pg.InfiniteLine):
    failing_method = None

    def paint(self, *_):
        assert self.failing_method != "paint"

    def boundingRect(self):
        assert self.failing_method != "boundingRect"
        return super().boundingRect()

plot = app.find_widget("playground-plot")
for _ in range(3):
    plot.view_box.addItem(Faulty(0), ignoreBounds=True)
app.wait_until_idle()
for export in (render_image, render_svg, record_plot):
    expected = render_svg(plot)
    for Faulty.failing_method in ("paint", "boundingRect"):
        try:
            export(plot)
        except AssertionError:
            continue
        raise SystemExit("an incomplete picture was exported")
    Faulty.failing_method = None
    assert len(render_svg(plot)) == len(expected)
"""
BAD_TABLE_PAINT = """
import sys
from logitgui.ui.fit.data import cells, header
from logitgui.ui.widgets import tables

def raise_error(*_):
    1 / 0

errors = []
sys.excepthook = lambda kind, *_: errors.append(kind)
app.trigger_menu("File", "Open sample", "Wisconsin breast cancer")
for page, owner, name in [
    ("Model", tables._TextTableModel, "get_cell_text"),
    ("Model", tables._TextTableModel, "_wrap_text"),
    ("Data", cells.CellModel, "get_cell_text"),
    ("Data", header, "_paint_bars"),
]:
    app.open_page(page)
    original = getattr(owner, name)
    setattr(owner, name, raise_error)
    app.window.grab()
    setattr(owner, name, original)
    print(name, set(errors) == {ZeroDivisionError}, file=sys.stderr)
    errors.clear()
sys.excepthook = sys.__excepthook__
"""


def test_an_exception_in_exporting_a_plot_is_raised_and_does_not_crash():
    assert "Traceback" not in run_and_get_stderr(BAD_PLOT_EXPORT)


def test_an_exception_in_painting_a_table_is_reported_and_does_not_crash():
    assert run_and_get_stderr(BAD_TABLE_PAINT).count(" True\n") == 4
