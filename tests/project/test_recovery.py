from dataclasses import replace

import pytest

from logitgui.project.project import Project, SavedProject
from logitgui.project.recovery import RecoveryDirectory
from tests.project.examples import build_example_project
from tests.project.random_projects import RandomValues, flatten_leaves

ROW_COUNT = 100_000


@pytest.fixture
def recovery_directory(tmp_path):
    return RecoveryDirectory(tmp_path)


def list_large_files(directory):
    stats = {path.name: path.stat() for path in directory.path.iterdir()}
    return {name: (stat.st_ino, stat.st_mtime_ns) for name, stat in stats.items() if stat.st_size > ROW_COUNT}


def test_a_large_table_is_written_once_and_deleted_when_replaced(recovery_directory):
    saved = build_example_project(ROW_COUNT)
    recovery_directory.save_snapshot(saved)
    written = list_large_files(recovery_directory)
    recovery_directory.discard_snapshot()
    assert not recovery_directory.has_snapshot
    edited = replace(saved, project=replace(RandomValues(1).generate_value(Project), fit=saved.project.fit))
    recovery_directory.save_snapshot(edited)
    assert len(written) == 1
    assert list_large_files(recovery_directory) == written
    assert flatten_leaves(RecoveryDirectory(recovery_directory.path).load_snapshot()) == flatten_leaves(
        edited
    )
    recovery_directory.save_snapshot(SavedProject(RandomValues(2).generate_value(Project)))
    assert not written.keys() & list_large_files(recovery_directory).keys()


def test_successive_random_projects_can_be_recovered(recovery_directory):
    projects = [RandomValues(seed).generate_value(SavedProject) for seed in range(5)]
    for saved in (*projects, *reversed(projects)):
        recovery_directory.save_snapshot(saved)
        assert flatten_leaves(RecoveryDirectory(recovery_directory.path).load_snapshot()) == flatten_leaves(
            saved
        )


def test_deleted_files_are_written_again(recovery_directory):
    saved = build_example_project()
    recovery_directory.save_snapshot(saved)
    for path in recovery_directory.path.iterdir():
        path.unlink()
    recovery_directory.save_snapshot(saved)
    assert flatten_leaves(recovery_directory.load_snapshot()) == flatten_leaves(saved)
