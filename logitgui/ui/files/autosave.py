"""Autosave unsaved work, and offer to recover the autosaves of crashed instances."""

from functools import partial

from PySide6.QtCore import QTimer

from logitgui.core.messages import InputError, Notice, SuggestedFix
from logitgui.project.project import SavedProject
from logitgui.ui.files.project_file import ProjectFile
from logitgui.ui.files.recovery_lock import RecoveryLock, acquire_abandoned_locks
from logitgui.ui.tasks import TaskChannel
from logitgui.ui.widgets.notices import NoticeList
from logitgui.ui.workspace import Workspace

AUTOSAVE_MS = 5000


class Autosave(NoticeList):
    """A banner that is hidden unless there is work to recover or the autosave cannot be written."""

    def __init__(self, workspace: Workspace, project_file: ProjectFile) -> None:
        super().__init__()
        self._project_file = project_file
        self._history = workspace.document.history
        self._own_lock = RecoveryLock()
        self._abandoned_locks = acquire_abandoned_locks()
        self._recovered_locks: list[RecoveryLock] = []  # Held until this instance has autosaved their work.
        self._failure = ""
        self._channel = TaskChannel(workspace.scheduler, interrupt=False)
        self._timer = QTimer(self, singleShot=True, interval=AUTOSAVE_MS)
        self._timer.timeout.connect(self.sync_snapshot)
        workspace.document.changed.connect(self._start_timer)
        workspace.document.clean_changed.connect(self._on_clean_changed)
        self._update_notices()

    def shut_down(self) -> None:
        """Clean up on exit, after all tasks have stopped. Unanswered recovery offers recur on restart."""
        self._timer.stop()
        for lock in (self._own_lock, *self._recovered_locks):
            lock.remove_directory()
        for lock in self._abandoned_locks:
            lock.release_lock()

    def _start_timer(self) -> None:
        if not self._timer.isActive():  # A restart would postpone the autosave while edits continue.
            self._timer.start()

    def _on_clean_changed(self, is_clean: bool) -> None:
        if is_clean:
            self.sync_snapshot()
        else:
            self._start_timer()

    def sync_snapshot(self) -> None:
        """Write a snapshot in the background if there are unsaved changes, otherwise delete it."""
        unsaved = None if self._history.isClean() else self._project_file.create_snapshot()
        task = partial(self._write_snapshot, unsaved, tuple(self._recovered_locks))
        self._channel.submit_task("", task, lambda _: self._set_failure(""), self._on_failure)

    def _write_snapshot(self, unsaved: SavedProject | None, superseded: tuple[RecoveryLock, ...]) -> None:
        try:
            if unsaved:
                self._own_lock.create_directory()
                self._own_lock.directory.save_snapshot(unsaved)
            else:
                self._own_lock.directory.discard_snapshot()
        except OSError as error:
            root = self._own_lock.directory.path.parent
            raise InputError(f"Could not write to {root}: {error.strerror}.") from error
        for lock in superseded:
            lock.remove_directory()

    def _on_failure(self, error: InputError) -> None:
        if not self._history.isClean():
            self._start_timer()
        self._set_failure("" if self._history.isClean() else str(error))

    def _set_failure(self, failure: str) -> None:
        self._failure = failure
        self._update_notices()

    def _update_notices(self) -> None:
        notices = [self._build_recovery_notice(lock) for lock in self._abandoned_locks]
        if self._failure:
            text = f"Your unsaved work would not survive a crash. {self._failure}"
            fix = SuggestedFix("Save the project", self._project_file.save_project)
            notices.insert(0, Notice("autosave", text, (fix,)))
        self.show_notices(notices)

    def _build_recovery_notice(self, lock: RecoveryLock) -> Notice:
        saved_time = f"{lock.directory.snapshot_time:%H:%M on %Y-%m-%d}"
        text = f"logitgui stopped unexpectedly, with unsaved work from {saved_time}."
        on_recovered = partial(self._on_recovered, lock)
        recover = partial(self._project_file.recover_project, lock.directory.load_snapshot, on_recovered)
        discard = partial(self._discard_recovery, lock)
        return Notice("recovery", text, (SuggestedFix("Recover", recover), SuggestedFix("Discard", discard)))

    def _on_recovered(self, lock: RecoveryLock) -> None:
        self._recovered_locks.append(lock)
        self._remove_offer(lock)
        self.sync_snapshot()

    def _discard_recovery(self, lock: RecoveryLock) -> None:
        lock.remove_directory()
        self._remove_offer(lock)

    def _remove_offer(self, lock: RecoveryLock) -> None:
        self._abandoned_locks = [other for other in self._abandoned_locks if other is not lock]
        self._update_notices()
