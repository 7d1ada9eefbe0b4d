"""Apply lesson edits to the document, and show the location of the current step."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from logitgui.project.lesson import Lesson, LessonStep
from logitgui.project.project import Project
from logitgui.ui.lessons.location import LocationRestorer, get_location
from logitgui.ui.widgets.pages import Pages
from logitgui.ui.workspace import Workspace
lazy from logitgui.project import lesson_edits
lazy from logitgui.ui.lessons.step_dialog import StepDialog


class LessonController(QObject):
    def __init__(self, workspace: Workspace, tabs: Pages) -> None:
        super().__init__(tabs)
        self.document = workspace.document
        self._tabs = tabs
        self._restorer = LocationRestorer(tabs, workspace.scheduler)
        self._step_key: object = None
        self.document.changed.connect(self._follow_step)
        self.document.resetting.connect(self._forget_step)

    @property
    def lesson(self) -> Lesson:
        return lesson_edits.get_lesson(self.document.project)

    @property
    def is_busy(self) -> bool:
        """Whether the current step's page or results are still pending."""
        return self._restorer.is_busy

    def apply_edit(self, label: str, edit: Callable[[Project], Project], gesture: object = None) -> None:
        self.document.apply_edit(label, edit(self.document.project), gesture)

    def go_to_step(self, step_index: int) -> None:
        """Open the step at `step_index`, if there is one. Navigation alone is not an unsaved change."""
        lesson, history = self.document.project.lesson, self.document.history
        if lesson and step_index != lesson.step_index and 0 <= step_index < len(lesson.steps):
            was_clean = history.isClean()
            self.apply_edit(
                f"Go to step {step_index + 1}", partial(lesson_edits.go_to_step, step_index=step_index)
            )
            if was_clean:
                history.setClean()

    def go_by_offset(self, offset: int) -> None:
        if lesson := self.document.project.lesson:
            self.go_to_step(lesson.step_index + offset)

    def reset_step(self) -> None:
        self.apply_edit("Reset step", lesson_edits.reset_step)
        self.show_step_location()

    def update_step_states(self) -> None:
        self.apply_edit(
            "Update step", partial(lesson_edits.update_step_states, location=get_location(self._tabs))
        )

    def show_step_location(self) -> None:
        if lesson := self.document.project.lesson:
            self._restorer.show_location(lesson.current_step.location)

    def prompt_add_step(self) -> None:
        """Prompt for the text of a step that shows the current tab. The first step starts a lesson."""
        project, location = self.document.project, get_location(self._tabs)
        step = LessonStep(states=lesson_edits.capture_states(project, location), location=location)
        self._prompt_step("Add step", step, lesson_edits.insert_step)

    def prompt_edit_step(self) -> None:
        def replace_step(project: Project, step: LessonStep) -> Project:
            return replace(project, lesson=lesson_edits.get_lesson(project).with_current_step(step))

        self._prompt_step("Edit step", self.lesson.current_step, replace_step)

    def _prompt_step(
        self, label: str, step: LessonStep, store: Callable[[Project, LessonStep], Project]
    ) -> None:
        lesson = self.document.project.lesson
        dialog = StepDialog(self._tabs.window(), label, lesson.title if lesson else "", step)

        def store_step(project: Project) -> Project:
            project = store(project, dialog.build_step())
            return replace(
                project, lesson=replace(lesson_edits.get_lesson(project), title=dialog.lesson_title)
            )

        dialog.accepted.connect(partial(self.apply_edit, label, store_step))
        dialog.open()

    def _forget_step(self) -> None:
        self._step_key = None

    def _follow_step(self) -> None:
        """Show the step's location whenever another step becomes current, as by Undo or Open."""
        lesson = self.document.project.lesson
        step_key = lesson and (lesson.step_index, lesson.current_step.location)
        if step_key != self._step_key:
            self._step_key = step_key
            self.show_step_location()
