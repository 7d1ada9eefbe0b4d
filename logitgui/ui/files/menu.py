"""The File menu."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMainWindow, QMenu

from logitgui.analysis.samples import SAMPLES
from logitgui.data.dataset import DATA_SUFFIXES
from logitgui.ui.files.project_file import PROJECT_FILE_TYPE, PROJECT_SUFFIX, ProjectFile
from logitgui.ui.files.recent import RecentMenu
from logitgui.ui.files.sharing import prompt_save_shareable_copy
from logitgui.ui.fit.loading import DataLoader
from logitgui.ui.widgets.dialogs import prompt_open_path
from logitgui.ui.widgets.factories import escape_mnemonics
from logitgui.ui.workspace import Workspace

_FILE_TYPES = {
    "Data and projects": (PROJECT_SUFFIX, *DATA_SUFFIXES),
    **PROJECT_FILE_TYPE,
    "Data": DATA_SUFFIXES,
}


def add_file_menu(
    window: QMainWindow,
    workspace: Workspace,
    project_file: ProjectFile,
    loader: DataLoader,
    open_file: Callable[[Path], object],
    lesson_menu: QMenu,
    export_menu: QMenu,
) -> None:
    menu = window.menuBar().addMenu("&File")
    menu.addAction("&New", "Ctrl+N", project_file.create_project)
    open_action = menu.addAction(
        "&Open…", "Ctrl+O", lambda: prompt_open_path(window, "Open", _FILE_TYPES, open_file)
    )
    loader.open_requested.connect(open_action.trigger)
    menu.addMenu(RecentMenu(menu, open_file))
    samples = menu.addMenu("Open sa&mple")
    for sample in SAMPLES:
        action = samples.addAction(escape_mnemonics(sample.title), partial(loader.load_sample, sample))
        action.setStatusTip(sample.description)
    menu.addMenu(lesson_menu)
    reload_action = menu.addAction("Re&load data", "Ctrl+R", loader.reload_data)
    menu.addSeparator()
    menu.addAction("&Save", "Ctrl+S", lambda: project_file.save_project())
    menu.addAction("Save &as…", "Ctrl+Shift+S", lambda: project_file.save_project_as())
    sharing_action = menu.addAction(
        "Save a cop&y for sharing…", lambda: prompt_save_shareable_copy(window, project_file)
    )
    sharing_action.setStatusTip(
        "Only the columns that the models use, with no paths, raw lines or scored file"
    )
    menu.addSeparator()
    menu.addActions(export_menu.actions())
    menu.addSeparator()
    menu.addAction("&Quit", "Ctrl+Q", window.close)

    def update_reload_action() -> None:
        dataset = workspace.fit.state.dataset
        reload_action.setEnabled(bool(dataset and dataset.path))

    workspace.document.changed.connect(update_reload_action)
    update_reload_action()
