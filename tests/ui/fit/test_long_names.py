"""Survey-style column names, in a window the size of a small laptop's."""

import pytest
from PySide6.QtWidgets import QTableView

from logitgui.analysis.spec import ModelSpec
from logitgui.ui.plots.chart_view import ChartView
from tests.tables import generate_patients, to_dataset

AGE = "Age of the patient on the day of admission (years)"
DOSE = "total_daily_dose_prescribed_on_admission_in_milligrams"
WARD = "Ward on which the patient was first treated"
FRAME = generate_patients().assign(age=lambda frame: frame.age.mask(frame.index == 4))
FRAME = FRAME.assign(ill=FRAME.ill.map({0: "Discharged without symptoms", 1: "Readmitted within a month"}))


@pytest.fixture
def survey_app(app):
    frame = FRAME.rename(columns={"age": AGE, "dose": DOSE, "ward": WARD})
    spec = ModelSpec("ill", predictors=(AGE, DOSE, WARD), interactions=((AGE, WARD),))
    app.window.resize(1280, 720)
    app.open_dataset(to_dataset(frame), spec)
    return app


def assert_cells_are_unclipped(grid):
    model, metrics = grid.model(), grid.fontMetrics()
    for row, cells in enumerate(model.table.rows):
        for column, cell in enumerate(cells):
            lines = model.index(row, column).data().split("\n")
            assert "".join("".join(lines).split()) == "".join(str(cell).split())
            assert max(map(metrics.horizontalAdvance, lines)) < grid.columnWidth(column)
            assert len(lines) * metrics.height() < grid.rowHeight(row)


def test_names_wrap_and_leave_every_number_in_view(survey_app):
    survey_app.click_button("Pin model")
    for page, view in (
        ("Model", "View: Coefficients"),
        ("Model", "View: Tests and fit"),
        ("Effects", "View: Predicted probability"),
        ("Effects", "View: Marginal effects"),
        ("Performance", "View: ROC and calibration"),
        ("Checks", "Check: Linearity"),
        ("Compare", "View: Coefficients"),
    ):
        survey_app.open_page(page)
        survey_app.click_button(view)
        assert survey_app.find_widgets(QTableView)
        for grid in survey_app.find_widgets(QTableView):
            assert grid.horizontalHeader().length() <= grid.viewport().width(), grid.accessibleName()
            assert_cells_are_unclipped(grid)
        assert all(plot.view_box.width() > 150 for plot in survey_app.find_widgets(ChartView))


def test_marginal_effects_have_a_plot_of_their_own(survey_app):
    survey_app.open_page("Effects")
    survey_app.click_button("View: Forest plot")
    (plot,) = survey_app.find_widgets(ChartView)
    assert plot.view_box.width() > 400 and plot.chart.y.names[0] == f"{AGE}: +1 SD"


def test_an_interaction_keeps_its_colon_and_level_on_an_axis(survey_app):
    survey_app.open_page("Model")
    survey_app.click_button("View: Forest plot")
    axis = survey_app.find_widget("Forest plot").y_axis
    first, second = axis.tickStrings([len(axis.axis.names) - 1])[0].split(":")
    assert first.startswith("Age of the") and second.startswith("Ward on") and second.endswith("[west]")


def test_scores_come_before_the_predictors(survey_app):
    survey_app.open_page("Predict")
    survey_app.click_button("View: Score rows")
    (grid,) = survey_app.find_widgets(QTableView)
    headings = [heading.text for heading in grid.model().table.headings]
    assert headings[-5:] == ["Predicted", "Note", AGE, DOSE, WARD]
    assert grid.columnViewportPosition(headings.index("Note")) < grid.viewport().width()
