from dataclasses import replace

import numpy as np
import pytest

from logitgui.analysis.playground.presets import Preset
from logitgui.analysis.playground.viewport import compute_full_viewport
from tests.point_sets import create_point_set, fit_scene, generate_preset


@pytest.mark.parametrize("name", Preset)
def test_a_preset_follows_its_size_and_seed_and_is_all_in_view(name):
    points = generate_preset(name, point_count=57, seed=3)
    assert len(points) == 57 and len(points.classes) == len(points.class_names)
    assert np.array_equal(points.xy, generate_preset(name, point_count=57, seed=3).xy)
    assert not np.array_equal(points.xy, generate_preset(name, point_count=57, seed=4).xy)
    viewport = compute_full_viewport(points)
    assert viewport.left < points.xy[0].min() and points.xy[0].max() < viewport.right


@pytest.mark.parametrize(("name", "degree"), [(Preset.CIRCLES, 2), (Preset.XOR, 2), (Preset.MOONS, 3)])
def test_a_curved_preset_needs_its_degree(name, degree):
    lower_degree_loss, loss = (
        fit_scene(generate_preset(name), degree=candidate_degree).evaluation.train.log_loss
        for candidate_degree in (degree - 1, degree)
    )
    assert loss < 0.7 * lower_degree_loss


def test_the_separable_preset_is_separable_at_any_noise():
    assert all(
        fit_scene(generate_preset(Preset.SEPARABLE, noise=noise)).solution.separable for noise in (0, 0.5, 1)
    )


def test_split_is_stratified_and_stable_under_edits():
    points = generate_preset(Preset.IMBALANCED, point_count=200)
    is_test = points.compute_test_mask(0.3)
    assert np.bincount(points.y[is_test]) == pytest.approx([54, 6], abs=1)
    edited = (
        points.with_points(np.zeros((2, 1)), np.array([1]))
        .with_position(5, np.ones(2))
        .without_points(np.arange(201) == 0)
    )
    assert np.array_equal(edited.compute_test_mask(0.3)[:-1], is_test[1:])


def test_a_class_is_never_held_out_whole():
    points = replace(create_point_set([0, 1, 2], [0, 0, 1]), split_keys=np.array([0, 0.9, 0.9]))
    assert points.compute_test_mask(0.5).tolist() == [False, True, False]


@pytest.mark.parametrize(
    "changes",
    [
        {"y": np.array([0, 7])},
        {"xy": np.full((2, 2), np.nan)},
        {"split_keys": np.zeros(3)},
        {"feature_count": 3},
    ],
)
def test_an_invalid_point_set_is_rejected(changes):
    with pytest.raises(ValueError):
        replace(create_point_set([0, 1], [0, 1]), **changes)


def test_zoom_keeps_the_position_under_the_mouse_and_has_limits():
    points, pixel = generate_preset(Preset.XOR), np.array([200.0, 100])
    viewport = compute_full_viewport(points)
    zoomed = viewport.with_pan_and_zoom(points, pixel, pixel, 4)
    assert zoomed.to_positions(pixel) == pytest.approx(viewport.to_positions(pixel))
    assert zoomed.spans[0] == pytest.approx(viewport.spans[0] / 4)
    assert (
        viewport.with_pan_and_zoom(points, pixel, pixel, 1e9)
        == viewport
        == viewport.with_pan_and_zoom(points, pixel, pixel, 1e-9)
    )
