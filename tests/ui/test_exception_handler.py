import sys
import threading

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog

from logitgui.ui.exception_handler import ExceptionHandler, get_log_path
from logitgui.ui.tasks import TaskChannel

pytestmark = pytest.mark.qt_no_exception_capture


@pytest.fixture(autouse=True)
def exception_handler(app, monkeypatch):
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    ExceptionHandler(app.window)


def raise_error():
    raise ZeroDivisionError("age <65")


def raise_in_slot(app):
    QTimer.singleShot(0, raise_error)


def raise_in_task(app):
    TaskChannel(app.workspace.scheduler).submit_task("Failing", raise_error, print, lambda error: None)


def raise_in_thread(app):
    thread = threading.Thread(target=raise_error)
    thread.start()
    thread.join()


@pytest.mark.parametrize("cause", [raise_in_slot, raise_in_task, raise_in_thread])
def test_an_exception_is_logged_and_shown_and_the_program_continues(app, cause):
    cause(app)
    app.wait_until_idle()
    app.click_button("Copy details")
    for details in (QGuiApplication.clipboard().text(), get_log_path().read_text(encoding="utf-8")):
        assert "ZeroDivisionError: age <65" in details
        assert "in raise_error" in details
    app.click_button("Close")
    assert not app.find_widgets(QDialog)
    app.open_page("Odds")
    assert app.window.tabs.current_name == "Odds"


def test_a_recurring_exception_is_reported_once(app):
    for _ in range(50):
        raise_in_slot(app)
    app.wait_until_idle()
    assert len(app.find_widgets(QDialog)) == 1
    assert get_log_path().read_text(encoding="utf-8").count("Traceback") == 1


def test_an_exception_is_shown_even_if_it_cannot_be_logged(app):
    get_log_path().mkdir()
    raise_in_slot(app)
    app.wait_until_idle()
    assert "age <65" in app.find_widget("Details").toPlainText()
