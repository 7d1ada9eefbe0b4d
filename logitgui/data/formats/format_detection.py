"""Detect a file's format from its first bytes, because extensions are often wrong."""

import re
from pathlib import Path

from logitgui.core.messages import InputError
from logitgui.data.dataset import SUFFIXES, FileFormat

SAS_TRANSPORT = b"HEADER RECORD*******LIB"
ZIP = b"PK\x03\x04"
_SIGNATURES = {
    ZIP: FileFormat.WORKBOOK,
    b"\xd0\xcf\x11\xe0": FileFormat.WORKBOOK,
    b"$FL2": FileFormat.SPSS,
    b"$FL3": FileFormat.SPSS,
    b"<stata_dta>": FileFormat.STATA,
    bytes(12) + b"\xc2\xea\x81\x60": FileFormat.SAS,
    SAS_TRANSPORT: FileFormat.SAS,
    b"PAR1\x15": FileFormat.PARQUET,
}
_SAVE_AS = "Open it in the program that made it, and save it as CSV or xlsx."
_UNSUPPORTED_SIGNATURES = {
    rb"%PDF": f"it is a PDF document, not a table. {_SAVE_AS}",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "it is an image, not a table.",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "it is compressed. Unpack it first.",
    rb"SQLite format": "it is a database. Export the table as CSV.",
    rb".{36}ENCRYPTEDSAV": "it is protected by a password. Save a copy without one.",
    rb"(\xef\xbb\xbf)?\s*<(?i:!doctype|html|\?xml|table|meta|head)": f"it is a web page or XML. {_SAVE_AS}",
    rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"': f"it is JSON, not a table. {_SAVE_AS}",
    rb"\{\\rtf": f"it is a rich-text document, not a table. {_SAVE_AS}",
}


def get_suffix_format(path: Path) -> FileFormat | None:
    """Return the format that the extension of `path` implies, or None."""
    suffix = path.suffix.lower()
    return next((file_format for file_format, suffixes in SUFFIXES.items() if suffix in suffixes), None)


def detect_file_format(path: Path, head: bytes) -> FileFormat:
    """Return the format of `path` from `head`, its first bytes. Raise InputError if it is unsupported."""
    if not head:
        raise InputError("it is empty.")
    for signature, file_format in _SIGNATURES.items():
        if head.startswith(signature):
            return file_format
    for pattern, reason in _UNSUPPORTED_SIGNATURES.items():
        if re.match(pattern, head, re.DOTALL):
            raise InputError(reason)
    # Older Stata files have no signature. Text is often exported under the name .xls.
    suffix_format = get_suffix_format(path)
    return FileFormat.TEXT if suffix_format in (None, FileFormat.WORKBOOK) else suffix_format
