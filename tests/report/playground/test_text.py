import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from logitgui.analysis.playground.descent import GradientDescent
from logitgui.analysis.playground.loss_surface import LossSurface
from logitgui.analysis.playground.overfitting import fit_all_degrees
from logitgui.analysis.playground.point_set import Feature
from logitgui.analysis.playground.presets import Preset
from logitgui.analysis.playground.random_search import build_manual_curve, run_random_search
from logitgui.analysis.playground.settings import LINKS, METHODS, BaselineSettings, DescentSettings
from logitgui.analysis.playground.viewport import compute_full_viewport
from logitgui.report.playground.baselines import build_baseline_marks
from logitgui.report.playground.canvas_marks import build_model_marks, compute_shading
from logitgui.report.playground.descent import build_descent_content
from logitgui.report.playground.equation import format_curve_equation
from logitgui.report.playground.linked import build_linked_chart
from logitgui.report.playground.overfitting import build_overfitting_content
from logitgui.report.playground.random_search import build_manual_fit_content, build_random_search_content
from logitgui.report.playground.text import (
    build_scene_metrics,
    format_loss,
    format_prediction,
    select_status_message,
)
from logitgui.report.playground.topic_content import TopicContent
from logitgui.stats.options import Link
from tests.point_sets import create_point_set, fit_scene, generate_preset


def build_curve_with(points, coefficients, degree=1):
    return build_manual_curve(fit_scene(points, degree=degree).curve, coefficients)


def test_the_equation_keeps_names_as_they_are_and_drops_zeros():
    points = replace(generate_preset(Preset.XOR), axes=(Feature("a:2 {x}", -5, 5), Feature("b", -5, 5)))
    curve = build_curve_with(points, (-1, 2, 0, 0.5, -3, 1e-9), 2)
    text = format_curve_equation(curve, points).replace("\u00a0", " ")
    assert text == (
        "P(B) = logistic(z),   z = −1.00 + 2.00 (a:2 {x}) + 0.500 (a:2 {x})² − 3.00 (a:2 {x})·b + 1.00e−9 b²"
    )


@pytest.mark.parametrize(
    ("x", "text"),
    [
        (1, "z = 1.00   odds 2.72:1   P(B) = 73.1%"),
        (-3.48, "z = −3.48   odds 1:32.5   P(B) = 3.0%"),
        (5000, "z = 5,000.00   odds > 1e6:1   P(B) > 99.9%"),
    ],
)
def test_prediction_text(x, text):
    points = generate_preset(Preset.OVERLAPPING, 1)
    assert format_prediction(build_curve_with(points, (0, 1)), points, np.array([x, 0.0])) == text


@pytest.mark.parametrize(
    ("points", "model", "expected_text"),
    [
        (create_point_set([], []), {}, "no points yet"),
        (create_point_set([1, 2], [1, 1]), {}, "Every point is B"),
        (create_point_set([1, 1, 1], [0, 1, 1], [2, 2, 2]), {}, "in one place"),
        (create_point_set([0, 1, 2, 3], [0, 1, 0, 1], [0, 2, 4, 6]), {}, "on a line"),
        (create_point_set([0, 1, 2], [0, 1, 0], [0, 1, 0]), {"degree": 8}, "more terms (45) than points (3)"),
        (
            create_point_set([0, 1], [0, 1]),
            {},
            "steep: this one is capped by a slight penalty on steepness (a ridge)",
        ),
        (create_point_set([0, 1, 1, 2], [0, 0, 1, 1]), {}, "Some of the points are separable"),
        (create_point_set([0, 1, 2, 3, 1e5], [0, 1, 0, 1, 0]), {}, "far from the rest"),
        (generate_preset(Preset.THREE_CLASSES), {"link": Link.PROBIT}, "Probit is for two classes"),
        (
            create_point_set([0, 1, 2, 3], [0, 1, 0, 1]),
            {},
            "predicts B where x₁ is 1.50 or more; 2 of 4 points",
        ),
    ],
)
def test_each_degenerate_state_has_its_message(points, model, expected_text):
    assert expected_text in select_status_message(fit_scene(points, **model)).text


def test_a_loss_that_firths_penalty_takes_below_zero_keeps_its_sign():
    assert [format_loss(loss) for loss in (-0.02, 0.0001, 0.02)] == ["−0.020", "< 0.001", "0.020"]


def test_a_softmax_prediction_is_one_class_against_the_rest():
    points = generate_preset(Preset.THREE_CLASSES, 1)
    curve = build_curve_with(points, (np.log(6), 0, np.log(2), 0))  # 1 : 6 : 2, so B has 6 to 3.
    assert (
        format_prediction(curve, points, np.zeros(2))
        == "z (B against the rest) = 0.69   odds 2:1   P(B) = 66.7%"
    )


def test_fitted_and_held_out_errors_are_counted_separately():
    scene = fit_scene(generate_preset(Preset.OVERLAPPING), test_fraction=0.3)
    is_misclassified = scene.evaluation.is_misclassified
    is_test = scene.solution.points.compute_test_mask(0.3)
    text = select_status_message(scene).text
    assert f"{is_misclassified[~is_test].sum()} of 84 fitted" in text
    assert f"{is_misclassified[is_test].sum()} of 36 held-out" in text


@pytest.mark.parametrize("method", METHODS)
def test_one_separated_class_is_only_partly_separable(method):
    quasi = fit_scene(create_point_set([0, 1, 2, 3, 8, 9], [0, 1, 0, 1, 2, 2]), method=method)
    assert build_scene_metrics(quasi)[-1].text == "Partly"
    assert "Some of the points" in select_status_message(quasi).text
    complete = fit_scene(create_point_set([0, 1, 2, 3, 3.1], [0, 0, 0, 0, 1]), method=method)
    assert build_scene_metrics(complete)[-1].text == "Yes"
    assert "The classes are separable" in select_status_message(complete).text


def test_a_loss_off_the_scale_is_not_drawn_as_a_plateau():
    scene = fit_scene(generate_preset(Preset.OVERLAPPING), degree=8, test_fraction=0.3)
    content = build_overfitting_content(scene, fit_all_degrees(scene))
    *_, line, dots = (chart := content.charts[0]).marks
    assert line.y[-1] > 2 * chart.y.limits[1] and 8 not in dots.x and "off the top" in chart.y.label
    assert re.search(r"loss is 1,\d{3}\.\d, against", content.message.text)


@pytest.mark.parametrize("test_fraction", [0, 0.3])
def test_baseline_accuracy(test_fraction):
    points = generate_preset(Preset.MOONS)
    scene, is_test = fit_scene(points, test_fraction=test_fraction), points.compute_test_mask(test_fraction)
    _, text = build_baseline_marks(
        scene, compute_full_viewport(points), BaselineSettings(True, True, 5, True)
    )
    fitted, evaluated = (
        (points.x.T[rows], points.y[rows]) for rows in (~is_test, is_test if test_fraction else ~is_test)
    )
    nearest = make_pipeline(StandardScaler(), KNeighborsClassifier(5)).fit(*fitted).score(*evaluated)
    least_squares = np.mean((LinearRegression().fit(*fitted).predict(evaluated[0]) >= 0.5) == evaluated[1])
    assert f"Least squares: {least_squares:.1%}\n5 nearest: {nearest:.1%}\nCut-offs: " in text
    assert ("held-out" in text) == bool(test_fraction)


def test_manual_fit_likelihoods():
    points = create_point_set([0, 1, 2, 3], [0, 1, 0, 1])
    content = build_manual_fit_content(fit_scene(points), build_curve_with(points, (0, 0)))
    assert "log-likelihood is −2.77" in content.message.text  # 4 ln(1/2)
    assert [list(mark.y) for mark in content.charts[0].marks[-2:]] == [[0.5, 0.5]] * 2


def generate_degenerate_points(rng):
    size = rng.choice([3, 5, 12, 30])
    xy = 2 * rng.normal(size=(2, size))
    xy = rng.choice([xy, xy.round(), xy[[0, 0]], xy * np.r_[1e5, np.ones(size - 1)], 0 * xy])
    y = [0, 1, *rng.integers(rng.choice([2, 3]), size=size - 2)]
    return create_point_set(xy[0], y, xy[1] if rng.random() < 0.7 else None)


@pytest.mark.parametrize("seed", range(30))
def test_no_point_set_gives_nan_or_a_warning(seed):
    rng = np.random.default_rng(seed)
    points, link, method = generate_degenerate_points(rng), list(LINKS)[seed % 2], list(METHODS)[seed % 7 % 4]
    scene = fit_scene(points, degree=1 + seed % 5, link=link, method=method)
    viewport = compute_full_viewport(points)
    descent = GradientDescent(
        LossSurface(scene.solution), DescentSettings(rate=100, scaled=seed % 3 > 0, newton=True)
    )
    path = descent.compute_path(5)
    build_baseline_marks(scene, viewport, BaselineSettings(True, True, 5, True))
    for content in (
        TopicContent(scene, [build_linked_chart(scene, scene.solution.points, viewport, 1, scene)]),
        build_descent_content(scene, viewport, descent, path, descent.get_status(path, 5)),
        build_random_search_content(scene, viewport, run_random_search(descent.loss_surface, seed, 3)),
        build_manual_fit_content(scene, build_manual_curve(scene.curve, (1e300,) * scene.curve.coef.size)),
    ):
        trial_scene = content.scene
        text = (
            f"{select_status_message(trial_scene, content.message).text} "
            f"{build_scene_metrics(trial_scene)} {format_curve_equation(trial_scene.curve, points)}"
        )
        assert not any(word in text for word in ("nan", "undefined", "∞"))
        assert np.isfinite(compute_shading(trial_scene.curve, viewport)[1]).all()
        assert build_model_marks(trial_scene, viewport, True)
