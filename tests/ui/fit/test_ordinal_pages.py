"""The Fit tab with ordered classes."""

import numpy as np
from PySide6.QtWidgets import QAbstractButton, QComboBox
from statsmodels.miscmodels.ordinal_model import OrderedModel

from logitgui.analysis.spec import ModelSpec
from logitgui.core.formatting import format_number, format_percent
from logitgui.project.fit import FitState
from logitgui.project.project import Project
from logitgui.project.storage import SavedProject, load_project, save_project
from tests.tables import PAIN_LEVELS, generate_graded_patients, to_dataset

FRAME = generate_graded_patients()
Y = FRAME.pain.map(PAIN_LEVELS.index)
REFERENCE = OrderedModel(Y, FRAME[["age", "smoke"]], distr="logit").fit(method="newton", disp=False)


def open_model_page(app, frame=FRAME):
    app.workspace.fit.set_state(
        "Open", FitState(to_dataset(frame), ModelSpec("pain", predictors=("age", "smoke")))
    )
    app.open_page("Fit")
    app.open_page("Model")


def has_proportional_odds_check(app):
    app.open_page("Checks")
    return "Check: Proportional odds" in [
        button.accessibleName() for button in app.find_widgets(QAbstractButton)
    ]


def test_the_offer_leads_to_an_ordinal_model_on_every_page(app):
    open_model_page(app)
    app.click_button("Use ordered classes")
    assert app.find_widget("Event", QComboBox).currentText() == "Ordered classes"
    table = app.get_table("Coefficients")
    assert table["smoke"]["Odds ratio"] == format_number(np.exp(REFERENCE.params["smoke"]))
    assert table["Cutpoint none|mild"]["Estimate"] == format_number(REFERENCE.params.iloc[2])
    app.open_page("Predict")
    app.type_text("age", "60")
    app.type_text("smoke", "1")
    actual = [row["Probability"] for row in app.get_table("Classes").values()]
    assert actual == [format_percent(p) for p in REFERENCE.predict(np.array([[60, 1]]))[0]]
    assert has_proportional_odds_check(app)
    app.select_option("Event", "severe")
    assert not has_proportional_odds_check(app)


def test_a_numeric_outcome_stays_classes_when_it_stops_being_ordered(app):
    open_model_page(app, FRAME.assign(pain=Y))
    app.click_button("Use ordered classes")
    app.select_option("Event", "All (multinomial)")
    assert "classes-ordered" in app.get_notices()
    app.select_option("Event", "Ordered classes")
    assert "Cutpoint 0|1" in app.get_table("Coefficients")


def test_a_project_keeps_the_family_and_the_order(tmp_path):
    spec = ModelSpec("pain", ordinal=True).with_coding("pain", level_order=PAIN_LEVELS[::-1])
    save_project(tmp_path / "a.logit", SavedProject(Project(fit=FitState(to_dataset(FRAME), spec)), "Fit"))
    assert load_project(tmp_path / "a.logit").project.fit.spec == spec
