"""Non-blocking dialogs. Each takes a callback that receives the answer."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtGui import QStatusTipEvent
from PySide6.QtWidgets import QFileDialog, QHeaderView, QMessageBox, QWidget

from logitgui.core.files import sanitize_file_stem
from logitgui.core.messages import InputError
from logitgui.ui.tasks import UserCancelledError

type FileTypes = Mapping[str, Sequence[str]]  # "Pictures": (".png", ".svg")


def show_status(widget: QWidget, text: str) -> None:
    """Show `text` in the status bar of the window of `widget`."""
    QCoreApplication.sendEvent(widget.window(), QStatusTipEvent(text))


def create_message_box(
    parent: QWidget, text: str, icon: QMessageBox.Icon = QMessageBox.Icon.Warning
) -> QMessageBox:
    """Create a plain-text message box. The caller adds buttons and calls `open`."""
    box = QMessageBox(icon, "logitgui", text, parent=parent.window())
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def show_failure(parent: QWidget, error: InputError) -> None:
    """Show `error` in a dialog, or in the status bar if the user cancelled the operation."""
    if isinstance(error, UserCancelledError):
        show_status(parent, str(error))
    else:
        create_message_box(parent, str(error)).open()


def _create_file_dialog(
    parent: QWidget, title: str, file_types: FileTypes, on_selected: Callable[[Path], object]
) -> QFileDialog:
    def on_file_selected(path: str) -> None:
        try:
            on_selected(Path(path))
        except InputError as error:
            show_failure(parent, error)

    dialog = QFileDialog(parent.window(), title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setNameFilters(
        [f"{kind} ({' '.join(f'*{suffix}' for suffix in suffixes)})" for kind, suffixes in file_types.items()]
    )
    dialog.fileSelected.connect(on_file_selected)
    dialog.resize(800, 480)
    for header in dialog.findChildren(QHeaderView):  # Qt's own dialog truncates sizes and dates.
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    return dialog


def prompt_open_path(
    parent: QWidget, title: str, file_types: FileTypes, on_selected: Callable[[Path], object]
) -> None:
    dialog = _create_file_dialog(parent, title, {**file_types, "All files": ("",)}, on_selected)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.open()


def prompt_open_paths(
    parent: QWidget, title: str, file_types: FileTypes, on_selected: Callable[[list[Path]], object]
) -> None:
    dialog = _create_file_dialog(parent, title, {**file_types, "All files": ("",)}, lambda _: None)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    dialog.filesSelected.connect(lambda paths: on_selected(sorted(map(Path, paths))))
    dialog.open()


def prompt_save_path(
    parent: QWidget, title: str, name: str, file_types: FileTypes, on_selected: Callable[[Path], object]
) -> None:
    """Prompt for a path, suggesting `name`. Add the selected type's suffix and confirm overwriting."""
    dialog = _create_file_dialog(parent, title, file_types, on_selected)
    suffixes = {
        name_filter: extensions[0]
        for name_filter, extensions in zip(dialog.nameFilters(), file_types.values(), strict=True)
    }
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(suffixes.values())))
    dialog.filterSelected.connect(lambda name_filter: dialog.setDefaultSuffix(suffixes[name_filter]))
    dialog.selectFile(sanitize_file_stem(name))
    dialog.open()
