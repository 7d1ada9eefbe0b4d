import gc
import os
import threading

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from hypothesis import settings
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QApplication

from logitgui.ui.app import create_window
from tests.driver import Driver

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home_directory(tmp_path_factory, monkeypatch):
    """Keep settings and recovery files away from the user's own."""
    directory = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("LOGITGUI_HOME", str(directory))
    return directory


@pytest.fixture(autouse=True)
def gc_reset():
    """Re-enable automatic garbage collection, which a window disables permanently."""
    yield
    gc.enable()


@pytest.fixture
def app(qtbot):
    """A driver for the real window. The test fails if it leaves a widget or a thread behind."""
    widgets_before = set(QApplication.topLevelWidgets())
    driver = Driver(create_window())
    yield driver
    driver.close_window()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    if set(QApplication.topLevelWidgets()) - widgets_before:
        gc.collect()
    assert not set(QApplication.topLevelWidgets()) - widgets_before
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("logitgui-task")]
