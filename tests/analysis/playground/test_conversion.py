import numpy as np
import pandas as pd
import pytest

from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.playground.conversion import export_points, get_feature_columns, import_points
from logitgui.analysis.playground.point_set import MAX_POINTS
from logitgui.analysis.playground.presets import Preset
from logitgui.analysis.playground.settings import PlaygroundModel
from logitgui.analysis.playground.solution import fit_points
from logitgui.analysis.spec import ModelSpec
from logitgui.core.messages import InputError
from logitgui.stats.options import FitMethod, Link
from tests.point_sets import generate_preset
from tests.tables import generate_patients, to_dataset


def test_columns_are_imported_in_their_own_units_without_incomplete_rows():
    frame = generate_patients()
    frame.loc[:4, "dose"] = np.nan
    points, message = import_points(to_dataset(frame), ModelSpec("ill", event="0"), ["age", "dose"])
    assert np.array_equal(points.x, frame[["age", "dose"]][5:].T)
    assert points.class_names == ("1", "0") and np.array_equal(points.y, 1 - frame.ill[5:])
    assert message == "Brought in 295 points; left out 5 incomplete or filtered rows."


def test_events_and_trials_become_a_point_for_each_trial():
    frame = pd.DataFrame({"dose": [1, 2], "died": [1, 2], "of": [3, 2]})
    points, _ = import_points(to_dataset(frame), ModelSpec("died", trials="of"), ["dose"])
    assert sorted(zip(points.x[0], points.y, strict=True)) == [(1, 0), (1, 0), (1, 1), (2, 1), (2, 1)]


def test_too_many_cases_are_sampled_and_reported():
    frame = pd.DataFrame({"x": [1, 2], "y": [0, 1], "n": [3e9, 1e9]})
    points, message = import_points(to_dataset(frame), ModelSpec("y", weights="n"), ["x"])
    assert len(points) == MAX_POINTS and points.y.mean() == pytest.approx(0.25, abs=0.01)
    assert "a random 100,000 of 4,000,000,000 cases" in message


@pytest.mark.parametrize(
    ("spec", "column", "cause"),
    [
        (ModelSpec(), "x", "Pick the outcome"),
        (ModelSpec("many"), "x", "at most 5"),
        (ModelSpec("y", weights="x"), "huge", "one whole case"),
        (ModelSpec("y"), "huge", "too large"),
    ],
)
def test_data_that_cannot_be_drawn_is_rejected(spec, column, cause):
    frame = pd.DataFrame({"x": np.arange(6) + 0.5, "huge": np.arange(6) * 1e200, "y": [0, 1] * 3})
    with pytest.raises(InputError, match=cause):
        import_points(to_dataset(frame.assign(many=list("abcdef"))), spec, [column])


@pytest.mark.parametrize(
    ("name", "model"),
    [
        (Preset.SLEEP, PlaygroundModel(link=Link.PROBIT)),
        (Preset.MOONS, PlaygroundModel(3, method=FitMethod.LASSO, strength=2)),
        (Preset.THREE_CLASSES, PlaygroundModel(method=FitMethod.RIDGE)),
    ],
)
def test_the_fit_tab_finds_the_same_equation(name, model):
    points = generate_preset(name)
    actual = run_analysis(*export_points(points, model)).fit.coef
    np.testing.assert_allclose(
        np.atleast_2d(actual), fit_points(points, model).curve.compute_axis_coefficients(), atol=1e-6
    )


def test_an_identifier_is_offered_last():
    frame = pd.DataFrame({"customer_id": range(6), "age": [3, 5, 5, 8, 9, 9], "y": [0, 1] * 3})
    assert list(get_feature_columns(to_dataset(frame).table, ModelSpec("y"))) == ["age", "customer_id"]
