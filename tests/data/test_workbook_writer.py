"""A workbook is written completely, or InputError is raised and no file changes."""

import errno
import tempfile
import zipfile

import openpyxl
import pytest
from xlsxwriter.packager import Packager
from xlsxwriter.worksheet import Worksheet

from logitgui.core.messages import InputError
from logitgui.data.writing import write_workbook


@pytest.fixture
def path(tmp_path, monkeypatch):
    """An existing output file. Afterwards it must be the only file, temporary ones included."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (path := tmp_path / "out.xlsx").write_text("old")
    yield path
    assert list(tmp_path.iterdir()) == [path]


def test_the_longest_cell_is_written_whole(path):
    write_workbook(path, {"Data": [["text"], ["a" * 32_767]]})
    assert openpyxl.load_workbook(path).active["A2"].value == "a" * 32_767


@pytest.mark.parametrize(
    ("row", "message"),
    [([1, "a" * 32_768], "row 2, column 2"), (["😀" * 16_384], "32,767"), ([1] * 16_385, "16,384")],
)
def test_content_over_a_limit_is_rejected(path, row, message):
    with pytest.raises(InputError, match=message):
        write_workbook(path, {"Data": [["text"], row]})
    assert path.read_text() == "old"


@pytest.mark.parametrize(
    ("owner", "method"), [(Worksheet, "_write_single_row"), (Packager, "_write_styles_file")]
)
def test_a_full_temporary_directory_is_an_input_error(path, monkeypatch, owner, method):
    def raise_disk_full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(owner, method, raise_disk_full)
    with pytest.raises(InputError, match=r"out\.xlsx.*No space left"):
        write_workbook(path, {"Data": [["x"], [1], [2]]})
    assert path.read_text() == "old"


def test_a_sheet_over_the_zip_limit_uses_zip64(path, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 1000)
    rows = [("x",), *((number,) for number in range(200))]
    write_workbook(path, {"Data": rows})
    assert list(openpyxl.load_workbook(path).active.values) == rows
