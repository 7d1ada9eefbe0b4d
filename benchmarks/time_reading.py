"""Reading files, with type inference and validation, against pandas."""

import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.harness import Measurement, TimingRatio, measure_seconds
from benchmarks.synthetic_data import generate_csv, generate_table
from logitgui.data.reading import read_file

_ROW_COUNT = 1_000_000
# Prints the seconds to load and fit, and the process's own peak memory in bytes. Linux only.
_LOAD_AND_FIT_SCRIPT = """
import sys, time, pandas
from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.spec import ModelSpec
from logitgui.data.reading import read_file
start = time.perf_counter()
run_analysis(read_file(sys.argv[1]), ModelSpec("y"))
print(time.perf_counter() - start, 1024 * int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]))
"""


def _measure_read_seconds(path: Path) -> float:
    return measure_seconds(partial(read_file, path), budget_seconds=2)


def _measure_load_and_fit(path: Path) -> tuple[float, float]:
    seconds, peak_bytes = subprocess.check_output([sys.executable, "-c", _LOAD_AND_FIT_SCRIPT, path]).split()
    return float(seconds), float(peak_bytes)


def _measure_csv(clean_path: Path) -> Iterator[TimingRatio]:
    # Interleaved, because timing drift exceeds the difference being measured.
    rounds = [
        (
            _measure_read_seconds(clean_path),
            measure_seconds(partial(pd.read_csv, clean_path), budget_seconds=2),
        )
        for _ in range(3)
    ]
    seconds, peer_seconds = map(statistics.median, zip(*rounds, strict=True))
    yield TimingRatio("1,000,000 x 21 CSV", seconds, "bare read_csv", peer_seconds, 1 / 1.7)
    european_path = clean_path.with_name("european.csv")
    european_path.write_bytes(clean_path.read_bytes().translate(bytes.maketrans(b",.", b";,")))
    yield TimingRatio(
        "With semicolons and decimal commas",
        _measure_read_seconds(european_path),
        "the clean file",
        seconds,
        1 / 2,
    )


def _measure_workbook(directory: Path) -> Iterator[TimingRatio]:
    path = directory / "book.xlsx"
    generate_table(100_000).to_excel(path, index=False, engine="xlsxwriter")
    peer_seconds = measure_seconds(partial(pd.read_excel, path))
    yield TimingRatio("100,000 x 21 workbook", _measure_read_seconds(path), "read_excel", peer_seconds, 4)


def _measure_scaling(clean_path: Path) -> Iterator[Measurement]:
    header, _, rows = clean_path.read_bytes().partition(b"\n")
    tall_path = clean_path.with_name("tall.csv")
    with tall_path.open("wb") as file:
        file.writelines([header, b"\n", *[rows] * 10])
    # Interleaved, because first-touch page faults can make a process 50% slower.
    rounds = [(_measure_load_and_fit(clean_path)[0], *_measure_load_and_fit(tall_path)) for _ in range(3)]
    small_seconds, large_seconds, peak_bytes = map(statistics.median, zip(*rounds, strict=True))
    yield Measurement("Load and fit 10,000,000 rows", large_seconds, "s")
    yield Measurement("Its time, against 1,000,000 rows", large_seconds / small_seconds, "times", 12)
    table_bytes = 8 * 10 * _ROW_COUNT * (header.count(b",") + 1)
    yield Measurement("Its peak memory, against the table as float64", peak_bytes / table_bytes, "times", 3)


def run_benchmarks() -> Iterator[TimingRatio | Measurement]:
    with tempfile.TemporaryDirectory() as directory:
        clean_path = generate_csv(Path(directory), _ROW_COUNT)
        yield from _measure_csv(clean_path)
        yield from _measure_workbook(Path(directory))
        yield from _measure_scaling(clean_path)
