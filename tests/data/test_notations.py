"""Ticks, durations, fractions, labelled numbers, short years and missing codes."""

import numpy as np
import pytest

from logitgui.core.messages import InputError
from logitgui.data.dataset import check_unambiguous
from logitgui.data.parsing.missing_codes import find_missing_codes
from logitgui.data.reading import read_prediction_file
from logitgui.data.transforms.pipeline import edit_steps
from tests.data.reading_helpers import get_diagnostic_kinds, to_column_lists

COLUMNS = {
    "ticks": (["x", "", "X", ""], ["Yes", "No", "Yes", "No"]),
    "ones": (["1", ""] * 3, ["Yes", "No"] * 3),
    "ones and NA": (["1", "NA"] * 3, [1, None] * 3),
    "option text": (["cell", "", "cell"], ["Yes", "No", "Yes"]),
    "one level": (["north", "", "north"], ["north", None, "north"]),
    "initials": (["Y", "Y", "Yes", "n", "No"], ["Yes", "Yes", "Yes", "No", "No"]),
    "compass": (["N", "S", "Yes"], ["N", "S", "Yes"]),
    "durations": (["0:23:58", "26:00:01", "-0:00:30", "NA"], [1438, 93601, -30, None]),
    "times of day": (["9:30 PM", "12:05 am", "13:00"], [77400, 300, 46800]),
    "race times": (["59:10", "1:02:45", "48:00"], [3550, 3765, 2880]),
    "laps": (["1:23.5", "1:30"], [83.5, 90]),
    "dilutions": (["1:10", "1:20", "1:40"], ["1:10", "1:20", "1:40"]),
    "scale ends": (["1 - Not at all", "2", "3", "4 (Very)"], [1, 2, 3, 4]),
    "all labelled": (["1 - Low", "2 - High"], ["1 - Low", "2 - High"]),
    "seasons": (["2019/20", "2020/21"], ["2019/20", "2020/21"]),
}
AGES = [*range(18, 81)]


def format_csv(cells):
    return "row,cell\n" + "".join(f"{row},{cell}\n" for row, cell in enumerate(cells))


def get_fixes(dataset):
    with pytest.raises(InputError) as caught:
        check_unambiguous(dataset, ["cell"])
    return caught.value.fixes


@pytest.mark.parametrize(("cells", "expected"), COLUMNS.values(), ids=COLUMNS)
def test_notations_read_the_same_for_training_and_scoring(read_content, tmp_path, cells, expected):
    training = read_content(format_csv(cells))
    check_unambiguous(training, ["cell"])
    assert to_column_lists(training)["cell"] == expected
    for row in 0, 1:
        (path := tmp_path / "new.csv").write_text(format_csv([cells[row]]))
        assert to_column_lists(read_prediction_file(path, training))["cell"] == [expected[row]]


@pytest.mark.parametrize("name", ["ticks", "durations", "scale ends"])
def test_as_text_keeps_the_cells(read_content, name):
    cells = [cell for cell in COLUMNS[name][0] if cell != "X"]
    expected = [None if cell in ("", "NA") else cell for cell in cells]
    assert to_column_lists(read_content(format_csv(cells), as_text=("cell",)))["cell"] == expected


def test_scale_ends_become_level_labels(read_content):
    column = read_content(format_csv(COLUMNS["scale ends"][0])).table["cell"]
    assert column.level_labels == (("1", "Not at all"), ("4", "Very"))


def test_a_number_among_durations_is_a_question(read_content):
    assert get_fixes(read_content(format_csv([f"0:{minute}:00" for minute in range(10, 30)] + ["45"])))


def test_fractions_are_offered_as_numbers(read_content):
    content = format_csv(["5/2", "1 1/4", "3", "Evs", "4/5"])
    assert [fix.flag for fix in get_fixes(read_content(content))] == ["--as-numbers cell", "--as-text cell"]
    assert to_column_lists(read_content(content, as_numbers=("cell",)))["cell"] == [2.5, 1.25, 3, 1, 0.8]


def test_single_quotes_and_empty_extra_cells(read_content):
    dataset = read_content("'a','b'\n'1.5','O''Neil, P'\n'-2','x',,,\n3,'x'\n")
    assert to_column_lists(dataset) == {"a": [1.5, -2, 3], "b": ["O'Neil, P", "x", "x"]}


def test_birth_years_across_the_default_boundary_are_a_question(read_content):
    content = format_csv(["12/22/21", "02/29/36", "01/13/41", "08/06/63"])
    dataset = read_content(content, **vars(get_fixes(read_content(content))[0].settings))
    assert to_column_lists(dataset)["cell"] == ["1921-12-22", "1936-02-29", "1941-01-13", "1963-08-06"]
    assert get_diagnostic_kinds(read_content(format_csv(["12/22/98", "01/13/04"]))) == ["short-years"]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([*AGES, 999, 999], [999]),
        ([*AGES, 99, 99], [99]),
        ([*AGES, 88, 88, 998, 999, 999, -999, -999], [-999, 998, 999]),
        ([0, 12_000, 54_000, -9, -9], [-9]),
        ([1, 2, 3, 4, 5, 9, 9], [9]),
        ([*AGES, 999], []),
        ([*range(100), 99], []),
        ([*range(-9, 9), -9], []),
        ([-1, -1, 0, 1], []),
        ([1, 3, 9, 9], []),
        ([19, 49, 99, 99], []),
        ([0, 99, 99], []),
        ([np.nan], []),
    ],
)
def test_only_repeated_distant_codes_are_suspected(values, expected):
    assert find_missing_codes(np.array(values, float)) == expected


def test_either_answer_resolves_a_missing_code(read_content, tmp_path):
    content = format_csv([*AGES, 999, 999])
    dataset = read_content(content)
    as_missing, as_values = get_fixes(dataset)
    assert (as_missing.flag, as_values.flag) == ("--missing cell 999", "--not-missing cell 999")
    for answered, last_value in (
        (edit_steps(dataset, [as_missing.settings]), None),
        (read_content(content, **vars(as_values.settings)), 999),
    ):
        check_unambiguous(answered, ["cell"])
        assert to_column_lists(answered)["cell"] == [*AGES, last_value, last_value]
    (path := tmp_path / "new.csv").write_text(content)
    cases = read_prediction_file(path, read_content(format_csv(AGES)))
    check_unambiguous(cases, ["cell"])
    assert get_diagnostic_kinds(cases) == ["missing-code"]
