"""File > Open lesson, and its link beside the tabs."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from logitgui.project.lessons.catalog import BUILT_IN_LESSONS
from logitgui.ui.files.project_file import ProjectFile
from logitgui.ui.lessons.controller import LessonController
from logitgui.ui.widgets.factories import create_flat_button
from logitgui.ui.widgets.pages import Pages
from logitgui.ui.workspace import TabName


class LessonMenu(QMenu):
    def __init__(self, window: QWidget, controller: LessonController, project_file: ProjectFile) -> None:
        super().__init__("Open lesson", window)
        for number, lesson in enumerate(BUILT_IN_LESSONS, start=1):
            open_lesson = partial(project_file.open_built_in, lesson.title, lesson.build_project)
            self.addAction(f"&{number}. {lesson.title}", open_lesson).setStatusTip(lesson.description)
        self.addSeparator()
        action = self.addAction("&Write your own…", controller.prompt_add_step)
        action.setStatusTip("Make this screen a step of a lesson in the open project")


def add_lesson_link(tabs: Pages, menu: LessonMenu, controller: LessonController) -> None:
    """Add a button that opens `menu`. It is visible on the Playground while no lesson is open."""
    link = create_flat_button("Open a lesson", "Open a lesson")
    link.setProperty("role", "link")
    link.setMenu(menu)
    tabs.corner.addWidget(link)

    def update_visibility() -> None:
        link.setVisible(
            tabs.current_name == TabName.PLAYGROUND and controller.document.project.lesson is None
        )

    controller.document.changed.connect(update_visibility)
    tabs.page_shown.connect(update_visibility)
