import csv
import io
import shutil
import subprocess

import openpyxl
import pytest

from logitgui.core.formatting import format_count, format_p_value, format_percent
from logitgui.report.content import ColumnHeading, TextTable, build_number_cell
from logitgui.report.tables import format_tsv, render_clipboard_html, render_html_table

TABLE = TextTable(
    "Mixed",
    [ColumnHeading("=Name", numeric=False), ColumnHeading("2024")],
    [
        ("007", build_number_cell(-0.123456)),
        ("=1+1", build_number_cell(1234567, format_count)),
        ("R&D <b>", build_number_cell(0.6931, format_percent)),
        ('a\t"b"', build_number_cell(3e-9)),
        ("1-2", build_number_cell(1e-5, format_p_value)),
        ("größe", "9/1"),
        ("TRUE", "-2.5"),
    ],
    bold_rows=frozenset({1}),
)


def test_plain_text_has_bare_numbers_and_no_formulas():
    assert list(csv.reader(io.StringIO(format_tsv(TABLE)), delimiter="\t")) == [
        ["'=Name", "2024"],
        ["007", "-0.123"],
        ["'=1+1", "1234567"],
        ["R&D <b>", "69.3%"],
        ['a\t"b"', "3.00e-9"],
        ["1-2", "< 0.001"],
        ["größe", "9/1"],
        ["TRUE", "-2.5"],
    ]


def test_what_a_user_wrote_is_copied_as_written():
    table = TextTable("", [ColumnHeading("Price")], [("1,91",), ("1,952",), ("007",)])
    assert format_tsv(table).split() == ["Price", "1,91", "1,952", "007"]
    assert "x:num" not in render_clipboard_html(table)


def test_html_to_read_is_as_on_screen():
    text = render_html_table(TABLE)
    assert '<td align="right">−0.123</td>' in text
    assert "<b>1,234,567</b>" in text
    assert "R&amp;D &lt;b&gt;" in text


def test_html_to_paste_gives_excel_each_type():
    cells = {
        cell.partition(">")[2].partition("<")[0]: cell
        for cell in render_clipboard_html(TABLE).split("<td")[1:]
    }
    assert 'x:num="-0.123456"' in cells["-0.123"]
    assert 'x:num="-2.5"' in cells["-2.5"]
    assert all("mso-number-format:'\\@'" in cells[text] for text in ("007", "1-2", "9/1", "&lt; 0.001"))


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_a_real_spreadsheet_takes_numbers_as_numbers_and_text_as_text(tmp_path):
    (tmp_path / "copied.html").write_text(render_clipboard_html(TABLE), encoding="utf-8")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    import_arguments = ["--infilter=HTML (StarCalc)", "--convert-to", "xlsx", "copied.html"]
    subprocess.run(
        ["soffice", profile, "--headless", *import_arguments], cwd=tmp_path, capture_output=True, check=True
    )
    sheet = openpyxl.load_workbook(tmp_path / "copied.xlsx").active
    names, values = zip(*sheet.values, strict=True)
    assert names == ("=Name", "007", "=1+1", "R&D <b>", 'a "b"', "1-2", "größe", "TRUE")
    assert values == ("2024", -0.123456, 1234567, 0.6931, 3e-9, "< 0.001", "9/1", -2.5)
    assert {cell.data_type for cell in sheet["A"]} == {"s"}
