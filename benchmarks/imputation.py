"""Multiple imputation with its fits, against R's mice."""

import shutil
import subprocess
import tempfile
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.error_rates.simulation import create_dataset
from benchmarks.harness import Measurement, TimingRatio, measure_seconds
from benchmarks.peers import generate_arrays
from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.spec import ModelSpec
from logitgui.data.dataset import Dataset

_ROW_COUNT, _COLUMN_COUNT, _IMPUTATION_COUNT = 5000, 15, 20
_R_IMPUTATION_COUNT = 4  # Its time is proportional to the count, and is scaled up.
_SPEC = ModelSpec("y", imputation_count=_IMPUTATION_COUNT)
# Prints the seconds, without start-up and reading.
_R_SCRIPT = f"""
suppressMessages(library(mice))
path <- commandArgs(TRUE)[1]
data <- as.data.frame(matrix(readBin(path, "double", file.size(path) / 8), {_ROW_COUNT}))
cat(system.time({{
  imputed <- mice(data, m = {_R_IMPUTATION_COUNT}, maxit = 10, printFlag = FALSE)
  lapply(complete(imputed, "all"), function(completed) glm(V1 ~ ., binomial, completed))
}})[["elapsed"]])
"""


def _generate_dataset(row_count: int) -> Dataset:
    x, y = generate_arrays(row_count, _COLUMN_COUNT)
    x[:, :5][np.random.default_rng(1).random((row_count, 5)) < 0.1] = np.nan
    return create_dataset(y=y, **{f"x{index}": column for index, column in enumerate(x.T)})


def _measure_mice(dataset: Dataset) -> float:
    with tempfile.TemporaryDirectory() as directory:
        data_path, script_path = Path(directory, "data.bin"), Path(directory, "impute.R")
        np.array([column.values for column in dataset.table.columns]).tofile(data_path)
        script_path.write_text(_R_SCRIPT)
        seconds = float(subprocess.check_output(["Rscript", script_path, data_path]))
    return seconds * _IMPUTATION_COUNT / _R_IMPUTATION_COUNT


def time_imputation() -> Iterator[TimingRatio | Measurement]:
    dataset, large_dataset = _generate_dataset(_ROW_COUNT), _generate_dataset(10 * _ROW_COUNT)
    seconds = measure_seconds(lambda: run_analysis(dataset, _SPEC), 2)
    label = f"{_IMPUTATION_COUNT} imputations and fits, {_ROW_COUNT:,} x {_COLUMN_COUNT}"
    if shutil.which("Rscript"):
        peer_name = f"mice, scaled from {_R_IMPUTATION_COUNT} imputations"
        yield TimingRatio(label, seconds, peer_name, _measure_mice(dataset), 8)
    else:
        yield Measurement(f"{label} (**mice was not run**: no Rscript)", 1000 * seconds, "ms")
    ratio = measure_seconds(lambda: run_analysis(large_dataset, _SPEC), 1) / seconds
    yield Measurement("Imputation, time for ten times the rows", ratio, "x", 12)
    tracemalloc.start()
    run_analysis(large_dataset, _SPEC)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    design_bytes = 8 * large_dataset.table.row_count * (_COLUMN_COUNT + 1)
    yield Measurement(
        "Imputation, peak memory there over the design matrix", peak_bytes / design_bytes, "x", 3
    )
