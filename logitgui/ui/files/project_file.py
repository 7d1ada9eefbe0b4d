"""The project's file: New, Open and Save, and the prompt before unsaved work is replaced."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from logitgui.core.formatting import quote_name
from logitgui.core.messages import InputError
from logitgui.project import storage
from logitgui.project.project import Project, SavedProject
from logitgui.ui.fit.loading import read_and_preload_modules
from logitgui.ui.tasks import TaskChannel
from logitgui.ui.widgets.dialogs import create_message_box, prompt_save_path, show_failure, show_status
from logitgui.ui.widgets.pages import Pages
from logitgui.ui.workspace import TabName, Workspace

PROJECT_SUFFIX = ".logit"
PROJECT_FILE_TYPE = {"logitgui projects": (PROJECT_SUFFIX,)}

_UNTITLED = "Untitled"
_Button = QMessageBox.StandardButton
_LABELS = {_Button.Yes: "&Overwrite", _Button.No: "Save as a &new project…"}
type FileSignature = tuple[int, int] | None


def _read_signature(path: Path) -> FileSignature:
    """Return the modification time and size of `path`, to detect external writes; None if unreadable."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


class ProjectFile(QObject):
    used = Signal(Path)  # Opened or saved.
    replaced = Signal()

    def __init__(self, window: QWidget, workspace: Workspace, tabs: Pages) -> None:
        super().__init__(window)
        self.path: Path | None = None
        self._name = ""
        self._signature: FileSignature = None
        self._saved_origin: object = None  # Of the table in the file. See DataLineage.
        self._saved_data_name = ""
        self._window = window
        self._tabs = tabs
        self._document = workspace.document
        self._open_channel = TaskChannel(workspace.scheduler)
        self._save_channel = TaskChannel(workspace.scheduler, interrupt=False)
        self._on_save_done: Callable[[], object] | None = None
        self._document.clean_changed.connect(self._show_title)
        self._show_title()

    @property
    def is_saved(self) -> bool:
        """Whether there are no unsaved changes and no save in progress."""
        return self._document.history.isClean() and not self._save_channel.is_busy

    def create_snapshot(self) -> SavedProject:
        return SavedProject(self._document.project, self._tabs.current_name, self._name)

    def create_project(self) -> None:
        self._open_channel.cancel_tasks()
        self.confirm_replace(lambda: self._set_state(SavedProject(Project())))

    def open_project(self, path: Path) -> None:
        """Read `path` before any prompt, so that an invalid file leaves the open project intact."""
        path = path.absolute()
        signature = _read_signature(path)

        def on_loaded(saved: SavedProject) -> None:
            if _read_signature(path) != signature:  # The prompt's Save overwrote this same file.
                self.open_project(path)
                return
            self._set_state(saved, path, signature)
            self.used.emit(path)

        self._read_in_background(f"Opening {path.name}", partial(storage.load_project, path), on_loaded)

    def open_built_in(self, name: str, build: Callable[[], Project]) -> None:
        """Open the project that `build` returns on a worker thread. It has no path, so Save prompts."""
        self._read_in_background(f"Opening {name}", lambda: SavedProject(build(), name=name), self._set_state)

    def recover_project(self, read: Callable[[], SavedProject], on_done: Callable[[], object]) -> None:
        """Load the project from `read` with no path, so that Save cannot overwrite a newer file."""

        def on_loaded(saved: SavedProject) -> None:
            self._set_state(saved)
            self._document.history.resetClean()
            on_done()

        self._read_in_background("Recovering your work", read, on_loaded)

    def save_project(self, on_done: Callable[[], object] | None = None) -> None:
        """Save, then call `on_done`. Prompt first if the file was saved with a different dataset."""
        if self._save_channel.is_busy:  # The checks below depend on the running save's result.
            self._on_save_done = partial(self.save_project, on_done or self._on_save_done)
            return
        if self.path is None:
            self.save_project_as(on_done)
            return
        write = partial(self._write_unless_changed, self.path, self._signature, on_done)
        if not self._is_data_replaced():
            write()
            return
        text = (
            f"{quote_name(self.path.name)} holds the work on {quote_name(self._saved_data_name)} as it was "
            "saved. That table is no longer the open one, and overwriting loses it. Overwrite it?"
        )
        self._show_prompt(
            text, {_Button.Yes: write, _Button.No: partial(self.save_project_as, on_done)}, _Button.No
        )

    def save_project_as(self, on_done: Callable[[], object] | None = None) -> None:
        def on_path_selected(path: Path) -> None:
            if path.suffix.lower() == PROJECT_SUFFIX:
                self._write_project(path, on_done)
            else:  # The dialog asked about overwriting under the name as it was typed.
                self._write_unless_changed(path.with_name(path.name + PROJECT_SUFFIX), None, on_done)

        dataset = self._document.project.fit.dataset
        data_name = Path(dataset.path or dataset.name).stem if dataset else _UNTITLED
        name = data_name if self._is_data_replaced() else self._name or data_name
        prompt_save_path(self._window, "Save the project", name, PROJECT_FILE_TYPE, on_path_selected)

    def confirm_replace(self, replace: Callable[[], object]) -> None:
        """Call `replace` once the user has saved or discarded any unsaved changes."""
        retry = partial(self.confirm_replace, replace)
        if self.is_saved:
            replace()
        elif self._save_channel.is_busy:
            self._on_save_done = retry
        else:
            text = f"Save the changes to {quote_name(self._name or _UNTITLED)}? If you do not, they are lost."
            self._show_prompt(
                text,
                {_Button.Save: partial(self.save_project, retry), _Button.Discard: replace},
                _Button.Save,
            )

    def _is_data_replaced(self) -> bool:
        """Return whether the saved file's table has an origin that no open table or lesson step has."""
        states = self._document.project.list_fit_states()
        origins = [self._document.lineage.get_origin(state.dataset) for state in states]
        return self._saved_origin not in (None, *origins)

    def _record_saved_data(self, project: Project) -> None:
        dataset = project.fit.dataset
        self._saved_origin = self._document.lineage.get_origin(dataset)
        self._saved_data_name = dataset.name if dataset else ""

    def _show_prompt(
        self, text: str, handlers: dict[_Button, Callable[[], object]], default: _Button
    ) -> None:
        box = create_message_box(self._window, text)
        for standard_button in (*handlers, _Button.Cancel):
            button = box.addButton(standard_button)
            button.setText(_LABELS.get(standard_button, button.text()))
        box.setDefaultButton(default)
        box.finished.connect(lambda result: handlers.get(_Button(result), lambda: None)())
        box.open()

    def _read_in_background(
        self, label: str, read: Callable[[], SavedProject], on_loaded: Callable[[SavedProject], None]
    ) -> None:
        self._open_channel.submit_task(
            label,
            partial(read_and_preload_modules, read),
            lambda saved: self.confirm_replace(partial(on_loaded, saved)),
            partial(show_failure, self._window),
        )

    def _set_state(
        self, saved: SavedProject, path: Path | None = None, signature: FileSignature = None
    ) -> None:
        self._document.reset_project(saved.project)
        self._record_saved_data(saved.project)
        self._set_file_identity(path, path.stem if path else saved.name, signature)
        if saved.tab in list(TabName):
            self._tabs.show_page(saved.tab)
        self.replaced.emit()

    def _set_file_identity(self, path: Path | None, name: str, signature: FileSignature) -> None:
        self.path, self._name, self._signature = path, name, signature
        self._show_title()

    def _show_title(self) -> None:
        name = (self._name or _UNTITLED).replace("[*]", "[*][*]")  # [*] is Qt's modified placeholder.
        self._window.setWindowTitle(f"{name}[*] – logitgui")
        self._window.setWindowModified(not self._document.history.isClean())

    def _write_unless_changed(
        self, path: Path, expected_signature: FileSignature, on_done: Callable[[], object] | None
    ) -> None:
        if _read_signature(path) in (expected_signature, None):
            self._write_project(path, on_done)
            return
        cause = "has been changed by another program or window" if expected_signature else "already exists"
        handlers: dict[_Button, Callable[[], object]] = {
            _Button.Yes: partial(self._write_project, path, on_done)
        }
        self._show_prompt(f"{quote_name(path.name)} {cause}. Overwrite it?", handlers, _Button.Cancel)

    def _write_project(self, path: Path, on_done: Callable[[], object] | None) -> None:
        saved = SavedProject(self._document.project, self._tabs.current_name)
        self._on_save_done = on_done
        self._save_channel.submit_task(
            f"Saving {path.name}",
            partial(storage.save_project, path, saved),
            lambda _: self._on_write_succeeded(path, saved.project),
            self._on_write_failed,
        )

    def _on_write_succeeded(self, path: Path, project: Project) -> None:
        if project is self._document.project:
            self._document.history.setClean()
        else:  # It was edited while it was being written.
            self._document.history.resetClean()
        self._set_file_identity(path, path.stem, _read_signature(path))
        self._record_saved_data(project)
        self.used.emit(path)
        show_status(self._window, f"Saved {path.name}.")
        on_done, self._on_save_done = self._on_save_done, None
        if on_done:
            on_done()

    def _on_write_failed(self, error: InputError) -> None:
        self._on_save_done = None
        show_failure(self._window, InputError(f"The project was not saved. {error}"))
