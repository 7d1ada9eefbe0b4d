"""View > Present: full screen, with larger text, marks and lines, and collapsed sidebars."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QMainWindow

from logitgui.ui import theme
from logitgui.ui.widgets.factories import create_flat_button
from logitgui.ui.widgets.pages import Pages
from logitgui.ui.widgets.sidebar import set_sidebars_collapsed


class Presentation(QObject):
    def __init__(self, window: QMainWindow, tabs: Pages) -> None:
        super().__init__(window)
        self._window = window
        self._previous_state = window.windowState()
        self.action = QAction("P&resent", self, checkable=True)
        self.action.setShortcut(QKeySequence("F5"))
        self.action.setStatusTip("Full screen, with larger text and marks")
        self.action.toggled.connect(self._set_presenting)
        self._sidebar_button = create_flat_button("Sidebar", "Show or hide the sidebar")
        self._sidebar_button.setCheckable(True)
        QShortcut(QKeySequence("F9"), self._sidebar_button).activated.connect(self._sidebar_button.toggle)
        self._sidebar_button.toggled.connect(self._update_sidebars)
        self._leave_button = create_flat_button("Leave", "Leave the presentation")
        self._leave_button.clicked.connect(self.action.toggle)
        for button in (self._sidebar_button, self._leave_button):
            tabs.corner.addWidget(button)
            button.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Leave on an Escape that no control used. A shortcut would conflict with Cancel's."""
        if event.type() == QEvent.Type.Close:  # The theme is global, and outlives the window.
            self.action.setChecked(False)
        is_press = event.type() == QEvent.Type.KeyPress
        if is_press and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            self.action.setChecked(False)
            return True
        return False

    def _set_presenting(self, is_presenting: bool) -> None:
        window = self._window
        for button in (self._sidebar_button, self._leave_button):
            button.setVisible(is_presenting)
        self._sidebar_button.setChecked(False)
        self._update_sidebars()
        theme.set_presenting(window, is_presenting)
        if is_presenting:
            self._previous_state = window.windowState()
            window.installEventFilter(self)
            window.showFullScreen()
        else:
            window.removeEventFilter(self)
            window.setWindowState(self._previous_state)

    def _update_sidebars(self) -> None:
        set_sidebars_collapsed(self._window, self.action.isChecked() and not self._sidebar_button.isChecked())
