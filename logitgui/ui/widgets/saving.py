"""Save a table as CSV or a workbook, off the UI thread."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from logitgui.ui.exports.runner import get_export_runner
from logitgui.ui.widgets.dialogs import prompt_save_path
from logitgui.ui.workspace import Workspace

_FILE_TYPES = {"CSV file": (".csv",), "Excel workbook": (".xlsx",), "Tab-separated file": (".tsv",)}


def prompt_save_table(
    parent: QWidget, workspace: Workspace, title: str, name: str, write: Callable[[Path], object]
) -> None:
    """Ask for a path and export to it. `write` must not touch Qt."""
    start_export = partial(get_export_runner(workspace).start_export, file_types=_FILE_TYPES, write=write)
    prompt_save_path(parent, title, name, _FILE_TYPES, start_export)
