"""`logitgui fit PROJECT.logit`, compared with statsmodels."""

import json
import os
from dataclasses import replace
from pathlib import Path

import pytest
import statsmodels.formula.api as smf

from logitgui.analysis.spec import ModelSpec
from logitgui.cli import main
from logitgui.data.reading import read_file
from logitgui.project import storage
from logitgui.project.fit import FitState
from logitgui.project.performance import PerformanceState
from logitgui.project.project import Project, SavedProject
from logitgui.stats.options import Link
from tests.tables import generate_patients

# `c` is left over from a penalty, as the window leaves it.
SPEC = ModelSpec(
    "ill", event="1", predictors=("age", "dose"), interactions=(("age", "dose"),), link=Link.PROBIT, c=5.0
)


@pytest.fixture
def state(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    generate_patients().to_csv("data.csv", index=False)
    state = FitState(read_file("data.csv"), SPEC, performance=PerformanceState(threshold=0.3))
    storage.save_project(tmp_path / "study.logit", SavedProject(Project(fit=state)))
    return state


@pytest.mark.parametrize(
    ("flags", "model", "formula"),
    [
        ("", smf.probit, "ill ~ age * dose"),
        ("--link logit", smf.logit, "ill ~ age * dose"),  # The flag's default value overrides too.
        ("--predictors age ward", smf.probit, "ill ~ age + ward"),
        ("--outcome smoke", smf.probit, "smoke ~ age * dose"),
        ("--outcome age --event-if >= 55", smf.probit, "I(1 * (age >= 55)) ~ dose"),
        ("--event-if = 0", smf.probit, "I(1 - ill) ~ age * dose"),
    ],
)
def test_flags_override_the_stored_model(state, capsys, flags, model, formula):
    Path("data.csv").unlink()
    assert main(["fit", "study.logit", "--json", *flags.split()]) == 0
    output = capsys.readouterr()
    estimates = [row["estimate"] for row in json.loads(output.out)["coefficients"]]
    expected = model(formula, generate_patients()).fit(disp=0).params
    assert sorted(estimates) == pytest.approx(sorted(expected), rel=1e-5)
    assert not output.err


@pytest.mark.parametrize(("flags", "expected"), [([], 0.3), (["--threshold", "0.5"], 0.5)])
def test_the_stored_threshold_is_the_default(state, capsys, flags, expected):
    assert main(["fit", "study.logit", "--json", *flags]) == 0
    assert json.loads(capsys.readouterr().out)["threshold"] == expected


@pytest.mark.parametrize(
    ("changes", "flags", "cause"),
    [
        ({}, ["--header-row", "0"], "reading flags"),
        ({}, ["--c", "2"], "needs a penalty"),
        ({}, ["--report", "project.html"], "is the open project"),
        ({}, ["--report", "data.html"], "is the source data"),
        ({"dataset": None, "spec": ModelSpec()}, [], "holds no data"),
        ({"spec": ModelSpec()}, [], "--outcome"),
    ],
)
def test_refusals(state, tmp_path, capsys, changes, flags, cause):
    storage.save_project(tmp_path / "study.logit", SavedProject(Project(fit=replace(state, **changes))))
    os.link("study.logit", "project.html")
    os.link("data.csv", "data.html")
    assert main(["fit", "study.logit", *flags]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(("flags", "row_count"), [([], 240), (["--folds", "3"], 300)])
def test_folds_replace_a_stored_split(state, tmp_path, capsys, flags, row_count):
    state = replace(state, spec=replace(SPEC, test_size=0.2))
    storage.save_project(tmp_path / "study.logit", SavedProject(Project(fit=state)))
    assert main(["fit", "study.logit", "--json", *flags]) == 0
    assert json.loads(capsys.readouterr().out)["rows_used"] == row_count
