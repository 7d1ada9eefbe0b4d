"""Detect a text file's encoding and transcode it to UTF-8."""

import codecs
import io
import locale
import math
import sys
from collections.abc import Iterable
from functools import partial
from typing import BinaryIO

from charset_normalizer import from_bytes

from logitgui.core.formatting import quote_name
from logitgui.core.messages import InputError
from logitgui.core.progress import check_cancelled

# With all code pages allowed, the detector misreads short files.
_CANDIDATE_ENCODINGS = ["utf_8", "utf_16", locale.getencoding() if sys.platform == "win32" else "cp1252"]
_CHUNK_BYTES = 1 << 18


def detect_encoding(file: BinaryIO) -> str:
    """Detect the encoding from the first chunk of `file` that is not plain ASCII."""
    while (chunk := file.read(_CHUNK_BYTES)) and chunk.isascii():
        check_cancelled()
    if not chunk:
        return "utf_8"
    rest_of_line = b"" if b"\0" in chunk else file.readline(_CHUNK_BYTES)
    matches = from_bytes(chunk + rest_of_line, cp_isolation=_CANDIDATE_ENCODINGS, threshold=math.inf)
    if not matches:
        raise InputError("it is not text in UTF-8, UTF-16 or the Windows code page. Choose its encoding.")
    # The detector's ranking is tuned for prose, and reads UTF-8 euro signs as Windows text.
    return min((match.encoding for match in matches), key=lambda name: not name.startswith("utf"))


def normalize_encoding_name(encoding: str) -> str:
    """Return Python's canonical name for `encoding`. Raise InputError unless it is a text encoding."""
    try:
        "a".encode(encoding)  # Rejects non-text codecs, such as zip.
        return codecs.lookup(encoding).name.removesuffix("-sig")
    except LookupError:
        raise InputError(f"{quote_name(encoding)} is not an encoding. Try utf-8, utf-16 or cp1252.") from None


def create_utf8_buffer(chunks: Iterable[str], expected_bytes: int) -> BinaryIO:
    """Return an in-memory file of `chunks` as UTF-8, positioned at its start."""
    # Preallocate, because growing copies the buffer under the GIL. Unwritten capacity uses no memory.
    file = io.BytesIO(bytes(expected_bytes * 5 // 4))
    for chunk in chunks:
        check_cancelled()
        file.write(chunk.encode())
    file.truncate()
    file.seek(0)
    return file


def to_utf8(file: BinaryIO, encoding: str) -> BinaryIO:
    """Return `file` as UTF-8 with line-feed-terminated lines, positioned after any byte-order mark."""
    file.seek(0)
    start, size = file.read(_CHUNK_BYTES), file.seek(0, io.SEEK_END)
    file.seek(0)
    if encoding != "utf-8" or (b"\r" in start and b"\n" not in start):
        text = io.TextIOWrapper(file, encoding)
        try:
            file = create_utf8_buffer(iter(partial(text.read, _CHUNK_BYTES), ""), size)
        finally:
            text.detach()
    if file.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
        file.seek(0)
    return file
