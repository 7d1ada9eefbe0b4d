"""Contours are checked against the equation, evaluated with scikit-learn and SciPy."""

import numpy as np
import pytest
from scipy.special import expit, ndtr, softmax
from sklearn.preprocessing import PolynomialFeatures

from logitgui.analysis.playground.contours import (
    compute_decision_boundary,
    compute_probability_contours,
    find_class_transitions,
)
from logitgui.analysis.playground.presets import Preset
from logitgui.analysis.playground.viewport import Viewport, compute_full_viewport
from logitgui.stats.options import Link
from tests.point_sets import fit_scene, generate_preset


def compute_expected_scores(curve, xy):
    return PolynomialFeatures(curve.terms.degree).fit_transform(xy.T) @ curve.compute_axis_coefficients().T


def get_vertices(line):
    assert line.size
    return line[:, ~np.isnan(line[0])]


@pytest.mark.parametrize("threshold", [0.1, 0.5, 0.85])
@pytest.mark.parametrize(("link", "inverse"), [(Link.LOGIT, expit), (Link.PROBIT, ndtr)])
@pytest.mark.parametrize(
    ("name", "degree"), [(Preset.OVERLAPPING, 1), (Preset.SEPARABLE, 1), (Preset.MOONS, 3)]
)
def test_the_boundary_has_the_thresholds_probability(name, degree, link, inverse, threshold):
    points = generate_preset(name)
    curve = fit_scene(points, degree=degree, link=link).curve
    line = get_vertices(compute_decision_boundary(curve, compute_full_viewport(points), threshold))
    np.testing.assert_allclose(
        inverse(compute_expected_scores(curve, line)), threshold, atol=1e-9 if degree == 1 else 2e-3
    )


@pytest.mark.parametrize("zoom", [1, 30, 1e4])
def test_a_steep_boundary_is_true_to_half_a_pixel_at_any_zoom(zoom):
    points = generate_preset(Preset.OVERLAPPING)
    curve, viewport = fit_scene(points, degree=8).curve, compute_full_viewport(points)
    for _ in range(2 if zoom > 1 else 0):
        on_line = viewport.to_pixels(get_vertices(compute_decision_boundary(curve, viewport, 0.7))[:, 40])
        viewport = viewport.with_pan_and_zoom(points, on_line, np.array([450.0, 225]), np.sqrt(zoom))
    pixels = viewport.to_pixels(get_vertices(compute_decision_boundary(curve, viewport, 0.7)))
    steps = [[[-0.5], [0]], [[0.5], [0]], [[0], [-0.5]], [[0], [0.5]]]
    around = np.array(
        [expit(compute_expected_scores(curve, viewport.to_positions(pixels + step))) for step in steps]
    )
    assert np.mean((around.min(axis=0) <= 0.7) & (around.max(axis=0) >= 0.7)) > 0.995


def test_softmax_boundaries_and_contours():
    points = generate_preset(Preset.THREE_CLASSES)
    curve, viewport = fit_scene(points).curve, compute_full_viewport(points)

    def sort_probabilities(line):
        return np.sort(
            softmax(np.pad(compute_expected_scores(curve, get_vertices(line)), ((0, 0), (1, 0))), axis=1)
        ).T

    _, second, first = sort_probabilities(compute_decision_boundary(curve, viewport, 0.5))
    np.testing.assert_allclose(first, second, atol=0.02)
    np.testing.assert_allclose(
        sort_probabilities(compute_probability_contours(curve, viewport, 0.9))[2], 0.9, atol=1e-3
    )


def test_one_feature_crosses_the_threshold_twice_on_circles():
    curve = fit_scene(generate_preset(Preset.CIRCLES, 1), degree=2).curve
    transitions = find_class_transitions(curve, Viewport(-5, 5, 0, 1), 0.4)
    assert expit(compute_expected_scores(curve, transitions[None])).ravel() == pytest.approx(
        [0.4, 0.4], abs=1e-4
    )
