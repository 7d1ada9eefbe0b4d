"""--bootstrap, --validate and --validate-where, against statsmodels, scikit-learn and arithmetic."""

import json

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx
from scipy.special import logit
from sklearn.metrics import brier_score_loss, roc_auc_score, roc_curve

from logitgui.cli import main
from tests.tables import generate_patients

FRAME = generate_patients()[["ill", "age", "dose", "smoke"]]
TRAINING, EXTERNAL = FRAME[:180], FRAME[180:]
FORMULA = "ill ~ age + dose + smoke"


@pytest.fixture
def run_fit(tmp_path, capsys):
    def run_fit(*flags, training=TRAINING, external=None):
        """Return the JSON, or the error message."""
        training.to_csv(tmp_path / "data.csv", index=False)
        if external is not None:
            external.to_csv(tmp_path / "new.csv", index=False)
            flags += "--validate", str(tmp_path / "new.csv")
        status = main(["fit", str(tmp_path / "data.csv"), "--outcome", "ill", "--json", *flags])
        output = capsys.readouterr()
        return output.out + output.err if status else json.loads(output.out)

    return run_fit


def compute_metrics(y, p):
    slope = sm.Logit(np.asarray(y), sm.add_constant(logit(np.asarray(p)))).fit(disp=0).params[1]
    return np.array([roc_auc_score(y, p), brier_score_loss(y, p), slope])


def get_metrics(content):
    return [content[key] for key in ("auc", "brier", "calibration_slope")]


def test_external_metrics_match_statsmodels(run_fit):
    actual = run_fit("--threshold", "0.3", external=EXTERNAL)["external"]
    y, p = EXTERNAL.ill, smf.logit(FORMULA, TRAINING).fit(disp=0).predict(EXTERNAL)
    false_positive_rate, sensitivity, _ = roc_curve(y, p)
    assert get_metrics(actual) == approx(compute_metrics(y, p))
    assert actual["ks"] == approx(np.abs(sensitivity - false_positive_rate).max())
    assert actual["net_benefit"] == approx(((p >= 0.3) * (y - (1 - y) * 0.3 / 0.7)).mean())
    old, new = (frame.smoke.value_counts(normalize=True).sort_index() for frame in (TRAINING, EXTERNAL))
    assert actual["psi"]["smoke"] == approx(((new - old) * np.log(new / old)).sum())


def test_matching_rows_are_predicted_by_a_fit_to_the_rest(run_fit):
    actual = run_fit("--validate-where", "age", ">", "55", training=FRAME)["matching_rows"]
    test = FRAME[FRAME.age > 55]
    p = smf.logit(FORMULA, FRAME[FRAME.age <= 55]).fit(disp=0).predict(test)
    assert [actual["rows"], *get_metrics(actual)] == approx([len(test), *compute_metrics(test.ill, p)])


@pytest.mark.parametrize(
    ("external", "expected"),
    [
        (EXTERNAL.drop(columns="ill"), "outcomes are unknown"),
        (EXTERNAL.drop(columns="dose"), "lacks the column"),
        (EXTERNAL.assign(ill=EXTERNAL.ill.map({0: "well", 1: "sick"})), "sick"),
        (EXTERNAL.assign(ill=1), "only one class"),
    ],
)
def test_an_unusable_file_gets_a_specific_error(run_fit, external, expected):
    assert expected in run_fit(external=external)


def test_rows_with_an_unknown_level_are_counted(run_fit):
    training = TRAINING.assign(site=["a", "b"] * 90)
    content = run_fit(training=training, external=EXTERNAL.assign(site=["a", "b", "c"] * 40))
    assert content["external"]["rows"] == 80
    assert "Left out 40 rows" in str(content["notices"])


@pytest.mark.parametrize("group_size", [1, 3])
def test_bootstrap_matches_refits_of_the_same_draws(run_fit, group_size):
    group_count = len(TRAINING) // group_size
    frame = TRAINING.assign(ward=np.arange(len(TRAINING)) // group_size)
    flags = ("--cluster", "ward") if group_size > 1 else ()
    content = run_fit("--bootstrap", "10", "--predictors", "age", "dose", "smoke", *flags, training=frame)
    optimisms = []
    for index in range(10):
        wards = np.random.default_rng([0, index]).integers(group_count, size=group_count)
        resample = frame.set_index("ward").loc[wards].reset_index()
        model = smf.logit(FORMULA, resample).fit(disp=0)
        optimisms.append(
            compute_metrics(resample.ill, model.predict()) - compute_metrics(frame.ill, model.predict(frame))
        )
    apparent = compute_metrics(frame.ill, smf.logit(FORMULA, frame).fit(disp=0).predict())
    assert get_metrics(content["bootstrap"]) == approx(apparent - np.mean(optimisms, axis=0), abs=1e-4)


def test_resamples_without_an_event_are_counted_as_failures(run_fit):
    frame = TRAINING[:30].assign(ill=[1] + [0] * 29)
    content = run_fit("--bootstrap", "10", "--predictors", "age", training=frame)
    draws = (np.random.default_rng([0, index]).integers(30, size=30) for index in range(10))
    assert content["bootstrap"]["failed"] == sum(0 not in rows for rows in draws) > 0


def test_a_report_follows_the_validation_flags(run_fit, tmp_path):
    content = run_fit("--bootstrap", "10", "--report", str(tmp_path / "report.html"), external=EXTERNAL)
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    for expected in (
        "Optimism",
        "PSI",
        "Gains by decile (another file)",
        f"{content['bootstrap']['auc']:.3f}",
    ):
        assert expected in html
