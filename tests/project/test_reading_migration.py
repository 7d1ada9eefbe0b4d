from dataclasses import replace

from logitgui.data.dataset import DEFAULT_READ_OPTIONS, ReadDiagnostic, ReadOptions, check_unambiguous
from logitgui.data.reading import read_file, reload_dataset
from logitgui.project.fit import FitState
from logitgui.project.project import Project, SavedProject
from logitgui.project.storage import load_project, save_project
from tests.data.reading_helpers import to_column_lists
from tests.project.examples import edit_manifest


def test_a_version_1_project_reloads_to_its_stored_table(tmp_path):
    lines = [
        f"{999 if row < 2 else 20 + row},{'x' * (row % 2)},0:{10 + row}:00,{('Y', 'Yes', 'No')[row % 3]},"
        f"{row + 1}/2,01/13/{30 + row},{'1' * (row % 2)}\n"
        for row in range(20)
    ]
    (path := tmp_path / "data.csv").write_text("age,tick,time,answer,price,born,one\n" + "".join(lines))
    # These options give the table of release 0.1.0, which stored none.
    options = ReadOptions(as_text=("tick", "time", "answer", "price"), as_numbers=("one",))
    diagnostics = (ReadDiagnostic("short-years", "", column="born"),)
    dataset = replace(read_file(path, options), options=DEFAULT_READ_OPTIONS, diagnostics=diagnostics)
    save_project(tmp_path / "old.logit", SavedProject(Project(fit=FitState(dataset)), "Fit"))

    def downgrade_manifest(manifest):
        manifest["version"] = 1
        for section in "odds", "winnings":
            manifest["content"]["project"].pop(section, None)

    edit_manifest(tmp_path / "old.logit", downgrade_manifest)
    opened = load_project(tmp_path / "old.logit").project.fit.dataset
    reloaded = reload_dataset(opened, opened.options)
    check_unambiguous(reloaded, reloaded.table.names)
    assert to_column_lists(reloaded) == to_column_lists(dataset) != to_column_lists(read_file(path))
