import re
from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit

from logitgui.analysis.playground.descent import GradientDescent
from logitgui.analysis.playground.loss_surface import LossSurface
from logitgui.analysis.playground.presets import Preset
from logitgui.analysis.playground.settings import METHODS, DescentSettings
from logitgui.report.formula import format_formula
from logitgui.report.playground.formulas import (
    build_likelihood_table,
    build_point_formulas,
    build_step_formulas,
    describe_point,
)
from logitgui.stats.options import Link
from tests.point_sets import fit_scene, generate_preset


def parse_numbers(formula):
    text = format_formula(formula).replace("−", "-")
    return [float(number) for number in re.findall(r"-?\d+\.?\d*(?:e-?\d+)?", text)]


@pytest.mark.parametrize(("link", "model_class"), [(Link.LOGIT, sm.Logit), (Link.PROBIT, sm.Probit)])
@pytest.mark.parametrize("index", [0, 1])
def test_a_points_numbers_match_statsmodels(link, model_class, index):
    points = generate_preset(Preset.OVERLAPPING)
    model = model_class(points.y, sm.add_constant(points.xy.T))
    fit = model.fit(disp=0)
    numbers = {
        caption: parse_numbers(formula)
        for caption, formula in build_point_formulas(fit_scene(points, link=link), index).items()
    }
    expected = fit.fittedvalues[index], fit.predict()[index], -model.loglikeobs(fit.params)[index]
    assert [numbers[caption][-1] for caption in ("Score", "Sigmoid", "Loss")] == pytest.approx(expected, 0.01)
    gradient = np.array(numbers["Gradient"][-3:]) * (numbers["Gradient"][-4] if link is Link.LOGIT else 1)
    assert gradient == pytest.approx(-model.score_obs(fit.params)[index], 0.02)


def test_softmax_numbers_and_the_table_match_statsmodels():
    points = generate_preset(Preset.THREE_CLASSES, point_count=300)
    scene, fit = fit_scene(points), sm.MNLogit(points.y, sm.add_constant(points.xy.T)).fit(disp=0)
    assert parse_numbers(build_point_formulas(scene, 2)["Softmax"])[-1] == pytest.approx(
        fit.predict()[2, 2], 0.01
    )
    *rows, total = build_likelihood_table(scene).rows
    expected = fit.predict()[np.arange(200), points.y[:200]]
    assert [row[-2].number for row in rows] == pytest.approx(expected)
    assert [row[-1].number for row in rows] == pytest.approx(np.log(expected))
    assert total[-1].number == pytest.approx(fit.llf)


def test_the_step_is_the_textbook_update():
    points = generate_preset(Preset.OVERLAPPING)
    descent = GradientDescent(LossSurface(fit_scene(points).solution), DescentSettings(0.3, scaled=False))
    formulas = build_step_formulas(descent, 2)[1]
    numbers = np.array([parse_numbers(formulas[name]) for name in ("Intercept", "x₁", "x₂")])
    _, before, rate, gradient, after = numbers.T
    design = sm.add_constant(points.xy.T)
    assert gradient == pytest.approx(design.T @ (expit(design @ before) - points.y) / 120, abs=1e-3)
    assert after == pytest.approx(before - rate * gradient, abs=2e-3)
    assert after == pytest.approx(descent.to_coefficients(descent.compute_path(3).parameters[-1]), abs=1e-3)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("preset", [Preset.SEPARABLE, Preset.THREE_CLASSES, Preset.SLEEP])
def test_every_model_has_finite_formulas(preset, method):
    points = generate_preset(preset, point_count=30)
    points = replace(points, y=points.y + 1, class_names=("Empty", *points.class_names))
    scene = fit_scene(points, method=method, degree=2, test_fraction=0.3)
    step = build_step_formulas(GradientDescent(LossSurface(scene.solution), DescentSettings()), 1)[1]
    text = "".join(map(format_formula, (*build_point_formulas(scene, 0).values(), *step.values())))
    assert not re.search("nan|∞", text) and describe_point(scene, 0) and build_likelihood_table(scene).rows
