"""The bootstrap, another file and a condition under Judge on."""

import re

import statsmodels.formula.api as smf
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from sklearn.metrics import roc_auc_score

from logitgui.analysis.spec import ModelSpec
from logitgui.project.sharing import build_shareable_project
from logitgui.project.storage import SavedProject, load_project, save_project
from tests.tables import generate_patients, to_dataset

FRAME = generate_patients()[["ill", "age", "dose", "smoke"]]
SPEC = ModelSpec("ill", predictors=("dose", "smoke"))


def open_performance_page(app, frame=FRAME):
    app.open_dataset(to_dataset(frame), SPEC)
    app.open_page("Performance")


def compute_expected_auc(training, test):
    return (
        f"{roc_auc_score(test.ill, smf.logit('ill ~ dose + smoke', training).fit(disp=0).predict(test)):.3f}"
    )


def get_resample_count(app):
    match = re.search(r"by ([\d,]+) bootstrap", app.get_text())
    return int(match[1].replace(",", "")) if match else 0


def test_the_bootstrap_refines_to_the_requested_count_and_corrects_the_auc(app):
    open_performance_page(app)
    app.select_option("Judge on", "Bootstrap")
    app.type_text("Resamples", "40")
    app.wait_until(lambda: "by 40 bootstrap resamples" in app.get_text())
    app.click_button("View: Optimism")
    auc = app.get_table("Bootstrap")["AUC"]
    assert auc["Apparent"] == compute_expected_auc(FRAME, FRAME)
    assert app.get_metrics()["AUC"] == auc["Corrected"] < auc["Apparent"]


def test_a_cancelled_bootstrap_keeps_its_partial_result_and_can_continue(app):
    open_performance_page(app)
    app.select_option("Judge on", "Bootstrap")
    field = app.find_widget("Resamples")
    field.end(False)
    QTest.keyClicks(field, "00")  # 20,000 resamples.
    app.wait_until(lambda: get_resample_count(app) not in (0, 200))
    app.workspace.scheduler.cancel_visible_tasks()
    app.wait_until_idle()
    assert "stopped" in app.get_text()
    stopped_count = get_resample_count(app)
    assert stopped_count < 20_000
    QTest.mouseClick(app.find_widget("Continue"), Qt.MouseButton.LeftButton)
    app.wait_until(lambda: get_resample_count(app) > stopped_count)
    app.workspace.scheduler.cancel_visible_tasks()


def test_another_file_drives_the_page_and_is_not_shared(app, tmp_path):
    FRAME[180:].to_csv(tmp_path / "new.csv", index=False)
    open_performance_page(app, FRAME[:180])
    app.select_option("Judge on", "Another file")
    app.select_file(tmp_path / "new.csv")
    assert app.get_metrics()["AUC"] == compute_expected_auc(FRAME[:180], FRAME[180:])
    app.click_button("View: Populations")
    assert list(app.get_table("The two populations")) == ["dose", "smoke"]
    app.click_button("View: Decisions")
    app.click_plot(app.find_widget("Decision curve"), 0.3, 0.1)
    assert abs(app.project.fit.performance.threshold - 0.3) < 0.01
    save_project(tmp_path / "saved.logit", SavedProject(project=app.project, tab="Fit"))
    loaded = load_project(tmp_path / "saved.logit").project.fit.performance.validation.external_data
    assert loaded.table["dose"].values.tolist() == FRAME.dose[180:].tolist()
    assert build_shareable_project(app.project).fit.performance.validation.external_data is None


def test_a_condition_holds_out_the_matching_rows(app):
    open_performance_page(app)
    app.select_option("Judge on", "Rows that match a condition")
    app.type_text("Value", "55")
    app.click_button("Judge on these rows")
    assert app.get_metrics()["AUC"] == compute_expected_auc(FRAME[FRAME.age <= 55], FRAME[FRAME.age > 55])
