"""Run the scripts of study designs, and compare their estimates and standard errors with ours."""

import runpy
import subprocess

import numpy as np
import pytest

from logitgui.data.conditions import ComparisonOperator, Condition
from logitgui.report.exports.python_script import PythonScript
from logitgui.report.exports.r_script import RScript
from logitgui.stats.options import FitMethod, Link
from tests.design_data import generate_survey
from tests.report.exports.test_scripts import needs_r, save_export
from tests.tables import fit_frame

FRAME = generate_survey().assign(
    n=lambda frame: frame["count"] + 1, age=lambda frame: frame.age.mask(frame.site == 2)
)
SURVEY = {"sampling_weights": "wt", "survey_strata": "region"}
SUBPOPULATION = {"filters": (Condition("dose", ComparisonOperator.GREATER, 3.5),)}
TRIALS = {"outcome": "grade", "trials": "n"}
DESIGNS = [
    {"cluster": "clinic", "link": Link.PROBIT, **TRIALS},
    {"robust": True, "weights": "count", "test_size": 0.2},
    {"robust": True, "weights": "count", "test_size": 0.2, **TRIALS},
    SURVEY | SUBPOPULATION | {"cluster": "site", "test_size": 0.2},
    SURVEY | SUBPOPULATION | TRIALS,
    {"sampling_weights": "wt", "offset": "prior"},
    {"offset": "prior", "link": Link.CLOGLOG},
    {"offset": "prior", "method": FitMethod.FIRTH},
]


def fit_design(settings):
    analysis = fit_frame(FRAME, predictors=("age", "ward"), **settings)
    return analysis, np.r_[analysis.fit.coef, analysis.fit.std_error]


@pytest.mark.parametrize("settings", DESIGNS)
def test_python_script_repeats_the_errors(settings, tmp_path):
    analysis, expected = fit_design(settings)
    namespace = runpy.run_path(str(save_export(PythonScript(analysis).build_export(), tmp_path)))
    assert np.r_[namespace["coefficients"], namespace["std_errors"]] == pytest.approx(expected, rel=1e-5)


@needs_r
def test_r_scripts_repeat_the_errors(tmp_path):
    """All run in one process, because loading the package survey takes seconds."""
    scripts, expected = [], []
    for index, settings in enumerate(DESIGNS):
        analysis, values = fit_design(settings)
        (directory := tmp_path / str(index)).mkdir()
        path = save_export(RScript(analysis).build_export(), directory).as_posix()
        scripts.append(
            f'rm(list = ls())\nsource("{path}", chdir = TRUE)\n'
            'cat("RESULT", coefficients, if (exists("here")) here$std_errors else std_errors, "\\n")'
        )
        expected.extend(values)
    process = subprocess.run(
        ["R", "--vanilla", "--no-echo"], input="\n".join(scripts), capture_output=True, encoding="utf-8"
    )
    assert (process.returncode, process.stderr) == (0, "")
    results = [line.split()[1:] for line in process.stdout.splitlines() if line.startswith("RESULT")]
    assert np.array(results, float).ravel() == pytest.approx(expected, rel=1e-5)


def test_script_says_when_it_omits_the_errors(tmp_path, capsys):
    analysis, _ = fit_design(SURVEY | {"outcome": "grade", "ordinal": True})
    export = PythonScript(analysis).build_export()
    namespace = runpy.run_path(str(save_export(export, tmp_path)))
    assert namespace["coefficients"].to_numpy() == pytest.approx(analysis.fit.coef, rel=1e-4)
    assert "only the estimates" in export.note and "only the estimates" in capsys.readouterr().out
