"""The project's zip archive: a JSON manifest, NumPy arrays, and long texts as JSON Lines."""

import io
import json
import math
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from logitgui.core.files import write_atomically
from logitgui.core.invariants import check_invariant
from logitgui.core.messages import InputError
from logitgui.core.progress import check_cancelled, iterate_with_progress
from logitgui.data.limits import GIGABYTE, MAX_FILE_BYTES, check_bytes
from logitgui.project.encoding import Bulk

MANIFEST = "project.json"
MAX_ARCHIVE_BYTES = 2 * MAX_FILE_BYTES
MAX_MANIFEST_BYTES = GIGABYTE // 10
# Projects are stored uncompressed. A re-zipped one may reach this ratio; a zip bomb exceeds it.
_MAX_COMPRESSION_RATIO = 50
_RATIO_EXEMPT_BYTES = GIGABYTE // 50

# A call into `json` holds the GIL, which blocks the UI thread, so lines are kept short.
_TEXTS_PER_LINE = 5_000
_CHARACTERS_PER_LINE = 500_000
_BYTES_PER_BLOCK = 1 << 20


def write_archive(path: Path, manifest: object, bulk: Mapping[str, Bulk], *, private: bool = False) -> None:
    """Write `manifest` and `bulk` atomically, without compression, which is slow and saves little space."""
    with write_atomically(path, private=private) as file:
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(MANIFEST, json.dumps(manifest, indent=1, allow_nan=False))
            for name, value in iterate_with_progress(list(bulk.items())):
                with archive.open(name, "w", force_zip64=True) as member:
                    if isinstance(value, np.ndarray):
                        _write_array(member, value)
                    else:
                        _write_texts(member, value)
        try:
            _check_size(archive, file.tell())
        except InputError as error:
            raise InputError(f"Could not write {path.name}: {error}") from None


def read_manifest(path: Path) -> Any:
    with _open_archive(path) as archive:
        if MANIFEST not in archive.namelist():
            return None
        with archive.open(MANIFEST) as member:
            # Without a length, zipfile fully inflates a member with a false size before truncating it.
            return json.loads(member.read(archive.getinfo(MANIFEST).file_size))


def read_bulk(path: Path) -> dict[str, Bulk]:
    """Read the arrays and texts under data/, ignoring other members such as those a file manager adds."""
    bulk: dict[str, Bulk] = {}
    with _open_archive(path) as archive:
        entries = [entry for entry in archive.infolist() if entry.filename.startswith("data/")]
        for entry in iterate_with_progress(entries):
            with archive.open(entry) as member:
                if entry.filename.endswith(".npy"):
                    bulk[entry.filename] = _read_array(member, entry)
                elif entry.filename.endswith(".jsonl"):
                    bulk[entry.filename] = _read_texts(member, entry)
    return bulk


@contextmanager
def _open_archive(path: Path) -> Iterator[zipfile.ZipFile]:
    size = path.stat().st_size
    check_bytes(size, MAX_ARCHIVE_BYTES)
    with zipfile.ZipFile(path) as archive:
        _check_size(archive, size)
        methods = {entry.compress_type for entry in archive.infolist()}
        unsupported = sorted(methods - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED})
        check_invariant(not unsupported, f"compression methods {unsupported} are not supported")
        yield archive


def _check_size(archive: zipfile.ZipFile, packed_bytes: int) -> None:
    unpacked_bytes = sum(entry.file_size for entry in archive.infolist())
    check_bytes(unpacked_bytes, MAX_ARCHIVE_BYTES, "its content is")
    if unpacked_bytes > _RATIO_EXEMPT_BYTES + _MAX_COMPRESSION_RATIO * packed_bytes:
        ratio = unpacked_bytes // packed_bytes
        raise InputError(
            f"it would unpack to {ratio:,} times its size; the limit is {_MAX_COMPRESSION_RATIO}."
        )
    manifest_bytes = sum(entry.file_size for entry in archive.infolist() if entry.filename == MANIFEST)
    check_bytes(manifest_bytes, MAX_MANIFEST_BYTES, "its settings take")


def _write_array(member: IO[bytes], array: NDArray[Any]) -> None:
    """Write `array` in .npy format. `npy.write_array` would copy each block while holding the GIL."""
    array = np.ascontiguousarray(array)
    npy.write_array_header_1_0(member, npy.header_data_from_array_1_0(array))
    member.write(array.reshape(-1).view(np.uint8).data)


def _read_array(member: IO[bytes], entry: zipfile.ZipInfo) -> NDArray[Any]:
    """Read a .npy member after validating its size. `npy.read_array` would allocate any declared shape."""
    npy.read_magic(member)
    shape, is_fortran, dtype = npy.read_array_header_1_0(member)
    check_invariant(dtype.kind in "fib", f"{entry.filename} has the unsupported dtype {dtype}")
    size = math.prod(shape) * dtype.itemsize
    stored_size = entry.file_size - member.tell()
    check_invariant(size == stored_size, f"{entry.filename} does not match its declared shape {shape}")
    content = np.empty(size, np.uint8)
    for start in range(0, size, _BYTES_PER_BLOCK):
        check_cancelled()
        content.data[start : start + _BYTES_PER_BLOCK] = member.read(_BYTES_PER_BLOCK)
    return content.view(dtype).reshape(shape, order="F" if is_fortran else "C")


def _write_texts(member: IO[bytes], texts: str | tuple[str, ...]) -> None:
    step = _CHARACTERS_PER_LINE if isinstance(texts, str) else _TEXTS_PER_LINE
    for start in range(0, len(texts), step):
        member.write(json.dumps(texts[start : start + step]).encode() + b"\n")


def _read_texts(member: IO[bytes], entry: zipfile.ZipInfo) -> str | tuple[str, ...]:
    chunks = [json.loads(line) for line in io.TextIOWrapper(member, "utf-8")]
    if all(isinstance(chunk, str) for chunk in chunks):
        return "".join(chunks)
    are_texts = all(isinstance(chunk, list) and set(map(type, chunk)) <= {str} for chunk in chunks)
    check_invariant(are_texts, f"{entry.filename} should hold only text")
    return tuple(text for chunk in chunks for text in chunk)
