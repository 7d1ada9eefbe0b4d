"""The main window: four tabs over one workspace."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow

from logitgui.ui.exports.menu import ExportMenu
from logitgui.ui.exports.runner import ExportRunner
from logitgui.ui.files.autosave import Autosave
from logitgui.ui.files.menu import add_file_menu
from logitgui.ui.files.project_file import PROJECT_SUFFIX, ProjectFile
from logitgui.ui.files.recent import add_recent_file
from logitgui.ui.fit.loading import DataLoader
from logitgui.ui.lessons.controller import LessonController
from logitgui.ui.lessons.menu import LessonMenu, add_lesson_link
from logitgui.ui.menus import add_edit_menu, add_help_menu, add_view_menu
from logitgui.ui.presentation import Presentation
from logitgui.ui.status import StatusBar
from logitgui.ui.tab_order import move_focus
from logitgui.ui.tabs import create_tabs
from logitgui.ui.widgets.dialogs import show_status
from logitgui.ui.widgets.factories import create_column, wrap_layout
from logitgui.ui.workspace import TabName, Workspace
lazy from logitgui.ui.lessons.strip import LessonStrip


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.resize(1280, 720)
        self.setMinimumSize(960, 540)  # Also stops a long notice from stretching the window.
        self.workspace = Workspace(self)
        self.loader = DataLoader(self.workspace)
        self.export_menu = ExportMenu(self, self.workspace)
        self.tabs = create_tabs(self.workspace, self.loader, self.export_menu)
        self.export_menu.set_tabs(self.tabs)
        self.project_file = ProjectFile(self, self.workspace, self.tabs)
        self.project_file.used.connect(add_recent_file)
        self.project_file.replaced.connect(self.loader.cancel_read)
        self.loader.loaded.connect(add_recent_file)
        self.autosave = Autosave(self.workspace, self.project_file)
        self.lessons = LessonController(self.workspace, self.tabs)
        self._column = create_column(self.autosave, (self.tabs, 1), gap=0)
        self.setCentralWidget(wrap_layout(self._column))
        self.workspace.document.changed.connect(self._add_lesson_strip)
        self.setStatusBar(StatusBar(self.workspace.scheduler))
        self._export_runner = ExportRunner(self, self.workspace, lambda: self.project_file.path)
        lesson_menu = LessonMenu(self, self.lessons, self.project_file)
        add_lesson_link(self.tabs, lesson_menu, self.lessons)
        add_file_menu(
            self,
            self.workspace,
            self.project_file,
            self.loader,
            self.open_file,
            lesson_menu,
            self.export_menu,
        )
        add_edit_menu(self, self.workspace, self.loader, self.tabs)
        add_view_menu(self, self.workspace, Presentation(self, self.tabs).action)
        add_help_menu(self)
        self.tabs.get_page(TabName.PLAYGROUND)  # In time for the first frame.

    def _add_lesson_strip(self) -> None:
        """Build the strip when a project first has a lesson, which keeps it out of start-up."""
        if self.workspace.document.project.lesson:
            self.workspace.document.changed.disconnect(self._add_lesson_strip)
            self._column.insertWidget(self._column.indexOf(self.tabs), LessonStrip(self.lessons, self))

    def open_file(self, path: Path) -> None:
        """Open `path`: a project replaces the current one, and data loads as an undoable edit."""
        if path.suffix.lower() == PROJECT_SUFFIX:
            self.project_file.open_project(path)
        else:
            self.loader.load_file(path)

    def focusNextPrevChild(self, forward: bool) -> bool:
        move_focus(self, forward)
        return True

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _get_dropped_paths(event):
            event.setDropAction(Qt.DropAction.CopyAction)  # After a move, a file manager deletes the file.
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := _get_dropped_paths(event):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            if any(path.suffix.lower() == PROJECT_SUFFIX for path in paths):
                self.open_file(paths[0])
            else:
                first, *others = sorted(paths)
                self.loader.load_file(first, appended=others)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._export_runner.is_running:
            event.ignore()
            show_status(self, "The window will close when the export has finished.")
            self._export_runner.call_after_success(self.close)
        elif self.project_file.is_saved:
            self.workspace.scheduler.shut_down()
            self.autosave.shut_down()
        else:
            event.ignore()
            self.project_file.confirm_replace(self._force_close)

    def _force_close(self) -> None:
        self.workspace.document.history.setClean()
        self.close()


def _get_dropped_paths(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
