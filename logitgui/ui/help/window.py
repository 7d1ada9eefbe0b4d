"""The offline viewer for the manual."""

from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer, QUrl
from PySide6.QtGui import QDesktopServices, QResizeEvent, QTextCursor
from PySide6.QtWidgets import QDialog, QFrame, QLineEdit, QTextBrowser, QWidget

from logitgui.core.paths import DOCS
from logitgui.ui.help.page import load_markdown
from logitgui.ui.theme import SPACING
from logitgui.ui.widgets.factories import create_button, create_column, create_row, set_role

CONTENTS = DOCS / "README.md"

_RELOAD_MS = 100


def show_help(window: QWidget, topic: str) -> None:
    """Open the manual at `topic`, a link relative to the contents page, such as "models.md#methods"."""
    page, _, anchor = topic.partition("#")
    (window.findChild(HelpWindow) or HelpWindow(window)).open_page(DOCS / page, anchor)


class _ManualBrowser(QTextBrowser):
    """Links are handled by `HelpWindow`, since Qt's own navigation would lose the page's styling."""

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Manual")
        self.setFrameShape(QTextBrowser.Shape.NoFrame)
        self.path = CONTENTS
        self._reload_timer = QTimer(self, singleShot=True, interval=_RELOAD_MS)
        self._reload_timer.timeout.connect(
            lambda: self.show_page(self.path, self.verticalScrollBar().value())
        )

    def show_page(self, path: Path, scroll_position: int = 0) -> None:
        self.path = path
        self._reload_timer.stop()
        available_width = self.width() - self.verticalScrollBar().sizeHint().width()
        load_markdown(self.document(), path, available_width, self.devicePixelRatioF())
        self.moveCursor(QTextCursor.MoveOperation.Start)
        self.document().size()  # Lays out the whole page, so that it can be scrolled.
        self.verticalScrollBar().setValue(scroll_position)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._reload_timer.start()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self.isVisible():
            self._reload_timer.start()


class HelpWindow(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("logitgui manual")
        self.resize(900, 660)
        self._browser = _ManualBrowser()
        self._browser.anchorClicked.connect(self._on_link_clicked)
        self._history: list[tuple[Path, int]] = []
        self._back_button = create_button("Back", self._go_back)
        self._back_button.setShortcut("Alt+Left")
        contents = create_button("Contents", lambda: self.navigate_to(CONTENTS))
        for button in (self._back_button, contents):
            button.setAutoDefault(False)  # Enter triggers the search.
        self._search = QLineEdit(placeholderText="Find in the manual")
        self._search.setAccessibleName("Find in the manual")
        self._search.returnPressed.connect(self._find_next)
        self._search.textEdited.connect(lambda: set_role(self._search, ""))
        self.addAction("Find", "Ctrl+F", self._search.setFocus)
        bar = QFrame()
        bar.setObjectName("main-bar")
        bar.setLayout(create_row(self._back_button, contents, (self._search, 1), margin=SPACING))
        self.setLayout(create_column(bar, self._browser, gap=0))

    def open_page(self, path: Path, anchor: str) -> None:
        self.show()
        self.raise_()
        self.activateWindow()
        self.navigate_to(path, anchor)
        self._browser.setFocus()

    def navigate_to(self, path: Path, anchor: str = "") -> None:
        if not self._browser.document().isEmpty():
            self._history.append((self._browser.path, self._browser.verticalScrollBar().value()))
        self._back_button.setEnabled(bool(self._history))
        self._browser.show_page(path)
        self._browser.scrollToAnchor(anchor)

    def _go_back(self) -> None:
        self._browser.show_page(*self._history.pop())
        self._back_button.setEnabled(bool(self._history))

    def _on_link_clicked(self, link: QUrl) -> None:
        if link.scheme() in ("http", "https"):
            QDesktopServices.openUrl(link)
            return
        path = (self._browser.path.parent / link.path()).resolve() if link.path() else self._browser.path
        if path.suffix == ".md" and path.is_file():
            self.navigate_to(path, link.fragment())

    def _find_next(self) -> None:
        """Search the rest of this page, then each following page, wrapping around to this page's top."""
        query = self._search.text()
        if not query or self._browser.find(query):
            return
        current_path = self._browser.path
        for path in sorted(DOCS.glob("*.md"), key=lambda candidate: (candidate <= current_path, candidate)):
            if query.lower() in path.read_text(encoding="utf-8").lower():
                self.navigate_to(path)
                if self._browser.find(query):
                    return
        set_role(self._search, "invalid")
