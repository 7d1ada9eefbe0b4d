"""Spacing, font sizes, and the light and dark colour themes."""

import re
from dataclasses import dataclass, replace
from string import Template
from typing import cast

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from logitgui.core.paths import RESOURCES
from logitgui.report.chart import ColorRole, MarkColor

SPACING_SMALL, SPACING, SPACING_LARGE, MARGIN = 4, 8, 12, 16
SIDEBAR_WIDTH = 300

# Multiples of the system's font size.
_TYPE_SCALE = {"headline_size": 1.25, "figure_size": 1.6}
_PRESENTATION_TEXT_SCALE, _PRESENTATION_MARK_SCALE = 1.4, 1.5

# Markers distinguish classes for colour-blind users. Each is a pyqtgraph symbol and its glyph.
_MARKERS = (
    ("o", "●"),
    ("t1", "▲"),
    ("s", "■"),
    ("d", "◆"),
    ("t", "▼"),
    ("star", "★"),
    ("+", "✚"),
    ("t2", "▶"),
)


@dataclass(frozen=True)
class Theme:
    surface: str
    panel: str
    field: str
    border: str
    hover: str
    ink: str
    muted: str
    faint: str
    accent: str
    tint: str
    good: str
    bad: str
    bad_tint: str
    notice: str
    notice_tint: str
    class_colors: tuple[str, ...]  # After Okabe and Ito.
    text_scale: float = 1  # Of plot text. Both scales exceed 1 only while presenting.
    mark_scale: float = 1  # Of marker sizes and line widths.

    def get_color(self, color: MarkColor, opacity: float = 1) -> QColor:
        """Resolve `color`, a role or a class index, to a QColor with the given `opacity`."""
        if isinstance(color, ColorRole):
            result = QColor(getattr(self, color))
        else:
            result = QColor(self.class_colors[color % len(self.class_colors)])
        result.setAlphaF(opacity)
        return result


LIGHT = Theme(
    surface="#ffffff",
    panel="#f4f5f8",
    field="#ffffff",
    border="#d5d9e1",
    hover="#e8eaf0",
    ink="#1c2230",
    muted="#5b6577",
    faint="#9aa2b1",
    accent="#4f46c8",
    tint="#e7e5fb",
    good="#13795b",
    bad="#c02f2f",
    bad_tint="#fdecec",
    notice="#c98a00",
    notice_tint="#fff7e3",
    class_colors=("#0072b2", "#e68a00", "#009e73", "#cc79a7", "#6b4f2a", "#56b4e9", "#d55e00", "#7f7f7f"),
)
DARK = Theme(
    surface="#171a21",
    panel="#1f232c",
    field="#292e39",
    border="#3a4150",
    hover="#323845",
    ink="#e6e9ef",
    muted="#a0a9b9",
    faint="#697283",
    accent="#a39dfb",
    tint="#353359",
    good="#4cc9a0",
    bad="#ff8585",
    bad_tint="#3d2326",
    notice="#e0ad3c",
    notice_tint="#332d1e",
    class_colors=("#56b4e9", "#f0a526", "#2ec497", "#e08fbf", "#e8e07a", "#4f83e0", "#f0743a", "#b0b0b0"),
)

_Role = QPalette.ColorRole
# Where the palette holds each colour. The style sheet reads the first role.
_PALETTE_ROLES = {
    "surface": (_Role.Base,),
    "panel": (_Role.AlternateBase,),
    "field": (_Role.Button,),
    "border": (_Role.Mid,),
    "hover": (_Role.Midlight,),
    "ink": (_Role.Text, _Role.WindowText, _Role.ButtonText, _Role.HighlightedText),
    "muted": (_Role.Dark,),
    "faint": (_Role.PlaceholderText,),
    "accent": (_Role.Accent, _Role.Link),
    "tint": (_Role.Highlight,),
    # Qt has no roles for these, so they use roles that no widget here paints with.
    "good": (_Role.LinkVisited,),
    "bad": (_Role.BrightText,),
    "bad_tint": (_Role.ToolTipText,),
    "notice": (_Role.Shadow,),
    "notice_tint": (_Role.ToolTipBase,),
}

_current = _unscaled = LIGHT
_is_presenting = False


def get_current_theme() -> Theme:
    return _current


def get_marker_symbol(color: MarkColor) -> str:
    """Return the pyqtgraph symbol paired with `color`."""
    return _MARKERS[0 if isinstance(color, ColorRole) else color % len(_MARKERS)][0]


def get_marker_glyph(color: MarkColor) -> str:
    """Return the marker of `color` as a character, for legends and buttons."""
    return dict(_MARKERS)[get_marker_symbol(color)]


def _build_palette(theme: Theme) -> QPalette:
    palette = QPalette(QColor(theme.field), QColor(theme.surface))
    for name, roles in _PALETTE_ROLES.items():
        for role in roles:
            palette.setColor(role, QColor(getattr(theme, name)))
    for role in (_Role.WindowText, _Role.Text, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(theme.faint))
    return palette


def _build_style_sheet(font_points: float) -> str:
    """Build the style sheet. Both themes share it, since it takes its colours from the palette."""
    colors = {name: f"palette({_get_qss_role_name(roles[0])})" for name, roles in _PALETTE_ROLES.items()}
    sizes = {name: f"{factor * font_points:.1f}pt" for name, factor in _TYPE_SCALE.items()}
    sheet = Template((RESOURCES / "style.qss").read_text(encoding="utf-8"))
    return sheet.substitute(colors | sizes, icons=(RESOURCES / "icons").as_posix())


def _get_qss_role_name(role: QPalette.ColorRole) -> str:
    return re.sub(r"\B(?=[A-Z])", "-", role.name.replace("ToolTip", "Tooltip")).lower()


class _Restyler(QObject):
    """Makes widgets reread the palette: visible ones immediately, the others when next shown."""

    def restyle_widget(self, widget: QWidget) -> None:
        if not widget.isVisible():
            widget.installEventFilter(self)
            return
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        QApplication.sendEvent(widget, QEvent(QEvent.Type.StyleChange))
        for child in widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
            self.restyle_widget(child)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            watched.removeEventFilter(self)
            self.restyle_widget(cast(QWidget, watched))
        return False


def apply_theme(theme: Theme) -> None:
    """Restyle the whole application. Widgets that paint themselves receive a StyleChange event.

    The style sheet is set only once, because setting it makes Qt restyle every widget, including hidden ones.
    """
    global _current, _unscaled
    application = cast(QApplication, QApplication.instance())
    _unscaled = theme
    if _is_presenting:
        theme = replace(theme, text_scale=_PRESENTATION_TEXT_SCALE, mark_scale=_PRESENTATION_MARK_SCALE)
    if not application.styleSheet():
        application.setStyle("Fusion")  # The native styles ignore parts of a palette.
        application.setStyleSheet(_build_style_sheet(application.font().pointSizeF()))
    elif theme is _current:
        return
    _current = theme
    application.setPalette(_build_palette(theme))
    restyler = application.findChild(_Restyler) or _Restyler(application)
    for window in application.topLevelWidgets():
        if window.parent() is None:
            restyler.restyle_widget(window)


def set_presenting(window: QWidget, is_presenting: bool) -> None:
    """Enlarge the text, marks and lines of `window`, or restore them. Sidebars keep their size."""
    global _is_presenting
    _is_presenting = is_presenting
    points = QApplication.font().pointSizeF()
    factors = {**_TYPE_SCALE, "body_size": 1}
    sizes = {name: f"{factor * _PRESENTATION_TEXT_SCALE * points:.1f}pt" for name, factor in factors.items()}
    sheet = Template((RESOURCES / "presentation.qss").read_text(encoding="utf-8"))
    window.setStyleSheet(sheet.substitute(sizes, unscaled_size=f"{points:.1f}pt") if is_presenting else "")
    apply_theme(_unscaled)
