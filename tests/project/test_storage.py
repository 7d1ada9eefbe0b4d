import errno
import json
import os
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from logitgui.analysis.spec import ModelSpec
from logitgui.core.messages import InputError
from logitgui.core.progress import Progress, TaskCancelledError
from logitgui.data.dataset import Dataset
from logitgui.data.table import CategoricalColumn, Table
from logitgui.project.decoding import DecodeError
from logitgui.project.fit import FitState
from logitgui.project.project import Project, SavedProject
from logitgui.project.storage import load_project, save_project
from tests.project.examples import build_example_project, edit_manifest, read_members, rewrite_archive
from tests.project.random_projects import RandomValues, flatten_leaves

NOBODY_UID = 65534


@pytest.fixture
def path(tmp_path):
    return tmp_path / "work.logit"


@pytest.mark.parametrize("seed", range(40))
def test_a_random_project_round_trips_exactly(path, seed):
    saved = RandomValues(seed).generate_value(SavedProject)
    save_project(path, saved)
    assert flatten_leaves(load_project(path)) == flatten_leaves(saved)


def test_the_random_projects_vary_every_setting():
    samples = [flatten_leaves(RandomValues(seed).generate_value(Project)) for seed in range(40)]
    for field_path, default in flatten_leaves(Project()).items():
        if not any(
            other.startswith((f"{field_path}.", f"{field_path}[")) for sample in samples for other in sample
        ):
            assert any(sample.get(field_path) != default for sample in samples), field_path


def test_the_file_is_plain_json_and_arrays(path):
    saved = build_example_project()
    save_project(path, saved)
    with np.load(path, allow_pickle=False) as archive:
        manifest = json.loads(archive["project.json"])
        price = next(record for record in manifest["shared"] if record.get("name") == "price")
        values = archive[price["values"]["$member"]]
    assert (manifest["format"], manifest["version"]) == ("logitgui project", 2)
    assert values.tolist() == saved.project.fit.dataset.table["price"].values.tolist()


def test_a_table_that_is_used_twice_is_stored_once_and_stays_one(path):
    saved = build_example_project(row_count=10_000)
    fit = saved.project.fit
    save_project(path, saved)
    original_members = read_members(path).keys()
    save_project(
        path, SavedProject(Project(fit=replace(fit, predict=replace(fit.predict, cases=fit.dataset))))
    )
    reopened = load_project(path).project.fit
    assert read_members(path).keys() == original_members
    assert reopened.predict.cases is reopened.dataset


def test_long_texts_round_trip_across_chunks(path):
    levels = tuple(f"customer\n{number} é" for number in range(12_345))
    table = Table((CategoricalColumn("id", np.arange(len(levels)), levels),))
    dataset = Dataset(table, "Pasted cells", pasted="🐧\t1\r\n" * 200_001)
    save_project(path, SavedProject(Project(fit=FitState(dataset))))
    assert flatten_leaves(load_project(path).project.fit.dataset) == flatten_leaves(dataset)
    assert len(read_members(path)["project.json"]) < 20_000


def test_numpy_scalars_are_saved_as_plain_values(path):
    spec = ModelSpec(degree=np.int64(2), level=np.float64(0.9), stratify=np.False_)
    save_project(path, SavedProject(Project(fit=FitState(spec=spec))))
    assert load_project(path).project.fit.spec == ModelSpec(degree=2, level=0.9, stratify=False)


def test_absent_settings_take_their_defaults(path):
    def keep_only_the_seed(manifest):
        manifest["content"] = {"project": {"fit": {"spec": {"seed": 7}}}}

    save_project(path, build_example_project())
    edit_manifest(path, keep_only_the_seed)
    assert load_project(path) == SavedProject(Project(fit=FitState(spec=ModelSpec(seed=7))))


def test_a_project_that_was_unzipped_and_zipped_again_opens(path):
    saved = build_example_project()
    save_project(path, saved)
    rewrite_archive(path, {"data/": b"", "data/.DS_Store": b"?", "notes.txt": b"hello"}, zipfile.ZIP_DEFLATED)
    assert flatten_leaves(load_project(path)) == flatten_leaves(saved)


@pytest.fixture
def unchanged_existing_file(path):
    """Save a project, and verify afterwards that it is unchanged and the only file in its directory."""
    save_project(path, build_example_project())
    content = path.read_bytes()
    yield
    assert path.read_bytes() == content
    assert list(path.parent.iterdir()) == [path]


def test_a_full_disk_is_reported(path, unchanged_existing_file, monkeypatch):
    def raise_disk_full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with pytest.raises(InputError, match=r"work\.logit: No space left"):
        save_project(path, build_example_project(seed=1))


def test_a_write_that_fails_half_way_is_reported(path, unchanged_existing_file):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4_000_000, limits[1]))
    try:
        with pytest.raises(InputError, match=r"Could not write work\.logit"):
            save_project(path, build_example_project(row_count=1_000_000))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.skipif(os.name == "nt", reason="a folder's mode means nothing there")
def test_a_read_only_directory_is_reported(path, unchanged_existing_file):
    path.parent.chmod(0o500)
    saved, user = build_example_project(seed=1), os.geteuid()
    os.seteuid(user or NOBODY_UID)  # Root ignores permissions.
    try:
        with pytest.raises(InputError, match="Permission denied"):
            save_project(path, saved)
    finally:
        os.seteuid(user)
        path.parent.chmod(0o700)


def test_a_cancelled_save_changes_nothing(path, unchanged_existing_file):
    with pytest.raises(TaskCancelledError):
        Progress(cancelled=True).run_task(lambda: save_project(path, build_example_project(seed=1)))


def test_an_undecodable_project_is_not_saved(path, unchanged_existing_file):
    with pytest.raises(DecodeError, match="outcome should be text"):
        save_project(path, SavedProject(Project(fit=FitState(spec=ModelSpec(outcome=None)))))


def test_an_oversized_project_is_not_saved(path, unchanged_existing_file, monkeypatch):
    monkeypatch.setattr("logitgui.project.archive.MAX_ARCHIVE_BYTES", 100_000)
    with pytest.raises(InputError, match=r"Could not write work\.logit.*the limit is"):
        save_project(path, build_example_project(row_count=100_000))
