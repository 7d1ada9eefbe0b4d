import math

import numpy as np
import pytest

from logitgui.core.messages import InputError
from logitgui.data.dataset import check_unambiguous
from logitgui.data.reading import (
    append_files,
    read_file,
    read_pasted_cells,
    read_prediction_file,
    reload_dataset,
)
from logitgui.data.transforms.formula_parser import FormulaError
from logitgui.data.transforms.pipeline import apply_steps, edit_steps, select_columns
from logitgui.data.transforms.steps import (
    Bins,
    ColumnLabels,
    ComputedColumn,
    MergedLevels,
    MissingCodes,
    MissingLevel,
)

NAN = math.nan
CELLS = """x,body weight,cost ($),group,start,end
1,60,2.5,a,2019-12-31,2020-03-01
0,70,-2.5,b,2020-02-28,2020-03-01
,80,1,c,1969-07-20,
4,999,2,,2021-01-01,2020-12-31
"""


@pytest.fixture(scope="module")
def dataset():
    return read_pasted_cells(CELLS)


def list_cells(dataset, name):
    return [dataset.table[name].get_text(row) for row in range(dataset.table.row_count)]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("-x^2 + 2^3^2 / 4", [127, 128, NAN, 112]),
        ("x^0", [1, 1, NAN, 1]),
        ("body weight - `cost ($)` * [x]", [57.5, 70, NAN, 991]),
        ("round(`cost ($)`)", [3, -3, 1, 2]),
        ("x > 0 and body weight < 75", [1, 0, 0, 0]),
        ("x = 0 or body weight = 80", [0, 1, 1, 0]),
        ("not 0 < x <= 1", [0, 1, NAN, 1]),
        ("if(group = 'b', 10, x)", [1, 10, NAN, NAN]),
        ("1 if missing(x) else 2", [2, 2, 1, 2]),
        ('if(x > 1, "", x)', [1, 0, NAN, NAN]),
        ("max(x, 2, 3) + min(sqrt(x), abs(-1))", [4, 3, NAN, 5]),
        ("exp(logit(x / 5))", [0.25, NAN, NAN, 4]),
        ("standardise(x)", (np.array([1, 0, NAN, 4]) - 5 / 3) / math.sqrt(13 / 3)),
        ("100 * year(start) + month(start)", [201912, 202002, 196907, 202101]),
        ("days(start, end)", [61, 2, NAN, -1]),
        ('start >= date("2020-02-28")', [0, 1, 0, 1]),
        ("7", [7, 7, 7, 7]),
    ],
)
def test_formula_values(dataset, formula, expected):
    column = edit_steps(dataset, [ComputedColumn("new", formula)]).table["new"]
    np.testing.assert_allclose(column.values, expected)


@pytest.mark.parametrize(
    ("formula", "marked"),
    [
        ("x + wieght", "wieght"),
        ("__import__('os')", "__import__"),
        ("x.real(1)", "x.real"),
        ("x; 1", ";"),
        ("log(group)", "group"),
        ("year(x)", "x"),
        ("round(x, 1, 2)", "round"),
        ("group = 'z'", "'z'"),
        ("x > 'a'", ">"),
        ("(x + 1", ""),
        ("(" * 5000 + "x" + ")" * 5000, "("),
        ("+".join("x" * 5000), "+"),
    ],
    ids=lambda value: value[:20],
)
def test_formula_errors_mark_the_cause(dataset, formula, marked):
    with pytest.raises(FormulaError) as caught:
        edit_steps(dataset, [ComputedColumn("new", formula)])
    assert formula[slice(*caught.value.span)] == marked


def test_cycles_and_removed_inputs_are_refused_by_name(dataset):
    first, second = ComputedColumn("one", "x"), ComputedColumn("two", "one + 1")
    prepared = edit_steps(dataset, [second, first])
    assert list_cells(prepared, "two") == ["2", "1", "", "5"]
    with pytest.raises(InputError, match=r"cycle.*“two”"):
        edit_steps(prepared, [second, ComputedColumn("one", "two")])
    with pytest.raises(InputError, match=r"“two” cannot be computed.*“one”"):
        edit_steps(prepared, [second])
    with pytest.raises(InputError, match="already a column"):
        edit_steps(dataset, [ComputedColumn("x", "1")])


def test_invalid_arithmetic_is_counted_only_where_it_reaches_the_result(dataset):
    steps = [ComputedColumn("bad", "1 / (1 / x)"), ComputedColumn("guarded", "if(x > 0, log(x), 0)")]
    prepared = edit_steps(dataset, steps)
    (diagnostic,) = (item for item in prepared.diagnostics if item.kind == "invalid-arithmetic")
    assert diagnostic.column == "bad"
    assert " 1 row " in diagnostic.text
    assert diagnostic in edit_steps(prepared, [*steps, ColumnLabels("x", "X")]).diagnostics


def test_formulas_read_values_after_missing_codes_and_before_bins(dataset):
    steps = [Bins("body weight", ("80", "70")), ComputedColumn("half", "body weight / 2")]
    binned = edit_steps(dataset, steps)
    prepared = edit_steps(
        binned, [*binned.steps, MissingLevel("body weight"), MissingCodes("body weight", ("999",))]
    )
    assert list_cells(prepared, "body weight") == ["<70", "70 to <80", "≥80", "Missing"]
    assert list_cells(prepared, "half") == ["30", "35", "40", ""]
    assert prepared.table["x"] is dataset.table["x"]
    labelled = edit_steps(prepared, [*prepared.steps, ColumnLabels("x", "Dose")])
    assert labelled.table["half"] is prepared.table["half"]
    assert labelled.table["x"].values is dataset.table["x"].values
    assert edit_steps(labelled, []).table.columns == dataset.table.columns


@pytest.mark.parametrize("bin_count", [2, 3, 4, 10])
def test_quantile_bins_group_rows_as_exact_quantiles_do(bin_count):
    values = np.random.default_rng(bin_count).normal(size=101).round(3)
    dataset = read_pasted_cells("v\n" + "\n".join(map(str, values)))
    for rows in None, np.arange(40):
        prepared = apply_steps(dataset, [Bins("v", quantile_count=bin_count)], rows)
        training = values if rows is None else values[rows]
        cuts = np.quantile(training, np.arange(1, bin_count) / bin_count) - 1e-9
        assert (prepared.table["v"].codes[: len(training)] == np.digitize(training, cuts)).all()


def test_replay_uses_learned_parameters_and_reload_learns_again(tmp_path):
    path, new = tmp_path / "a.csv", tmp_path / "new.csv"
    path.write_text("v,g\n1,1\n2,2\n3,3\n")
    new.write_text("v,g\n10,3.0\n0,1.0\n")
    steps = [
        ComputedColumn("z", "standardise(v)"),
        Bins("v", quantile_count=2),
        MergedLevels("g", "m", ("2", "3")),
    ]
    training = edit_steps(read_file(path), steps)
    cases = read_prediction_file(new, training)
    assert [list_cells(cases, name) for name in "zvg"] == [["8", "-2"], ["≥2", "<2"], ["m", "1"]]
    new.write_text("g,h\n1,1\n2,2\n")
    with pytest.raises(InputError, match=r"“z” cannot be computed in new\.csv.*“v”"):
        check_unambiguous(read_prediction_file(new, training), ["z"])

    path.write_text("w,g\n1,1\n2,2\n")
    broken = reload_dataset(training, training.options)
    assert (broken.steps, broken.table.names) == (training.steps, ("w", "g"))
    path.write_text("v,g\n10,1\n20,2\n30,2\n")
    reloaded = reload_dataset(broken, broken.options)
    assert [list_cells(reloaded, name) for name in "zv"] == [["-1", "0", "1"], ["<20", "≥20", "≥20"]]


def test_selected_columns_keep_their_steps_but_no_other_input(dataset):
    codes = MissingCodes("body weight", ("999",))
    prepared = edit_steps(dataset, [codes, ComputedColumn("year", "year(start)")])
    selected = apply_steps(select_columns(prepared, {"body weight", "year"}), [codes])
    assert selected.unprepared_table.names == ("body weight", "year")
    assert [list_cells(selected, name)[-1] for name in selected.table.names] == ["", "2021"]


def test_appended_rows_match_by_name_and_survive_a_reload(tmp_path):
    first, second = tmp_path / "a.csv", tmp_path / "b.csv"
    first.write_text("v,team,old\n1,Leeds,5\n999,York,6\n")
    second.write_text("Team,new,v\nBath,7,999\n,,\nleeds,8,4\n")
    dataset = append_files(edit_steps(read_file(first), [MissingCodes("v", ("999",))]), [second])
    for combined in dataset, reload_dataset(dataset, dataset.options):
        assert {name: list_cells(combined, name) for name in combined.table.names} == {
            "v": ["1", "", "", "4"],
            "team": ["Leeds", "York", "Bath", "Leeds"],
            "old": ["5", "6", "", ""],
            "source file": ["a.csv", "a.csv", "b.csv", "b.csv"],
            "new": ["", "", "7", "8"],
        }
        assert combined.table["team"].levels == ("Bath", "Leeds", "York")
    with pytest.raises(InputError, match="already"):
        append_files(dataset, [second])
