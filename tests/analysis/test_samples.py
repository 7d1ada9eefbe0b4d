import pytest

from logitgui.analysis.samples import SAMPLES
from logitgui.core.paths import RESOURCES

ROW_COUNTS = {"penguins": 344, "challenger": 24, "heart-disease": 303, "breast-cancer": 569, "house": 10}


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.key)
def test_a_sample_is_whole_clean_and_credited(sample):
    dataset = sample.load_dataset()
    assert dataset.diagnostics == ()
    assert sample.source.startswith("Synthetic") or dataset.table.row_count == ROW_COUNTS[sample.key]
    assert f"`{sample.key}.csv`" in (RESOURCES / "samples" / "CREDITS.md").read_text("utf-8")
