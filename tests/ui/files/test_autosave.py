import os
import shutil
import stat

import pytest

from logitgui.project.project import Project
from logitgui.project.recovery import RecoveryDirectory
from logitgui.ui.app import create_window
from logitgui.ui.files import autosave
from tests.driver import Driver
from tests.project.examples import build_example_project
from tests.ui.files.helpers import add_point, get_point_count, get_window_title


@pytest.fixture
def start_instance(qtbot, monkeypatch):
    """Return a function that starts another instance, which autosaves immediately."""
    monkeypatch.setattr(autosave, "AUTOSAVE_MS", 0)
    started = []
    yield lambda: started.append(Driver(create_window())) or started[-1]
    for driver in started:
        driver.close_window()


def list_snapshots(home):
    return sorted(home.glob("recovery/*/settings.zip"))


def create_abandoned_snapshot(home, name="crashed"):
    directory = RecoveryDirectory(home / "recovery" / name)
    directory.path.mkdir(parents=True)
    directory.save_snapshot(build_example_project())
    return directory


def test_only_unsaved_work_is_kept_and_a_clean_exit_leaves_nothing(start_instance, home_directory):
    app = start_instance()
    assert not (home_directory / "recovery").exists()
    add_point(app)
    (settings,) = list_snapshots(home_directory)
    snapshot = RecoveryDirectory(settings.parent).load_snapshot()
    assert len(snapshot.project.playground.point_set) == get_point_count(app)
    app.press_keys("Ctrl+Z")
    assert not list_snapshots(home_directory)
    add_point(app)
    app.window.close()
    app.answer_dialog("Discard")
    assert not list((home_directory / "recovery").iterdir())


@pytest.mark.skipif(os.name == "nt", reason="the user's home directory is private there")
def test_recovery_files_are_private(start_instance, home_directory):
    add_point(start_instance())
    directory = list_snapshots(home_directory)[0].parent
    modes = {
        stat.S_IMODE(path.stat().st_mode) for path in (directory.parent, directory, *directory.iterdir())
    }
    assert modes == {0o700, 0o600}


def test_two_instances_have_independent_snapshots(start_instance, home_directory):
    first = start_instance()
    add_point(first)
    first_snapshots = list_snapshots(home_directory)
    second = start_instance()
    assert "recovery" not in second.get_notices()
    add_point(second)
    assert len(list_snapshots(home_directory)) == 2
    second.window.close()
    second.answer_dialog("Discard")
    assert list_snapshots(home_directory) == first_snapshots


def test_recovered_work_is_unsaved_and_is_autosaved_again(start_instance, home_directory):
    abandoned = create_abandoned_snapshot(home_directory)
    app = start_instance()
    assert "recovery" in app.get_notices()
    assert "recovery" not in start_instance().get_notices()
    app.click_button("Recover")
    assert (app.project.fit.dataset.name, app.window.tabs.current_name) == ("houses", "Fit")
    assert get_window_title(app) == "Untitled* – logitgui"
    assert "recovery" not in app.get_notices()
    assert not abandoned.path.exists()
    assert len(list_snapshots(home_directory)) == 1


def test_a_recovery_offer_persists_until_it_is_answered(start_instance, home_directory):
    create_abandoned_snapshot(home_directory)
    start_instance().window.close()
    app = start_instance()
    app.click_button("Discard")
    assert app.project == Project()
    assert not list((home_directory / "recovery").iterdir())


def test_a_damaged_snapshot_is_rejected_and_can_be_discarded(start_instance, home_directory):
    next(create_abandoned_snapshot(home_directory).path.glob("annex*")).unlink()
    app = start_instance()
    app.click_button("Recover")
    assert "damaged" in app.answer_dialog("OK")
    app.click_button("Discard")
    assert not list_snapshots(home_directory)


def test_a_lock_that_nobody_holds_does_not_hide_the_work(start_instance, home_directory):
    add_point(start_instance())
    (lock,) = home_directory.glob("recovery/*.lock")
    create_abandoned_snapshot(home_directory)
    shutil.copy(lock, lock.with_stem("crashed"))  # It names a process that is alive.
    assert "recovery" in start_instance().get_notices()


def test_an_autosave_failure_is_shown_until_an_autosave_succeeds(start_instance, home_directory, monkeypatch):
    monkeypatch.setattr(autosave, "AUTOSAVE_MS", 50)
    (home_directory / "recovery").write_text("not a directory")
    app = start_instance()
    add_point(app)
    app.wait_until(lambda: "autosave" in app.get_notices())
    (home_directory / "recovery").unlink()
    app.wait_until(lambda: "autosave" not in app.get_notices())
    assert list_snapshots(home_directory)
