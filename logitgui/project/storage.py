"""Save and open a .logit file. docs/development/file-format.md describes the format."""

import json
import tokenize
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from logitgui import __version__
from logitgui.core.invariants import check_invariant
from logitgui.core.messages import InputError
from logitgui.project.archive import read_bulk, read_manifest, write_archive
from logitgui.project.decoding import decode_record
from logitgui.project.encoding import Bulk, EncodedTree, encode_record
from logitgui.project.migrations import FORMAT_VERSION, complete_migration, migrate_manifest
from logitgui.project.paths import relativize_paths, resolve_paths
from logitgui.project.project import SavedProject

FORMAT = "logitgui project"

# Raised by the standard library and NumPy for corrupt data.
_CORRUPTION_ERRORS = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError),
    *(json.JSONDecodeError, UnicodeError, tokenize.TokenError, SyntaxError, TypeError, OverflowError),
)


def save_project(path: Path, saved: SavedProject) -> None:
    encoded = encode_project(saved, "data", {})
    relativize_paths(encoded.shared, path)
    write_archive(path, build_manifest(encoded), encoded.bulk)


def encode_project(saved: SavedProject, directory: str, previous_bulk: Mapping[str, Bulk]) -> EncodedTree:
    """Encode `saved`, and verify that the result decodes."""
    encoded = encode_record(saved, directory, previous_bulk)
    decode_record(SavedProject, encoded)  # A valid file must never be replaced by one that cannot be opened.
    return encoded


def build_manifest(encoded: EncodedTree) -> dict[str, Any]:
    header = {"format": FORMAT, "version": FORMAT_VERSION, "written_by": __version__}
    return header | {"content": encoded.tree, "shared": encoded.shared}


def load_project(path: Path, array_archives: Sequence[Path] = ()) -> SavedProject:
    """Load the project at `path`. `array_archives` are extra archives that hold some of its arrays."""
    with _translate_load_errors(path):
        if path.exists() and not path.is_file():
            raise InputError("it is not a regular file.")
        manifest = read_manifest(path)
        _check_manifest_header(manifest)
        migrate_manifest(manifest)
        resolve_paths(manifest["shared"], path)
        bulk = {
            name: value
            for archive_path in (path, *array_archives)
            for name, value in read_bulk(archive_path).items()
        }
        saved = decode_record(SavedProject, EncodedTree(manifest.get("content"), manifest["shared"], bulk))
        return complete_migration(saved, manifest["version"])


def _check_manifest_header(manifest: Any) -> None:
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise InputError("it is not a logitgui project.")
    version = manifest.get("version", 0)
    check_invariant(type(version) is int and version >= 1, "version must be a positive integer")
    if version > FORMAT_VERSION:
        writer = str(manifest.get("written_by"))[:20]
        raise InputError(f"it was saved by a newer logitgui ({writer}). This is {__version__}: update it.")
    check_invariant(isinstance(manifest.get("shared"), list), "shared must be a list")


@contextmanager
def _translate_load_errors(path: Path) -> Iterator[None]:
    try:
        yield
        return
    except InputError as error:
        cause = str(error)
    except FileNotFoundError:
        cause = "there is no such file."
    except OSError as error:
        cause = f"{(error.strerror or str(error)).lower()}."
    except _CORRUPTION_ERRORS:
        cause = "it is damaged or incomplete, or is not a logitgui project."
    except ValueError as error:
        cause = f"it is damaged ({str(error)[:300]})."
    raise InputError(f"Could not open {path.name}: {cause}")
