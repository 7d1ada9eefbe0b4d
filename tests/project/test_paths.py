import shutil
from pathlib import Path

import pytest

from logitgui.data.reading import read_file, reload_dataset
from logitgui.project.fit import FitState
from logitgui.project.predict import PredictState
from logitgui.project.project import Project, SavedProject
from logitgui.project.recovery import RecoveryDirectory
from logitgui.project.storage import load_project, save_project
from tests.project.examples import edit_manifest, find_shared_record, load_manifest, read_members


@pytest.fixture
def root(tmp_path):
    """A directory with data/train.csv, new.csv and study.logit, which references both."""
    root = tmp_path.resolve() / "private-name"
    (root / "data").mkdir(parents=True)
    for name in ("data/train.csv", "new.csv"):
        (root / name).write_text("x,y\n1,0\n2,1\n")
    predict = PredictState(cases=read_file(root / "new.csv"))
    save_project(
        root / "study.logit",
        SavedProject(Project(fit=FitState(read_file(root / "data/train.csv"), predict=predict))),
    )
    return root


def get_paths(saved):
    return [Path(dataset.path) for dataset in (saved.project.fit.dataset, saved.project.fit.predict.cases)]


def test_paths_are_stored_relative_to_the_project(root):
    records = [part for part in load_manifest(root / "study.logit")["shared"] if part["$type"] == "Dataset"]
    assert [record["path"] for record in records] == [{"$path": "data/train.csv"}, {"$path": "new.csv"}]
    assert b"private-name" not in read_members(root / "study.logit")["project.json"]


def test_reload_works_after_the_directory_is_moved(root):
    moved = shutil.move(root, root.with_name("moved"))
    (moved / "data/train.csv").write_text("x,y\n7,0\n8,1\n")
    dataset = load_project(moved / "study.logit").project.fit.dataset
    assert reload_dataset(dataset, dataset.options).table["x"].values.tolist() == [7, 8]


def test_saving_to_another_directory_keeps_the_same_source_files(root):
    target = root.parent / "a" / "b" / "copy.logit"
    target.parent.mkdir(parents=True)
    save_project(target, load_project(root / "study.logit"))
    assert find_shared_record(load_manifest(target), "Dataset")["path"] == {
        "$path": "../../private-name/data/train.csv"
    }
    assert get_paths(load_project(target)) == [root / "data/train.csv", root / "new.csv"]


def test_recovery_keeps_the_same_source_files(root):
    recovery = RecoveryDirectory(root.parent)
    recovery.save_snapshot(load_project(root / "study.logit"))
    assert get_paths(recovery.load_snapshot()) == [root / "data/train.csv", root / "new.csv"]


def test_an_absolute_path_of_version_1_is_not_rebased(root):
    def downgrade_manifest(manifest):
        manifest["version"] = 1
        find_shared_record(manifest, "Dataset")["path"] = str(root / "data/train.csv")

    edit_manifest(root / "study.logit", downgrade_manifest)
    moved = shutil.move(root / "study.logit", root.parent / "study.logit")
    assert get_paths(load_project(moved))[0] == root / "data/train.csv"
