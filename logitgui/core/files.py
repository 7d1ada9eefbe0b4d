"""Validate export paths, and write files atomically."""

import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from logitgui.core.messages import InputError


def validate_export_path(
    path: Path, suffixes: Sequence[str], sources: Iterable[str | Path | None], project_path: Path | None
) -> None:
    """Raise InputError unless an export may be written to `path`.

    It must not be one of `sources` or the project, under any spelling or link. Its name, and that of a
    symbolic link's target, must end in one of the lower-case `suffixes`.
    """
    check_not_source_file(path, *sources)
    if _is_same_file(path, project_path):
        raise InputError(f"{path.name} is the open project, so it was not overwritten. Choose another name.")
    expected = " or ".join(filter(None, (", ".join(suffixes[:-1]), suffixes[-1])))
    if path.suffix.lower() not in suffixes:
        raise InputError(f"The name {path.name} must end in {expected}.")
    if (target := path.resolve()).suffix.lower() != path.suffix.lower():
        raise InputError(f"{path.name} is a link to {target.name}, whose name must end in {path.suffix} too.")


def check_not_source_file(path: Path, *sources: str | Path | None) -> None:
    """Raise InputError if `path` is one of `sources`: an export is never a full copy of its source."""
    if any(_is_same_file(path, source) for source in sources):
        raise InputError(f"{path.name} is the source data, so it was not overwritten. Choose another name.")


def _is_same_file(path: Path, other: str | Path | None) -> bool:
    """Return whether both are one file. As in `write_atomically`, `path` may be `absent/../name`."""
    try:
        return other is not None and path.resolve().samefile(other)
    except OSError, ValueError:  # One of the two does not exist.
        return False


@contextmanager
def write_atomically(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """Yield a temporary file that replaces `path` after it is flushed to disk.

    `private` sets mode 0600. Raise InputError if the file cannot be written.
    """
    target = path.resolve()  # Write through a link rather than over it.
    temporary_path = target.parent / f".{target.name[:40]}.{secrets.token_hex(4)}.tmp"
    try:
        if target.exists() and not target.is_file():
            raise InputError(f"Could not write {path.name}: it is not a regular file.")
        with temporary_path.open("xb") as file:
            if private:
                temporary_path.chmod(0o600)
            elif target.exists():
                if not os.access(target, os.W_OK):
                    raise InputError(f"Could not write {path.name}: the file is read-only.")
                shutil.copymode(target, temporary_path)
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary_path.replace(target)
    except OSError as error:
        raise InputError(f"Could not write {path.name}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            temporary_path.unlink()


def sanitize_file_stem(name: str) -> str:
    """Return `name` as a portable file stem of at most 80 characters."""
    return re.sub(r"[^\w -]+", " ", name).strip()[:80]
