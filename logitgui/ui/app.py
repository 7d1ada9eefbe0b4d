"""Start the application."""

import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from PySide6.QtCore import QMessageLogContext, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QGuiApplication, QIcon
from PySide6.QtWidgets import QApplication

from logitgui.core.paths import RESOURCES
from logitgui.ui.exception_handler import ExceptionHandler
from logitgui.ui.menus import apply_theme_setting
from logitgui.ui.window import MainWindow

# While a task runs, the UI thread waits this long for the GIL after each call into Qt.
_THREAD_SWITCH_SECONDS = 0.0005


def create_window() -> MainWindow:
    """Create the main window in its initial state. A QApplication must exist."""
    sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
    apply_theme_setting()
    window = MainWindow()
    window.setWindowIcon(QIcon(str(RESOURCES / "icons" / "logitgui.svg")))
    return window


def _create_application(on_fatal_error: Callable[[str], NoReturn]) -> QApplication:
    """Create the QApplication. If Qt cannot reach a display, pass its messages to `on_fatal_error`."""
    messages: list[str] = []

    def handle_message(kind: QtMsgType, _context: QMessageLogContext, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:  # Its own text only advises reinstalling.
            on_fatal_error("; ".join(" ".join(text.split()).rstrip(".") for text in messages or [message]))
        messages.append(message)

    previous_handler = qInstallMessageHandler(handle_message)
    application = QApplication(["logitgui"])
    qInstallMessageHandler(previous_handler)
    for message in messages:
        print(message, file=sys.stderr)
    return application


def run_application(path: Path | None, on_fatal_error: Callable[[str], NoReturn]) -> int:
    """Show the main window, open `path` if given, and return the exit code of the event loop."""
    application = _create_application(on_fatal_error)
    application.setDesktopFileName("logitgui")
    QGuiApplication.styleHints().colorSchemeChanged.connect(apply_theme_setting)
    window = create_window()
    ExceptionHandler(window)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own handler would not run until the next event.
    window.show()
    if path:
        window.open_file(path)
    return application.exec()
