"""Labels replace names in what people read, and never in JSON."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from logitgui.cli import main

LABELS = (
    "--label out_raw Result --level-label out_raw lv_b Improved --label age_raw Age --label dose_raw Dose "
    "--label site_raw Site --level-label site_raw lv_n North --level-label site_raw lv_s South "
    "--label smoke_raw Smoker --level-label smoke_raw 1 yes --level-label out_raw lv_a Same "
    "--level-label out_raw lv_c Cured"
)
MODEL = "--outcome out_raw --interaction age_raw site_raw --term-tests"


@pytest.fixture
def run_fit(tmp_path, capsys):
    generator, row_count = np.random.default_rng(0), 200
    frame = pd.DataFrame(
        {
            "out_raw": generator.choice(["lv_a", "lv_b", "lv_c"], row_count),
            "age_raw": generator.normal(50, 9, row_count),
            "dose_raw": generator.normal(size=row_count),
            "site_raw": generator.choice(["lv_n", "lv_s"], row_count),
            "smoke_raw": generator.integers(2, size=row_count),
        }
    )
    frame.loc[0, "age_raw"] = np.nan
    frame.to_csv(path := tmp_path / "study.csv", index=False)

    def run_flags(flags):
        assert main(["fit", str(path), *flags.split()]) == 0
        return capsys.readouterr().out

    return run_flags


@pytest.mark.parametrize(
    "family", ["--filter out_raw != lv_c", "", "--ordinal --order out_raw lv_a lv_b lv_c"]
)
def test_printed_results_show_only_labels(run_fit, family):
    text = run_fit(f"{MODEL} {LABELS} --spline dose_raw 3 --effects --checks {family}")
    assert "Site[South]" in text
    without_flags = re.sub(r"--.*", "", text)  # A suggested flag needs the names.
    assert [line for line in without_flags.splitlines() if re.search("_raw|lv_", line)] == []


@pytest.mark.parametrize(
    "design", ["--cluster site_raw --offset dose_raw", "--random-intercept site_raw", "--event lv_b"]
)
def test_designs_and_scored_rows_show_only_labels(run_fit, design, tmp_path):
    flags = f"--outcome out_raw --event lv_b {LABELS} {design} --folds 2 --predict {tmp_path / 'study.csv'}"
    text = re.sub(r"--.*", "", run_fit(flags))
    assert "Age is missing" in text
    assert [line for line in text.splitlines() if re.search("_raw|lv_", line)] == []
    assert ("typical Site" in text) == ("--random-intercept" in design)
    assert json.loads(run_fit(f"{flags} --json"))["predictions"][0]["note"] == "age_raw is missing"


def test_json_keeps_the_names(run_fit):
    plain, labelled = (json.loads(run_fit(f"{MODEL} {flags} --json")) for flags in ("", LABELS))
    assert labelled["coefficients"] == plain["coefficients"]
    assert (labelled["outcome"], labelled["classes"]) == ("out_raw", ["lv_a", "lv_b", "lv_c"])


def test_columns_with_one_label_stay_distinct(run_fit):
    text = run_fit("--outcome smoke_raw --label age_raw X --label dose_raw X --interaction age_raw dose_raw")
    assert "X (age_raw):X (dose_raw)" in text
