"""`--order` sets the level order of predictors and of the outcome."""

import json
import shlex

import pandas as pd
import pytest
import statsmodels.formula.api as smf

from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.spec import ModelSpec
from logitgui.cli import main
from logitgui.data.reading import read_file
from logitgui.report.exports.command import export_command
from tests.tables import generate_patients

FRAME = generate_patients().assign(grade=lambda frame: frame.index % 4 * 5)


@pytest.fixture
def data_path(tmp_path):
    FRAME.to_csv(path := tmp_path / "patients.csv", index=False)
    return path


@pytest.fixture
def run_fit(data_path, capsys):
    def run_flags(flags):
        assert main(["fit", str(data_path), *flags.split(), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run_flags


@pytest.mark.parametrize(
    ("name", "flags", "expected_levels"),
    [
        ("ward", "--order ward West", ["west", "east", "north"]),
        ("ward", "--order ward west north --reference ward east", ["east", "west", "north"]),
        ("ward", "--order ward west north --filter ward != west", ["north", "east"]),
        ("grade", "--order grade 15.0 5", [15, 5, 0, 10]),
    ],
)
def test_predictor_levels_follow_the_order(run_fit, name, flags, expected_levels):
    slopes = run_fit(f"--outcome ill --predictors {name} {flags}")["coefficients"][1:]
    rows = FRAME[FRAME[name].isin(expected_levels)]
    rows = rows.assign(x=pd.Categorical(rows[name], expected_levels))
    assert [row["term"] for row in slopes] == [f"{name}[{level}]" for level in expected_levels[1:]]
    expected = smf.logit("ill ~ x", rows).fit(disp=0).params.iloc[1:]
    assert [row["estimate"] for row in slopes] == pytest.approx(list(expected), abs=1e-6)


def test_outcome_classes_follow_the_order(run_fit):
    result = run_fit("--outcome ward --predictors age --order ward west north")
    assert result["classes"] == ["west", "north", "east"]
    rows = FRAME.assign(y=FRAME.ward.map({"west": 0, "north": 1, "east": 2}))
    expected = smf.mnlogit("y ~ age", rows).fit(disp=0).params.to_numpy().T.ravel()
    assert [row["estimate"] for row in result["coefficients"]] == pytest.approx(expected, abs=1e-6)


def test_second_level_of_an_ordered_binary_outcome_is_the_event(run_fit):
    assert run_fit("--outcome ill --predictors age --order ill 1 0")["event"] == "0"


@pytest.mark.parametrize(
    ("flags", "expected_text"),
    [
        ("ward south", "no level “south”"),
        ("ward west West", "“west” more than once"),
        ("ward", "at least one level"),
        ("ward west --order ward east", "“ward” more than once"),
        ("wart west", "no column named"),
        ("grade 5 --log grade", "no logarithm"),
        ("ward south --predictors age", "no level “south”"),
    ],
)
def test_invalid_order_is_an_error(data_path, capsys, flags, expected_text):
    assert main(["fit", str(data_path), "--outcome", "ill", "--order", *flags.split()]) == 2
    assert expected_text in capsys.readouterr().err


def test_exported_command_keeps_the_order(data_path, capsys):
    spec = ModelSpec("ill", predictors=("ward",)).with_coding("ward", level_order=("west", "north"))
    command = export_command(run_analysis(read_file(data_path), spec)).text
    assert main([*shlex.split(command)[1:], "--json"]) == 0
    terms = [row["term"] for row in json.loads(capsys.readouterr().out)["coefficients"]]
    assert terms[1:] == ["ward[north]", "ward[east]"]
