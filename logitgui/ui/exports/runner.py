"""Validate the path of each export from the window, then write the file on a worker thread."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path
from typing import cast

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from logitgui.core.files import validate_export_path
from logitgui.core.messages import InputError
from logitgui.ui.tasks import TaskChannel, UserCancelledError
from logitgui.ui.widgets.dialogs import FileTypes, show_failure, show_status
from logitgui.ui.workspace import Workspace


class ExportRunner(QObject):
    def __init__(
        self, window: QWidget, workspace: Workspace, get_project_path: Callable[[], Path | None]
    ) -> None:
        super().__init__(workspace)
        self._window, self._workspace, self._get_project_path = window, workspace, get_project_path
        # Every imported path is kept, because Undo can restore the points of an earlier import.
        self.playground_sources: set[str | None] = set()
        workspace.document.resetting.connect(self.playground_sources.clear)
        self._active_channels: set[TaskChannel] = set()
        self._on_success: Callable[[], object] | None = None

    @property
    def is_running(self) -> bool:
        return bool(self._active_channels)

    def start_export(self, path: Path, file_types: FileTypes, write: Callable[[Path], object]) -> None:
        """Call `write(path)` off the UI thread, or show why `path` is refused.

        `file_types` holds the allowed suffixes. If `write` returns a string, that is the status message.
        """
        states = self._workspace.document.project.list_fit_states()
        sources = [
            path for state in states for dataset in state.datasets if dataset for path in dataset.source_paths
        ]
        suffixes = [*chain(*file_types.values())]
        try:
            validate_export_path(
                path, suffixes, [*sources, *self.playground_sources], self._get_project_path()
            )
        except InputError as error:
            self.show_error(error)
            return
        channel = TaskChannel(self._workspace.scheduler)  # One per export, so that none cancels another.
        self._active_channels.add(channel)
        channel.submit_task(
            f"Saving {path.name}",
            partial(write, path),
            partial(self._handle_success, channel, path),
            partial(self._handle_failure, channel),
        )

    def call_after_success(self, callback: Callable[[], object]) -> None:
        """Call `callback` once the running exports have ended, unless one fails or is cancelled."""
        self._on_success = callback

    def show_error(self, error: InputError) -> None:
        is_cancelled = isinstance(error, UserCancelledError)
        show_failure(self._window, error if is_cancelled else InputError(f"Nothing was exported. {error}"))

    def _handle_success(self, channel: TaskChannel, path: Path, result: object) -> None:
        self._active_channels.remove(channel)
        show_status(self._window, result if isinstance(result, str) else f"Saved {path.name}.")
        if self._on_success and not self._active_channels:
            callback, self._on_success = self._on_success, None
            callback()

    def _handle_failure(self, channel: TaskChannel, error: InputError) -> None:
        self._active_channels.remove(channel)
        self._on_success = None
        self.show_error(error)


def get_export_runner(owner: QObject) -> ExportRunner:
    """Return the runner of `owner`, which is the main window or its workspace."""
    return cast(ExportRunner, owner.findChild(ExportRunner))
