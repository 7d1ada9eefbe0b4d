"""A report's size and drawing time, from a thousand rows to a million."""

import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QFileDialog

from benchmarks.harness import Measurement, measure_seconds
from benchmarks.synthetic_data import generate_csv
from benchmarks.ui_blocking import MAX_BLOCK_MS, measure_ui_blocking
from logitgui.analysis.analysis import Analysis, run_analysis
from logitgui.analysis.spec import ModelSpec
from logitgui.data.reading import read_file
from logitgui.project.fit import FitState
from logitgui.report.assembly import build_report
from logitgui.ui.app import create_window
from logitgui.ui.exports.writing import write_report

_ROW_COUNTS = 1_000, 100_000, 1_000_000
_SUFFIXES = ".html", ".pdf"
_MAX_GROWTH = 1.25  # Allows for longer numbers and timing noise.


def _measure_window_blocking(analysis: Analysis, directory: Path) -> Iterator[Measurement]:
    window = create_window()
    window.show()
    window.workspace.fit.set_state("Open", FitState(analysis.dataset, analysis.spec))
    report_action, *_, targets_action = window.export_menu.actions()
    for suffix in _SUFFIXES:
        report_action.trigger()
        dialog = window.findChildren(QFileDialog)[-1]
        dialog.hide()
        block_ms, _ = measure_ui_blocking(
            window, partial(dialog.fileSelected.emit, str(directory / f"window{suffix}"))
        )
        yield Measurement(f"Longest UI block: {suffix} report", block_ms, "ms", MAX_BLOCK_MS)
    for action in targets_action.menu().actions():
        block_ms, _ = measure_ui_blocking(window, action.trigger)
        yield Measurement(f"Longest UI block: {action.text().rstrip('…')}", block_ms, "ms", MAX_BLOCK_MS)
    window.workspace.document.history.setClean()
    window.close()


def run_benchmarks() -> Iterator[Measurement]:
    with tempfile.TemporaryDirectory() as directory_name:
        QApplication([])
        directory, limits = Path(directory_name), {}
        for row_count in _ROW_COUNTS:
            analysis = run_analysis(read_file(generate_csv(directory, row_count)), ModelSpec("y"))
            start = time.perf_counter()
            report = build_report(analysis, FitState().build_request())
            yield Measurement(
                f"{row_count:,} rows: statistics, with cross-validation", time.perf_counter() - start, "s"
            )
            for suffix in _SUFFIXES:
                path = directory / f"report{suffix}"
                milliseconds = 1000 * measure_seconds(partial(write_report, report, path))
                for metric, value, unit in (
                    ("draw", milliseconds, "ms"),
                    ("size of", path.stat().st_size / 1e3, "kB"),
                ):
                    yield Measurement(
                        f"{row_count:,} rows: {metric} {suffix}", value, unit, limits.get((metric, suffix))
                    )
                    limits.setdefault((metric, suffix), _MAX_GROWTH * value)
        yield from _measure_window_blocking(analysis, directory)
