"""Codes as predictors and as identifiers of scored rows."""

import csv

import openpyxl
import pytest
from pytest import approx

from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.scored import score_dataset
from logitgui.analysis.spec import ModelSpec
from logitgui.data.dataset import ReadOptions
from logitgui.data.reading import read_file, read_prediction_file
from logitgui.report.prediction import build_scored_table
from logitgui.report.sections.predictions import build_predictions_json
from tests.codings import build_codings

IDS = [str(1234567890123456789 + row) for row in range(12)]
VERSIONS = ["1.1", "1.10", "1.9"] * 4
OUTCOMES = [1, 0, 0, 0, 1, 1, 0, 0, 1, 1, 1, 0]
PROBABILITIES = [0.25] * 4 + [0.5] * 4 + [0.75] * 4  # The event rate of each level.
SPEC = ModelSpec("y", predictors=("code",), codings=build_codings(categorical=("code",)))


@pytest.fixture
def fit_levels(tmp_path):
    def fit_levels(levels, **options):
        rows = [f"{IDS[row]},{VERSIONS[row]},{levels[row // 4]},{OUTCOMES[row]}" for row in range(12)]
        (path := tmp_path / "data.csv").write_text("\n".join(["customer_id,version,code,y", *rows]))
        return run_analysis(read_file(path, ReadOptions(**options)), SPEC)

    return fit_levels


def read_rows(path):
    if path.suffix == ".xlsx":
        return list(openpyxl.load_workbook(path).active.values)[1:]
    return list(csv.reader(path.read_text("utf-8-sig").splitlines()))[1:]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize(
    "levels",
    [
        ("-ve", "+/-", "'-ve"),
        ("1.1", "1.10", "2"),
        ("0.50", "1.25", "2.00"),
        ("0.3", "0.30000000000000004", "1"),
        ("4000123412345000", "4000123412345001", "4000123412345002"),
        tuple(IDS[:3]),
    ],
)
def test_saved_rows_keep_their_codes_and_score_the_same(fit_levels, tmp_path, levels, suffix):
    analysis = fit_levels([f"'{level}" if level.startswith("'") else level for level in levels])
    score_dataset(analysis, analysis.dataset).save_table(path := tmp_path / f"scored.{suffix}", 0.5)
    assert [tuple(row[:2]) for row in read_rows(path)] == list(zip(IDS, VERSIONS, strict=True))
    rescored = score_dataset(analysis, read_prediction_file(path, analysis.dataset))
    assert rescored.predictions.probability[:, 1] == approx(PROBABILITIES)


def test_printed_predictions_have_whole_identifiers(fit_levels):
    analysis = fit_levels("abc")
    scored = score_dataset(analysis, analysis.dataset)
    assert [entry["id"] for entry in build_predictions_json(scored, 0.5)] == IDS
    assert [row[1] for row in build_scored_table(scored, 0.5).rows] == IDS


def test_a_code_without_its_leading_zeros_is_scored_and_saved_as_written(fit_levels, tmp_path):
    analysis = fit_levels(("007", "010", "020"))
    (path := tmp_path / "new.csv").write_text("code,other\n20,a\n7,b\n")
    scored = score_dataset(analysis, read_prediction_file(path, analysis.dataset))
    assert scored.predictions.probability[:, 1] == approx([0.75, 0.25])
    assert scored.to_table(0.5)["code"].get_text(1) == "7"
