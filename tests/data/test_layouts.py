"""Separators, encodings, headers and footers: different files give the same table."""

import pytest

from logitgui.core.messages import InputError
from logitgui.data.reading import read_pasted_cells, reload_dataset
from logitgui.data.usable import get_unusable_reason
from tests.data.reading_helpers import get_diagnostic_kinds, to_column_lists

ROWS = "31,Köln,1\n45,Bonn,0\n27,Köln,0\n52,Bonn,1\n38,Köln,1\n"
PLAIN = "age,city,y\n" + ROWS
TABLE = {"age": [31, 45, 27, 52, 38], "city": ["Köln", "Bonn", "Köln", "Bonn", "Köln"], "y": [1, 0, 0, 1, 1]}

CLEAN_FILES = {
    "comma": PLAIN,
    "semicolon": PLAIN.replace(",", ";"),
    "tab": PLAIN.replace(",", "\t"),
    "bar": PLAIN.replace(",", "|"),
    "spaces": PLAIN.replace(",", "  "),
    "sep line": "sep=~\n" + PLAIN.replace(",", "~"),
    "utf-8 mark": PLAIN.encode("utf-8-sig"),
    "utf-16": PLAIN.replace(",", "\t").encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + PLAIN).encode("utf-16-be"),
    "windows": PLAIN.encode("cp1252"),
    "crlf": PLAIN.replace("\n", "\r\n"),
    "cr": PLAIN.replace("\n", "\r"),
    "doubled cr": PLAIN.replace("\n", "\r\r\n"),
    "end-of-file mark": PLAIN + "\x1a",
    "no last line end": PLAIN.rstrip(),
    "all quoted": '"' + PLAIN.rstrip().replace(",", '","').replace("\n", '"\n"') + '"\n',
    "padded": PLAIN.replace(",", " , "),
    "padded quotes": PLAIN.replace("Köln", '"Köln"').replace(",", ", "),
    "separator ends every row": PLAIN.replace("\n", ",\n"),
    "separator ends data rows": "age,city,y\n" + ROWS.replace("\n", ",\n"),
    "separator ends the header": "age,city,y,\n" + ROWS,
    "empty rows": "\n\n" + PLAIN.replace("0\n", "0\n,,\n  \n\n") + ",,\n\n",
    "empty columns": "".join(f",{line.replace(',', ',,', 1)},,\n" for line in PLAIN.splitlines()),
}
FILES_WITH_EXTRA_ROWS = {
    "title": "Survey of 2024\n\n" + PLAIN,
    "padded title": "Survey,,\n,,\n" + PLAIN,
    "title with commas": "Survey, by city, 2024\n" + PLAIN.replace(",", ";"),
    "export details": "Exported,2024-05-01\nRows,5\nBy,Ann\n\n" + PLAIN,
    "details with no gap": "Exported:,2024-05-01\nRows:,5\n" + PLAIN,
    "comments": "# one, two\n# three\n" + PLAIN,
    "group names": "Person,,Result\n" + PLAIN,
    "units": "age,city,y\n(years),,\n" + ROWS,
    "total": PLAIN + "Total,,3\n",
    "total under a label": PLAIN + "193,Total,3\n",
    "bare sums": PLAIN + "193,,3\n",
    "mean": PLAIN + "Mean,,0.6\n",
    "notes": PLAIN + "\nSource: our own, rough, hasty, count\n* provisional\n",
    "total and note": PLAIN + "Grand total,,3\nFigures are rounded,,\n",
    "code fence": f"```csv\n{PLAIN}```\n",
    "concatenated files": PLAIN.replace("27", "age,city,y\n27"),
}


@pytest.mark.parametrize("content", CLEAN_FILES.values(), ids=CLEAN_FILES)
def test_ordinary_files_open_without_diagnostics(read_content, content):
    dataset = read_content(content)
    assert to_column_lists(dataset) == TABLE
    assert dataset.diagnostics == ()


@pytest.mark.parametrize("content", FILES_WITH_EXTRA_ROWS.values(), ids=FILES_WITH_EXTRA_ROWS)
def test_non_data_rows_are_excluded_and_reported(read_content, content):
    dataset = read_content(content)
    assert to_column_lists(dataset) == TABLE
    assert set(get_diagnostic_kinds(dataset)) == {"rows-set-aside"}


def test_an_excluded_row_can_be_restored(read_content):
    dataset = read_content(PLAIN + "193,,3\n")
    restored = reload_dataset(dataset, dataset.diagnostics[0].alternatives[0].options)
    assert to_column_lists(restored)["age"][-1] == 193


@pytest.mark.parametrize("last", ["Average,4,1", "Ann Lee,,", "Good,refused,1"])
def test_a_last_case_is_not_detected_as_a_footer(read_content, last):
    assert read_content(f"rating,x,y\nGood,1,0\nPoor,2,1\nGood,3,0\nPoor,5,0\n{last}\n").table.row_count == 5


def test_detected_options_are_recorded(read_content):
    detected = read_content("Titel\nGröße;b\n1,5;2\n3,25;4\n".encode("cp1252")).detected
    assert (detected.encoding, detected.header_row) == ("cp1252", 2)
    assert (detected.separator, detected.decimal) == (";", ",")


@pytest.mark.parametrize(
    "text", ["é", "Нуву Луромо", "亨撩差吝", "걸덫뒀", "👩\u200d🎨 ✅", "49 ℃ µm ㎡ №", "≥±×"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_any_script_is_preserved(read_content, text, encoding):
    assert to_column_lists(read_content(f"a,b\n{text},1\nx,2\n".encode(encoding)))["a"] == [text, "x"]


def test_symbols_in_utf8_are_not_decoded_as_cp1252(read_content):
    assert to_column_lists(read_content("Größe;b\n" + "-3645,13 €;1\n" * 30))["Größe"] == [-3645.13] * 30


def test_windows_text_is_detected_late_in_a_file(read_content):
    text = "note,x\n" + "plain,1\n" * 3 + "x" * 300_000 + ",2\ncafé €,3\n"
    assert to_column_lists(read_content(text.encode("cp1252")))["note"][-1] == "café €"


def test_an_encoding_can_be_specified(read_content):
    assert to_column_lists(read_content("a,b\nЖук,1\n".encode("cp1251"), encoding="cp1251"))["a"] == ["Жук"]


def test_quotes_hold_separators_quotes_and_line_ends(read_content):
    text = '"size,\ncm",note\n1,"a, b"\n2,"one\ntwo\nthree\nfour, five\nsix"\n3,"say ""hi"""\n4,5" nail\n'
    notes = ["a, b", "one two three four, five six", 'say "hi"', '5" nail']
    assert to_column_lists(read_content(text)) == {"size, cm": [1, 2, 3, 4], "note": notes}


def test_blank_and_repeated_names(read_content):
    dataset = read_content("x,,x,x (2)\n1,2,3,4\n5,6,7,9\n")
    assert to_column_lists(dataset) == {"x": [1, 5], "Column 2": [2, 6], "x (3)": [3, 7], "x (2)": [4, 9]}


@pytest.mark.parametrize("header", ['"","x","y"', '"x","y"'])
def test_r_row_names_are_an_identifier(read_content, header):
    dataset = read_content(f'{header}\n"1",5,0\n"2",7,1\n"3",4,1\n"4",9,0\n')
    assert to_column_lists(dataset) == {"Row names": [1, 2, 3, 4], "x": [5, 7, 4, 9], "y": [0, 1, 1, 0]}
    assert get_unusable_reason(dataset.table["Row names"]) == "an identifier"


@pytest.mark.parametrize("rows", [ROWS, "1,5;2,5\n3,5;4,5\n", "a,x\nb,y\na,y\nb,x\n", "3,rare,1\n" + ROWS])
def test_no_header_loses_no_row(read_content, rows):
    dataset = read_content(rows)
    assert dataset.table.row_count == rows.count("\n")
    assert dataset.table.names[:2] == ("Column 1", "Column 2")
    assert get_diagnostic_kinds(dataset) == ["no-header"]


@pytest.mark.parametrize("header", ["land,2019,2020", "0,1,2", "land,q1,2020"])
def test_names_may_be_numbers(read_content, header):
    first = "7" if header[0] == "0" else "DE"
    dataset = read_content(header + "\n" + "".join(f"{first},{n}.5,{n + 4}\n" for n in range(5)))
    assert dataset.table.names == tuple(header.split(","))


def test_years_name_columns_of_distinct_values(read_content):
    assert read_content("land,1999,2000\nA,745,2666\nB,37737,80488\n").table.names == ("land", "1999", "2000")


def test_a_table_of_text_has_a_header(read_content):
    dataset = read_content("sex,,won\nf,a,yes\nm,b,no\nf,a,no\nm,b,yes\n")
    assert dataset.table.names == ("sex", "Column 2", "won")


def test_an_invalid_first_row_is_not_the_header(read_content):
    dataset = read_content("x,y\nrefused,refused\n1,0\n2,1\n3,0\n")
    assert dataset.table.names == ("x", "y")
    assert dataset.table.row_count == 4


def test_the_header_row_can_be_specified(read_content):
    assert to_column_lists(read_content("1,7\n3,4\n5,6\n", header_row=2)) == {"3": [5], "4": [6]}
    assert to_column_lists(read_content("a,b\nc,d\n", header_row=0)) == {
        "Column 1": ["a", "c"],
        "Column 2": ["b", "d"],
    }


def test_a_row_of_missing_values_is_still_a_case(read_content):
    assert to_column_lists(read_content("x,y\n1,2\nNA,NA\n\n3,4\nNA,NA\n"))["x"] == [1, None, 3, None]


def test_a_single_column_is_not_split(read_content):
    assert to_column_lists(read_content("dose\n1,5\n2\n2,25\n")) == {"dose": [1.5, 2, 2.25]}
    assert to_column_lists(read_content("home town\nNew York\nSan Jose\n")) == {
        "home town": ["New York", "San Jose"]
    }


def test_pasted_cells_can_be_read_again_with_other_options():
    dataset = read_pasted_cells("x\tcode\r\n1,5\t007\r\n2\t010\r\n")
    assert to_column_lists(dataset) == {"x": [1.5, 2], "code": ["007", "010"]}
    reloaded = reload_dataset(dataset, dataset.options.with_type("code", text=False))
    assert to_column_lists(reloaded)["code"] == [7, 10]


INVALID_FILES = {
    "it is empty": "",
    "is empty": " \n\n",
    "no rows of data": "a,b\n",
    "row 3 has 2 cells": PLAIN.replace("45,Bonn,0", "45,0"),
    "row 4 has 4 cells": PLAIN.replace("27,", "27,5,"),
    "row 2 has 4 cells": PLAIN.replace("31,", "31,5,"),
    "row 4 has 5 cells": PLAIN.replace("\n", ",\n").replace("27,", "27,5,"),
    "row 2 has 3 cells": "x,y\n1,5,0\n7,5,1\n3,5,0\n",
    "truncated": PLAIN[:-4],
    "row 3 opens a quote": PLAIN.replace("45,Bonn", '45,"Bonn'),
    "row 2 opens a quote": PLAIN.replace("31,Köln", '31,"Köln').replace("45,Bonn", '45,"Bonn"'),
    "row 6 opens a quote": PLAIN[:-2] + '"1',
    "row 1 opens a quote": '"' + PLAIN,
    "PDF": "%PDF-1.7\n",
    "web page": "<html><table>",
    "JSON": '[{"a": 1}]',
    "compressed": b"\x1f\x8b\x08\x00",
    "not text": bytes(range(256)) * 4,
    "limit is 20,000": ",".join(["1"] * 20_001),
}


@pytest.mark.parametrize(("cause", "content"), INVALID_FILES.items(), ids=INVALID_FILES)
def test_bad_text_is_rejected_with_its_cause(read_content, cause, content):
    with pytest.raises(InputError, match=rf"data\.csv.*{cause}"):
        read_content(content)


def test_a_file_without_line_ends_is_rejected(read_content):
    with pytest.raises(InputError, match="no line ends"):
        read_content("a" * 40_000_000)


def test_short_rows_can_be_filled(read_content):
    text = PLAIN.replace("45,Bonn,0", "45,Bonn")
    with pytest.raises(InputError) as error_info:
        read_content(text)
    assert error_info.value.fixes[0].flag == "--pad-rows"
    assert to_column_lists(read_content(text, pad_rows=True))["y"] == [1, None, 0, 1, 1]


def test_lines_that_a_spreadsheet_kept_in_one_cell_are_split(read_content):
    dataset = read_content('"dose,site"\n"1.5,""a, b"""\n"2.5,c"\n"4,c"\n')
    assert to_column_lists(dataset) == {"dose": [1.5, 2.5, 4], "site": ["a, b", "c", "c"]}


def test_numbers_escaped_as_formulas_are_numbers(read_content):
    assert to_column_lists(read_content('n,y\n"=""120""",a\n="7",b\n="35",a\n'))["n"] == [120, 7, 35]
