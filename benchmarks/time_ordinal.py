"""The ordinal fit with its standard errors, against R's rms::lrm."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import Measurement, TimingRatio, measure_seconds
from benchmarks.peers import generate_arrays
from logitgui.stats.ordinal.fitting import fit_ordinal
from logitgui.stats.ordinal.model import OrdinalFit
from logitgui.stats.ordinal.proportional_odds import compute_proportional_odds_tests
from logitgui.stats.solver.training_data import TrainingData

_ROW_COUNT, _COLUMN_COUNT, _CLASS_COUNT = 100_000, 20, 5
_TARGET = 5
# Prints the median seconds of lrm and of lrm.fit, without start-up and reading, then the coefficients.
_R_SCRIPT = """
arguments <- commandArgs(TRUE)
values <- matrix(readBin(arguments[1], "double", file.size(arguments[1]) / 8), as.integer(arguments[2]))
y <- values[, 1]
x <- values[, -1]
frame <- data.frame(y, x)
fit <- rms::lrm(y ~ ., frame)
measure_seconds <- function(run) median(replicate(3, system.time(run())[["elapsed"]]))
seconds <- measure_seconds(function() rms::lrm(y ~ ., frame))
bare_seconds <- measure_seconds(function() rms::lrm.fit(x, y))
cat(sprintf("%.12g", c(seconds, bare_seconds, coef(fit))))
"""


def _generate_ordinal_arrays() -> tuple[np.ndarray, np.ndarray]:
    x, _ = generate_arrays(_ROW_COUNT, _COLUMN_COUNT)
    generator = np.random.default_rng(7)
    slopes = generator.normal(size=_COLUMN_COUNT) * 1.5 / _COLUMN_COUNT**0.5
    latent = x @ slopes + generator.logistic(size=_ROW_COUNT)
    return x, np.searchsorted(np.linspace(-2, 2.5, _CLASS_COUNT - 1), latent)


def _measure_lrm(x: np.ndarray, y: np.ndarray, fit: OrdinalFit) -> tuple[float, float]:
    """Return the seconds of lrm and of lrm.fit. Raise unless lrm agrees with `fit`."""
    with tempfile.TemporaryDirectory() as directory:
        data_path, script_path = Path(directory, "data.bin"), Path(directory, "lrm.R")
        np.vstack((y, x.T)).tofile(data_path)
        script_path.write_text(_R_SCRIPT)
        output = subprocess.check_output(["Rscript", script_path, data_path, str(len(y))])
    seconds, bare_seconds, *coef = map(float, output.split())
    # lrm models P(y > k), so its intercepts are minus the cutpoints.
    np.testing.assert_allclose(coef, np.append(-fit.cutpoints, fit.slopes), atol=1e-5)
    return seconds, bare_seconds


def run_benchmarks() -> Iterator[TimingRatio | Measurement]:
    x, y = _generate_ordinal_arrays()

    def run_logitgui() -> OrdinalFit:
        return fit_ordinal(TrainingData(x, y, class_count=_CLASS_COUNT))

    label = f"{_ROW_COUNT:,} x {_COLUMN_COUNT}, {_CLASS_COUNT} classes"
    fit, seconds = run_logitgui(), measure_seconds(run_logitgui)
    if shutil.which("Rscript"):
        lrm_seconds, bare_seconds = _measure_lrm(x, y, fit)
        yield TimingRatio(label, seconds, "rms::lrm", lrm_seconds, _TARGET)
        yield TimingRatio("The same", seconds, "rms::lrm.fit, on a matrix", bare_seconds)
    else:
        yield Measurement(f"{label} (**rms::lrm was not run**: Rscript is absent)", 1000 * seconds, "ms")
    data, groups = TrainingData(x, y, class_count=_CLASS_COUNT), [[column] for column in range(_COLUMN_COUNT)]
    test_seconds = measure_seconds(lambda: compute_proportional_odds_tests(data, fit, groups))
    yield Measurement("Proportional-odds tests, overall and for each column", 1000 * test_seconds, "ms")
