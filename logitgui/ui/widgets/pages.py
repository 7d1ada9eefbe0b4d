"""A row of named pages, each built when first shown."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QStackedWidget, QTabBar, QWidget

from logitgui.ui.deferred_call import create_deferred_timer
from logitgui.ui.theme import SPACING_SMALL
from logitgui.ui.widgets.factories import create_column, create_row


class Pages(QWidget):
    """Lazily built pages under a tab bar. Extra controls go in `corner`, right of the page names."""

    page_shown = Signal(str)

    def __init__(
        self, name: str, builders: Mapping[str, Callable[[], QWidget]], *, is_main: bool = False
    ) -> None:
        super().__init__()
        self._builders = builders
        self._names = list(builders)
        self.built_pages: dict[str, QWidget] = {}
        self.bar = QTabBar(drawBase=False, expanding=False)
        self.bar.setAccessibleName(name)
        self.bar.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for page_name in builders:
            self.bar.addTab(page_name)
        self.corner = create_row(self.bar, None)
        self.corner.setContentsMargins(SPACING_SMALL, 0, SPACING_SMALL, 0)
        bar_frame = QFrame()
        bar_frame.setObjectName("main-bar" if is_main else "page-bar")
        bar_frame.setLayout(self.corner)
        self._stack = QStackedWidget()
        self.setLayout(create_column(bar_frame, (self._stack, 1), gap=0))
        self._show_timer = create_deferred_timer(self, self._show_current)
        self.bar.currentChanged.connect(self._show_current)

    @property
    def current_name(self) -> str:
        return self._names[self.bar.currentIndex()]

    @property
    def is_current_page_shown(self) -> bool:
        return self.current_name in self.built_pages and self.built_pages[self.current_name].isVisible()

    def has_page(self, name: str) -> bool:
        return name in self._names

    def get_page(self, name: str) -> QWidget:
        """Return the page called `name`, building it on first use."""
        if name not in self.built_pages:
            self.built_pages[name] = self._builders[name]()
            self.built_pages[name].setParent(self._stack)
            self.built_pages[name].hide()
        return self.built_pages[name]

    def show_page(self, name: str) -> None:
        self.bar.setCurrentIndex(self._names.index(name))

    def showEvent(self, event: QShowEvent) -> None:
        self._show_current()

    def _show_current(self) -> None:
        if not self.isVisible():
            return
        if self.current_name in self.built_pages:
            self._switch_to_page(self.built_pages[self.current_name])
            self.page_shown.emit(self.current_name)
        else:
            self.get_page(self.current_name)
            self._show_timer.start()  # Building and showing in one iteration would block the UI.

    def _switch_to_page(self, page: QWidget) -> None:
        """Keep only `page` in the stack, which would otherwise measure every hidden page on each resize."""
        if (previous := self._stack.currentWidget()) is not page:
            self._stack.setCurrentIndex(self._stack.addWidget(page))
            if previous:
                self._stack.removeWidget(previous)
