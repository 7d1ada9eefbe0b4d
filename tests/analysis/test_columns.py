import numpy as np
import pytest

from logitgui.analysis.columns import MAX_BARS, SortOrder, select_visible_rows, summarize_columns
from logitgui.data.table import CategoricalColumn, NumericColumn, Table


@pytest.mark.parametrize("seed", range(5))
def test_a_column_summary_matches_numpy(seed):
    values = np.random.default_rng(seed).lognormal(size=200 + seed)
    summary = summarize_columns(Table((NumericColumn("x", np.append(values, np.nan)),)))["x"]
    assert summary.bars.tolist() == np.histogram(values, MAX_BARS)[0].tolist()
    assert (summary.missing_count, summary.median) == (1, pytest.approx(np.median(values)))


def test_identifiers_sort_although_their_levels_are_in_file_order():
    numbers = np.random.default_rng(0).permutation(60_000)
    table = Table((CategoricalColumn("id", np.arange(60_000), tuple(f"T{n:05}" for n in numbers)),))
    assert (select_visible_rows(table, (), SortOrder("id")) == np.argsort(numbers)).all()
