"""Read and restore which tab, page and view is shown. These are widget state, outside the project."""

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QAbstractButton, QWidget

from logitgui.project.lesson import ViewLocation
from logitgui.ui.tasks import TaskScheduler
from logitgui.ui.widgets.controls import SegmentedControl
from logitgui.ui.widgets.pages import Pages

_VIEW_SELECTOR_NAMES = "View", "Check"
_POLL_MS = 0
_BUSY_POLL_MS = 15
_IDLE_POLL_COUNT = 5  # Building and showing a tab and its page take several event-loop iterations.


def _find_pages(tabs: Pages) -> Pages | None:
    return next(filter(QWidget.isVisible, tabs.findChildren(Pages)), None)


def _list_view_buttons(tabs: Pages) -> list[QAbstractButton]:
    return [
        button
        for selector in tabs.findChildren(SegmentedControl)
        if selector.accessibleName() in _VIEW_SELECTOR_NAMES
        for button in selector.buttons
        if button.isVisible()
    ]


def get_location(tabs: Pages) -> ViewLocation:
    pages = _find_pages(tabs)
    view = next((button.text() for button in _list_view_buttons(tabs) if button.isChecked()), "")
    return ViewLocation(tabs.current_name, pages.current_name if pages else "", view)


class LocationRestorer(QObject):
    """Shows a location as its widgets appear: pages are built lazily, and some views only after a fit."""

    def __init__(self, tabs: Pages, scheduler: TaskScheduler) -> None:
        super().__init__(tabs)
        self._tabs, self._scheduler = tabs, scheduler
        self._location = ViewLocation()
        self._pending_page = self._pending_view = ""
        self._idle_count = 0
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._poll_widgets)

    @property
    def is_busy(self) -> bool:
        """Whether the location, or a result shown there, is still pending."""
        return self._timer.isActive()

    def show_location(self, location: ViewLocation) -> None:
        self._location, self._idle_count = location, 0
        self._pending_page, self._pending_view = location.page, location.view
        if self._tabs.has_page(location.tab):
            self._tabs.show_page(location.tab)
        self._timer.start(_POLL_MS)

    def _poll_widgets(self) -> None:
        has_changed = self._select_pending()
        is_running = bool(self._scheduler.running)
        self._idle_count = 0 if has_changed or is_running else self._idle_count + 1
        self._timer.setInterval(_BUSY_POLL_MS if is_running else _POLL_MS)
        if self._idle_count >= _IDLE_POLL_COUNT:
            self._timer.stop()

    def _select_pending(self) -> bool:
        """Select the pending page or view if it is available, and return whether it was."""
        tabs, pages = self._tabs, _find_pages(self._tabs)
        if tabs.current_name != self._location.tab or not tabs.is_current_page_shown or not pages:
            return False
        if pages.has_page(self._pending_page):
            pages.show_page(self._pending_page)
            self._pending_page = ""
            return True
        if pages.current_name == self._location.page and pages.is_current_page_shown:
            for button in _list_view_buttons(tabs):
                if button.text() == self._pending_view and button.isEnabled():
                    self._pending_view = ""
                    button.click()
                    return True
        return False
