import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QObject

from logitgui.data.dataset import Dataset
from logitgui.data.reading import read_file, reload_dataset
from logitgui.data.table import NumericColumn, Table
from logitgui.project.fit import FitState
from logitgui.project.memory import estimate_retained_bytes
from logitgui.project.project import Project
from logitgui.ui import document as document_module
from logitgui.ui.document import Document, StateBinding

ROW_COUNT = 10_000
COLUMN_BYTES = 8 * ROW_COUNT


@pytest.fixture
def document(qapp, monkeypatch):
    monkeypatch.setattr(document_module, "MAX_UNDO_BYTES", int(2.5 * COLUMN_BYTES))
    parent = QObject()
    yield Document(parent)


def open_table(document, value, *shared_columns, row_count=ROW_COUNT):
    """Return a weak reference to the new table's own array."""
    values = np.full(row_count, float(value))
    dataset = Dataset(Table((NumericColumn("x", values), *shared_columns)), "data")
    StateBinding(document, "fit").edit_fields(f"Open {value}", dataset=dataset)
    return weakref.ref(values)


def get_value(document):
    return document.project.fit.dataset.table["x"].values[0]


def test_the_oldest_tables_are_freed_and_the_rest_undo_in_order(document):
    arrays = [open_table(document, value) for value in range(8)]
    gc.collect()
    # The open table, the largest step, and two steps within the limit.
    assert [array() is not None for array in arrays] == [False] * 4 + [True] * 4
    for expected in (6, 5, 4):
        document.history.undo()
        assert get_value(document) == expected
    assert not document.history.canUndo()
    assert not document.history.isClean()
    for expected in (5, 6, 7):
        document.history.redo()
        assert get_value(document) == expected


@pytest.mark.parametrize("saved_value", [3, 4, 5, 6])
def test_eviction_keeps_the_saved_state(document, saved_value):
    for value in range(8):
        open_table(document, value)
        if value == saved_value:
            document.history.setClean()
    while document.history.canUndo():
        document.history.undo()
        assert document.history.isClean() == (get_value(document) == saved_value)


def test_shared_columns_do_not_count(document):
    shared_columns = [NumericColumn(name, np.zeros(ROW_COUNT)) for name in "abcd"]
    for value in range(4):
        open_table(document, value, *shared_columns)
    assert document.history.count() == 4


def test_replacing_a_table_above_the_limit_stays_undoable(document):
    open_table(document, 1, row_count=10 * ROW_COUNT)
    open_table(document, 2)
    open_table(document, 3)
    document.history.undo()
    document.history.undo()
    assert get_value(document) == 1


def test_playground_points_count():
    before = Project()
    points = before.playground.point_set
    after = replace(
        before, playground=replace(before.playground, point_set=replace(points, xy=points.xy + 1))
    )
    assert estimate_retained_bytes(before, after) >= 16 * len(points)


def test_reload_shares_exactly_the_unchanged_columns(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("a,b,c,d\n1,2,u,u\n,3,v,v\n4,5,u,u\n")
    before = read_file(path)
    path.write_text("a,b,c,d\n1,2,u,u\n,3,v,w\n4,6,u,u\n")
    after = reload_dataset(before, before.options)
    assert [name for name in "abcd" if after.table[name] is before.table[name]] == ["a", "c"]
    assert (after.table["b"].values.tolist(), after.table["d"].levels) == ([2, 3, 6], ("u", "w"))
    assert estimate_retained_bytes(Project(fit=FitState(before)), Project(fit=FitState(after))) > 0
