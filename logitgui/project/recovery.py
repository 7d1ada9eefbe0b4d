"""Crash recovery: a directory that holds a copy of unsaved work."""

import shutil
from collections.abc import Mapping
from datetime import datetime
from functools import cached_property
from pathlib import Path, PurePosixPath

from logitgui.project.archive import write_archive
from logitgui.project.encoding import Bulk
from logitgui.project.project import SavedProject
from logitgui.project.storage import build_manifest, encode_project, load_project


class RecoveryDirectory:
    """Rewrites the settings on every save. Array archives are written once and kept while referenced."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._settings_path = path / "settings.zip"
        self._written: Mapping[str, Bulk] = {}
        self._save_count = 0

    def save_snapshot(self, saved: SavedProject) -> None:
        """Write `saved`. If the process is killed, either the previous or the new snapshot is intact."""
        self._save_count += 1
        if not all(self._get_array_archive_path(name).exists() for name in self._written):
            self._written = {}
        encoded = encode_project(saved, f"data/{self._save_count}", self._written)
        new_bulk = {name: value for name, value in encoded.bulk.items() if name not in self._written}
        if new_bulk:
            write_archive(self._get_array_archive_path(next(iter(new_bulk))), None, new_bulk, private=True)
        write_archive(self._settings_path, build_manifest(encoded), {}, private=True)
        self._written = encoded.bulk
        for unused in set(self._list_array_archives()) - set(map(self._get_array_archive_path, encoded.bulk)):
            unused.unlink()

    def discard_snapshot(self) -> None:
        """Delete the settings, so that there is nothing to recover. The arrays remain for reuse."""
        self._settings_path.unlink(missing_ok=True)

    @property
    def has_snapshot(self) -> bool:
        return self._settings_path.exists()

    @cached_property
    def snapshot_time(self) -> datetime:
        """The snapshot's modification time. It is cached, so use it only for an abandoned directory."""
        return datetime.fromtimestamp(self._settings_path.stat().st_mtime)

    def load_snapshot(self) -> SavedProject:
        return load_project(self._settings_path, self._list_array_archives())

    def remove_directory(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)

    def _get_array_archive_path(self, member: str) -> Path:
        return self.path / f"annex-{PurePosixPath(member).parent.name}.zip"

    def _list_array_archives(self) -> list[Path]:
        return list(self.path.glob("annex-*.zip"))
