"""Lists of columns show labels, and still edit the settings by name."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTableView

from logitgui.data.table import Table
from tests.tables import generate_patients, to_dataset
from tests.ui.fit.test_model_page import toggle_predictor

LABELS = {"age": "Age in years", "dose": "Exposure", "smoke": "Exposure", "ill": "Illness"}


def test_sidebar_and_grid_show_labels(app):
    dataset = to_dataset(generate_patients())
    columns = tuple(replace(column, label=LABELS.get(column.name, "")) for column in dataset.table.columns)
    fit = app.window.workspace.fit
    app.open_dataset(replace(dataset, table=Table(columns)))
    app.wait_until_idle()
    app.select_option("Outcome", "Illness")
    toggle_predictor(app, "Exposure (dose)")
    assert (fit.state.spec.outcome, fit.state.spec.predictors) == ("ill", ("age", "smoke", "ward"))
    assert "(age)" in app.find_widget("Predictors").topLevelItem(0).toolTip(0)
    app.open_page("Data")
    model = next(view for view in app.window.findChildren(QTableView) if view.isVisible()).model()
    assert model.headerData(0, Qt.Orientation.Horizontal) == "Age in years"
    assert "(age)" in model.headerData(0, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole)
