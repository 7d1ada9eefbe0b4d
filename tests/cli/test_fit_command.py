import json
import subprocess
import sys

import pandas as pd
import pytest
import statsmodels.formula.api as smf

from logitgui.cli import main
from tests.tables import generate_patients


@pytest.fixture
def data_path(tmp_path):
    generate_patients().to_csv(tmp_path / "patients.csv", index=False)
    return str(tmp_path / "patients.csv")


def run_fit_json(capsys, *arguments):
    assert main(["fit", *arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)


def test_flags_are_applied_to_the_model(data_path, capsys):
    flags = "--outcome age --event-if >= 55 --predictors dose ward --log dose --reference ward west"
    result = run_fit_json(capsys, data_path, *flags.split(), "--filter", "smoke", "=", "1", "--term-tests")
    rows = generate_patients().query("smoke == 1").eval("old = 1 * (age >= 55)").eval("logged = log(dose)")
    reference = smf.logit("old ~ logged + C(ward, Treatment('west'))", rows).fit(disp=0)
    estimates = {row["term"]: row["estimate"] for row in result["coefficients"]}
    assert list(estimates) == ["(Intercept)", "log(dose)", "ward[east]", "ward[north]"]
    assert estimates["log(dose)"] == pytest.approx(reference.params["logged"])
    assert (result["rows_used"], result["aic"]) == (len(rows), pytest.approx(reference.aic))
    assert [(row["term"], row["df"]) for row in result["term_tests"]] == [("log(dose)", 1), ("ward", 2)]


def test_a_column_of_dates_is_compared_with_a_date_or_with_days(tmp_path, capsys):
    frame, path = generate_patients(), str(tmp_path / "dated.csv")
    frame.assign(day=pd.to_datetime(frame.index, unit="D")).to_csv(path, index=False)
    flags = [path, "--outcome", "ill", "--filter", "day", "<"]
    assert [run_fit_json(capsys, *flags, item)["rows_used"] for item in ("1970-04-11", "100")] == [100, 100]
    assert main(["fit", *flags, "04/11/1970"]) == 2
    assert "one date such as" in capsys.readouterr().err


def test_a_reading_flag_for_an_absent_column_is_pointed_out(data_path, capsys):
    notices = run_fit_json(capsys, data_path, "--outcome", "ill", "--as-text", "Smoke", "ward")["notices"]
    (text,) = (item["text"] for item in notices if item["kind"] == "no-such-column")
    assert "“Smoke”" in text


def test_what_a_penalised_fit_lacks_is_null(data_path, capsys):
    result = run_fit_json(capsys, data_path, "--outcome", "ill", "--method", "lasso", "--c", "cv")
    assert result["method"] == "lasso" and result["c"] > 0
    assert {row["p_value"] for row in result["coefficients"]} == {result["aic"]} == {None}


@pytest.mark.parametrize(
    ("flags", "expected_text"),
    [
        ("--outcome nothing", "no column named “nothing”"),
        ("--outcome dose", "not yes or no"),
        ("--outcome ill --c 0.1", "--c needs a penalty"),
        ("--outcome ill --method ridge --c 0", "greater than 0"),
        ("--outcome ill --method ridge --intervals profile", "no ordinary intervals"),
        ("--outcome ill --reference smoke 2", "no level “2”"),
        ("--outcome ill --log ward", "no logarithm"),
        ("--outcome ill --filter age ~ 3", "needs a comparison"),
        ("--outcome ill --degree 0", "from 1 to 8"),
        ("--outcome ill --test-size 20", "between 0 and 1"),
        ("--outcome ill --link tan", "--link"),
        ("", "--outcome"),
    ],
)
def test_bad_input_is_one_message_and_status_2(data_path, capsys, flags, expected_text):
    assert main(["fit", data_path, *flags.split()]) == 2
    captured = capsys.readouterr()
    assert expected_text in captured.err
    assert (captured.out, captured.err.count("\n")) == ("", 1)


def test_the_readable_table_needs_no_qt(data_path):
    script = "import sys; from logitgui.cli import main; main(); assert 'PySide6' not in sys.modules"
    run = subprocess.run(
        [sys.executable, "-c", script, "fit", data_path, "--outcome", "ill"],
        capture_output=True,
        encoding="utf-8",
    )
    assert (run.returncode, run.stderr) == (0, "")
    smoke = smf.logit("ill ~ age + dose + smoke + ward", generate_patients()).fit(disp=0).params["smoke"]
    assert ["smoke", f"{smoke:#.3g}"] in [line.split()[:2] for line in run.stdout.splitlines()]
    assert "ill = 1" in run.stdout


def test_error_names_the_flag_of_its_fix(data_path, capsys):
    assert main(["fit", data_path, "--outcome", "ward", "--link", "probit"]) == 2
    assert "with --link logit." in capsys.readouterr().err
