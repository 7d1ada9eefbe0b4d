"""The gradient descent topic: the current curve, the loss by step, and the path on the loss surface."""

import numpy as np

from logitgui.analysis.playground.contours import compute_contour
from logitgui.analysis.playground.descent import DescentPath, DescentStatus, GradientDescent
from logitgui.analysis.playground.scene import Scene, build_scene
from logitgui.analysis.playground.viewport import Viewport
from logitgui.core.formatting import format_count, format_number
from logitgui.report.chart import Axis, Chart, ColorRole, Line, Mark, Points, ReferenceLine
from logitgui.report.playground.canvas_marks import build_line, compute_curve_line
from logitgui.report.playground.text import StatusMessage, format_loss, format_min_loss, get_loss_name
from logitgui.report.playground.topic_content import TopicContent

_MAX_VERTICES = 300
_MAX_MARKERS = 40
_CONTOUR_QUANTILES = 0.002, 0.01, 0.03, 0.07, 0.14, 0.24, 0.36, 0.5, 0.65, 0.8  # Area within each contour.


def build_descent_content(
    scene: Scene, viewport: Viewport, descent: GradientDescent, path: DescentPath, status: DescentStatus
) -> TopicContent:
    loss_surface = descent.loss_surface
    paths: list[tuple[DescentPath, ColorRole, str]] = [(path, ColorRole.ACCENT, "Descent")]
    marks: list[Mark] = []
    text = _describe_progress(scene, descent, path, status)
    if descent.settings.newton:
        newton = descent.compute_newton_path(len(path.losses) - 1)
        paths.append((newton, ColorRole.GOOD, "Newton"))
        newton_curve = loss_surface.build_curve(newton.parameters[-1])
        newton_line = compute_curve_line(newton_curve, viewport, scene.threshold)
        marks.append(build_line(newton_line, ColorRole.GOOD, "Newton", width=1.5))
        steps = format_count(len(newton.losses) - 1, "step")
        text += f" Newton is at {format_loss(newton.losses[-1])} after {steps}."
    charts = [_build_loss_chart(descent, paths)]
    if loss_surface.best.feature_count == 1:
        charts.append(_build_surface_chart(descent, paths))
    trial_scene = build_scene(scene.solution, scene.threshold, loss_surface.build_curve(path.parameters[-1]))
    is_warning = status in (DescentStatus.DIVERGING, DescentStatus.OSCILLATING, DescentStatus.OVERSHOT)
    return TopicContent(trial_scene, charts, StatusMessage(text, is_warning), marks)


def _describe_progress(
    scene: Scene, descent: GradientDescent, path: DescentPath, status: DescentStatus
) -> str:
    name, minimum = get_loss_name(scene.solution), format_min_loss(scene, descent.loss_surface.min_loss)
    step_count, loss = len(path.losses) - 1, format_loss(path.losses[-1])
    match status:
        case DescentStatus.START:
            return f"A random start: its {name} is {loss}, and the least possible is {minimum}."
        case DescentStatus.DECREASING:
            return f"Step {step_count:,}: the {name} is down to {loss}, and the least possible is {minimum}."
        case DescentStatus.CONVERGED:
            steps = format_count(step_count, "step")
            return f"Descent reached the solver's answer in {steps}, with a {name} of {loss}."
        case DescentStatus.DIVERGING | DescentStatus.OSCILLATING:
            limit = format_number(min(descent.max_stable_rate, descent.settings.rate), 2)
            verb = "diverges" if status is DescentStatus.DIVERGING else "swings to and fro"
            advice = f"The rate must be below {limit}."
            return f"Step {step_count:,}: descent {verb}, as its steps overshoot. {advice}"
        case DescentStatus.OVERSHOT:
            return f"Step {step_count:,} overshot, and the {name} rose to {loss}. A lower rate is steadier."


def _downsample_steps(length: int, max_count: int) -> list[int]:
    """Return the first and last step indices, where the loss changes most, and a sample of those between."""
    ends = {*range(min(length, max_count // 3)), *range(max(0, length - max_count // 3), length)}
    return sorted(ends | set(range(0, length, 1 + 3 * length // max_count)))


def _build_loss_chart(descent: GradientDescent, paths: list[tuple[DescentPath, ColorRole, str]]) -> Chart:
    marks: list[Mark] = [ReferenceLine(descent.loss_surface.min_loss, label="Least")]
    for path, color, label in paths:
        steps = _downsample_steps(len(path.losses), _MAX_VERTICES)
        marked_steps = steps if len(steps) <= _MAX_MARKERS else steps[-1:]
        marks += [
            Line(steps, path.losses[steps], color, label),
            Points(marked_steps, path.losses[marked_steps], color, size=6),
        ]
    losses, surface = paths[0][0].losses, descent.loss_surface
    max_step = 10 * 2 ** max(0, np.ceil(np.log2(max(1, len(losses) - 1) / 10)))
    loss_label = get_loss_name(surface.solution).capitalize()
    loss_axis = Axis(loss_label, limits=(min(0, surface.min_loss), losses.max()))
    return Chart("Loss", Axis("Step", limits=(0, max_step)), loss_axis, marks)


def _build_surface_chart(descent: GradientDescent, paths: list[tuple[DescentPath, ColorRole, str]]) -> Chart:
    surface, best = descent.loss_grid, descent.to_coefficients(descent.loss_surface.optimum)
    levels = np.unique(np.quantile(surface.losses, _CONTOUR_QUANTILES)).tolist()
    contours = compute_contour(surface.intercepts, surface.slopes, surface.losses, levels)
    marks: list[Mark] = [Line(contours[0], contours[1], ColorRole.MUTED, width=1, opacity=0.55)]
    marks.append(Points(best[:1], best[1:2], ColorRole.FOREGROUND, "Best", size=11, hollow=True))
    for path, color, _ in paths:
        steps = _downsample_steps(len(path.losses), _MAX_VERTICES)
        x, y = descent.to_coefficients(path.parameters[steps]).T[:2]
        marks += [Line(x, y, color, width=1.5), Points(x[:_MAX_MARKERS], y[:_MAX_MARKERS], color, size=4)]
        marks.append(Points(x[-1:], y[-1:], color))
    units = " (scaled)" if descent.settings.scaled else ""
    return Chart(
        "Loss surface" if len(best) == 2 else "Loss surface, other terms at their best",
        Axis(f"Intercept{units}", limits=(surface.intercepts[0], surface.intercepts[-1])),
        Axis(f"Slope{units}", limits=(surface.slopes[0], surface.slopes[-1])),
        marks,
    )
