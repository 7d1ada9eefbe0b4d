"""Training and held-out loss over the degree."""

from collections.abc import Sequence

import numpy as np

from logitgui.analysis.playground.scene import Scene
from logitgui.report.chart import Axis, Chart, ColorRole, Line, Mark, Points, ReferenceLine
from logitgui.report.playground.text import StatusMessage, format_loss
from logitgui.report.playground.topic_content import TopicContent

_LOSS_RATIO_TOLERANCE = 1.1  # Relative to the minimum held-out loss.


def build_overfitting_content(scene: Scene, scenes: Sequence[Scene]) -> TopicContent:
    evaluations = [item.evaluation for item in scenes]
    train = np.array([item.train.log_loss if item else np.nan for item in evaluations])
    test = np.array([item.test.log_loss if item and item.test else np.nan for item in evaluations])
    degrees, current_degree = np.arange(1.0, len(scenes) + 1), scene.solution.model.degree
    # An overfitted curve's held-out loss can be thousands, which would flatten all the rest.
    axis_max = 2.5 * np.log(len(scene.solution.points.classes))
    axis_max = min(axis_max, 1.1 * np.nanmax([*train, *test, 0.01]))
    is_clipped = test > axis_max
    marks: list[Mark] = [
        ReferenceLine(current_degree, vertical=True),
        Line(degrees, train, ColorRole.ACCENT, "Fitted"),
        Points(degrees, train, ColorRole.ACCENT),
        Line(degrees, np.minimum(test, 10 * axis_max), ColorRole.BAD, "Held out"),
        Points(degrees[~is_clipped], test[~is_clipped], ColorRole.BAD, hollow=True, size=9),
    ]
    label = "Log-loss (held out runs off the top)" if is_clipped.any() else "Log-loss"
    degree_axis = Axis(
        "Degree", limits=(0.5, len(scenes) + 0.5), names=["", *map(str, range(1, len(scenes) + 1))]
    )
    chart = Chart("Loss by degree", degree_axis, Axis(label, limits=(0, axis_max)), marks)
    return TopicContent(scene, [chart], _build_status_message(test.tolist(), current_degree))


def _build_status_message(test: list[float], degree: int) -> StatusMessage:
    if np.isnan(test).all():
        return StatusMessage("No point is held out: raise the held-out share, or add more points.", True)
    best = int(np.nanargmin(test)) + 1
    current_loss, min_loss = format_loss(test[degree - 1]), format_loss(test[best - 1])
    if best == degree or test[degree - 1] <= _LOSS_RATIO_TOLERANCE * test[best - 1] + 0.001:
        return StatusMessage(
            f"Degree {degree} does about as well on held-out points as any: its loss there is {current_loss}."
        )
    diagnosis = "overfits" if degree > best else "is too stiff"
    return StatusMessage(
        f"Degree {degree} {diagnosis}: its held-out loss is {current_loss}, against {min_loss} at degree "
        f"{best}.",
        True,
    )
