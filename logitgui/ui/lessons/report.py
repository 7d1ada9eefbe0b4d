"""Build the report of a lesson, or of the Playground."""

import time
from collections.abc import Sequence
from datetime import date
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMenu, QWidget

from logitgui import __version__
from logitgui.core.progress import check_cancelled, iterate_with_progress
from logitgui.project.lesson import LessonStep
from logitgui.project.lesson_edits import get_lesson, go_to_step, store_student_states
from logitgui.project.project import Project
from logitgui.report.document.blocks import Block, Paragraph, ParagraphStyle, Report, ReportSection
from logitgui.ui.exports.drawing import UiThreadInvoker
from logitgui.ui.exports.runner import ExportRunner
from logitgui.ui.fit.loading import DataLoader
from logitgui.ui.lessons.location import LocationRestorer
from logitgui.ui.lessons.screen_blocks import collect_screen_blocks
from logitgui.ui.tabs import create_tabs
from logitgui.ui.widgets.factories import create_column
from logitgui.ui.workspace import Workspace

_POLL_SECONDS = 0.02
_OFFSCREEN_SIZE = 1600, 1000  # Large enough that no page omits a plot for lack of space.


def _create_report(title: str, sections: Sequence[ReportSection]) -> Report:
    return Report(title, f"{date.today()} · logitgui {__version__}", sections)


def build_playground_report(tabs: QWidget) -> Report:
    """Return the report of the Playground that `tabs` shows. Call it on the UI thread only."""
    return _create_report("Playground", [ReportSection("Points and model", collect_screen_blocks(tabs))])


class _OffscreenTabs(QWidget):
    """A second set of tabs with its own document, so that the window and its undo history do not change."""

    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.workspace = Workspace(self)
        ExportRunner(self, self.workspace, lambda: None)  # Pages look it up when they are built.
        self.tabs = create_tabs(self.workspace, DataLoader(self.workspace), QMenu(self))
        self.restorer = LocationRestorer(self.tabs, self.workspace.scheduler)
        self.setLayout(create_column(self.tabs))
        self.setFixedSize(*_OFFSCREEN_SIZE)

    def show_step(self, project: Project) -> None:
        self.workspace.document.reset_project(project)
        self.restorer.show_location(get_lesson(project).current_step.location)
        self.show()


class LessonReportBuilder(QObject):
    """Create it on the UI thread, and call `build_report` once on a worker thread."""

    _finished = Signal()

    def __init__(self, invoker: UiThreadInvoker, project: Project) -> None:
        super().__init__(invoker)
        self._invoker = invoker
        self._project = store_student_states(project)
        self._offscreen: _OffscreenTabs | None = None
        self._finished.connect(self._release_widgets, Qt.ConnectionType.QueuedConnection)

    def build_report(self) -> Report:
        lesson = get_lesson(self._project)
        try:
            sections = [
                ReportSection(
                    f"{index + 1}. {step.title}".strip(), _build_step_blocks(step, self._render_step(index))
                )
                for index, step in iterate_with_progress(list(enumerate(lesson.steps)))
            ]
        finally:
            self._finished.emit()
        return _create_report(lesson.title or "Lesson", sections)

    def _render_step(self, step_index: int) -> list[Block]:
        offscreen = self._invoker.invoke_blocking(partial(self._show_step, step_index))
        while self._invoker.invoke_blocking(lambda: offscreen.restorer.is_busy):
            time.sleep(_POLL_SECONDS)
            check_cancelled()
        return self._invoker.invoke_blocking(lambda: collect_screen_blocks(offscreen.tabs))

    def _show_step(self, step_index: int) -> _OffscreenTabs:
        self._offscreen = self._offscreen or _OffscreenTabs()
        self._offscreen.show_step(go_to_step(self._project, step_index))
        return self._offscreen

    def _release_widgets(self) -> None:
        if self._offscreen:
            self._offscreen.workspace.scheduler.shut_down()
            self._offscreen.deleteLater()
        self.deleteLater()


def _build_step_blocks(step: LessonStep, screen_blocks: Sequence[Block]) -> list[Block]:
    blocks: list[Block] = [Paragraph(line) for line in step.text.splitlines() if line.strip()]
    if step.question:
        answer = f"Answer: {step.answer}" if step.answer.strip() else "Not answered."
        blocks += [
            Paragraph(step.question, ParagraphStyle.SUBHEADING),
            Paragraph(answer, ParagraphStyle.NOTICE),
        ]
    if step.student_states:
        blocks.append(Paragraph("The results below include changes made to this step.", ParagraphStyle.NOTE))
    return [*blocks, *screen_blocks]
