"""Factories for labels, buttons and layouts that never interpret user text as markup."""

from collections.abc import Callable
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from logitgui.ui.theme import SPACING

# A widget or layout, optionally paired with its stretch factor, or None for a stretching spacer.
type LayoutItem = QWidget | QLayout | tuple[QWidget | QLayout, int] | None

_MAX_TOOLTIP_LINE_LENGTH = 160


def format_tooltip(text: str) -> str:
    """Escape `text` as a tooltip. It wraps only if one line could overflow a small screen."""
    spacing = "pre" if len(text) <= _MAX_TOOLTIP_LINE_LENGTH else "normal"
    return f'<p style="white-space:{spacing}">{escape(text)}</p>' if text else ""


def escape_mnemonics(text: str) -> str:
    """Escape `text` for a button, tab or menu, where & marks a mnemonic."""
    return text.replace("&", "&&")


def set_role(widget: QWidget, role: str) -> None:
    """Restyle a widget as one of the roles in resources/style.qss."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().polish(widget)


class TextLabel(QLabel):
    """Plain, wrapping text. Roles: muted, heading, headline, figure, equation, problem and good."""

    def __init__(self, text: str = "", role: str = "", *, wrap: bool = True, tooltip: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setWordWrap(wrap)
        self.setText(text)
        self.setToolTip(format_tooltip(tooltip))
        if wrap:
            self.setMinimumWidth(1)  # Otherwise a long name would widen the window.
        if role in ("headline", "figure", "equation"):
            self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)

    def set_text(self, text: str) -> None:
        """Show `text`, or hide the label if it is empty."""
        self.setText(text)
        self.setVisible(bool(text))


def create_button(text: str, action: Callable[[], object], tooltip: str = "", role: str = "") -> QPushButton:
    button = QPushButton(escape_mnemonics(text))
    button.setAccessibleName(text)
    button.setToolTip(format_tooltip(tooltip))
    button.setProperty("role", role)
    button.clicked.connect(lambda: action())
    return button


def create_flat_button(text: str, name: str) -> QToolButton:
    """Create a borderless button for a secondary action. `name` is its accessible name and tooltip."""
    button = QToolButton()
    button.setText(escape_mnemonics(text))
    button.setAccessibleName(name)
    button.setToolTip(format_tooltip(name))
    button.setProperty("role", "quiet")
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return button


def _populate_layout[B: QBoxLayout](layout: B, items: tuple[LayoutItem, ...], gap: int, margin: int) -> B:
    layout.setSpacing(gap)
    layout.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        child, stretch = item if isinstance(item, tuple) else (item, 0)
        if child is None:
            layout.addStretch(1)
        elif isinstance(child, QLayout):
            layout.addLayout(child, stretch)
        else:
            layout.addWidget(child, stretch)
    return layout


def create_row(*items: LayoutItem, gap: int = SPACING, margin: int = 0) -> QHBoxLayout:
    return _populate_layout(QHBoxLayout(), items, gap, margin)


def create_column(*items: LayoutItem, gap: int = SPACING, margin: int = 0) -> QVBoxLayout:
    return _populate_layout(QVBoxLayout(), items, gap, margin)


def wrap_layout(layout: QLayout) -> QWidget:
    """Wrap `layout` in a widget, so that it can be shown or hidden as a unit."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def create_scroll_area(layout: QLayout) -> QScrollArea:
    """Wrap `layout` in an area that scrolls vertically when the content is too tall."""
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(wrap_layout(layout))
    return area
