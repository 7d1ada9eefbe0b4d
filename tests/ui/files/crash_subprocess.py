"""An instance of the application for a test to kill. It prints a line when it is ready to be killed."""

import sys
import threading
from pathlib import Path

from PySide6.QtWidgets import QApplication

from logitgui.project import archive
from logitgui.ui.app import create_window
from logitgui.ui.files import autosave
from logitgui.ui.settings import get_home_directory
from tests.driver import Driver
from tests.ui.files.helpers import add_point


def wait_for_kill(*_):
    print("now", flush=True)
    threading.Event().wait(60)


def get_snapshot_inodes():
    return [path.stat().st_ino for path in get_home_directory().glob("recovery/*/settings.zip")]


def edit_and_wait_for_autosave(app, x):
    before = get_snapshot_inodes()
    add_point(app, x)
    app.wait_until(lambda: get_snapshot_inodes() != before and not app.workspace.scheduler.running, 120)


if __name__ == "__main__":
    phase, path = sys.argv[1:]
    application = QApplication([])
    if phase != "work":  # That case waits for the real interval.
        autosave.AUTOSAVE_MS = 0
    app = Driver(create_window())
    app.drop_file(Path(path))
    edit_and_wait_for_autosave(app, 0.3)
    archive._write_array = wait_for_kill
    if phase == "save":
        app.press_keys("Ctrl+S")
    elif phase == "autosave":
        add_point(app, 1)
    wait_for_kill()
