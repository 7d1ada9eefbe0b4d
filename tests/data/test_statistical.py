"""Labels, weights, dates, narrow floats and encodings in SPSS, Stata, SAS and Parquet files."""

import uuid
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from logitgui.data.dataset import ReadOptions
from logitgui.data.formats import decoding
from logitgui.data.formats.statistical import _read_catalog_labels
from logitgui.data.formats.stored_values import widen_floats
from logitgui.data.reading import read_file, read_prediction_file
from tests.data.reading_helpers import get_diagnostic_kinds, to_column_lists, write_weighted_sav

WRITERS = {"sav": pyreadstat.write_sav, "dta": pyreadstat.write_dta, "xpt": pyreadstat.write_xport}


def write_and_read(tmp_path, suffix, columns, **keywords):
    WRITERS[suffix](pd.DataFrame(columns), path := tmp_path / f"a.{suffix}", **keywords)
    return read_file(path)


@pytest.mark.parametrize("suffix", WRITERS)
def test_column_labels_are_imported(tmp_path, suffix):
    dataset = write_and_read(
        tmp_path, suffix, {"a": [1.0, 2], "b": ["x", "z"]}, column_labels=["Age", "Town"]
    )
    assert [column.label for column in dataset.table.columns] == ["Age", "Town"]


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_a_labelled_code_is_judged_by_its_distance(tmp_path, suffix):
    columns = {"teeth": [0, 1, 2, 3, 4, 6], "age": [20, 30, 40, 45, 50, 555], "vote": [1, 2, 1, 2, 1, 9]}
    labels = {
        "teeth": {0: "No missing teeth"},
        "age": {555: "Ei tietoa"},
        "vote": {1: "Ja", 2: "Nej", 9: "Vet ej"},
    }
    dataset = write_and_read(tmp_path, suffix, columns, variable_value_labels=labels)
    questions = {item.column: item.missing_codes for item in dataset.diagnostics if item.is_blocking}
    assert questions == {"age": ("555",), "vote": ("Vet ej",)}
    assert dataset.table["teeth"].get_level_label("0") == "No missing teeth"
    assert to_column_lists(read_file(dataset.path, ReadOptions(as_numbers=("age",))))["age"][-1] is None


@pytest.mark.parametrize(
    ("suffix", "display_format", "value", "expected"),
    [
        ("dta", "%tdnn/dd/CCYY", 21915, "2020-01-01"),
        ("dta", "%tm", 721, "2020-02-01"),
        ("dta", "%tq", -1, "1959-10-01"),
        ("dta", "%th", 121, "2020-07-01"),
        ("dta", "%tw", 60 * 52 + 1, "2020-01-08"),
        ("dta", "%tcCCYY-NN-DD_HH:MM", 86_400_000 + 3_600_000, "1960-01-02 01:00:00"),
        ("dta", "%tcHH:MM", 90_000, 90),
        ("xpt", "MMYY7.", 21915, "2020-01-01"),
        ("xpt", "DATETIME20.", 86_460, "1960-01-02 00:01:00"),
        ("xpt", "TIME8.", 93_600, 93_600),
        ("sav", "TIME8", 93_600, 93_600),
        ("sav", "MOYR8", 141_428 * 86_400, "1970-01-01"),
    ],
)
def test_formatted_dates_and_times(tmp_path, suffix, display_format, value, expected):
    columns = {"t": [float(value), np.nan], "y": [0.0, 1.0]}
    dataset = write_and_read(tmp_path, suffix, columns, variable_format={"t": display_format})
    assert to_column_lists(dataset)["t"] == [expected, None]


def test_an_impossible_date_is_one_stray_cell(tmp_path):
    dataset = write_and_read(tmp_path, "dta", {"t": [0, 1, 2, 3, 1e30]}, variable_format={"t": "%td"})
    assert to_column_lists(dataset)["t"][3:] == ["1960-01-04", None]
    assert get_diagnostic_kinds(dataset) == ["stray-words"]


def test_narrow_floats_become_their_shortest_decimals(tmp_path):
    generator = np.random.default_rng(0)
    values = (generator.normal(size=2000) * 10.0 ** generator.integers(-8, 4, 2000)).astype(np.float32)
    assert widen_floats(values).tolist() == [float(str(value)) for value in values]
    frame = pd.DataFrame({"dose": np.array([0.2, 0, np.nan, 16_777_216], np.float32)})
    frame.to_stata(tmp_path / "a.dta", write_index=False)
    assert to_column_lists(read_file(tmp_path / "a.dta")) == {"dose": [0.2, 0, None, 16_777_216]}


def test_parquet_floats_uuids_and_distant_dates(tmp_path):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    identifiers = [uuid.UUID(int=number) for number in range(5)]
    columns = {
        "id": arrow.array([identifier.bytes for identifier in identifiers], arrow.uuid()),
        "dose": arrow.array([0.2, None, 1, 1, 1], arrow.float32()),
        "day": arrow.array([0, 1, 2, 3, 5_000_000], arrow.date32()),
    }
    parquet.write_table(arrow.table(columns), tmp_path / "a.parquet")
    assert to_column_lists(read_file(tmp_path / "a.parquet")) == {
        "id": list(map(str, identifiers)),
        "dose": [0.2, None, 1, 1, 1],
        "day": ["1970-01-01", "1970-01-02", "1970-01-03", "1970-01-04", None],
    }


def test_the_declared_weight_is_found_after_a_long_string(tmp_path):
    assert read_file(write_weighted_sav(tmp_path / "a.sav")).declared_weights == "n"


def test_a_sas_catalog_is_optional_and_ignores_widths(tmp_path, monkeypatch):
    (tmp_path / "formats.sas7bcat").write_bytes(b"not a catalogue")
    assert get_diagnostic_kinds(write_and_read(tmp_path, "xpt", {"a": [1.0, 2]})) == ["labels-not-read"]
    metadata = SimpleNamespace(value_labels={"$A": {"1": "Male"}})  # No library can write a catalogue.
    monkeypatch.setattr(pyreadstat, "read_sas7bcat", lambda *_, **__: (None, metadata))
    assert _read_catalog_labels(tmp_path / "a.xpt", {"sex": "$A8."}, None)[0] == {"sex": {"1": "Male"}}


@pytest.mark.parametrize(
    "encoding", ["latin_1", "cp1252", "mac_roman", "shift_jis", "euc_kr", "utf_8_sig", "936"]
)
def test_python_encoding_names_work_for_a_statistical_file(tmp_path, encoding):
    path = write_and_read(tmp_path, "sav", {"g": ["a", "b"]}).path
    assert to_column_lists(read_file(path, ReadOptions(encoding=encoding))) == {"g": ["a", "b"]}


def test_a_sav_to_score_keeps_its_own_encoding(tmp_path):
    (path := tmp_path / "training.csv").write_text("g,y\nда,1\nнет,0\n", "cp1251")
    training = read_file(path, ReadOptions(encoding="cp1251"))
    cases = read_prediction_file(write_and_read(tmp_path, "sav", {"g": ["нет"]}).path, training)
    assert to_column_lists(cases) == {"g": ["нет"]}


def test_code_page_936(read_content, monkeypatch):
    monkeypatch.setattr(decoding, "_CANDIDATE_ENCODINGS", ["utf_8", "utf_16", "cp936"])
    assert to_column_lists(read_content("g,y\n北京,1\n上海,0\n".encode("gbk")))["g"] == ["北京", "上海"]
