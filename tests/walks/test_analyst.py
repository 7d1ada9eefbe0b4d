"""The analyst's walk of docs/analyst.md: odds ratios in 3 actions, and a report in at most 12."""

import re

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from pytest import approx
from sklearn import metrics

from logitgui.report.effect_table import INDENT
from tests.tables import generate_patients


def test_from_a_dropped_file_to_a_report(app, tmp_path):
    frame = generate_patients()
    frame.to_csv(tmp_path / "patients.csv", index=False)
    reference = smf.logit("ill ~ age + dose + smoke + ward", frame).fit(disp=0)

    app.drop_file(tmp_path / "patients.csv")
    app.select_option("Outcome", "ill")
    smoke = app.get_table("Odds ratios")[INDENT + "1"]["Odds ratio (95% CI)"]
    displayed = [float(number) for number in re.findall(r"[\d.]+", smoke)]
    expected = np.exp([reference.params["smoke"], *reference.conf_int().loc["smoke"]])
    assert displayed == approx(expected, rel=5e-3)
    assert app.action_count <= 3

    app.open_page("Performance")
    auc, training_auc = app.get_metrics()["AUC"], metrics.roc_auc_score(frame.ill, reference.predict())
    assert training_auc - 0.05 < float(auc) < training_auc
    assert app.find_widget("Calibration").chart.title == "Calibration (cross-validated)"

    app.type_text("Required sensitivity or precision", "80%")
    app.click_button("Reach sensitivity")
    threshold, sensitivity = app.find_widget("Threshold").text(), app.get_metrics()["Sensitivity"]
    assert 80 <= float(sensitivity.rstrip("%")) < 81

    app.open_page("Predict")
    app.type_text("age", "61")
    app.type_text("dose", "2")
    app.type_text("smoke", "1")
    app.select_option("ward", "west")
    case = pd.DataFrame({"age": [61], "dose": [2], "smoke": [1], "ward": ["west"]})
    assert app.get_metrics()["Probability"] == f"{reference.predict(case)[0]:.2%}"
    assert app.get_metrics()[f"Class at {threshold}"] == "1"

    app.trigger_menu("File", "Export report…")
    app.select_file(tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    for metric_text in (smoke.split()[0], auc, sensitivity, f"from a probability of {threshold} up"):
        assert metric_text in report
    assert app.action_count <= 12
