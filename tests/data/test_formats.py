"""Workbooks, statistical packages' files and Parquet."""

import sys
import zipfile
from datetime import date, datetime
from pathlib import Path

import openpyxl
import pandas as pd
import pyreadstat
import pytest

from logitgui.core.messages import InputError
from logitgui.core.progress import Progress, TaskCancelledError
from logitgui.data.dataset import ReadOptions, check_unambiguous
from logitgui.data.reading import read_file
from logitgui.data.usable import get_unusable_reason
from tests.data.reading_helpers import get_diagnostic_kinds, to_column_lists

FRAME = pd.DataFrame(
    {"x": [1.5, None, 3.0], "g": ["b", "a", "b"], "day": [date(2024, 1, 31), date(1960, 2, 1), None]}
)
TABLE = {"x": [1.5, None, 3], "g": ["b", "a", "b"], "day": ["2024-01-31", "1960-02-01", None]}
WRITERS = {
    "sav": pyreadstat.write_sav,
    "dta": pyreadstat.write_dta,
    "xpt": pyreadstat.write_xport,
    "parquet": lambda frame, path: frame.to_parquet(path),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
}


@pytest.fixture(params=WRITERS)
def saved_path(request, tmp_path):
    path = tmp_path / f"data.{request.param}"
    WRITERS[request.param](FRAME, path)
    return path


def create_workbook(path, hidden=(), **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
    del book["Sheet"]
    book.save(path)
    return path


def test_every_format_gives_the_same_table(saved_path):
    dataset = read_file(saved_path)
    assert (to_column_lists(dataset), dataset.diagnostics) == (TABLE, ())


def test_a_mislabelled_file_is_read_by_its_content(saved_path):
    dataset = read_file(saved_path.rename(saved_path.with_suffix(".csv")))
    assert (to_column_lists(dataset), get_diagnostic_kinds(dataset)) == (TABLE, ["mislabelled"])


def test_a_truncated_file_is_rejected(saved_path):
    saved_path.write_bytes(saved_path.read_bytes()[: saved_path.stat().st_size - 90])
    with pytest.raises(InputError, match="truncated"):
        read_file(saved_path)


def test_reading_can_be_cancelled(saved_path):
    with pytest.raises(TaskCancelledError):
        Progress(cancelled=True).run_task(lambda: read_file(saved_path))


@pytest.mark.parametrize("suffix", ["xlsx", "sav", "dta", "sas7bdat", "parquet"])
def test_plain_text_with_a_data_suffix_is_rejected(tmp_path, suffix):
    (path := tmp_path / f"data.{suffix}").write_text("Please sign in to download this file.\nThank you\n")
    with pytest.raises(InputError, match=r"not (a workbook|\w+ data)"):
        read_file(path)


def test_a_locked_file_is_reported(saved_path, monkeypatch):
    def raise_permission_error(*_):
        raise PermissionError

    monkeypatch.setattr(Path, "open", raise_permission_error)
    with pytest.raises(InputError, match="locked by another program"):
        read_file(saved_path)


def test_sheet_cells_use_the_same_column_conversion(tmp_path):
    rows = [
        [],
        [None, "Trial 4"],
        [None, "ratio", "zip", "ok", 2024, "seen"],
        [None, 1.5, "007", True, 1, datetime(2024, 1, 2, 6)],
        [None, "#DIV/0!", 7, False, 2, "2024-01-03"],
        [None, " 2.5", 12, "true", "n/a", None],
        [None, 3, 12, True, 4, None],
        [None, "Total", None, None, 7],
    ]
    dataset = read_file(create_workbook(tmp_path / "a.xlsx", Data=rows))
    assert to_column_lists(dataset) == {
        "ratio": [1.5, None, 2.5, 3],
        "zip": ["007", "007", "12", "12"],
        "ok": ["TRUE", "FALSE", "TRUE", "TRUE"],
        "2024": [1, 2, None, 4],
        "seen": ["2024-01-02 06:00:00", "2024-01-03", None, None],
    }
    assert dataset.detected.header_row == 3


def test_the_first_visible_table_is_read_and_another_can_be_selected(tmp_path):
    tables = {name: [["x", "y"], [n, 0]] for n, name in enumerate(["Old", "Main", "More"])}
    path = create_workbook(tmp_path / "a.xlsx", hidden=["Old"], Cover=[["Read me"]], **tables)
    assert read_file(path).detected.sheet == "Main"
    assert to_column_lists(read_file(path, ReadOptions(sheet="Old")))["x"] == [0]
    with pytest.raises(InputError, match=r"no sheet named “Nope”.*“More”"):
        read_file(path, ReadOptions(sheet="Nope"))


def create_ods(path, manifest=""):
    namespace = "urn:oasis:names:tc:opendocument:xmlns"
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    number = '<table:table-cell office:value-type="float" office:value="{}"/>'.format
    rows = [text("x") + text("g"), number(1.5) + text("a"), number(2) + text("b")]
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        entry = f"<manifest:file-entry>{manifest}</manifest:file-entry>"
        archive.writestr(
            "META-INF/manifest.xml",
            f"<manifest:manifest xmlns:manifest='{namespace}:manifest:1.0'>{entry}</manifest:manifest>",
        )
        archive.writestr(
            "content.xml",
            f'<office:document-content xmlns:office="{namespace}:office:1.0" '
            f'xmlns:table="{namespace}:table:1.0" '
            f'xmlns:text="{namespace}:text:1.0"><office:body><office:spreadsheet><table:table table:name="S">'
            + "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
            + "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return path


def test_an_ods_workbook_is_read(tmp_path):
    assert to_column_lists(read_file(create_ods(tmp_path / "a.ods"))) == {"x": [1.5, 2], "g": ["a", "b"]}


def test_an_xls_workbook_is_read():
    assert to_column_lists(read_file(Path(__file__).with_name("files") / "small.xls")) == TABLE


def test_password_protection_is_reported(tmp_path):
    with pytest.raises(InputError, match="protected by a password"):
        read_file(Path(__file__).with_name("files") / "password.xlsx")
    with pytest.raises(InputError, match="protected by a password"):
        read_file(create_ods(tmp_path / "a.ods", "<manifest:encryption-data></manifest:encryption-data>"))


@pytest.mark.parametrize("limit", ["reading.MAX_FILE_BYTES", "formats.workbook.MAX_UNPACKED_BYTES"])
def test_a_size_over_the_limit_is_rejected(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(f"logitgui.data.{limit}", 1000)
    with pytest.raises(InputError, match="the limit is"):
        read_file(create_workbook(tmp_path / "a.xlsx", Data=[["x"], [1]]))


def test_a_distant_cell_is_rejected_before_memory_is_allocated(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "x", 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="stray cell"):
        read_file(tmp_path / "a.xlsx")


def test_spss_labels_and_missing_codes(tmp_path):
    frame = pd.DataFrame(
        {"age": [30, 99, 41, 52], "vote": [2, 1, 9, 1], "scale": [1, 3, 4, 5], "pay": [5, 6, 7, -1]}
    )
    labels = {
        "age": {99: "Refused"},
        "vote": {1: "Yes", 2: "No", 3: "Spoilt", 9: "Refused"},
        "scale": {1: "Low", 5: "High"},
        "pay": {-1: "Don't know"},
    }
    path = tmp_path / "a.sav"
    pyreadstat.write_sav(frame, path, variable_value_labels=labels, missing_ranges={"age": [99], "vote": [9]})
    dataset = read_file(path)
    assert to_column_lists(dataset) == {
        "age": [30, None, 41, 52],
        "vote": ["No", "Yes", None, "Yes"],
        "scale": [1, 3, 4, 5],
        "pay": [5, 6, 7, -1],
    }
    assert dataset.table["vote"].levels == ("Yes", "No")
    with pytest.raises(InputError, match="Don't know"):
        check_unambiguous(dataset, ["pay"])
    assert to_column_lists(read_file(path, ReadOptions(as_numbers=("vote",))))["vote"] == [2, 1, None, 1]


def test_stata_labels_and_lettered_missing_codes(tmp_path):
    frame = pd.DataFrame({"vote": [2, 1, "a"]})
    labels = {"vote": {1: "Yes", 2: "No", "a": "Refused"}}
    pyreadstat.write_dta(
        frame, tmp_path / "a.dta", variable_value_labels=labels, missing_user_values={"vote": ["a"]}
    )
    assert to_column_lists(read_file(tmp_path / "a.dta")) == {"vote": ["No", "Yes", None]}


def test_parquet_keeps_the_order_of_categories(tmp_path):
    sizes = pd.Categorical(["large", "small", None], ["small", "mid", "large"])
    pd.DataFrame({"size": sizes, "ok": [True, False, True]}).to_parquet(tmp_path / "a.parquet")
    dataset = read_file(tmp_path / "a.parquet")
    assert to_column_lists(dataset) == {"size": ["large", "small", None], "ok": ["TRUE", "FALSE", "TRUE"]}
    assert dataset.table["size"].levels == ("small", "large")


def test_a_pandas_index_in_parquet_is_an_identifier(tmp_path):
    pd.DataFrame({"x": [1.5, 2, 3, 4]}, index=[7, 2, 9, 4]).to_parquet(tmp_path / "a.parquet")
    assert get_unusable_reason(read_file(tmp_path / "a.parquet").table["Row names"]) == "an identifier"


def test_the_parquet_extra_is_named_when_absent(tmp_path, monkeypatch):
    FRAME.to_parquet(tmp_path / "a.parquet")
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    monkeypatch.delitem(sys.modules, "logitgui.data.formats.parquet", raising=False)
    with pytest.raises(InputError, match="optional pyarrow"):
        read_file(tmp_path / "a.parquet")
