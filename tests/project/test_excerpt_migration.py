import pytest

from logitgui.project.storage import load_project, save_project
from tests.project.examples import build_example_project, edit_manifest, find_shared_record

# As release 0.1.0 wrote them, each with the text that remains.
VERSION_1_TEXTS = {
    "2 rows were set aside, starting with “Ann: “B”.”.": "2 rows were set aside.",
    "Row 9 was set aside as a total or note: “Ann: “B”.”.": "Row 9 was set aside as a total or note.",
}


@pytest.mark.parametrize(("stored", "expected"), VERSION_1_TEXTS.items())
def test_a_version_1_notice_no_longer_quotes_cells(tmp_path, stored, expected):
    def downgrade_manifest(manifest):
        manifest["version"] = 1
        del manifest["content"]["project"]["odds"], manifest["content"]["project"]["winnings"]
        find_shared_record(manifest, "Dataset")["findings"] = [{"kind": "rows-set-aside", "text": stored}]

    save_project(tmp_path / "old.logit", build_example_project())
    edit_manifest(tmp_path / "old.logit", downgrade_manifest)
    (finding,) = load_project(tmp_path / "old.logit").project.fit.dataset.diagnostics
    assert (finding.notice.text, finding.excerpt) == (expected, "“Ann: “B”.”")
