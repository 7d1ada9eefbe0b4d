"""File > Save a copy for sharing. The open project and its file are left unchanged."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from logitgui.core.formatting import format_count, format_list
from logitgui.data.table import Table
from logitgui.project import storage
from logitgui.project.project import SavedProject
from logitgui.ui.exports.runner import get_export_runner
from logitgui.ui.files.project_file import PROJECT_FILE_TYPE, ProjectFile
from logitgui.ui.widgets.dialogs import prompt_save_path
lazy from logitgui.project.sharing import build_shareable_project


def prompt_save_shareable_copy(window: QWidget, project_file: ProjectFile) -> None:
    """Prompt for a path, and write the reduced project there off the UI thread."""
    saved = project_file.create_snapshot()

    def save_copy(path: Path) -> None:
        get_export_runner(window).start_export(path, PROJECT_FILE_TYPE, partial(_write_copy, saved=saved))

    name = f"{saved.name or 'Untitled'} for sharing"
    prompt_save_path(window, "Save a copy for sharing", name, PROJECT_FILE_TYPE, save_copy)


def _write_copy(path: Path, saved: SavedProject) -> str:
    """Return the status message, which names the columns that were written."""
    project = build_shareable_project(saved.project)
    storage.save_project(path, replace(saved, project=project, name=""))
    tables = dict.fromkeys(state.dataset.table for state in project.list_fit_states() if state.dataset)
    if not tables:
        return f"Saved {path.name} with no data table, since no model uses one."
    return f"Saved {path.name} with {'; and '.join(dict.fromkeys(map(_describe_table, tables)))}."


def _describe_table(table: Table) -> str:
    size = f"{format_count(table.row_count, 'row')} of {format_count(len(table.names), 'column')}"
    return f"{size}: {format_list(table.names)}"
