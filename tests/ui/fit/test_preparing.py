"""Preparing columns on the Data page, with the mouse and keyboard."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.spec import ModelSpec
from logitgui.data.conditions import ComparisonOperator, Condition
from logitgui.data.reading import read_file
from logitgui.project.storage import load_project
from tests.driver import LEFT


@pytest.fixture
def frame(tmp_path):
    generator, row_count = np.random.default_rng(1), 160
    frame = pd.DataFrame(
        {
            "ill": [0, 1] * 3 + generator.integers(2, size=row_count - 6).tolist(),  # No separation.
            "age": generator.integers(20, 80, row_count),
            "weight (kg)": generator.integers(50, 110, row_count),
            "height": generator.integers(150, 200, row_count),
            "ward": ["d", "d", "e", "e", None, None, *generator.choice(["a", "b", "c"], row_count - 6)],
        }
    )
    frame.to_csv(tmp_path / "study.csv", index=False)
    return frame


@pytest.fixture
def study(app, frame, tmp_path):
    app.open_dataset(read_file(tmp_path / "study.csv"), ModelSpec("ill", predictors=("age", "ward")))
    app.open_page("Data")
    return app


def click_level(app, row, modifier=Qt.KeyboardModifier.NoModifier):
    levels = app.find_widget("Ordered levels")
    QTest.mouseClick(levels.viewport(), LEFT, modifier, levels.visualItemRect(levels.item(row)).center())


def test_an_author_computes_bmi_groups_age_and_labels_them(app, frame, tmp_path):
    app.drop_file(tmp_path / "study.csv")
    app.select_option("Outcome", "ill")
    app.open_page("Data")
    app.select_menu_item("Add", "Computed column…")
    app.type_text("Column name", "bmi")
    app.type_text("Formula", "wei")
    formula = app.find_widget("Formula")
    QTest.keyClick(formula.popup, Qt.Key.Key_Tab)
    assert formula.text() == "`weight (kg)`"
    app.type_text("Formula", "`weight (kg)` / (heigth / 100)^2")
    assert formula.text()[slice(*formula.error_span)] == "heigth"
    app.type_text("Formula", "`weight (kg)` / (height / 100)^2")
    frame["bmi"] = frame["weight (kg)"] / (frame.height / 100) ** 2
    assert f"{frame.bmi[0]:.3f}" in app.find_widget("formula-preview").text()
    app.click_button("Save column")
    app.type_text("Label", "Body mass index")

    app.select_option("Column", "age")
    app.click_button("Bins")
    app.type_text("Cut points", "60, 40")
    groups = frame.ill.groupby(pd.cut(frame.age, [0, 40, 60, 99], right=False))
    assert app.find_widget("Cut points").text() == "60, 40"
    assert app.find_widget("Bin sizes").text().split()[1:] == [str(size) for size in groups.size()]
    assert app.find_widget("Bin event rates").text().split()[1:] == [f"{rate:.0%}" for rate in groups.mean()]
    app.type_text("Label", "Age group")

    app.click_button("Reload")
    app.trigger_menu("File", "Save")
    app.select_file(tmp_path / "study.logit")
    dataset = load_project(tmp_path / "study.logit").project.fit.dataset
    assert [dataset.table[name].label for name in ("bmi", "age")] == ["Body mass index", "Age group"]
    frame["group"] = np.digitize(frame.age, [40, 60])
    expected = smf.logit("ill ~ bmi + C(group)", frame).fit(disp=0)
    analysis = run_analysis(dataset, ModelSpec("ill", predictors=("bmi", "age")))
    assert analysis.fit.log_likelihood == pytest.approx(expected.llf)


def test_levels_are_merged_labelled_and_restored(study):
    def get_levels():
        return study.project.fit.dataset.table["ward"].levels

    study.select_option("Column", "ward")
    study.select_option("Reference", "c")
    study.click_button("Edit levels")
    study.click_button("Merge rare")
    click_level(study, 1)
    click_level(study, 2, Qt.KeyboardModifier.ControlModifier)
    study.click_button("Merge")
    assert study.project.fit.spec.get_coding("ward").reference == "b or c"
    click_level(study, 0)
    study.type_text("Level label", "Other")
    assert study.find_widget("Level label").error_message
    study.type_text("Level label", "Acute")
    assert study.project.fit.dataset.table.get_level_label("ward", "a") == "Acute"
    study.click_button("Missing values")
    study.click_button("Missing is a level")
    assert get_levels() == ("a", "b or c", "Other", "Missing")
    study.click_button("Remove Other = d and e")
    study.type_text("Missing codes", "d, e")
    assert get_levels() == ("a", "b or c", "Missing")
    study.press_keys("Ctrl+Z")  # All the typing is one step.
    assert get_levels() == ("a", "b or c", "d", "e", "Missing")
    assert study.find_widget("Missing codes").text() == ""


def test_bins_are_refused_while_a_filter_needs_the_numbers(study):
    filters = (Condition("age", ComparisonOperator.GREATER, 30),)
    study.workspace.fit.bind_child("spec").edit_fields("Filter", filters=filters)
    study.wait_until_idle()
    study.select_option("Column", "age")
    study.click_button("Bins")
    study.select_option("Bin method", "Quartiles")
    assert "age > 30" in study.get_text()
    assert (study.project.fit.dataset.steps, study.project.fit.spec.filters) == ((), filters)


def test_the_events_check_merges_rare_levels(app, frame, tmp_path):
    frame[:70].to_csv(tmp_path / "small.csv", index=False)
    app.open_dataset(read_file(tmp_path / "small.csv"), ModelSpec("ill"))
    app.open_page("Checks")
    app.click_button("Check: Events per term")
    app.click_button("Merge rare levels of ward")
    assert app.project.fit.dataset.table["ward"].levels == ("a", "b", "c", "Other")


def test_several_files_are_dropped_added_and_removed(app, frame, tmp_path):
    paths = [tmp_path / f"season{number}.csv" for number in range(3)]
    for number, path in enumerate(paths):
        frame[50 * number : 50 * number + 50].to_csv(path, index=False)
    app.drop_file(paths[1], paths[0])
    app.select_menu_item("Add", "Rows from files…")
    app.select_file(paths[2])
    assert app.project.fit.dataset.table["age"].values.tolist() == frame.age[:150].tolist()
    app.select_option("Column", "source file")
    app.click_button("Remove season1.csv, 50 rows")
    assert app.project.fit.dataset.table["source file"].levels == ("season0.csv", "season2.csv")
