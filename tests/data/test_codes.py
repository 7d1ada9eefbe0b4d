"""Identifiers and codes keep every digit, and saved levels read back unchanged."""

import csv
from decimal import Decimal

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

from logitgui.data.dataset import ReadOptions
from logitgui.data.level_matching import match_levels
from logitgui.data.reading import read_file, read_pasted_cells, read_prediction_file
from logitgui.data.table import CategoricalColumn, NumericColumn, Table
from logitgui.data.usable import IDENTIFIER, get_unusable_reason
from logitgui.data.writing import write_table
from tests.data.reading_helpers import force_block_reading, get_diagnostic_kinds

COLUMNS = {
    "16 digits": [str(4000123412345000 + offset) for offset in range(5)],
    "around 2**53": [str(2**53 + offset) for offset in range(-2, 3)],
    "19 digits": [str(1234567890123456789 + offset) for offset in range(5)],
    "25 digits": [str(10**24 + offset) for offset in range(5)],
    "long after short": [*map(str, range(1, 260)), "", "-1234567890123456789", "1234567890123456788"],
    "versions": ["1.1", "1.9", "1.10", "2", "2.0", ""],
    "sorted versions": ["1.1"] * 250 + ["1.10"],
    "fixed decimals": ["1.10", "2.25", "3.00", "-0.50"],
    "phone numbers": ["+4915112345678", "+4915112345679", "+12025550100"],
    "exponent-like": ["12E3", "1200", "13E3"],
}
FORMULA_LEVELS = ("-ve", "+/-", "=1+1", "@x", "'-ve", "''=a", "'tis", "-", "<r>a</r>", "_x0041_")


def format_csv(cells):
    return "code,group\n" + "".join(f"{cell},{'ab'[row % 2]}\n" for row, cell in enumerate(cells))


def get_texts(column):
    return [column.get_text(row) for row in range(len(column))]


@pytest.mark.parametrize("cells", COLUMNS.values(), ids=COLUMNS)
def test_codes_are_shown_and_saved_as_written(read_content, tmp_path, cells):
    table = read_content(format_csv(cells)).table
    assert get_texts(table["code"]) == cells
    assert get_texts(read_pasted_cells(format_csv(cells).replace(",", "\t")).table["code"]) == cells
    write_table(table, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8-sig") == format_csv(cells)


@pytest.mark.parametrize("name", [name for name in COLUMNS if name != "fixed decimals"])
def test_codes_are_text_cells_in_a_workbook(read_content, tmp_path, name):
    write_table(read_content(format_csv(COLUMNS[name])).table, tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [cell.value or "" for cell in sheet["A"][1:]] == COLUMNS[name]
    assert get_texts(read_file(tmp_path / "out.xlsx").table["code"]) == COLUMNS[name]


MEASUREMENTS = [f"{1 + row / 64:.6f}".rstrip("0") + "1" for row in range(300)]
LATE_CELLS = {
    "zero after fractions": [*MEASUREMENTS, "1.1", "1.10", "", "-0.500", "2.0", "2"],
    "zero after integers": [*map(str, range(300)), "1.10", "1.1", "10"],
    "other widths after fixed": [*(f"{row / 4:.2f}" for row in range(300)), "1.5", "1.500", "3", "1.125"],
    "whole after fractions": [*MEASUREMENTS, "2.0"],
    "code after integers": [*map(str, range(300)), "007"],
    "code after digits": [*"0123456789" * 25, "007"],
    "code after fractions": [*MEASUREMENTS, "007", "-01.5", "12E3"],
    "exponent after integers": [*map(str, range(300)), "12e3", "12000"],
    "phone after integers": [*map(str, range(300)), "+4915112345678"],
    "words after fixed": [*(f"{row % 3 / 2:.2f}" for row in range(300)), *(f"w{row}" for row in range(200))],
}
ROW_FORMATS = {
    "plain": "{group},{cell},2.50\n",
    "crlf": "{group},2.50,{cell}\r\n",
    "quoted separator": '"{group}, 1.0","{cell}",2.50\n',
    "lone quote": '{group} 5",{cell},"a,b"\n',
    "multiline cell": '"{group}\nb",{cell},2.50\n',
    "decimal comma": "{group};{comma_cell};2,50\n",
    "aligned": '  {group}   "{cell}"  2.50\n',
}


@pytest.mark.parametrize("block_bytes", [700, 1 << 20])
@pytest.mark.parametrize("row_format", ROW_FORMATS.values(), ids=ROW_FORMATS)
@pytest.mark.parametrize("cells", LATE_CELLS.values(), ids=LATE_CELLS)
def test_late_digits_read_as_in_a_small_file(tmp_path, monkeypatch, cells, row_format, block_bytes):
    header = row_format.format(group="g", cell="code", comma_cell="code")
    header = header.replace("2.50", "x").replace("2,50", "x")
    rows = [row_format.format(group="a", cell=cell, comma_cell=cell.replace(".", ",")) for cell in cells]
    (path := tmp_path / "data.csv").write_text("".join([header, *rows]).rstrip(), newline="")
    small = read_file(path).table["code"]
    force_block_reading(monkeypatch, block_bytes)
    monkeypatch.setattr("logitgui.data.formats.lost_digits.SCAN_BYTES", 256)
    large = read_file(path).table["code"]
    assert [text.replace(",", ".") for text in get_texts(large)] == cells
    assert large.categorical.levels == small.categorical.levels
    assert get_texts(large.categorical) == get_texts(small.categorical)


@pytest.mark.parametrize("name", ["fixed decimals", "whole after fractions"])
def test_uniform_padding_stores_no_text(read_content, name):
    assert read_content(format_csv((COLUMNS | LATE_CELLS)[name])).table["code"].verbatim is None


def test_padded_measurements_stay_numeric_in_a_workbook(read_content, tmp_path):
    write_table(read_content(format_csv(["1.10", "2.5", "3"])).table, tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"][1:]
    assert [(cell.value, cell.number_format) for cell in cells] == [(1.1, "0.00"), (2.5, "0.0"), (3, "0")]


def test_parquet_integers_and_decimals_keep_their_digits(tmp_path):
    columns = {
        "id": pa.array([2**63 - 1, None, 2**63 - 2]),
        "price": [Decimal("1.10"), Decimal("0.07"), None],
    }
    parquet.write_table(pa.table(columns), tmp_path / "data.parquet")
    table = read_file(tmp_path / "data.parquet").table
    assert get_texts(table["id"]) == ["9223372036854775807", "", "9223372036854775806"]
    assert get_texts(table["price"]) == ["1.10", "0.07", ""]


def test_a_workbook_that_has_rounded_its_codes_gets_a_notice(tmp_path):
    workbook = openpyxl.Workbook()
    for row in [("id", "x"), (1.2345678901234568e18, 1), (2.2345678901234568e18, 2)]:
        workbook.active.append(row)
    workbook.save(tmp_path / "data.xlsx")
    assert get_diagnostic_kinds(read_file(tmp_path / "data.xlsx")) == ["digits-lost"]


@pytest.mark.parametrize("name", ["19 digits", "around 2**53", "versions"])
def test_a_column_that_was_numeric_in_training_keeps_its_digits(read_content, tmp_path, name):
    training = read_content(format_csv(["1", "2", "3"]))
    (path := tmp_path / "new.csv").write_text(format_csv(COLUMNS[name]))
    assert get_texts(read_prediction_file(path, training).table["code"]) == COLUMNS[name]


def test_long_identifiers_with_a_decimal_point_are_recognised(read_content):
    cells = [f"{cell}.0" for cell in COLUMNS["19 digits"]]
    column = read_content(format_csv(cells)).table["code"]
    assert (get_unusable_reason(column), get_texts(column)) == (IDENTIFIER, cells)


def test_levels_separate_trailing_zeros_only_in_fractions(read_content):
    labels = read_content(format_csv(COLUMNS["versions"])).table["code"].categorical
    assert labels.levels == ("1.1", "1.10", "1.9", "2")
    assert labels.codes.tolist() == [0, 2, 1, 3, 3, -1]


@pytest.mark.parametrize(
    "column",
    [
        NumericColumn("x", np.array([0.3, 0.1 + 0.2])),
        NumericColumn("x", np.array([1e18, 1e18 + 128])),
        NumericColumn("x", np.array([19_000, 19_000 + 1e-7]), is_date=True),
    ],
)
def test_close_values_get_distinct_level_names(column):
    assert len(set(column.categorical.levels)) == 2


@pytest.mark.parametrize(
    ("training", "new", "expected"),
    [
        (("007", "0.50"), ("7", "0.5", "8"), ("007", "0.50", "8")),
        (("1.1",), ("1.1", "1.10"), ("1.1", "1.10")),
        (("1.1", "1.10"), ("1.100",), ("1.100",)),
        (("1234567890123456789",), ("1234567890123456788",), ("1234567890123456788",)),
    ],
)
def test_levels_match_by_exact_and_unambiguous_value(training, new, expected):
    columns = [CategoricalColumn("code", np.arange(len(levels)), levels) for levels in (new, training)]
    assert match_levels(*columns).levels == expected


def test_a_value_matches_its_own_level_among_close_ones():
    training = NumericColumn("x", np.array([0.3, 0.1 + 0.2]))
    matched = match_levels(NumericColumn("x", np.array([0.1 + 0.2])), training)
    assert matched.levels == ("0.30000000000000004",)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx"])
@pytest.mark.parametrize("is_large", [False, True])
def test_formula_like_levels_and_names_read_back(tmp_path, monkeypatch, suffix, is_large):
    if is_large:
        force_block_reading(monkeypatch, 64)
    rows = np.arange(len(FORMULA_LEVELS))
    table = Table((CategoricalColumn("+/- result", rows, FORMULA_LEVELS), NumericColumn("x", rows % 3.0)))
    write_table(table, path := tmp_path / f"out.{suffix}")
    assert tuple(get_texts(read_file(path).table["+/- result"])) == FORMULA_LEVELS
    if suffix == "csv":
        cells = [row[0] for row in csv.reader(path.read_text("utf-8-sig").splitlines())]
        assert [cell for cell in cells if cell[0] in "=+-@"] == ["-"]


def test_a_saved_table_is_scored_whatever_the_training_encoding(tmp_path):
    (path := tmp_path / "training.csv").write_text(format_csv(["да", "нет", "да"]), "cp1251")
    training = read_file(path, ReadOptions(encoding="cp1251"))
    write_table(training.table, tmp_path / "out.csv")
    cases = read_prediction_file(tmp_path / "out.csv", training)
    assert get_texts(cases.table["code"]) == ["да", "нет", "да"]


def test_a_declared_level_named_na_is_not_missing_when_scored(tmp_path):
    columns = {"region": pa.array(["NA", "EU"]).dictionary_encode(), "x": [1, 2]}
    parquet.write_table(pa.table(columns), tmp_path / "data.parquet")
    training = read_file(tmp_path / "data.parquet")
    write_table(training.table, tmp_path / "out.csv")
    assert get_texts(read_prediction_file(tmp_path / "out.csv", training).table["region"]) == ["NA", "EU"]
