"""Edits of a project's lesson. Each returns a new project, and all but `insert_step` require a lesson."""

from dataclasses import replace
from typing import Any

from logitgui.project.lesson import Lesson, LessonStep, TabStates, ViewLocation
from logitgui.project.project import Project


def get_lesson(project: Project) -> Lesson:
    assert project.lesson is not None, "project has no lesson"
    return project.lesson


def capture_states(project: Project, location: ViewLocation) -> TabStates:
    """Return the sections of `project` that the page at `location` reads."""
    match location.tab:
        case "Odds":
            return TabStates(odds=project.odds)
        case "Winnings":  # Its prices come from the Odds tab, and a back-test's model from the Fit tab.
            return TabStates(
                project.odds, project.winnings, project.fit if location.page == "Back-test" else None
            )
        case "Fit":
            return TabStates(fit=project.fit)
        case _:
            return TabStates(playground=project.playground)


def apply_states(project: Project, states: TabStates) -> Project:
    return replace(project, **{name: state for name, state in vars(states).items() if state is not None})


def recapture_states(project: Project, states: TabStates) -> TabStates:
    """Return the sections of `project` that `states` sets."""
    return TabStates(**{name: getattr(project, name) for name, state in vars(states).items() if state})


def is_step_modified(project: Project) -> bool:
    """Return whether the tabs differ from the current step's saved states."""
    states = get_lesson(project).current_step.states
    return recapture_states(project, states) != states


def edit_step(project: Project, **changes: Any) -> Project:
    """Replace the current step's fields in `changes`."""
    lesson = get_lesson(project)
    return replace(project, lesson=lesson.with_current_step(replace(lesson.current_step, **changes)))


def store_student_states(project: Project) -> Project:
    """Store the edited tabs in the current step if it has a question, since they are part of the answer."""
    step = get_lesson(project).current_step
    is_kept = step.question and is_step_modified(project)
    return edit_step(project, student_states=recapture_states(project, step.states) if is_kept else None)


def open_lesson(project: Project, lesson: Lesson) -> Project:
    """Set `lesson` and apply the states of its current step."""
    return apply_states(replace(project, lesson=lesson), lesson.current_step.displayed_states)


def go_to_step(project: Project, step_index: int) -> Project:
    project = store_student_states(project)
    return open_lesson(project, replace(get_lesson(project), step_index=step_index))


def reset_step(project: Project) -> Project:
    """Restore the current step's saved states and hide its fit again. The answer is kept."""
    project = edit_step(project, student_states=None, is_revealed=False)
    return open_lesson(project, get_lesson(project))


def update_step_states(project: Project, location: ViewLocation) -> Project:
    """Save the tab at `location` as the current step's state."""
    states = capture_states(project, location)
    hides_fit = get_lesson(project).current_step.hides_fit and states.playground is not None
    return edit_step(
        project, states=states, location=location, student_states=None, hides_fit=hides_fit, is_revealed=False
    )


def insert_step(project: Project, step: LessonStep) -> Project:
    """Insert `step` after the current one, or start a lesson with it, and make it current."""
    if (lesson := project.lesson) is None:
        return open_lesson(project, Lesson(steps=(step,)))
    index = lesson.step_index + 1
    steps = *lesson.steps[:index], step, *lesson.steps[index:]
    return open_lesson(project, replace(lesson, steps=steps, step_index=index))


def move_step(project: Project, offset: int) -> Project:
    """Move the current step by `offset` positions. It remains current."""
    lesson = get_lesson(project)
    steps, index = list(lesson.steps), lesson.step_index + offset
    steps.insert(index, steps.pop(lesson.step_index))
    return replace(project, lesson=replace(lesson, steps=tuple(steps), step_index=index))


def delete_step(project: Project) -> Project:
    """Delete the current step and open its successor. Deleting the only step removes the lesson."""
    lesson = get_lesson(project)
    steps = lesson.steps[: lesson.step_index] + lesson.steps[lesson.step_index + 1 :]
    if not steps:
        return replace(project, lesson=None)
    return open_lesson(
        project, replace(lesson, steps=steps, step_index=min(lesson.step_index, len(steps) - 1))
    )


def clear_answers(project: Project) -> Project:
    """Remove every answer and edited state, hide revealed fits, and open the first step."""
    lesson = get_lesson(project)
    steps = tuple(replace(step, answer="", is_revealed=False, student_states=None) for step in lesson.steps)
    return open_lesson(project, replace(lesson, steps=steps, step_index=0))
