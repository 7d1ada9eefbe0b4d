from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, log_loss
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from logitgui.analysis.playground.point_set import Feature
from logitgui.analysis.playground.presets import Preset
from logitgui.analysis.playground.settings import PlaygroundModel
from logitgui.analysis.playground.solution import fit_points
from logitgui.stats.options import FitMethod, Link
from tests.point_sets import create_point_set, fit_scene, generate_preset


def build_polynomial_features(points, degree):
    return PolynomialFeatures(degree).fit_transform(points.x.T)


def predict_probabilities(curve, x):
    return curve.compute_probabilities(curve.compute_scores(x))


@pytest.mark.parametrize(
    ("name", "degree", "link", "reference"),
    [
        (Preset.OVERLAPPING, 1, Link.LOGIT, sm.Logit),
        (Preset.MOONS, 3, Link.LOGIT, sm.Logit),
        (Preset.SLEEP, 2, Link.LOGIT, sm.Logit),
        (Preset.OVERLAPPING, 2, Link.PROBIT, sm.Probit),
        (Preset.THREE_CLASSES, 1, Link.LOGIT, sm.MNLogit),
    ],
)
def test_the_equation_is_maximum_likelihood_in_the_axes_units(name, degree, link, reference):
    points = generate_preset(name, point_count=400)
    solution = fit_points(points, PlaygroundModel(degree, link))
    expected = reference(points.y, build_polynomial_features(points, degree)).fit(disp=0, tol=1e-12).params
    assert solution.separable is False
    np.testing.assert_allclose(
        solution.curve.compute_axis_coefficients(), np.atleast_2d(expected.T), rtol=1e-5
    )


@pytest.mark.parametrize(("method", "l1_ratio"), [(FitMethod.RIDGE, 0), (FitMethod.LASSO, 1)])
def test_a_penalty_is_scikit_learns_on_standardised_terms(method, l1_ratio):
    points = generate_preset(Preset.MOONS)
    scaler = StandardScaler().fit(terms := build_polynomial_features(points, 3)[:, 1:])
    reference = LogisticRegression(
        alpha=1 / 0.25, l1_ratio=l1_ratio, solver="saga", tol=1e-10, max_iter=100_000
    )
    expected = reference.fit(scaler.transform(terms), points.y).coef_[0] / scaler.scale_
    curve = fit_points(points, PlaygroundModel(3, method=method, strength=4)).curve
    actual = curve.compute_axis_coefficients()[0, 1:]
    np.testing.assert_allclose(actual, expected, atol=1e-6)
    assert np.array_equal(actual == 0, expected == 0)


def test_the_band_is_the_wald_interval():
    points, xs = generate_preset(Preset.SLEEP), np.array([50.0, 68, 90])
    reference = sm.GLM(points.y, build_polynomial_features(points, 1), sm.families.Binomial()).fit(tol=1e-13)
    low, high = fit_points(points, PlaygroundModel()).compute_interval(xs[None])
    np.testing.assert_allclose(
        np.c_[low[1], high[1]], reference.get_prediction(sm.add_constant(xs)).conf_int(), 1e-5
    )


@pytest.mark.parametrize(("name", "threshold"), [(Preset.OVERLAPPING, 0.3), (Preset.THREE_CLASSES, 0.5)])
def test_held_out_points_are_scored_and_not_fitted(name, threshold):
    points = generate_preset(name)
    is_test = points.compute_test_mask(0.3)
    evaluation = fit_scene(points, threshold, test_fraction=0.3).evaluation
    reference = LogisticRegression(alpha=0, tol=1e-12, solver="newton-cholesky").fit(
        points.x.T[~is_test], points.y[~is_test]
    )
    for score, mask in ((evaluation.train, ~is_test), (evaluation.test, is_test)):
        p = reference.predict_proba(points.x.T[mask])
        predicted = p[:, 1] >= threshold if p.shape[1] == 2 else p.argmax(axis=1)
        assert score.log_loss == pytest.approx(log_loss(points.y[mask], p), rel=1e-6)
        assert np.array_equal(score.confusion, confusion_matrix(points.y[mask], predicted))


def test_degree_eight_far_from_zero_fits_as_it_does_near_zero():
    near = generate_preset(Preset.OVERLAPPING, 1, point_count=600, noise=1)
    far = replace(near, xy=near.xy + 1e6, axes=(Feature("t", 1e6 - 5, 1e6 + 5), near.axes[1]))
    expected, actual = (
        predict_probabilities(fit_points(point_set, PlaygroundModel(8)).curve, point_set.x)
        for point_set in (near, far)
    )
    np.testing.assert_allclose(actual, expected, atol=1e-6)


@pytest.mark.parametrize("gap", [1, 1e-2, 1e-4])
@pytest.mark.parametrize("degree", [1, 4])
def test_the_fallback_ridge_still_separates_the_classes(gap, degree):
    scene = fit_scene(create_point_set([-3, -2, -1, -0.3, -0.2, 0, gap, 4], [0] * 6 + [1] * 2), degree=degree)
    assert scene.solution.separable and scene.solution.uses_fallback_ridge
    assert not scene.evaluation.is_misclassified.any()


def test_the_curve_is_continuous_as_a_point_crosses_the_boundary():
    xs, curves, states = np.linspace(-5, 5, 900)[None], [], set()
    for position in np.arange(-0.205, 0.2, 0.01):  # About a pixel a step.
        solution = fit_points(
            create_point_set([-3, -2, -1, position, 0, 1.5, 2, 3], [0] * 4 + [1] * 4), PlaygroundModel()
        )
        curves.append(predict_probabilities(solution.curve, xs)[1])
        states.add(solution.separable)
    assert states == {True, False}
    assert np.abs(np.diff(curves, axis=0)).mean(axis=1).max() < 0.006


@pytest.mark.parametrize("seed", range(6))
def test_a_warm_start_does_not_change_the_solution(seed):
    rng = np.random.default_rng(seed)
    points = generate_preset(Preset.OVERLAPPING, point_count=14, seed=seed)
    model = PlaygroundModel(1 + seed % 2)
    solution = fit_points(points, model)
    for _ in range(15):
        points = points.with_position(rng.integers(len(points)), rng.uniform(-3, 3, 2))
        solution, fresh = fit_points(points, model, solution), fit_points(points, model)
        assert solution.separable == fresh.separable
        np.testing.assert_allclose(
            predict_probabilities(solution.curve, points.x),
            predict_probabilities(fresh.curve, points.x),
            atol=1e-5,
        )


def test_classes_without_points_are_skipped():
    scene = fit_scene(create_point_set([0, 1, 2, 3], [0, 2, 0, 2]))
    assert scene.curve.classes == (0, 2)
    assert scene.evaluation.train.confusion.tolist() == [[1, 1], [1, 1]]
