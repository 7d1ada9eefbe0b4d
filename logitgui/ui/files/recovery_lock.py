"""Locks that assign each recovery directory to one running instance."""

import secrets
from pathlib import Path

from PySide6.QtCore import QLockFile

from logitgui.project.recovery import RecoveryDirectory
from logitgui.ui.settings import get_home_directory


def _get_recovery_root() -> Path:
    return get_home_directory() / "recovery"


class RecoveryLock:
    """A recovery directory and its lock file. Only the lock's holder may access the directory."""

    def __init__(self, name: str = "") -> None:
        self.directory = RecoveryDirectory(_get_recovery_root() / (name or secrets.token_hex(8)))
        self._lock = QLockFile(f"{self.directory.path}.lock")
        self._lock.setStaleLockTime(0)  # The lock never expires with age.

    def try_acquire(self) -> bool:
        # A dead owner's PID may have been reused. Removing a lock succeeds only if nobody holds it.
        return self._lock.tryLock(0) or (self._lock.removeStaleLockFile() and self._lock.tryLock(0))

    def create_directory(self) -> None:
        """Lock, then create the directory. Otherwise a starting instance could treat it as abandoned."""
        self.directory.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self._lock.isLocked():
            self.try_acquire()
        self.directory.path.mkdir(mode=0o700, exist_ok=True)

    def release_lock(self) -> None:
        self._lock.unlock()

    def remove_directory(self) -> None:
        self.directory.remove_directory()
        self.release_lock()


def acquire_abandoned_locks() -> list[RecoveryLock]:
    """Lock and return the recovery directories of crashed instances, newest first. Delete empty ones."""
    locks = []
    for name in {path.stem for path in _get_recovery_root().glob("*")}:
        lock = RecoveryLock(name)
        if not lock.try_acquire():
            continue
        if lock.directory.has_snapshot:
            locks.append(lock)
        else:
            lock.remove_directory()
    return sorted(locks, key=lambda lock: lock.directory.snapshot_time, reverse=True)
