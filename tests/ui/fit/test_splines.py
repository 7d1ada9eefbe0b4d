"""Splines in the window: the predictor's menu, the linearity check's button and the curve."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QInputDialog, QLineEdit, QTreeWidget

from logitgui.project.storage import SavedProject, load_project, save_project
from tests.tables import generate_bent_patients

FRAME = generate_bent_patients()[["age", "smoke", "ill"]]


@pytest.fixture
def fit_page(app, tmp_path):
    FRAME.to_csv(tmp_path / "patients.csv", index=False)
    app.window.loader.load_file(tmp_path / "patients.csv")
    app.wait_until_idle()
    app.select_option("Outcome", "ill")
    return app


def select_coding(app, name, label):
    (tree,) = app.find_widgets(QTreeWidget)
    index = tree.indexFromItem(tree.findItems(name, Qt.MatchFlag.MatchExactly)[0], 1)
    QTest.mouseClick(tree.viewport(), Qt.MouseButton.LeftButton, pos=tree.visualRect(index).center())
    menu = QApplication.activePopupWidget()
    (action,) = (action for action in menu.actions() if action.text() == label)
    QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())
    app.wait_until_idle()


def test_the_menu_sets_a_spline_and_its_reference_value(fit_page, tmp_path):
    select_coding(fit_page, "age", "Spline with 3 knots")
    fit_page.open_page("Effects")
    fit_page.click_button("View: Splines")
    assert fit_page.get_table(f"Odds ratio against age = {np.median(FRAME.age):.3g}")

    select_coding(fit_page, "age", "Reference value…")
    field = fit_page.window.findChild(QInputDialog).findChild(QLineEdit)
    QTest.keyClicks(field, "40")
    QTest.keyClick(field, Qt.Key.Key_Return)
    fit_page.wait_until_idle()
    assert fit_page.get_table("Odds ratio against age = 40")["40"]["Odds ratio"] == "1.00"

    save_project(tmp_path / "study.logit", SavedProject(fit_page.project))
    coding = load_project(tmp_path / "study.logit").project.fit.spec.get_coding("age")
    assert (coding.knot_count, coding.reference) == (3, "40")


def test_the_linearity_check_offers_a_spline(fit_page):
    fit_page.open_page("Checks")
    fit_page.click_button("Use a spline for age")
    assert fit_page.project.fit.spec.get_coding("age").knot_count == 4
    assert "no clear departure" in fit_page.get_text()
