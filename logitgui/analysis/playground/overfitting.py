"""The same points fitted at every degree."""

from collections.abc import Sequence
from dataclasses import replace

from logitgui.analysis.playground.scene import Scene, build_scene
from logitgui.analysis.playground.solution import fit_points
from logitgui.analysis.spec import MAX_DEGREE
from logitgui.core.progress import iterate_with_progress


def fit_all_degrees(scene: Scene, previous: Sequence[Scene] = ()) -> list[Scene]:
    """Return a scene for each degree from 1 to MAX_DEGREE, warm-started from `previous`."""
    current = scene.solution
    cached = {other.solution.model.degree: other.solution for other in (*previous, scene)}
    solutions = (
        fit_points(current.points, replace(current.model, degree=degree), cached.get(degree))
        for degree in iterate_with_progress(range(1, MAX_DEGREE + 1))
    )
    return [build_scene(solution, scene.threshold) for solution in solutions]
