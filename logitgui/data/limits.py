"""Input size limits. A file that exceeds one is rejected before it is parsed."""

from logitgui.core.messages import InputError

GIGABYTE = 10**9
MAX_FILE_BYTES = 8 * GIGABYTE
MAX_UNPACKED_BYTES = 2 * GIGABYTE
MAX_COLUMNS = 20_000
MAX_CELLS = 1_000_000_000
MAX_SHEET_CELLS = 100_000_000  # The workbook library's own limit.


def check_bytes(size: int, max_bytes: int, subject: str = "it is") -> None:
    """Raise InputError, beginning with `subject`, if `size` exceeds `max_bytes`."""
    if size > max_bytes:
        raise InputError(
            f"{subject} {size / GIGABYTE:,.1f} GB, and the limit is {max_bytes / GIGABYTE:g} GB. "
            "Save only the rows and columns that you need."
        )


def check_shape(row_count: int, column_count: int) -> None:
    """Raise InputError if the shape exceeds MAX_COLUMNS or MAX_CELLS."""
    if column_count > MAX_COLUMNS:
        raise InputError(
            f"it has {column_count:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Save only the columns that you need."
        )
    if row_count * column_count > MAX_CELLS:
        raise InputError(
            f"it spans {row_count:,} rows by {column_count:,} columns, and the limit is {MAX_CELLS:,} cells. "
            "Save only the rows and columns that you need."
        )
