import numpy as np
import pytest
from scipy.special import expit

from logitgui.analysis.playground.descent import DescentStatus, GradientDescent
from logitgui.analysis.playground.loss_surface import LossSurface
from logitgui.analysis.playground.presets import Preset
from logitgui.analysis.playground.random_search import run_random_search
from logitgui.analysis.playground.scene import build_scene
from logitgui.analysis.playground.settings import DescentSettings
from logitgui.analysis.playground.views import MAX_DESCENT_STEPS
from logitgui.stats.options import FitMethod, Link
from tests.point_sets import fit_scene, generate_preset

MODELS = [
    (Preset.OVERLAPPING, {}),
    (Preset.OVERLAPPING, {"degree": 2, "link": Link.PROBIT}),
    (Preset.OVERLAPPING, {"method": FitMethod.FIRTH, "test_fraction": 0.3}),
    (Preset.SLEEP, {}),
    (Preset.MOONS, {"degree": 3, "method": FitMethod.RIDGE}),
    (Preset.MOONS, {"degree": 3, "method": FitMethod.LASSO, "strength": 4}),
    (Preset.THREE_CLASSES, {}),
    (Preset.THREE_CLASSES, {"method": FitMethod.RIDGE}),
]


def create_descent(name, model=None, **settings):
    return GradientDescent(
        LossSurface(fit_scene(generate_preset(name), **model or {}).solution), DescentSettings(**settings)
    )


@pytest.mark.parametrize(("name", "model"), MODELS)
def test_descent_and_newton_converge_to_the_solver_optimum(name, model):
    descent = create_descent(name, model, rate=1.5)
    path, newton = descent.compute_path(MAX_DESCENT_STEPS), descent.compute_newton_path(MAX_DESCENT_STEPS)
    assert descent.get_status(path, MAX_DESCENT_STEPS) is DescentStatus.CONVERGED
    assert len(newton.losses) < 20 < len(path.losses)
    expected = descent.loss_surface.best.compute_axis_coefficients()
    for optimizer_path in (path, newton):
        curve = descent.loss_surface.build_curve(optimizer_path.parameters[-1])
        np.testing.assert_allclose(curve.compute_axis_coefficients(), expected, rtol=5e-3, atol=5e-3)


@pytest.mark.parametrize("scaled", [True, False])
def test_a_step_is_the_textbook_step_intercept_included(scaled):
    descent, points = create_descent(Preset.SLEEP, rate=0.001, scaled=scaled), generate_preset(Preset.SLEEP)
    x = points.x[0]
    mean, sd = (x.mean(), x.std()) if scaled else (0, 1)
    start, after = (
        descent.loss_surface.build_curve(parameters).compute_axis_coefficients()[0]
        for parameters in descent.compute_path(1).parameters
    )
    design = np.c_[np.ones(len(x)), (x - mean) / sd]
    stepped = np.array([start[0] + start[1] * mean, start[1] * sd])
    stepped -= 0.001 * design.T @ (expit(design @ stepped) - points.y) / len(x)
    assert after == pytest.approx([stepped[0] - stepped[1] * mean / sd, stepped[1] / sd])


def test_descent_oscillates_above_the_max_stable_rate_and_diverges_far_above_it():
    limit = create_descent(Preset.OVERLAPPING).max_stable_rate
    for factor, status in (
        (0.9, DescentStatus.CONVERGED),
        (1.2, DescentStatus.OSCILLATING),
        (50, DescentStatus.DIVERGING),
    ):
        descent = create_descent(Preset.OVERLAPPING, rate=factor * limit)
        assert descent.get_status(descent.compute_path(2000), 2000) is status


def test_the_first_increase_of_the_loss_is_only_an_overshoot():
    descent = create_descent(
        Preset.OVERLAPPING, rate=1.5 * create_descent(Preset.OVERLAPPING).max_stable_rate
    )
    step_count = 1 + int((np.diff(descent.compute_path(200).losses) > 0).argmax())
    assert descent.get_status(descent.compute_path(step_count), step_count) is DescentStatus.OVERSHOT


def test_a_diverging_descent_stops_while_its_losses_are_finite():
    descent = create_descent(Preset.SLEEP, {"degree": 8, "link": Link.PROBIT}, rate=1000, scaled=False)
    path = descent.compute_path(500)
    assert descent.get_status(path, 500) is DescentStatus.DIVERGING
    assert np.isfinite(path.losses).all() and len(path.losses) < 500


def test_the_surface_is_lowest_at_the_optimum():
    descent = create_descent(Preset.SLEEP, scaled=False)
    surface = descent.loss_grid
    row, column = np.unravel_index(surface.losses.argmin(), surface.losses.shape)
    assert [surface.intercepts[column], surface.slopes[row]] == pytest.approx(
        descent.loss_surface.best.compute_axis_coefficients()[0]
    )


def test_random_curves_keep_the_best_and_never_beat_the_solver():
    loss_surface = create_descent(Preset.OVERLAPPING).loss_surface
    short_search = run_random_search(loss_surface, 0, 20)
    long_search = run_random_search(loss_surface, 0, 400, short_search)
    assert np.array_equal(long_search.losses, run_random_search(loss_surface, 0, 400).losses)
    assert loss_surface.min_loss < long_search.losses.min() < short_search.losses.min()
    scene = build_scene(loss_surface.solution, 0.5, long_search.best)
    assert scene.evaluation.train.log_loss == pytest.approx(long_search.losses.min())
