"""The lifetime of an XlsxWriter workbook: its temporary files, its errors and the final rename."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

lazy import xlsxwriter
lazy from xlsxwriter.exceptions import XlsxWriterException

from logitgui.core.files import write_atomically
from logitgui.core.messages import InputError


class _UnclosableBuffer(io.BytesIO):
    """After a failure XlsxWriter abandons its ZipFile, whose finalizer still writes to this buffer."""

    def close(self) -> None:
        pass


@contextmanager
def create_workbook(path: Path) -> Iterator[Any]:
    """Yield an `xlsxwriter.Workbook`, and save it to `path` if the block succeeds.

    Raise InputError if it cannot be written. A failure leaves `path` unchanged and no temporary file.
    """
    archive = _UnclosableBuffer()  # In memory, so that `write_atomically` reports a full disk.
    try:
        with ExitStack() as stack:
            directory = stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
            options = {"constant_memory": True, "use_zip64": True, "tmpdir": directory}
            workbook = xlsxwriter.Workbook(archive, options)
            stack.callback(_close_row_files, workbook)
            yield workbook
            workbook.close()
    except (XlsxWriterException, OSError) as error:
        cause = error.__context__ if isinstance(error.__context__, OSError) else error
        if isinstance(cause, OSError):
            reason = f"its temporary files could not be written ({cause.strerror or cause})"
        else:
            reason = str(cause).rstrip(".")
        raise InputError(f"Could not write {path.name}: {reason}.") from error
    with write_atomically(path) as file:
        file.write(archive.getbuffer())


def _close_row_files(workbook: Any) -> None:
    """XlsxWriter leaves these open after a failure, and Windows cannot delete an open file."""
    for sheet in workbook.worksheets():
        for file in filter(None, (sheet.row_data_fh, sheet.fh)):
            with suppress(OSError):  # Flushing to a full disk fails again.
                file.close()
