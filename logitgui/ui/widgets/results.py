"""The results area: a headline, metrics, notices, then plots or tables."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QPoint, QRect, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from logitgui.core.messages import InputError, Notice, SuggestedFix
from logitgui.report.content import Metric
from logitgui.ui import theme
from logitgui.ui.tasks import TaskChannel, TaskScheduler, UserCancelledError
from logitgui.ui.theme import MARGIN, SPACING_LARGE
from logitgui.ui.widgets.factories import TextLabel, create_column, wrap_layout
from logitgui.ui.widgets.fields import Field
from logitgui.ui.widgets.metrics import MetricStrip
from logitgui.ui.widgets.notices import NoticeList, create_error_notice

INVALID_FIELD = "invalid field"  # A reason for stale results.

_DIM_AFTER_MS = 80  # Dimming for faster tasks would flicker.


class _StaleOverlay(QWidget):
    """Dims stale results, except invalid fields and, unless their input is invalid, the notices."""

    def __init__(self, results: ResultsView) -> None:
        super().__init__(results)
        self._results = results
        self.excludes_notices = True
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        color = QColor(theme.get_current_theme().surface)
        color.setAlphaF(0.7)
        fields = [field for field in self._results.findChildren(Field) if field.error_message]
        excluded = [
            *fields,
            *(field.error_label for field in fields),
            *[self._results.notices] * self.excludes_notices,
        ]
        region = event.region()
        for widget in filter(QWidget.isVisible, excluded):
            region -= QRect(widget.mapTo(self._results, QPoint()), widget.size())
        with QPainter(self) as painter:
            painter.setClipRegion(region)
            painter.fillRect(self.rect(), color)


class ResultsView(QWidget):
    """The results area. Add plots and tables to `body`. Stale results are dimmed."""

    def __init__(self, scheduler: TaskScheduler) -> None:
        super().__init__()
        self.headline = TextLabel(role="headline")
        self.metric_strip = MetricStrip()
        self.notices = NoticeList()
        self.body = create_column(gap=SPACING_LARGE)
        self.content = wrap_layout(self.body)
        layout = create_column(
            self.headline, self.metric_strip, self.notices, (self.content, 1), gap=SPACING_LARGE
        )
        layout.addStretch()  # Absorbs the free space while the content is hidden.
        layout.setContentsMargins(MARGIN, SPACING_LARGE, MARGIN, SPACING_LARGE)
        self.setLayout(layout)
        self.headline.hide()
        self.channel = TaskChannel(scheduler)
        self._stale_reasons: set[str] = set()
        self._overlay = _StaleOverlay(self)
        self._overlay_timer = QTimer(self, singleShot=True, interval=_DIM_AFTER_MS)
        self._overlay_timer.timeout.connect(self._overlay.show)

    def show_headline(self, text: str) -> None:
        self.headline.set_text(text)

    def show_metrics(self, metrics: Sequence[Metric]) -> None:
        self.metric_strip.show_metrics(metrics)

    def show_notices(self, notices: Sequence[Notice] = ()) -> None:
        """Show the notices of a current result, and clear any error."""
        self.notices.show_notices(notices)
        self.set_stale("error", False)

    def show_error(self, error: InputError) -> None:
        """Show `error` as a notice and dim the previous result."""
        self.notices.show_notices([create_error_notice(error)])
        self.set_stale("error", True)

    @property
    def is_stale(self) -> bool:
        return bool(self._stale_reasons)

    def set_stale(self, reason: str, stale: bool) -> None:
        """Add or remove a stale `reason`. The results are dimmed while any reason remains."""
        self._stale_reasons = self._stale_reasons | {reason} if stale else self._stale_reasons - {reason}
        self._overlay.excludes_notices = (
            "error" in self._stale_reasons or INVALID_FIELD not in self._stale_reasons
        )
        self._overlay.update()
        if not self.is_stale:
            self._overlay_timer.stop()
            self._overlay.hide()
        elif not self._overlay_timer.isActive():
            self._overlay_timer.start()

    def compute_async[T](self, label: str, task: Callable[[], T], show_result: Callable[[T], object]) -> None:
        """Run `task` on a worker and pass its result to `show_result`, which must call `show_notices`."""

        def on_success(result: T) -> None:
            self.set_stale("working", False)
            show_result(result)

        def on_failure(error: InputError) -> None:
            self.set_stale("working", False)
            retry_fix = SuggestedFix("Run again", partial(self.compute_async, label, task, show_result))
            self.show_error(
                InputError(str(error), retry_fix) if isinstance(error, UserCancelledError) else error
            )

        self.set_stale("working", True)
        self.channel.submit_task(label, task, on_success, on_failure)

    def cancel_computation(self) -> None:
        self.channel.cancel_tasks()
        self.set_stale("working", False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._overlay.setGeometry(self.rect())
