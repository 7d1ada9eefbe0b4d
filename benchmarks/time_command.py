"""From a CSV file to a coefficient table, as a whole process."""

import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.glum_process import GLUM_PYTHON, check_glum_installed
from benchmarks.harness import Measurement, TimingRatio, measure_process_seconds
from benchmarks.synthetic_data import generate_csv

# Converged, with standard errors. Under separation it stops when the gradient is below the tolerance.
_GLUM_SCRIPT = """
import sys
import pandas as pd
from glum import GeneralizedLinearRegressor
frame = pd.read_csv(sys.argv[1], dtype={"region": "category", "plan": "category"})
frame = frame.drop(columns="id", errors="ignore")
y, weights = frame.pop("y"), frame.pop("n") if "n" in frame else None
model = GeneralizedLinearRegressor(family="binomial", drop_first=True, gradient_tol=1e-8, robust=False)
model.fit(frame, y, sample_weight=weights)
print(model.coef_table(frame, y, sample_weight=weights))
"""
# logitgui's default under separation: Firth's fit, with profile intervals and p-values.
_FIRTHMODELS_SCRIPT = """
import sys
import pandas as pd
from firthmodels import FirthLogisticRegression
frame = pd.read_csv(sys.argv[1])
y = frame.pop("y")
model = FirthLogisticRegression().fit(pd.get_dummies(frame, drop_first=True, dtype=float), y).lrt()
print(model.coef_, model.conf_int(method="pl"), model.lrt_pvalues_)
"""
_PEERS = {
    "glum": [str(GLUM_PYTHON), "-c", _GLUM_SCRIPT],
    "firthmodels": [sys.executable, "-c", _FIRTHMODELS_SCRIPT],
}
# A child's peak memory starts from its parent's, so a small process in between takes the measurement.
_PEAK_MEMORY_SCRIPT = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""
# (row count, shape, extra flags, peer name, target speed-up)
_CASES = (
    (1_000_000, "plain", "", "glum", 2.5),
    (500, "plain", "", "glum", 2),
    (30_000, "wide", "", "glum", 2),
    (300_000, "sorted", "", "glum", 2),
    (300_000, "rare events", "", "glum", 2),
    (100_000, "many levels", "", "glum", 2),
    (300_000, "identifiers", "", "glum", 2),
    (300_000, "weighted", "--weights n", "glum", 2),
    (100_000, "separated", "--intervals wald", "glum", 2),
    (100_000, "separated", "", "firthmodels", 2),
    (100_000, "separated", "", "glum", None),  # Not comparable: no bias reduction or profiling.
)


def _measure_peak_megabytes(command: list[str]) -> float:
    return float(subprocess.check_output([sys.executable, "-c", _PEAK_MEMORY_SCRIPT, *command]))


def run_benchmarks() -> Iterator[TimingRatio | Measurement]:
    with tempfile.TemporaryDirectory() as directory:
        for row_count, shape, flags, peer_name, target in _CASES:
            if peer_name == "glum" and not check_glum_installed():
                continue
            path = str(generate_csv(Path(directory), row_count, shape))
            command = [sys.executable, "main.py", "fit", path, "--outcome", "y", *flags.split()]
            peer_command = [*_PEERS[peer_name], path]
            runs = [
                (measure_process_seconds(command), measure_process_seconds(peer_command)) for _ in range(3)
            ]
            seconds, peer_seconds = map(statistics.median, zip(*runs, strict=True))
            yield TimingRatio(
                f"{row_count:,} rows, {shape}" + f", `{flags}`" * bool(flags),
                seconds,
                f"pandas and {peer_name}",
                peer_seconds,
                target,
            )
            if row_count >= 1_000_000:
                yield Measurement(
                    "Its peak memory, against the peer's",
                    _measure_peak_megabytes(command),
                    "MB",
                    _measure_peak_megabytes(peer_command),
                )
