import json
import os
import subprocess
import sys

import pytest

from logitgui.analysis.increments import IncrementKind, PredictorIncrements
from logitgui.analysis.spec import ModelSpec
from logitgui.cli import main
from logitgui.project import storage
from logitgui.project.effects import EffectsState
from logitgui.project.fit import FitState, PinnedModel
from logitgui.project.project import Project, SavedProject
from tests.tables import generate_patients, to_dataset


@pytest.fixture
def fit_arguments(tmp_path):
    generate_patients().to_csv(tmp_path / "data.html", index=False)
    return ["fit", str(tmp_path / "data.html"), "--outcome", "ill"]


@pytest.mark.parametrize(("name", "start"), [("r.html", b"<!DOCTYPE"), ("r.PDF", b"%PDF"), ("r.xlsx", b"PK")])
def test_a_report_needs_no_display(fit_arguments, tmp_path, name, start):
    display_variables = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    program = "import sys, logitgui.cli; sys.exit(logitgui.cli.main())"
    process = subprocess.run(
        [sys.executable, "-c", program, *fit_arguments, "--json", "--report", tmp_path / name],
        env={key: item for key, item in os.environ.items() if key not in display_variables},
        capture_output=True,
    )
    assert (process.returncode, process.stderr) == (0, b"")
    assert json.loads(process.stdout)["rows_used"] == 300
    assert (tmp_path / name).read_bytes().startswith(start)


def test_the_report_follows_the_flags(qapp, fit_arguments, tmp_path):
    flags = ["--folds", "3", "--threshold", "0.25", "--seed", "7", "--report-rows"]
    assert main([*fit_arguments, *flags, "--report", str(tmp_path / "r.html")]) == 0
    text = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert all(item in text for item in ("3-fold", "of 25% up", "seed 7", "Data rows"))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--report", "data.html"], "is the source data"),
        (["--report", "link.pdf"], "is the source data"),
        (["--report", "new.html", "--predict", "new.html"], "is the source data"),
        (["--report", "other.csv"], "must end in .html, .htm, .xlsx or .pdf"),
        (["--report", "nowhere/r.html"], "Could not write r.html"),
        (["--report-rows"], "needs --report"),
    ],
)
def test_refusals_leave_every_file_alone(qapp, fit_arguments, tmp_path, monkeypatch, capsys, flags, cause):
    monkeypatch.chdir(tmp_path)
    generate_patients(5).to_csv("new.html", index=False)
    os.link("data.html", "link.pdf")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main([*fit_arguments, *flags]) == 2
    captured = capsys.readouterr()
    assert cause in captured.err
    assert not captured.out
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.skipif(sys.platform != "linux", reason="only there can fonts be absent")
def test_a_report_is_refused_when_no_font_is_installed(fit_arguments, tmp_path):
    (tmp_path / "fonts.conf").write_text("<fontconfig/>")
    program = "import sys, logitgui.cli; sys.exit(logitgui.cli.main())"
    process = subprocess.run(
        [sys.executable, "-c", program, *fit_arguments, "--report", tmp_path / "r.pdf"],
        env=os.environ | {"FONTCONFIG_FILE": str(tmp_path / "fonts.conf")},
        capture_output=True,
    )
    assert (process.returncode, b"needs a font" in process.stderr) == (2, True)
    assert not (tmp_path / "r.pdf").exists()


def test_effect_and_comparison_flags_reach_the_report(qapp, fit_arguments, tmp_path):
    flags = ["--against", "dose", "--split-by", "ward", "--compare-without", "age"]
    assert main([*fit_arguments, *flags, "--report", str(tmp_path / "r.html")]) == 0
    text = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert [item for item in ("at dose = ", "Where ward = ", "Against Without age") if item not in text] == []


def test_project_settings_reach_the_report_but_not_the_printed_text(qapp, tmp_path, capsys):
    state = FitState(
        to_dataset(generate_patients()),
        ModelSpec("ill", predictors=("age", "dose", "ward")),
        increments=PredictorIncrements(IncrementKind.SD),
        pinned=(PinnedModel("Small", ModelSpec("ill", predictors=("age",))),),
        effects=EffectsState("dose", "ward"),
    )
    storage.save_project(tmp_path / "study.logit", SavedProject(Project(fit=state)))
    arguments = ["fit", str(tmp_path / "study.logit"), "--report", str(tmp_path / "r.html")]
    assert main(arguments) == 0
    text = (tmp_path / "r.html").read_text(encoding="utf-8")
    expected = "at dose = ", "Where ward = ", "Against Small", "one standard deviation"
    assert [item for item in expected if item not in text] == []
    assert "Small" not in capsys.readouterr().out
    assert main([*arguments, "--against", "ward"]) == 0
    assert "at ward = " in (tmp_path / "r.html").read_text(encoding="utf-8")
