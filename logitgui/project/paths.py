"""Convert the paths of data files between absolute, in memory, and relative, in a project file."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from logitgui.data.dataset import AppendedFile, Dataset
from logitgui.project.encoding import TYPE

RELATIVE_PATH = "$path"


def relativize_paths(shared: list[Any], project_path: Path) -> None:
    """Rewrite each dataset's absolute path in `shared` relative to the directory of `project_path`."""
    directory = project_path.resolve().parent
    for record in _iterate_datasets(shared):
        if isinstance(path := record["path"], str):
            with suppress(ValueError):  # A path on another drive, or from another OS, has no relative form.
                record["path"] = {RELATIVE_PATH: Path(path).relative_to(directory, walk_up=True).as_posix()}


def resolve_paths(shared: list[Any], project_path: Path) -> None:
    """Invert `relativize_paths`. A path that is stored as a plain string is left unchanged."""
    directory = project_path.resolve().parent
    for record in _iterate_datasets(shared):
        match record.get("path"):
            case dict(node) if isinstance(path := node.get(RELATIVE_PATH), str):
                # Not Path.resolve: opening a project must not access a path that the file names.
                record["path"] = os.path.normpath(directory / path)


def _iterate_datasets(shared: list[Any]) -> Iterator[dict[str, Any]]:
    tags = Dataset.__name__, AppendedFile.__name__
    return (record for record in shared if isinstance(record, dict) and record.get(TYPE) in tags)
