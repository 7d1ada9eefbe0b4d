"""The input sidebar and its collapsible sections."""

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QIcon, QShowEvent
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QToolButton, QWidget

from logitgui.core.paths import RESOURCES
from logitgui.ui.theme import SIDEBAR_WIDTH, SPACING, SPACING_LARGE, SPACING_SMALL
from logitgui.ui.widgets.factories import LayoutItem, TextLabel, create_column, escape_mnemonics, wrap_layout

_COLLAPSED_PROPERTY = "sidebars_collapsed"


class CollapsibleSection(QWidget):
    """A heading that expands to show its content."""

    toggled = Signal(bool)

    def __init__(self, title: str, *items: LayoutItem) -> None:
        super().__init__()
        self.header = QToolButton()
        self.header.setText(escape_mnemonics(title))
        self.header.setAccessibleName(title)
        self.header.setProperty("role", "fold")
        self.header.setCheckable(True)
        self.header.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.header.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        arrow = QIcon(str(RESOURCES / "icons" / "right.svg"))
        arrow.addFile(str(RESOURCES / "icons" / "down.svg"), state=QIcon.State.On)
        self.header.setIcon(arrow)
        self.header.setIconSize(QSize(12, 12))
        self.body = create_column(*items)
        self._content = wrap_layout(self.body)
        self.setLayout(create_column(self.header, self._content, gap=SPACING_SMALL))
        self._content.hide()
        self._in_use = False
        self.header.toggled.connect(self._content.setVisible)
        self.header.toggled.connect(self.toggled)

    def expand_on_first_use(self, in_use: bool) -> None:
        """Expand when `in_use` turns true, so that no active setting is hidden. The user can collapse it."""
        if in_use and not self._in_use:
            self.set_expanded(True)
        self._in_use = in_use

    def set_expanded(self, expanded: bool) -> None:
        self.header.setChecked(expanded)


def set_sidebars_collapsed(window: QWidget, is_collapsed: bool) -> None:
    """Hide or show every sidebar of `window`, including those that are built later."""
    window.setProperty(_COLLAPSED_PROPERTY, is_collapsed)
    for sidebar in window.findChildren(Sidebar):
        sidebar.setHidden(is_collapsed)


class Sidebar(QScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("sidebar")
        self.setFixedWidth(SIDEBAR_WIDTH)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._layout = create_column(margin=SPACING_LARGE)
        self._layout.addStretch()
        content = wrap_layout(self._layout)
        content.setObjectName("sidebar-content")
        content.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setWidget(content)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self.window().property(_COLLAPSED_PROPERTY):
            QTimer.singleShot(0, self, self._apply_collapsed)  # A widget cannot hide while it is being shown.

    def _apply_collapsed(self) -> None:
        self.setHidden(bool(self.window().property(_COLLAPSED_PROPERTY)))

    def add_widget[W: QWidget](self, widget: W, stretch: int = 0) -> W:
        self._layout.insertWidget(self._layout.count() - 1, widget, stretch)
        return widget

    def add_heading(self, text: str) -> TextLabel:
        heading = TextLabel(text, "heading")
        heading.setContentsMargins(0, SPACING if self._layout.count() > 1 else 0, 0, 0)
        return self.add_widget(heading)
