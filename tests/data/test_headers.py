"""Headers of several rows, merged cells and other sheet structure."""

import zipfile
from datetime import time, timedelta

import openpyxl
import pytest

from logitgui.data.reading import read_file, read_prediction_file
from tests.data.reading_helpers import get_diagnostic_kinds, to_column_lists

ROWS = [(f"R{row}", ("north", "south", "west")[row % 3], ("No", "Yes")[row % 2]) for row in range(40)]
BODY = "".join(",".join(row) + "\n" for row in ROWS)
QUESTIONS = "Response ID,Where do you live?,Did you vote?\n"
LABELS = ("Response ID", "Where do you live?", "Did you vote?")
IMPORT_IDS = ",".join(f'"{{""ImportId"":""{name}""}}"' for name in "abc") + "\n"
NO_LABELS = ("", "", "")
HEADERS = {
    "placeholders": ("id,Where?,Vote?\n,Response,Response\n", ("id", "Where?", "Vote?"), NO_LABELS),
    "questions": ("id,Q1,Q2\n" + QUESTIONS, ("id", "Q1", "Q2"), LABELS),
    "questions and JSON": ("id,Q1,Q2\n" + QUESTIONS + IMPORT_IDS, ("id", "Q1", "Q2"), LABELS),
    "types and roles": ("id,Q1,Q2\nstring,d,No Yes\nmeta,,class\n", ("id", "Q1", "Q2"), NO_LABELS),
    "dashes": ("id,Q1,Q2\n-,-,\n", ("id", "Q1", "Q2"), NO_LABELS),
    "types and no roles": ("id,Q1,Q2\ns,d,d\n,,\n", ("id", "Q1", "Q2"), NO_LABELS),
    "group": (
        "id,About you,\n,home,vote\n",
        ("id", "home", "vote"),
        ("", "About you: home", "About you: vote"),
    ),
    "repeated subheadings": ("id,Before,After\n,state,state\n", None, None),
    "title and group": (
        "Survey\n\nid,You,\n,home,vote\n",
        ("id", "home", "vote"),
        ("", "You: home", "You: vote"),
    ),
}


@pytest.mark.parametrize(("header", "names", "labels"), HEADERS.values(), ids=HEADERS)
def test_header_rows_are_not_cases(read_content, header, names, labels):
    dataset = read_content(header + BODY)
    assert list(zip(*to_column_lists(dataset).values(), strict=True)) == ROWS
    if names:
        assert dataset.table.names == names
        assert tuple(column.label for column in dataset.table.columns) == labels


@pytest.mark.parametrize("name", ["placeholders", "questions and JSON", "group"])
def test_a_file_to_score_can_have_the_same_header(read_content, tmp_path, name):
    training = read_content(HEADERS[name][0] + BODY)
    (path := tmp_path / "new.csv").write_text(HEADERS[name][0] + BODY)
    assert to_column_lists(read_prediction_file(path, training)) == to_column_lists(training)


@pytest.mark.parametrize("first_row", ["R99,far east,Yes\n", "R99,,\n", "c,d,No\n"])
def test_an_unusual_first_case_is_kept(read_content, first_row):
    assert read_content("id,home,vote\n" + first_row + BODY).table.row_count == len(ROWS) + 1


def save_sheet(path, rows, merged=(), hidden_rows=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell_range in merged:
        book.active.merge_cells(cell_range)
    for row in hidden_rows:
        book.active.row_dimensions[row].hidden = True
    book.save(path)
    return path


@pytest.mark.parametrize("margin", [0, 1])
def test_merged_headings_and_cells(tmp_path, margin):
    rows = [["site", "Before", None, "After", None, None], [None, "bp", "hr", "bp", "hr", "y"]]
    rows += [
        ["ab"[row // 3] if row % 3 == 0 else None, 120 + row, 60, 110, 70 + row, row % 2] for row in range(6)
    ]
    merged = ["A1:A2", "B1:C1", "D1:E1", "A3:A5", "A6:A8"]
    merged = [text.translate({code: code + margin for code in b"ABCDE"}) for text in merged]
    dataset = read_file(save_sheet(tmp_path / "a.xlsx", [[None] * margin + row for row in rows], merged))
    assert dataset.table.names == ("site", "Before bp", "Before hr", "After bp", "After hr", "y")
    assert to_column_lists(dataset)["site"] == list("aaabbb")
    assert dataset.table["y"].label == ""


def test_merged_and_hidden_rows_in_ods(tmp_path):
    def format_cell(text, attributes=""):
        attributes += ' office:value-type="string"'
        return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"

    rows = [
        ">" + format_cell("site") + format_cell("y"),
        ">" + format_cell("a", 'table:number-rows-spanned="2"') + format_cell(1),
        ' table:visibility="collapse"><table:covered-table-cell/>' + format_cell(0),
        ">" + format_cell("b") + format_cell(1),
    ]
    prefixes = ("office", "table", "text")
    namespaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in prefixes
    )
    table = "".join(f"<table:table-row{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {namespaces}><table:table table:name="S">{table}</table:table>'
            "</office:document-content>",
        )
    dataset = read_file(tmp_path / "a.ods")
    assert to_column_lists(dataset)["site"] == ["a", "a", "b"]
    assert get_diagnostic_kinds(dataset) == ["hidden-rows"]


def test_hidden_rows_formulas_errors_and_times(tmp_path):
    rows = [["x", "z", "lap"], [1, "=A2*2", time(0, 1, 5)], ["#FIELD!", 4, timedelta(hours=26)], [3, 6, None]]
    dataset = read_file(save_sheet(tmp_path / "a.xlsx", rows, hidden_rows=[3]))
    assert to_column_lists(dataset) == {"x": [1, None, 3], "z": [None, 4, 6], "lap": [65, 26 * 3600, None]}
    assert get_diagnostic_kinds(dataset) == ["hidden-rows", "formulas-not-calculated", "durations"]


def test_a_workbook_needs_no_xl_directory(tmp_path):
    path = save_sheet(tmp_path / "a.xlsx", [["g", "y"], ["a", 1], [None, 0]], ["A2:A3"])
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as target:
        for name in source.namelist():
            target.writestr(name.removeprefix("xl/"), source.read(name).replace(b"xl/", b""))
    assert to_column_lists(read_file(tmp_path / "b.xlsx")) == {"g": ["a", "a"], "y": [1, 0]}
