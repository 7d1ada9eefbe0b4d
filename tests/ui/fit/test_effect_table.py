"""The Model page's first view."""

import numpy as np
import statsmodels.formula.api as smf
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtTest import QTest

from logitgui.analysis.spec import ModelSpec
from logitgui.report.effect_table import INDENT
from tests.driver import LEFT
from tests.tables import generate_patients, to_dataset


def test_crude_beside_adjusted_is_shown_copied_and_saved(app, tmp_path):
    frame = generate_patients()
    app.open_dataset(to_dataset(frame), ModelSpec("ill"))
    app.click_button("Crude beside adjusted")
    row = app.get_table("Odds ratios for ill = 1")[INDENT + "1"]
    for heading, terms in (("Crude", "smoke"), ("Adjusted", "age + dose + smoke + ward")):
        expected = np.exp(smf.logit(f"ill ~ {terms}", frame).fit(disp=0).params["smoke"])
        assert row[f"{heading} OR (95% CI)"].startswith(f"{expected:.2f} (")

    grid = app.find_widget("Odds ratios for ill = 1")
    last_row = grid.model().index(grid.model().rowCount() - 1, 0)
    grid.scrollTo(last_row)
    QTest.mouseClick(grid.viewport(), LEFT, pos=grid.visualRect(last_row).center())
    assert "ward = west" in app.get_text()

    app.click_button("Copy Odds ratios for ill = 1")
    title, headings, *_, note = QGuiApplication.clipboard().text().splitlines()
    assert title == "Odds ratios for ill = 1" and all(headings.split("\t")) and "Wald" in note

    for suffix in ("png", "svg"):
        app.select_menu_item("Copy or save the table as a figure", "Save as PNG or SVG…")
        app.select_file(tmp_path / f"figure.{suffix}")
    assert QImage(tmp_path / "figure.png").width() > 2000
    assert row["Crude OR (95% CI)"] in (tmp_path / "figure.svg").read_text(encoding="utf-8")

    app.press_keys("Ctrl+Z")
    assert "Odds ratio (95% CI)" in app.get_table("Odds ratios")[INDENT + "1"]
