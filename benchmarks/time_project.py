"""Saving, opening and autosaving a project of a million rows."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd
from PySide6.QtWidgets import QApplication

from benchmarks.harness import FRAME_MS, Measurement, TimingRatio, measure_seconds
from benchmarks.synthetic_data import generate_table
from benchmarks.ui_blocking import MAX_BLOCK_MS, measure_ui_blocking
from logitgui.data.reading import read_file
from logitgui.project.fit import FitState
from logitgui.project.project import Project, SavedProject
from logitgui.project.storage import load_project, save_project
from logitgui.ui.app import create_window

_ROW_COUNT = 1_000_000


def _iterate_tables() -> Iterator[tuple[str, pd.DataFrame]]:
    table = generate_table(_ROW_COUNT)
    # The shortest CSV for its size in memory, which is the worst case for the ratio.
    yield "one-digit codes", (table.select_dtypes("number").abs() % 5).astype(int)
    yield "20 columns", table
    yield "20 columns and an ID", table.assign(customer="customer " + table.index.astype(str))


def _measure_window_blocking(path: Path) -> Iterator[Measurement]:
    application = QApplication([])
    window = create_window()
    window.show()
    window.tabs.show_page("Fit")
    application.processEvents()

    def measure_action(name: str, action: Callable[[], object], limit_ms: float) -> Measurement:
        return Measurement(
            f"Longest UI block: {name}", measure_ui_blocking(window, action)[0], "ms", limit_ms
        )

    yield measure_action("open", partial(window.open_file, path), MAX_BLOCK_MS)
    for name, stake in (("first autosave", 1.0), ("later autosave", 2.0)):
        window.workspace.odds.bind_child("market").edit_fields("Change", stake=stake)
        yield measure_action(name, window.autosave.sync_snapshot, FRAME_MS)
    yield measure_action("save", window.project_file.save_project, MAX_BLOCK_MS)
    window.close()


def run_benchmarks() -> Iterator[TimingRatio | Measurement]:
    with tempfile.TemporaryDirectory() as directory:
        csv_path, path = Path(directory) / "table.csv", Path(directory) / "table.logit"
        for name, frame in _iterate_tables():
            frame.to_csv(csv_path, index=False)
            saved = SavedProject(Project(fit=FitState(read_file(csv_path))), "Fit")
            read_seconds = measure_seconds(partial(read_file, csv_path))
            yield TimingRatio(
                f"Save: {name}",
                measure_seconds(partial(save_project, path, saved)),
                "reading its CSV",
                read_seconds,
                1,
            )
            yield TimingRatio(
                f"Open: {name}",
                measure_seconds(partial(load_project, path)),
                "reading its CSV",
                read_seconds,
                1,
            )
        yield from _measure_window_blocking(path)
