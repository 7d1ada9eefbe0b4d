import json

import pytest
import statsmodels.formula.api as smf
from pytest import approx
from sklearn import metrics

from logitgui.cli import main
from tests.tables import generate_patients

FRAME = generate_patients()


@pytest.fixture
def fit_runner(tmp_path, monkeypatch, capsys):
    FRAME.to_csv(tmp_path / "patients.csv", index=False)
    (tmp_path / "new.csv").write_text("dose,age\n1,70\n1,\n")
    monkeypatch.chdir(tmp_path)

    def run_fit(flags):
        status = main(["fit", "patients.csv", "--predictors", "age", *flags.split()])
        return status, "".join(capsys.readouterr())

    return run_fit


def test_json_has_the_metrics_and_a_prediction_for_each_row(fit_runner):
    _, text = fit_runner("--outcome ill --threshold 0.3 --folds 5 --predict new.csv --json")
    result, reference = (
        json.loads(text, parse_constant=pytest.fail),
        smf.logit("ill ~ age", FRAME).fit(disp=0),
    )
    assert result["auc"] == approx(metrics.roc_auc_score(FRAME.ill, FRAME.age))
    assert result["brier"] == approx(metrics.brier_score_loss(FRAME.ill, reference.predict()))
    assert result["accuracy"] == approx(metrics.accuracy_score(FRAME.ill, reference.predict() >= 0.3))
    assert (result["test"], result["cross_validation"]["folds"]) == (None, 5)
    assert [row["probability"] for row in result["predictions"]] == [
        approx(reference.predict(FRAME.assign(age=70))[0]),
        None,
    ]
    assert [notice["kind"] for notice in result["notices"]] == ["rows-not-scored"]


def test_softmax_predictions_name_every_class(fit_runner):
    result = json.loads(fit_runner("--outcome ward --test-size 0.2 --predict new.csv --json")[1])
    scored, blank = result["predictions"]
    assert (
        scored["probability"]
        == scored["probabilities"][scored["class"]]
        == max(scored["probabilities"].values())
    )
    assert (blank["probability"], blank["class"], blank["note"]) == (None, None, "age is missing")
    assert result["test"]["rows"] == 60


def test_the_readable_output_says_which_rows(fit_runner):
    _, text = fit_runner("--outcome ill --test-size 0.2 --predict new.csv")
    assert "Test rows  Training rows" in text and "age is missing" in text


@pytest.mark.parametrize(
    ("flags", "expected_text"),
    [
        ("--outcome ill --threshold 50", "between 0 and 1"),
        ("--outcome ward --threshold 0.5", "needs two classes"),
        ("--outcome ill --folds 1", "from 2 to"),
        ("--outcome ill --folds 5 --test-size 0.2", "only one of"),
        ("ward --outcome ill --predict new.csv", "lacks the column “ward”"),
    ],
)
def test_refusals_name_the_cause(fit_runner, flags, expected_text):
    status, text = fit_runner(flags)
    assert status == 2 and expected_text in text
