"""glum as a peer. It has no build for Python 3.15, so it runs in a subprocess on 3.14, from .venv-glum."""

import functools
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

_ROOT = Path(__file__).resolve().parent.parent
GLUM_PYTHON = _ROOT / ".venv-glum" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


@functools.cache
def check_glum_installed() -> bool:
    """Return whether GLUM_PYTHON exists. If it does not, print a table row that says so, once."""
    if not GLUM_PYTHON.exists():
        print("| **glum was not run**: .venv-glum is absent (see docs/speed.md) | | | | |", flush=True)
    return GLUM_PYTHON.exists()


def time_glum(task: str, **arrays: np.ndarray) -> list[tuple[str, float]]:
    """Return [("glum", seconds)] for `task` of glum_worker.py on `arrays`, or [] if glum is not installed.

    The worker times only the fit, so process start-up and data transfer are excluded.
    """
    if not check_glum_installed():
        return []
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "arrays.npz")
        np.savez(path, **arrays)
        output = subprocess.check_output([GLUM_PYTHON, "-m", "benchmarks.glum_worker", task, path], cwd=_ROOT)
    return [("glum", float(output))]
