"""Log and display unhandled exceptions without terminating the application."""

import logging
import math
import platform
import sys
import threading
import time
import traceback
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from logitgui import __version__
from logitgui.ui.settings import get_home_directory
from logitgui.ui.theme import MARGIN, SPACING_LARGE
from logitgui.ui.widgets.factories import TextLabel, create_button, create_column, create_row

_MAX_LOG_BYTES = 1_000_000
_REPEAT_SECONDS = 10  # A paint exception recurs every frame; report it once.


def get_log_path() -> Path:
    return get_home_directory() / "logitgui.log"


def _write_log(details: str) -> None:
    """Append `details` to the log, which only its owner can read because a message may quote the data."""
    record = logging.makeLogRecord({"msg": details})
    with suppress(OSError):  # The details are on the screen in any case.
        get_home_directory().mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(
            get_log_path(), maxBytes=_MAX_LOG_BYTES, backupCount=1, encoding="utf-8"
        )
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        handler.handle(record)
        handler.close()
        get_log_path().chmod(0o600)


class _ExceptionDialog(QDialog):
    """Non-modal, so that a recurring exception cannot prevent the user from saving."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setWindowTitle("Unexpected error")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.details = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.details.setAccessibleName("Details")
        copy_button = create_button(
            "Copy details", lambda: QGuiApplication.clipboard().setText(self.details.toPlainText())
        )
        self.setLayout(
            create_column(
                TextLabel("Something went wrong inside logitgui.", "headline"),
                TextLabel("Your work is still open. It would be wise to save it now."),
                (self.details, 1),
                TextLabel(f"These details are also in {get_log_path()}", "muted"),
                create_row(None, copy_button, create_button("Close", self.accept, role="primary")),
                gap=SPACING_LARGE,
                margin=MARGIN,
            )
        )
        self.resize(680, 420)


class ExceptionHandler(QObject):
    """Installs `sys.excepthook` and `threading.excepthook`."""

    _exception_raised = Signal(str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._last_seen: dict[str, float] = {}
        # Queued: the exception may be raised on another thread or during painting.
        self._exception_raised.connect(self._show_dialog, Qt.ConnectionType.QueuedConnection)
        sys.excepthook = self._handle_exception
        threading.excepthook = lambda args: self._handle_exception(
            args.exc_type, args.exc_value, args.exc_traceback
        )

    def _handle_exception(
        self, error_type: type[BaseException], error: BaseException | None, trace: TracebackType | None
    ) -> None:
        lines = traceback.format_exception(error_type, error, trace)
        details = "".join((f"logitgui {__version__} on {platform.platform()}\n", *lines))
        now = time.monotonic()
        is_repeat = now - self._last_seen.get(details, -math.inf) < _REPEAT_SECONDS
        self._last_seen[details] = now
        if not is_repeat:
            _write_log(details)
            print(details, file=sys.stderr)
            self._exception_raised.emit(details)

    def _show_dialog(self, details: str) -> None:
        visible_dialogs = filter(QWidget.isVisible, self._window.findChildren(_ExceptionDialog))
        dialog = next(visible_dialogs, None) or _ExceptionDialog(self._window)
        dialog.details.appendPlainText(details)
        dialog.show()
