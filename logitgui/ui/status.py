"""The status bar: the running task, its progress and the Cancel button."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from logitgui.ui.tasks import TaskRequest, TaskScheduler
from logitgui.ui.widgets.factories import TextLabel, create_flat_button, create_row, wrap_layout

_POLL_MS = 150  # Also the delay before a task is shown.
_MESSAGE_MS = 6000


class StatusBar(QStatusBar):
    def __init__(self, scheduler: TaskScheduler) -> None:
        super().__init__(sizeGripEnabled=False)
        self._scheduler = scheduler
        self._label = TextLabel(role="muted", wrap=False)
        self._progress = QProgressBar(textVisible=False)
        self._progress.setAccessibleName("Progress")
        self._progress.setFixedWidth(160)
        cancel_button = create_flat_button("Cancel", "Cancel")
        cancel_button.setShortcut("Esc")
        cancel_button.clicked.connect(scheduler.cancel_visible_tasks)
        self._busy_indicator = wrap_layout(create_row(self._label, self._progress, cancel_button))
        self.addPermanentWidget(self._busy_indicator)
        self.setFixedHeight(self.sizeHint().height())
        self._busy_indicator.hide()
        self._poll_timer = QTimer(self, interval=_POLL_MS)
        self._poll_timer.timeout.connect(self._show_progress)
        self._expiry_timer = QTimer(self, interval=_MESSAGE_MS, singleShot=True)
        self._expiry_timer.timeout.connect(self.clearMessage)
        self.messageChanged.connect(self._start_expiry)
        scheduler.changed.connect(self._on_tasks_changed)

    def _start_expiry(self, message: str) -> None:
        if message:
            self._expiry_timer.start()

    def _get_visible_requests(self) -> list[TaskRequest]:
        return [request for request in self._scheduler.running.values() if request.label]

    def _on_tasks_changed(self) -> None:
        if not self._get_visible_requests():
            self._poll_timer.stop()
            self._busy_indicator.hide()
        elif not self._poll_timer.isActive():
            self._poll_timer.start()

    def _show_progress(self) -> None:
        for request in self._get_visible_requests()[-1:]:
            fraction = request.progress.fraction
            text = f"{request.label}… {request.progress.explanation}".rstrip()
            self._label.setText("Stopping…" if request.progress.cancelled else text)
            self._progress.setMaximum(0 if fraction is None else 100)
            self._progress.setValue(round(100 * (fraction or 0)))
            self._busy_indicator.show()
