"""The result of an export, and how it is saved."""

import filecmp
import zlib
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from logitgui.core.files import sanitize_file_stem, write_atomically
from logitgui.core.messages import InputError
from logitgui.data.table import CategoricalColumn, Table
from logitgui.data.writing import SheetRows, write_table, write_workbook


@dataclass(frozen=True)
class DataCopy:
    """Columns to save beside an export that cannot use the source file."""

    name: str
    table: Table

    @classmethod
    def from_table(cls, source_name: str, table: Table) -> DataCopy:
        """Create a copy named by a checksum of `table`, so different data never overwrites an
        earlier export.
        """
        digest = 0
        for column in table.columns:
            levels, cells = (
                (column.levels, column.codes)
                if isinstance(column, CategoricalColumn)
                else ((), column.values)
            )
            digest = zlib.crc32(cells.tobytes(), zlib.crc32(ascii((column.name, levels)).encode(), digest))
        return cls(
            f"{sanitize_file_stem(Path(source_name).stem).lstrip('- ') or 'data'}-{digest:08x}.csv", table
        )

    def save_to_directory(self, directory: Path) -> None:
        path = directory / self.name
        if not path.exists():
            write_table(self.table, path)
            return
        with TemporaryDirectory() as temporary_directory:
            write_table(self.table, Path(temporary_directory, self.name))
            if not filecmp.cmp(path, Path(temporary_directory, self.name), shallow=False):
                raise InputError(f"That folder already has another {self.name}. Move it, or save elsewhere.")


@dataclass(frozen=True)
class Export:
    text: str
    suffix: str
    note: str  # How to use it.
    data: DataCopy | None = None
    sheet: SheetRows | None = None  # Saved as a workbook instead of `text`.

    def save_file(self, path: Path) -> None:
        if self.data:
            self.data.save_to_directory(path.parent)
        if self.sheet:
            write_workbook(path, {"Model": self.sheet})
        else:
            with write_atomically(path) as file:
                file.write(self.text.encode(errors="surrogateescape"))  # A file's name may not be UTF-8.


def to_single_line(text: str) -> str:
    """Replace unprintable characters with spaces, so `text` cannot escape a comment or a cell."""
    return "".join(character if character.isprintable() else " " for character in text)
