"""Prepared columns give statsmodels' fit of the same columns in pandas, in the product and its exports."""

import json
import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.spec import ModelSpec
from logitgui.cli import main
from logitgui.data.reading import read_file
from logitgui.data.transforms.pipeline import edit_steps
from logitgui.data.transforms.steps import Bins, ComputedColumn, MergedLevels, MissingCodes, MissingLevel
from tests.report.exports.test_scripts import reproduction_checker  # noqa: F401

FORMULAS = {
    "bmi": "standardise(body weight / (height / 100)^2)",
    "flag": "if(age > 50 and not ward = 'a' or missing(ward), 'hi', 'lo')",
    "mix": "max(round(log(age - 21), 1), 2) - min(abs(-sqrt(age)), 7) + logit(age / 100) * (flag != 'hi')",
    "season": "month(day) + year(day) - 2020 + days(date('2020-01-01'), day) / 1000",
}
STEPS = (
    *(ComputedColumn(*item) for item in FORMULAS.items()),
    MissingCodes("age", ("999",)),
    Bins("age", ("40", "60")),
    Bins("height", quantile_count=3),
    MergedLevels("grade", "high", ("2", "3")),
    MissingLevel("ward"),
)


@pytest.fixture
def frame(tmp_path):
    generator, row_count = np.random.default_rng(0), 400
    frame = pd.DataFrame(
        {
            "y": generator.integers(2, size=row_count),
            "age": generator.choice([*range(20, 80), 999], row_count),
            "body weight": generator.integers(50, 110, row_count),
            "height": generator.integers(150, 200, row_count),
            "grade": generator.integers(1, 4, row_count),
            "ward": generator.choice(["a", "b", None], row_count),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(generator.integers(900, size=row_count), "D"),
        }
    )
    frame.to_csv(tmp_path / "study.csv", index=False)
    return frame


def test_exports_repeat_the_steps(frame, tmp_path, reproduction_checker):  # noqa: F811
    dataset = edit_steps(read_file(tmp_path / "study.csv"), STEPS)
    spec = ModelSpec("y", predictors=("bmi", "flag", "mix", "age", "height", "grade", "ward"))
    reproduction_checker(run_analysis(dataset, spec))
    reproduction_checker(run_analysis(dataset, replace(spec, predictors=("season", "mix"), test_size=0.2)))


def test_flags_match_statsmodels_and_are_replayed_on_a_file_to_score(frame, tmp_path, capsys):
    frame[:300].to_csv(tmp_path / "first.csv", index=False)
    frame[300:].to_csv(tmp_path / "second.csv", index=False)
    flags = f"--compute bmi '{FORMULAS['bmi']}' --missing age 999 --bin age 40 60 --merge grade high 2 3"
    flags += " --missing-level ward --outcome y --predictors bmi age grade ward --json"
    files = [
        tmp_path / "first.csv",
        "--append",
        tmp_path / "second.csv",
        "--predict",
        tmp_path / "second.csv",
    ]
    assert main(["fit", *map(str, files), *shlex.split(flags)]) == 0
    result = json.loads(capsys.readouterr().out)
    frame = frame.assign(
        bmi=frame["body weight"] / frame.height**2,
        age=pd.cut(frame.age, [0, 40, 60, 200], right=False),
        ward=frame.ward.fillna("none"),
    )
    expected = smf.logit("y ~ bmi + age + I(grade > 1) + ward", frame).fit(disp=0)
    assert result["log_likelihood"] == pytest.approx(expected.llf)
    probabilities = np.array([row["probability"] for row in result["predictions"]], float)
    np.testing.assert_allclose(probabilities, expected.predict(frame)[300:], rtol=1e-6)


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ("--bin age", "COL CUT"),
        ("--bin age x", "“x”"),
        ("--bin ward 1", "text"),
        ("--merge ward c a z", "“z”"),
        ("--missing aeg 9", "“aeg”"),
        ("--quantile-bins age 1", "got 1"),
        ("--compute a b --compute b a", "cycle"),
    ],
)
def test_invalid_flags_name_the_cause(frame, tmp_path, capsys, flags, named):
    assert main(["fit", str(tmp_path / "study.csv"), "--outcome", "y", *flags.split()]) == 2
    assert named in capsys.readouterr().err
