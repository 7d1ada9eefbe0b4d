"""Run the mice scripts, and compare their pooled results with ours."""

import subprocess

import numpy as np
import pytest

from logitgui.core.messages import InputError
from logitgui.report.exports.imputation_script import create_r_script
from logitgui.report.exports.python_script import PythonScript
from tests.incomplete_data import fit_imputed, generate_incomplete_frame
from tests.report.exports.test_scripts import needs_r, save_export

FRAME = generate_incomplete_frame()


@needs_r
def test_mice_agrees_within_simulation_error(tmp_path):
    """All run in one process, because loading mice takes seconds."""
    scripts, fits = [], []
    for index, settings in enumerate(
        [
            {"test_size": 0.2},
            {"outcome": "grade", "predictors": ("age", "dose")},
            {"outcome": "grade", "predictors": ("age", "dose"), "ordinal": True},
        ]
    ):
        analysis = fit_imputed(FRAME, imputation_count=8, **settings)
        (directory := tmp_path / str(index)).mkdir()
        path = save_export(create_r_script(analysis).build_export(), directory).as_posix()
        scripts.append(f'source("{path}", chdir = TRUE)\ncat("RESULT", coefficients, std_errors, "\\n")')
        fits.append(analysis.fit)
    process = subprocess.run(
        ["R", "--vanilla", "--no-echo"], input="\n".join(scripts), capture_output=True, encoding="utf-8"
    )
    assert (process.returncode, process.stderr) == (0, "")
    results = [line.split()[1:] for line in process.stdout.splitlines() if line.startswith("RESULT")]
    for fit, result in zip(fits, results, strict=True):
        estimates, errors = np.array(result, float).reshape(2, -1)
        assert (abs(fit.coef.ravel() - estimates) < errors).all()
        assert fit.std_error.ravel() == pytest.approx(errors, rel=0.3)


def test_the_python_script_is_refused():
    with pytest.raises(InputError, match="mice"):
        PythonScript(fit_imputed(FRAME))
