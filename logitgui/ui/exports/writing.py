"""Write a report in the format given by the file's suffix."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QLoggingCategory
from PySide6.QtGui import QFont, QFontMetrics
from PySide6.QtWidgets import QApplication

from logitgui.core.files import write_atomically
from logitgui.core.messages import InputError
from logitgui.report.chart import Chart
from logitgui.report.document.blocks import Report
from logitgui.report.renderers import RENDERERS
from logitgui.ui.exports.drawing import render_chart
from logitgui.ui.exports.pdf import render_pdf
from logitgui.ui.plots.export import record_plot
from logitgui.ui.plots.svg import render_svg

type UiThreadRunner = Callable[[Callable[[], Any]], Any]


def write_report(report: Report, path: Path, run_on_ui_thread: UiThreadRunner = lambda work: work()) -> None:
    """Write `report` to `path` in the format of its suffix, or as HTML if the suffix is unknown."""

    def draw_chart(capture: Callable[..., Any], chart: Chart, size: tuple[int, int]) -> Any:
        return run_on_ui_thread(partial(render_chart, chart, size, capture))

    if (suffix := path.suffix.lower()) == ".pdf":
        content = render_pdf(report, partial(draw_chart, record_plot))
        with write_atomically(path) as file:
            file.write(content)
    else:
        RENDERERS.get(suffix, RENDERERS[".html"])(report, path, partial(draw_chart, render_svg))


def start_headless_application() -> None:
    """Create a QApplication for the command line. Raise InputError if no font is installed.

    Windows needs no display and its offscreen platform finds no fonts, so it keeps its default platform.
    """
    if QApplication.instance() is None:
        # Locale and desktop warnings do not affect a report.
        QLoggingCategory.setFilterRules("*.warning=false")
        QApplication(["logitgui", *([] if sys.platform == "win32" else ["-platform", "offscreen"])])
    if not QFontMetrics(QFont()).inFontUcs4(ord("a")):  # Qt lists three families even if there is no font.
        raise InputError(
            "A report needs a font, and this computer has none. Install one, such as DejaVu Sans."
        )
