"""Time from launch until the first frame is fully painted, on a virtual X display."""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import TimingRatio

ROOT = Path(__file__).resolve().parent.parent
EXECUTABLE = ROOT / "dist" / "logitgui" / "logitgui"

_BASELINE_SCRIPT = """
import pyqtgraph as pg
application = pg.mkQApp()
plot = pg.PlotWidget()
plot.plot([1, 3, 2])
plot.resize(1280, 720)
plot.show()
application.exec()
"""
_ROUND_COUNT = 9
_STABLE_SECONDS = 0.6


def _measure_startup_seconds(command: list[str], environment: dict[str, str], pixels: np.ndarray) -> float:
    """Time `command` until `pixels` stop changing. Polling the screen times every program identically."""
    last_pixels, change_time, start = pixels.copy(), None, time.perf_counter()
    with subprocess.Popen(command, env=environment) as process:
        while change_time is None or time.perf_counter() < change_time + _STABLE_SECONDS:
            assert process.poll() is None, (
                f"{command[0]} exited with code {process.returncode} before painting"
            )
            time.sleep(0.004)
            if (pixels != last_pixels).any():
                last_pixels, change_time = pixels.copy(), time.perf_counter()
        process.terminate()
    time.sleep(0.1)  # For the screen to clear.
    return change_time - start


def run_benchmarks() -> Iterator[TimingRatio]:
    compileall.compile_dir(ROOT / "logitgui", quiet=1)  # As after an install, or any earlier start.
    commands = {
        "baseline": [sys.executable, "-c", _BASELINE_SCRIPT],
        "source": [sys.executable, str(ROOT / "main.py")],
    }
    if EXECUTABLE.exists():
        commands["executable"] = [str(EXECUTABLE)]
    with tempfile.TemporaryDirectory() as directory:
        xvfb = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-fbdir", directory, "-noreset"]
        with subprocess.Popen(xvfb, stdout=subprocess.PIPE) as server:
            try:
                display = f":{int(server.stdout.readline())}"
                environment = os.environ | {
                    "DISPLAY": display,
                    "QT_QPA_PLATFORM": "xcb",
                    "LOGITGUI_HOME": directory,
                }
                pixels = np.memmap(Path(directory) / "Xvfb_screen0", np.uint32, "r")[-1280 * 720 :: 61]
                rounds = [
                    [_measure_startup_seconds(command, environment, pixels) for command in commands.values()]
                    for _ in range(_ROUND_COUNT)
                ]
            finally:
                server.terminate()
    seconds = dict(zip(commands, map(statistics.median, zip(*rounds, strict=True)), strict=True))
    yield TimingRatio(
        "Start from source", seconds["source"], "a bare pyqtgraph window", seconds["baseline"], 1 / 1.4
    )
    if "executable" in seconds:
        yield TimingRatio(
            "Start the executable", seconds["executable"], "from source", seconds["source"], 1 / 1.5
        )
