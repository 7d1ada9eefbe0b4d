import csv

import numpy as np
import openpyxl
import pytest

from logitgui.core.messages import InputError
from logitgui.data.dataset import Dataset
from logitgui.data.reading import read_file
from logitgui.data.table import CategoricalColumn, NumericColumn, Table
from logitgui.data.writing import write_table, write_workbook
from tests.data.reading_helpers import to_column_lists

FORMULAS = Table((CategoricalColumn("=name", np.arange(4), ("=1+1", "@SUM(A1)", "-2+3", "-")),))


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx"])
def test_a_table_reads_back_unchanged(tmp_path, name):
    table = Table(
        (
            NumericColumn("x, cm", np.array([1 / 3, np.nan, -2e-9])),
            CategoricalColumn("city", np.array([1, 0, -1]), ("Köln", 'a "b", c')),
            NumericColumn("day", np.array([19_000, 0.25, -30_000]), is_date=True),
        )
    )
    write_table(table, tmp_path / name)
    assert to_column_lists(read_file(tmp_path / name)) == to_column_lists(Dataset(table, ""))


def test_formulas_stay_text_in_csv(tmp_path):
    write_table(FORMULAS, tmp_path / "out.csv")
    rows = csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert [cell for (cell,) in rows] == ["'=name", "'=1+1", "'@SUM(A1)", "'-2+3", "-"]


def test_formulas_stay_text_in_a_workbook(tmp_path):
    write_workbook(tmp_path / "out.xlsx", {"a/b": FORMULAS, "A:B": [["n"], [2.5], [float("nan")]]})
    first, second = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert (first["A2"].value, {cell.data_type for cell in first["A"]}) == ("=1+1", {"s"})
    assert list(second.values) == [("n",), (2.5,)]


def test_too_many_rows_for_a_sheet_leave_the_old_file(tmp_path):
    (path := tmp_path / "out.xlsx").write_text("old")
    with pytest.raises(InputError, match="CSV"):
        write_table(Table((NumericColumn("x", np.zeros(1_048_576)),)), path)
    assert path.read_text() == "old"
