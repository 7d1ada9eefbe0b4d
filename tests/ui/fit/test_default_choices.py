import pandas as pd

from logitgui.analysis.spec import ModelSpec
from logitgui.ui.fit.settings.predictors import PredictorList
from tests.analysis.test_defaults import FRAME, generate_season
from tests.tables import to_dataset


def test_one_click_selects_the_event_of_codes_one_and_two(app):
    app.open_dataset(to_dataset(FRAME.assign(ill=FRAME.ill + 1)), ModelSpec("ill"))
    app.open_page("Model")
    app.click_button("2 is the event")
    assert app.get_metrics()["Events"].startswith(f"{FRAME.ill.sum()} ")


def test_one_click_leaves_out_the_final_score(app):
    app.open_dataset(to_dataset(generate_season(12)), ModelSpec("result"))
    app.open_page("Model")
    app.click_button("Leave out home and away")
    assert app.get_metrics()["Rows used"] == "380"
    assert {"home", "away"}.isdisjoint(app.project.fit.spec.predictors)


def test_the_predictor_list_skips_the_complement_of_the_events(app):
    frame = pd.DataFrame({"dose": [0, 1, 2, 3], "dead": [1, 4, 9, 13], "alive": [19, 16, 11, 7], "n": 20})
    app.open_dataset(to_dataset(frame), ModelSpec("dead", trials="n"))
    app.open_page("Model")
    (predictors,) = app.find_widgets(PredictorList)
    assert predictors.tree.topLevelItem(2).text(1).startswith("skipped")
    assert "Predictors (1)" in app.get_text()
