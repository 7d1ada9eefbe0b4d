"""Matched sets against R's clogit, and the random intercept against glmer, with standard errors."""

import shutil
import subprocess
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import Measurement, TimingRatio, measure_seconds
from logitgui.stats.grouped.conditional import fit_conditional
from logitgui.stats.grouped.mixed import fit_mixed
from logitgui.stats.model import FittedModel
from logitgui.stats.solver.training_data import TrainingData

type Arrays = tuple[np.ndarray, np.ndarray, np.ndarray]  # x, y and the group codes.
type FitFunction = Callable[[TrainingData], FittedModel]

# Prints the seconds of `fit`, without start-up and reading, then the coefficients.
_R_SCRIPT = """
suppressMessages(library({package}))
arguments <- commandArgs(TRUE)
values <- matrix(readBin(arguments[1], "double", file.size(arguments[1]) / 8), as.integer(arguments[2]))
y <- values[, 1]
groups <- factor(values[, 2])
x <- values[, -(1:2)]
seconds <- system.time(estimates <- {fit})[["elapsed"]]
cat(sprintf("%.12g", c(seconds, estimates)))
"""
_CLOGIT = _R_SCRIPT.format(package="survival", fit="coef(clogit(y ~ x + strata(groups)))")
_GLMER = _R_SCRIPT.format(package="lme4", fit="fixef(glmer(y ~ x + (1 | groups), family = binomial))")


def _generate_matched_sets(row_count: int) -> Arrays:
    generator = np.random.default_rng(7)
    x = generator.normal(size=(row_count, 10))
    utilities = (x @ generator.normal(0, 0.3, 10) + generator.gumbel(size=row_count)).reshape(-1, 5)
    y = utilities == utilities.max(axis=1, keepdims=True)
    return x, y.ravel().astype(int), np.arange(row_count) // 5


def _generate_groups(row_count: int) -> Arrays:
    generator = np.random.default_rng(7)
    x, groups = generator.normal(size=(row_count, 8)), generator.permutation(row_count) // 20
    z = x @ generator.normal(0, 0.3, 8) + generator.normal(size=row_count // 20)[groups]
    return x, (z + generator.logistic(size=row_count) > 0).astype(int), groups


def _fit_arrays(fit_model: FitFunction, arrays: Arrays) -> FittedModel:
    x, y, groups = arrays
    return fit_model(TrainingData(x, y, groups=groups))


def _measure_r(script: str, arrays: Arrays, fit: FittedModel) -> float:
    """Return the seconds of `script`. Raise unless it agrees with `fit`, up to Laplace's approximation."""
    x, y, groups = arrays
    with tempfile.TemporaryDirectory() as directory:
        data_path, script_path = Path(directory, "data.bin"), Path(directory, "fit.R")
        np.vstack((y, groups, x.T)).tofile(data_path)
        script_path.write_text(script)
        output = subprocess.check_output(["Rscript", script_path, data_path, str(len(y))])
    seconds, *coef = map(float, output.split())
    np.testing.assert_allclose(coef, fit.coef, atol=2e-3)
    return seconds


def _measure_scaling(
    name: str, fit_model: FitFunction, arrays: Arrays, seconds: float
) -> Iterator[Measurement]:
    """Measure `arrays`, which have ten times the rows of the fit that took `seconds`."""
    ratio = measure_seconds(lambda: _fit_arrays(fit_model, arrays)) / seconds
    yield Measurement(f"{name}, time for ten times the rows", ratio, "x", 12)
    tracemalloc.start()
    _fit_arrays(fit_model, arrays)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    design_bytes = 8 * len(arrays[0]) * (arrays[0].shape[1] + 1)
    yield Measurement(f"{name}, peak memory there over the design matrix", peak_bytes / design_bytes, "x", 3)


def _measure_family(
    label: str,
    fit_model: FitFunction,
    generate_arrays: Callable[[int], Arrays],
    row_count: int,
    peer: tuple[str, str, float],
) -> Iterator[TimingRatio | Measurement]:
    (peer_name, script, target), arrays = peer, generate_arrays(row_count)
    fit, seconds = _fit_arrays(fit_model, arrays), measure_seconds(lambda: _fit_arrays(fit_model, arrays))
    sized_label = f"{label}, {row_count:,} x {arrays[0].shape[1]}"
    if shutil.which("Rscript"):
        yield TimingRatio(sized_label, seconds, peer_name, _measure_r(script, arrays, fit), target)
    else:
        yield Measurement(f"{sized_label} (**{peer_name} was not run**: no Rscript)", 1000 * seconds, "ms")
    yield from _measure_scaling(label, fit_model, generate_arrays(10 * row_count), seconds)


def time_grouped_models(mixed_row_count: int = 20_000) -> Iterator[TimingRatio | Measurement]:
    clogit, glmer = ("clogit", _CLOGIT, 5), ("glmer, Laplace", _GLMER, 50)
    yield from _measure_family(
        "Matched sets of five", fit_conditional, _generate_matched_sets, 100_000, clogit
    )
    yield from _measure_family(
        "Random intercept, groups of 20", fit_mixed, _generate_groups, mixed_row_count, glmer
    )
