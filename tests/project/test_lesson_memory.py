from dataclasses import replace

from logitgui.analysis.playground.presets import PresetConfig, generate_points
from logitgui.project.lesson import LessonStep, TabStates
from logitgui.project.lesson_edits import delete_step, go_to_step, insert_step
from logitgui.project.memory import estimate_retained_bytes
from logitgui.project.playground import PlaygroundState
from logitgui.project.project import Project


def test_points_count_towards_undo_memory_only_once_no_step_holds_them():
    large = replace(PlaygroundState(), point_set=generate_points(PresetConfig(point_count=10_000)))
    project = Project()
    for state in (PlaygroundState(), large):
        project = insert_step(project, LessonStep(states=TabStates(playground=state)))
    assert estimate_retained_bytes(project, go_to_step(project, 0)) == 0
    bytes_per_point = 2 * 8 + 8 + 1  # Coordinates, split key and class.
    assert 0 <= estimate_retained_bytes(project, delete_step(project)) - 10_000 * bytes_per_point < 1000
