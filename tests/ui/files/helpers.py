"""Helpers shared by the save and recovery tests."""

import threading

from PySide6.QtTest import QTest

from logitgui.project import storage


def add_point(app, x=0.3):
    app.open_page("Playground")
    app.click_plot("playground-plot", x, 3)


def get_point_count(app):
    return len(app.project.playground.point_set)


def get_window_title(app):
    """Return the title as the window manager shows it."""
    return app.window.windowHandle().title()


def press_without_waiting(app, keys):
    app.window.activateWindow()
    QTest.qWaitForWindowActive(app.window)
    QTest.keySequence(app.window, keys)


def block_saves(monkeypatch):
    """Make saves block until the returned event is set."""
    release, save = threading.Event(), storage.save_project
    monkeypatch.setattr(storage, "save_project", lambda *args: release.wait(30) and save(*args))
    return release
