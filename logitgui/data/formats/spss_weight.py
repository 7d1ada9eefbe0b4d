"""Find the weight variable in an SPSS dictionary. pyreadstat does not report it."""

import struct
from collections.abc import Mapping
from typing import BinaryIO

_HEADER_BYTES = 176
_LAYOUT_OFFSET, _WEIGHT_OFFSET = 64, 76
_NUMERIC_WIDTH = 0


def find_weight_column(file: BinaryIO, column_types: Mapping[str, str]) -> str | None:
    """Return the name of the weight variable of a valid `file`, or None. `column_types` are readstat's."""
    file.seek(0)
    header = file.read(_HEADER_BYTES)
    byte_order = "<" if header[_LAYOUT_OFFSET] else ">"
    # Counted from 1 in variable records, of which a string has one for every 8 bytes.
    (record_count,) = struct.unpack_from(f"{byte_order}i", header, _WEIGHT_OFFSET)
    numeric_count, width = 0, None
    for _ in range(record_count):
        record_type, width, has_label, missing_count = struct.unpack(f"{byte_order}4i16x", file.read(32))
        if record_type != 2:
            return None
        if has_label:
            (label_bytes,) = struct.unpack(f"{byte_order}i", file.read(4))
            file.read(-(-label_bytes // 4) * 4)
        file.read(8 * abs(missing_count))
        numeric_count += width == _NUMERIC_WIDTH
    numeric_names = [name for name, column_type in column_types.items() if column_type != "string"]
    return numeric_names[numeric_count - 1] if width == _NUMERIC_WIDTH else None
