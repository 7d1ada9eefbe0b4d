"""Type inference and conversion of columns."""

from datetime import datetime, timedelta

import pandas as pd
import pytest

from logitgui.core.messages import InputError
from logitgui.data.dataset import check_unambiguous, collect_read_notices
from logitgui.data.reading import read_file, read_prediction_file, reload_dataset
from tests.data.reading_helpers import get_diagnostic_kinds, to_column_lists


def build_csv(cells, separator=";"):
    return f"x{separator}k\n" + "".join(f'"{cell}"{separator}{n % 2}\n' for n, cell in enumerate(cells))


def apply_suggested_fixes(dataset):
    """Return the blocking message for column x, and the column's values after each suggested fix."""
    with pytest.raises(InputError) as error_info:
        check_unambiguous(dataset, ["x"])
    return str(error_info.value), [
        to_column_lists(reload_dataset(dataset, fix.settings))["x"] for fix in error_info.value.fixes
    ]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,5", "0,648", "9,980"], [1.5, 0.648, 9.98]),
        (["1.234,5", "2.000", "12"], [1234.5, 2000, 12]),
        (["1,234.5", "2,000", "12"], [1234.5, 2000, 12]),
        ([" 689,076 ", " 2,095,183 "], [689076, 2095183]),
        (["1\u00a0234,5", "1 000", "2'500"], [1234.5, 1000, 2500]),
        (["12,34,567", "1,00,000"], [1234567, 100000]),
        (["12%", "12.5 %", "-3%"], [12, 12.5, -3]),
        (["$1,200.50", "-$3", "$-4", "($5.00)", " $-  ", "6"], [1200.5, -3, -4, -5, 0, 6]),
        (["3,50 €", "1.200,00 €"], [3.5, 1200]),
        (["−2.5", "2.5-", "+1", "１２", "'7"], [-2.5, -2.5, 1, 12, 7]),
        (["1e3", "1.234E-05", ".5", "5."], [1000, 1.234e-5, 0.5, 5]),
        (["0.30000000000000004", "1767225606051"], [0.30000000000000004, 1767225606051]),
        (["1", "", " ", "NA", "n/a", "NaN", "NULL", ".", "?", "#DIV/0!", "#N/A", "2"], [1, *[None] * 10, 2]),
        (
            ["2024-01-31", "2024/2/1", "2024-02-01T06:00:00+01:00"],
            ["2024-01-31", "2024-02-01", "2024-02-01 05:00:00"],
        ),
        (["31.01.2024", "01.02.2024", ""], ["2024-01-31", "2024-02-01", None]),
        (["1/31/2024", "2/1/2024 1:30 PM"], ["2024-01-31", "2024-02-01 13:30:00"]),
        (
            ["04FEB1960:10:30:15", "4 Feb 1960, 12:05am -03:30"],
            ["1960-02-04 10:30:15", "1960-02-04 03:35:00"],
        ),
        (["2 Jan 2024", "March 3rd, 2024", "04FEB1960"], ["2024-01-02", "2024-03-03", "1960-02-04"]),
        (["TRUE", "FALSE", "TRUE"], ["TRUE", "FALSE", "TRUE"]),
        (["AA", "Aa", "aa"], ["AA", "Aa", "aa"]),
        (["A", "a", "A"], ["A", "a", "A"]),
        (["+", "-", "None", "Na"], ["+", "-", "None", "Na"]),
        (["5 mg", "10 mg", "5 mg"], ["5 mg", "10 mg", "5 mg"]),
        (["50-", "55-", "60-"], ["50-", "55-", "60-"]),
        (["1.2.10", "1.10.3"], ["1.2.10", "1.10.3"]),
        (["1", "2", "A", "B", "C", "1.0"], ["1", "2", "A", "B", "C", "1.0"]),
    ],
)
def test_cells_are_read_without_diagnostics(read_content, cells, values):
    dataset = read_content(build_csv(cells))
    assert to_column_lists(dataset)["x"] == values
    assert dataset.diagnostics == ()


def test_dates_are_days(read_content):
    dataset = read_content(build_csv(["1970-01-11", "1969-12-31 12:00"]))
    assert dataset.table["x"].values.tolist() == [10, -0.5]


def test_a_long_column_reads_the_same_in_every_chunk(read_content, monkeypatch):
    monkeypatch.setattr("logitgui.core.progress._CHUNK_SIZE", 7)
    start, step = datetime(1969, 12, 1), timedelta(days=1, seconds=3601, microseconds=250)
    timestamps = [start + n * step for n in range(50)]
    cells = [f"{timestamp.isoformat()}{'Z' * (n % 2)}" for n, timestamp in enumerate(timestamps)]
    days = [(timestamp - datetime(1970, 1, 1)) / timedelta(days=1) for timestamp in timestamps]
    assert read_content(build_csv(["NA", *cells])).table["x"].values[1:] == pytest.approx(days, abs=1e-12)
    amounts = [f"${1234.5 * n:,.2f}" for n in range(50)]
    dataset = read_content(build_csv([*amounts[:9], "1\n2", *amounts[9:]]), as_numbers=("x",))
    actual = to_column_lists(dataset)["x"]
    assert (actual.pop(9), actual) == (None, [1234.5 * n for n in range(50)])


@pytest.mark.parametrize(
    ("cells", "values", "kind", "alternative_values"),
    [
        (
            ["Yes", "yes ", "Yes", "No"],
            ["Yes", "Yes", "Yes", "No"],
            "levels-merged",
            ["Yes", "yes ", "Yes", "No"],
        ),
        (["007", "12", "010"], ["007", "12", "010"], "kept-as-codes", [7, 12, 10]),
        (["EU", "NA", "EU"], ["EU", None, "EU"], "read-as-missing", ["EU", "NA", "EU"]),
        (["1", "None", "2"], [1, None, 2], "read-as-missing", ["1", "None", "2"]),
        (["1,234", "9,980"], [1.234, 9.98], "decimal-mark", [1234, 9980]),
        ([f"{n} kg" for n in range(12)], list(range(12)), "unit-removed", [f"{n} kg" for n in range(12)]),
    ],
)
def test_an_assumption_is_reported_with_an_alternative(read_content, cells, values, kind, alternative_values):
    dataset = read_content(build_csv(cells))
    assert (to_column_lists(dataset)["x"], get_diagnostic_kinds(dataset)) == (values, [kind])
    check_unambiguous(dataset, ["x"])
    (notice,) = collect_read_notices(dataset, ["x"])
    assert to_column_lists(reload_dataset(dataset, notice.fixes[0].settings))["x"] == alternative_values


def test_invalid_cells_are_named_with_alternatives(read_content):
    cells = ["7", "<5", "8", "refused", "9"]
    dataset = read_content(build_csv(cells))
    assert get_diagnostic_kinds(dataset) == ["stray-words"]
    message, outcomes = apply_suggested_fixes(dataset)
    assert "“<5” in row 3" in message
    assert "“refused” in row 5" in message
    assert outcomes == [[7, None, 8, None, 9], cells]
    assert collect_read_notices(dataset, ["k"]) == ()
    check_unambiguous(dataset, ["k"])


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "2", "3", "inf"],
        ["1", "2", "3", "1e999"],
        ["1.5", "2.5", "3,5"],
        ["10%", "20%", "0.3"],
        ["$1", "$2", "€3"],
        ["2024-01-05", "2024-01-06", "0000-01-01"],
        ["66", "70", "180 cm"],
        ["2024-01-05", "2024-01-06", "2024-02-31"],
        ["13/01/2024", "14/01/2024", "01/15/2024"],
        [*map(str, range(5, 20)), *["<5"] * 30],
    ],
)
def test_an_inconsistent_cell_is_always_reported(read_content, cells):
    assert f"“{cells[-1]}”" in apply_suggested_fixes(read_content(build_csv(cells)))[0]


def test_an_ambiguous_date_order_blocks_the_column(read_content):
    _, outcomes = apply_suggested_fixes(read_content(build_csv(["01/02/2024", "03/04/2024"])))
    assert outcomes == [["2024-02-01", "2024-04-03"], ["2024-01-02", "2024-03-04"]]


def test_an_ambiguous_decimal_mark_blocks_the_column(read_content):
    assert apply_suggested_fixes(read_content(build_csv(["1.234", "987"])))[1] == [[1.234, 987], [1234, 987]]
    _, outcomes = apply_suggested_fixes(read_content(build_csv(["1,234", "2,500"], "\t")))
    assert outcomes == [[1234, 2500], [1.234, 2.5]]


def test_other_columns_determine_the_decimal_mark_and_date_order(read_content):
    dataset = read_content("a;b;c;d\n1.234;0,5;01/02/2024;13/02/2024\n2.500;1;03/04/2024;01/01/2024\n")
    assert to_column_lists(dataset)["a"] == [1234, 2500]
    assert to_column_lists(dataset)["c"] == ["2024-02-01", "2024-04-03"]
    assert dataset.diagnostics == ()


@pytest.mark.parametrize(
    ("early", "late", "values"),
    [("1.234", "0,5", [1234, 0.5]), ("12", "007", ["12", "007"]), ("3", "2,5", [3, 2.5])],
)
def test_the_last_row_affects_type_inference(read_content, monkeypatch, early, late, values):
    monkeypatch.setattr("logitgui.data.formats.blocks.BLOCK_BYTES", 500)
    actual = to_column_lists(read_content("x;k\n" + f"{early};1\n" * 300 + f"{late};0\n"))["x"]
    assert [actual[0], actual[-1]] == values


def test_levels_are_ordered_by_number_or_alphabetically_without_case(read_content):
    assert read_content(build_csv(["b", "C", "a2"])).table["x"].levels == ("a2", "b", "C")
    assert read_content(build_csv(["10", "09", "100"])).table["x"].levels == ("09", "10", "100")


def test_new_cases_use_the_training_types_and_keep_their_rows(tmp_path, read_content):
    training = read_content(
        "dose;zip;area;day\n1,5;007;NA;13/01/2024\n2,5;010;North;14/01/2024\n", not_missing=(("area", "NA"),)
    )
    new = tmp_path / "new.csv"
    new.write_text("area;ZIP;dose;day\nnorth ;7;1.250;01/02/2024\n\nNA;99;low;\n")
    cases = read_prediction_file(new, training)
    assert to_column_lists(cases) == {
        "area": ["North", None, "NA"],
        "zip": ["7", None, "99"],
        "dose": [1250, None, None],
        "day": ["2024-02-01", None, None],
    }
    assert [cases.get_unreadable_text("dose", row) for row in range(3)] == ["", "", "low"]
    check_unambiguous(cases, cases.table.names)


def test_percentages_in_new_cases_take_the_training_scale(tmp_path):
    text, book = tmp_path / "a.csv", tmp_path / "a.xlsx"
    text.write_text("x,y\n25%,0\n50%,1\n")
    pd.DataFrame({"x": [0.25, 0.5], "y": [0, 1]}).to_excel(book, index=False)
    assert to_column_lists(read_prediction_file(book, read_file(text)))["x"] == [25, 50]
    assert to_column_lists(read_prediction_file(text, read_file(book)))["x"] == [0.25, 0.5]


def test_a_missing_file_or_a_directory_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv: there is no such file"):
        read_file(tmp_path / "gone.csv")
    with pytest.raises(InputError, match="it is a directory"):
        read_file(tmp_path)
