"""Every feature of the Fit tab on tables of other shapes, through the window and the command line."""

import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import Measurement, measure_process_seconds
from benchmarks.synthetic_data import SHAPES, generate_csv
from benchmarks.ui_blocking import MAX_BLOCK_MS, iterate_views, measure_ui_blocking, run_in_new_process
from logitgui.ui.window import MainWindow

_CASES = (500, "plain"), *((30_000 if shape == "wide" else 100_000, shape) for shape in SHAPES)
_FLAGS = (
    "--term-tests",
    "--intervals profile",
    "--effects",
    "--checks",
    "--folds 10",
    "--method lasso --c cv",
    "--compare-without x0",
    "--predict {file}",
    "--report {file}.pdf",
)


def _measure_blocking(
    window: MainWindow, label: str, path: Path, weights: str | None
) -> Iterator[Measurement]:
    measure_ui_blocking(window, partial(window.tabs.show_page, "Fit"))
    select_outcome = partial(
        window.workspace.fit.bind_child("spec").edit_fields, "Change", outcome="y", weights=weights
    )
    times = {"opening": measure_ui_blocking(window, partial(window.open_file, path))}
    times["fitting"] = measure_ui_blocking(window, select_outcome)
    times |= {name: measure_ui_blocking(window, action) for name, action in iterate_views(window, "Fit")}
    longest_blocking = max(times, key=lambda name: times[name][0])
    slowest = max(times, key=lambda name: times[name][1])
    yield Measurement(
        f"{label}: longest UI block ({longest_blocking})", times[longest_blocking][0], "ms", MAX_BLOCK_MS
    )
    yield Measurement(f"{label}: longest wait ({slowest})", times[slowest][1], "ms")


def _measure_slowest_command(label: str, path: Path, weights: str | None) -> Measurement:
    command = [sys.executable, "main.py", "fit", str(path), "--outcome", "y"]
    command += ["--weights", weights] if weights else []
    seconds, flags = max(
        (measure_process_seconds(command + [argument.format(file=path) for argument in flags.split()]), flags)
        for flags in _FLAGS
    )
    return Measurement(f"{label}: slowest command (`{flags.split()[0]}`)", seconds, "s")


def run_benchmarks() -> Iterator[Measurement]:
    with tempfile.TemporaryDirectory() as directory:
        for row_count, shape in _CASES:
            label, path = f"{row_count:,} rows, {shape}", generate_csv(Path(directory), row_count, shape)
            weights = "n" if shape == "weighted" else None
            yield from run_in_new_process(_measure_blocking, label, path, weights)
            yield _measure_slowest_command(label, path, weights)
