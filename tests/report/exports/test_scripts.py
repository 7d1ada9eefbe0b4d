"""Run the exported scripts and the command, and compare their coefficients with ours."""

import json
import os
import runpy
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.spec import IntervalMethod
from logitgui.cli import main
from logitgui.core.messages import InputError
from logitgui.data.conditions import ComparisonOperator, Condition
from logitgui.data.dataset import ReadOptions
from logitgui.data.reading import read_file, read_pasted_cells
from logitgui.report.exports.command import export_command, format_powershell_command
from logitgui.report.exports.python_script import PythonScript
from logitgui.report.exports.r_script import RScript
from logitgui.stats.options import FitMethod
from tests.codings import build_codings
from tests.report.exports.cases import (
    MODELS,
    SPECIAL_CHARACTER_NAMES,
    build_ill_spec,
    build_special_character_frame,
    build_study_frame,
    fit_colliding_codes,
    fit_from_file,
    get_finite_coefficients,
    parametrize_models,
)
from tests.tables import to_dataset

needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")


def save_export(export, directory):
    path = directory / "out put" / f"model{export.suffix}"
    path.parent.mkdir(exist_ok=True)
    export.save_file(path)
    return path


def fit_with_python(analysis, directory):
    namespace = runpy.run_path(str(save_export(PythonScript(analysis).build_export(), directory)))
    return np.asarray(namespace["coefficients"]).T.ravel()


def run_r_script(path, locale="C.UTF-8"):
    with path.open("a") as script:
        script.write('cat("\\n", sprintf("%.15g", coefficients), "\\n")\n')
    return subprocess.run(
        ["Rscript", "--vanilla", "--default-packages=stats,utils", path],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"LC_ALL": locale},
    )


def fit_with_r(analysis, directory, locale="C.UTF-8"):
    process = run_r_script(save_export(RScript(analysis).build_export(), directory), locale)
    if "no package called" in process.stderr and "CI" not in os.environ:
        pytest.skip("R's package ordinal is not installed")
    assert (process.returncode, process.stderr) == (0, "")
    return [float(item) for item in process.stdout.splitlines()[-1].split()]


@pytest.fixture(params=["Python", pytest.param("R", marks=needs_r), "command"])
def reproduction_checker(request, tmp_path, capsys, monkeypatch):
    def fit_with_command(analysis, directory):
        export = export_command(analysis)
        monkeypatch.chdir(save_export(export, directory).parent)
        assert main([*shlex.split(export.text)[1:], "--json"]) == 0, capsys.readouterr().err
        content = json.loads(capsys.readouterr().out)
        return [item["estimate"] for item in content.get("cutpoints", []) + content["coefficients"]]

    def assert_reproduces(analysis):
        run = {"Python": fit_with_python, "R": fit_with_r, "command": fit_with_command}[request.param]
        assert run(analysis, tmp_path) == pytest.approx(get_finite_coefficients(analysis), rel=1e-5, abs=1e-5)

    return assert_reproduces


@pytest.mark.parametrize(
    "settings",
    [{}, {"test_size": 0.25}, {"filters": (Condition("code", ComparisonOperator.LESS, 1.5),)}],
    ids=["all rows", "held out", "filtered"],
)
def test_codes_with_equal_values_stay_distinct(reproduction_checker, tmp_path, settings):
    analysis = fit_colliding_codes(tmp_path, **settings)
    assert analysis.design.variables[0].levels[:2] == ("1.1", "1.10")
    reproduction_checker(analysis)


@parametrize_models
def test_every_kind_of_model(reproduction_checker, tmp_path, spec):
    reproduction_checker(fit_from_file(tmp_path, spec))


def read_german_file(directory):
    frame = build_study_frame().replace({"ward": {"east": "Süd"}})
    frame.loc[::5, "ward"] = frame.ward[::5].str.upper() + " "
    frame.loc[::19, "ward"] = "n/a"
    text = frame.to_csv(index=False, sep=";", decimal=",", na_rep="k.A.")
    (directory / "de.csv").write_text(f"Eine Studie\n\n{text}", encoding="cp1252", newline="\r\n")
    return read_file(directory / "de.csv")


def read_quoted_file(directory):
    build_study_frame().to_csv(directory / "r.csv", quoting=2, encoding="utf-8-sig")
    return read_file(directory / "r.csv")


def read_na_level_file(directory):
    build_study_frame().replace({"ward": {"east": "NA"}}).to_csv(directory / "na.csv", index=False)
    return read_file(directory / "na.csv", ReadOptions(not_missing=(("ward", "NA"),)))


def read_second_sheet(directory):
    with pd.ExcelWriter(directory / "book.xlsx") as book:
        build_study_frame()[:100].to_excel(book, sheet_name="Old", index=False)
        build_study_frame().to_excel(book, sheet_name="-New one", index=False)
    return read_file(directory / "book.xlsx", ReadOptions(sheet="-New one"))


def read_dates_and_money(directory):
    frame = build_study_frame()
    frame["age"] = (pd.Timestamp("2020-01-01") + pd.to_timedelta(frame.age * 10 // 1, "D")).dt.date
    frame["dose"] = frame.dose.map("${:.2f}".format, na_action="ignore")
    frame.to_csv(directory / "money.csv", index=False)
    return read_file(directory / "money.csv")


def read_stray_quote_file(directory):
    (directory / "inch.tsv").write_text(
        build_study_frame().to_csv(index=False, sep="\t").replace("east", '5" nail')
    )
    return read_file(directory / "inch.tsv")


def read_spss_labels(directory):
    frame = build_study_frame().assign(ward=lambda rows: rows.ward.map({"west": 1, "east": 2, "north": 3}))
    labels = {"ward": {1: "west", 2: "east", 3: "north"}}
    pyreadstat.write_sav(frame, directory / "s.sav", variable_value_labels=labels)
    return read_file(directory / "s.sav")


def read_pasted_study(_):
    return read_pasted_cells(build_study_frame().to_csv(index=False, sep="\t", decimal=","))


def read_then_modify_file(directory):
    dataset = read_quoted_file(directory)
    build_study_frame().assign(age=lambda rows: rows.age + rows.smoke).to_csv(dataset.path)
    return dataset


PLAIN_FILE_READERS = (read_german_file, read_quoted_file, read_na_level_file)
OTHER_FILE_READERS = (
    read_second_sheet,
    read_dates_and_money,
    read_stray_quote_file,
    read_spss_labels,
    read_pasted_study,
    read_then_modify_file,
)


@pytest.mark.parametrize("read", PLAIN_FILE_READERS + OTHER_FILE_READERS)
def test_every_way_of_reading(reproduction_checker, tmp_path, read):
    reproduction_checker(run_analysis(read(tmp_path), build_ill_spec()))


@pytest.mark.parametrize("read", PLAIN_FILE_READERS + OTHER_FILE_READERS)
def test_data_is_copied_only_when_the_file_will_not_do_and_only_the_columns_in_use(tmp_path, read):
    export = PythonScript(run_analysis(read(tmp_path), build_ill_spec("age", "dose", "ward"))).build_export()
    if read in PLAIN_FILE_READERS:
        assert export.data is None
    else:
        assert export.data.table.names == ("age", "dose", "ward", "ill")
        assert export.data.name in export.note


def test_odd_names_in_a_file(reproduction_checker, tmp_path):
    names = [" ".join(name.split()) for name in SPECIAL_CHARACTER_NAMES.values()]
    spec = build_ill_spec(
        *names,
        interactions=((names[1], names[3]),),
        codings=build_codings(references=((names[3], 'a"b\\'),)),
        filters=(Condition(names[3], ComparisonOperator.NOT_EQUAL, levels=("é, 'w'; 😀",)),),
    )
    reproduction_checker(
        fit_from_file(tmp_path, spec, build_special_character_frame().set_axis([*names, "ill"], axis=1))
    )


@pytest.mark.parametrize(
    "run", [fit_with_python, pytest.param(lambda *arguments: fit_with_r(*arguments, "C"), marks=needs_r)]
)
def test_names_with_line_breaks_and_names_that_collide(tmp_path, run):
    frame = build_special_character_frame().replace("=1+1", "=1\nstop()")
    frame["(Intercept)"] = np.arange(len(frame)) % 7
    frame = frame.rename(columns={"ill": "ill\nraise SystemExit; stop()"})
    analysis = run_analysis(
        to_dataset(frame),
        replace(build_ill_spec(*SPECIAL_CHARACTER_NAMES.values(), "(Intercept)"), outcome=frame.columns[4]),
    )
    assert run(analysis, tmp_path) == pytest.approx(get_finite_coefficients(analysis), abs=1e-6)


def test_the_command_and_the_script_run_as_programs(tmp_path):
    analysis = fit_from_file(
        tmp_path, build_ill_spec("it's $HOME `id`", "age <65"), build_special_character_frame()
    )
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    shell = "pwsh" if os.name == "nt" else "sh"
    for program, export in (
        (shell, export_command(analysis)),
        (sys.executable, PythonScript(analysis).build_export()),
    ):
        process = subprocess.run(
            [program, save_export(export, tmp_path)], capture_output=True, env=os.environ | path
        )
        assert (process.returncode, process.stderr) == (0, b"")
        assert b"it's $HOME `id`" in process.stdout


def test_a_script_warns_when_its_data_has_changed(tmp_path):
    analysis = fit_from_file(tmp_path, build_ill_spec())
    python, r = (save_export(script(analysis).build_export(), tmp_path) for script in (PythonScript, RScript))
    build_study_frame()[:200].to_csv(analysis.dataset.path, index=False)
    with pytest.warns(UserWarning, match="not the fit that logitgui showed"):
        runpy.run_path(str(python))
    if shutil.which("Rscript"):
        assert "not the fit that logitgui showed" in run_r_script(r).stderr


def test_what_a_target_cannot_express_is_refused(tmp_path):
    for script in (PythonScript, RScript):
        with pytest.raises(InputError, match="Firth's method to more than two classes"):
            script(fit_from_file(tmp_path, replace(MODELS["softmax"], method=FitMethod.FIRTH))).build_export()
    frame = build_study_frame().replace("west", "-ve")
    with pytest.raises(InputError, match="would take “-ve” after --reference for a flag"):
        export_command(
            fit_from_file(
                tmp_path, build_ill_spec(codings=build_codings(references=(("ward", "-ve"),))), frame
            )
        )


def test_leftover_settings_and_names_like_flags(reproduction_checker, tmp_path):
    spec = build_ill_spec(
        "-age",
        "ward",
        c=5,
        l1_ratio=0.2,
        codings=build_codings(log_transformed=("dose", "ward"), references=(("grade", "7"),)),
    )
    frame = build_study_frame().rename(columns={"age": "-age"})
    reproduction_checker(fit_from_file(tmp_path, replace(spec, intervals=IntervalMethod.PROFILE), frame))


def test_a_copy_of_the_data_never_replaces_another_file(tmp_path):
    export = RScript(run_analysis(read_pasted_study(tmp_path), build_ill_spec())).build_export()
    copy = save_export(export, tmp_path).with_name(export.data.name)
    save_export(export, tmp_path)
    copy.write_text("edited by hand")
    with pytest.raises(InputError, match="already has another"):
        save_export(export, tmp_path)
    assert copy.read_text() == "edited by hand"


def test_powershell_quoting():
    assert (
        format_powershell_command(["fit", "--event", "it's", "$a ‘b", "1.50"])
        == "fit --event 'it''s' '$a ‘‘b' '1.50'"
    )
