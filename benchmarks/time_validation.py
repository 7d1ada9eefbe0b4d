"""The bootstrap against rms::validate, in CPU seconds."""

import shutil
import subprocess
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import Measurement, TimingRatio
from benchmarks.peers import generate_arrays
from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.bootstrap import run_bootstrap
from logitgui.analysis.spec import ModelSpec
from logitgui.data.dataset import Dataset
from logitgui.data.table import NumericColumn, Table

_ROW_COUNT, _COLUMN_COUNT, _RESAMPLE_COUNT = 5000, 15, 500
_TARGET = 15
_R_SCRIPT = """
arguments <- commandArgs(TRUE)
values <- matrix(readBin(arguments[1], "double", file.size(arguments[1]) / 8), as.integer(arguments[2]))
fit <- rms::lrm(y ~ ., data.frame(y = values[, 1], values[, -1]), x = TRUE, y = TRUE)
seconds <- sum(system.time(result <- rms::validate(fit, B = as.integer(arguments[3])))[1:2])
corrected <- result[, "index.corrected"]
cat(seconds, (corrected[["Dxy"]] + 1) / 2, corrected[["B"]], corrected[["Slope"]])
"""


def _run_rms(x: np.ndarray, y: np.ndarray) -> list[float]:
    """Return the seconds of rms::validate, and its corrected AUC, Brier score and slope."""
    with tempfile.TemporaryDirectory() as directory:
        data_path, script_path = Path(directory, "data.bin"), Path(directory, "validate.R")
        np.vstack((y, x.T)).astype(float).tofile(data_path)
        script_path.write_text(_R_SCRIPT)
        output = subprocess.check_output(
            ["Rscript", script_path, data_path, str(len(y)), str(_RESAMPLE_COUNT)]
        )
    return list(map(float, output.split()))


def _measure_peak_bytes(dataset: Dataset, resample_count: int) -> int:
    analysis = run_analysis(dataset, ModelSpec("y"))
    tracemalloc.start()
    run_bootstrap(analysis, resample_count)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak_bytes


def run_benchmarks() -> Iterator[TimingRatio | Measurement]:
    x, y = generate_arrays(_ROW_COUNT, _COLUMN_COUNT)
    columns = [NumericColumn(f"x{index}", column.copy()) for index, column in enumerate(x.T)]
    dataset = Dataset(Table((*columns, NumericColumn("y", y.astype(float)))), "synthetic")
    analysis = run_analysis(dataset, ModelSpec("y"))
    start = time.process_time()
    result = run_bootstrap(analysis, _RESAMPLE_COUNT)
    seconds = time.process_time() - start
    label = f"{_RESAMPLE_COUNT} resamples of {_ROW_COUNT:,} x {_COLUMN_COUNT}"
    if shutil.which("Rscript"):
        rms_seconds, *expected = _run_rms(x, y)
        np.testing.assert_allclose(result.corrected[:3], expected, atol=0.01)
        yield TimingRatio(label, seconds, "rms::validate", rms_seconds, _TARGET)
    else:
        yield Measurement(f"{label} (**rms::validate was not run**: Rscript is absent)", seconds, "s")
    growth = _measure_peak_bytes(dataset, 200) / _measure_peak_bytes(dataset, 20)
    yield Measurement("Peak memory with 200 resamples, relative to 20", growth, "x", 1.1)
