"""The error shown when a file cannot be read, with options to retry."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from logitgui.core.messages import InputError, SuggestedFix
from logitgui.data.dataset import ReadError, ReadOptions
from logitgui.ui.fit.data.read_options_panel import ReadOptionsPanel
from logitgui.ui.fit.loading import DataLoader, FailedRead
from logitgui.ui.theme import SPACING, SPACING_SMALL
from logitgui.ui.widgets.factories import create_column
from logitgui.ui.widgets.notices import NoticeList, create_error_notice


class LoadFailurePanel(QWidget):
    def __init__(self, loader: DataLoader) -> None:
        super().__init__()
        self._failure: FailedRead | None = None
        self._notices = NoticeList()
        self._panel = ReadOptionsPanel()
        self._panel.edited.connect(self._retry_read)
        self.setLayout(create_column(self._notices, self._panel, gap=SPACING_SMALL, margin=SPACING))
        loader.failed.connect(self._show_failure)
        self.dismiss_failure()

    def dismiss_failure(self) -> None:
        self._failure = None
        self._panel.hide()
        self.hide()

    def _show_failure(self, failure: FailedRead) -> None:
        self._failure = failure
        error = failure.error
        fixes = [
            replace(fix, settings=partial(failure.retry, fix.settings))
            for fix in error.fixes
            if isinstance(fix.settings, ReadOptions)
        ]
        if failure.is_new and isinstance(error, ReadError):
            self._panel.show_options(failure.options, error.detected)
            fixes.append(SuggestedFix("Change how it is read", self._panel.show))
        else:
            self._panel.hide()
        fixes.append(SuggestedFix("Dismiss", self.dismiss_failure))
        self._notices.show_notices([create_error_notice(InputError(str(error), *fixes))])
        self.show()

    def _retry_read(self, options: ReadOptions) -> None:
        if self._failure:
            self._failure.retry(options)
