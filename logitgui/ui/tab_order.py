"""Move the keyboard focus in reading order.

Qt's default is creation order, and many controls are created lazily. The order is therefore computed from
widget geometry on each key press, so no page maintains one.
"""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QScrollArea, QWidget


def move_focus(window: QWidget, forward: bool) -> None:
    focus = window.focusWidget()
    tab_stops = list(_iterate_tab_stops(window, focus))[:: 1 if forward else -1]
    target = tab_stops[(tab_stops.index(focus) + 1) % len(tab_stops) if focus in tab_stops else 0]
    if focus and not (focus.isVisible() and focus.isEnabled()):  # Qt also calls this when a control hides.
        target.setFocus(Qt.FocusReason.OtherFocusReason)
        return
    target.setFocus(Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason)
    for area in window.findChildren(QScrollArea):
        if area.isAncestorOf(target):
            area.ensureWidgetVisible(target)


def _iterate_tab_stops(widget: QWidget, focus: QWidget | None) -> Iterator[QWidget]:
    """Yield the tab stops in `widget` and its descendants. `focus` is always included, as the origin."""
    if widget is focus or _is_tab_stop(widget):
        yield widget
    children = [
        child
        for child in widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
        if not child.isWindow() and (child.isVisible() or (focus and child.isAncestorOf(focus)))
    ]
    stops_by_child = {child: stops for child in children if (stops := list(_iterate_tab_stops(child, focus)))}
    for child in _sort_in_reading_order(list(stops_by_child)):
        yield from stops_by_child[child]


def _is_tab_stop(widget: QWidget) -> bool:
    if not (widget.isVisible() and widget.isEnabled()) or widget.focusProxy():
        return False
    if isinstance(widget, QAbstractButton) and (group := widget.group()):  # Arrow keys reach the rest.
        return widget is (group.checkedButton() or group.buttons()[0])
    return bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus)


def _sort_in_reading_order(siblings: list[QWidget]) -> list[QWidget]:
    """Sort `siblings` recursively: rows from the top, then each row's columns from the left."""
    for vertical in (True, False):
        if len(bands := _split_into_bands(siblings, vertical)) > 1:
            return [widget for band in bands for widget in _sort_in_reading_order(band)]
    return siblings


def _split_into_bands(siblings: list[QWidget], vertical: bool) -> list[list[QWidget]]:
    """Split `siblings` wherever a straight line can pass between them."""
    start, length = (QWidget.y, QWidget.height) if vertical else (QWidget.x, QWidget.width)
    bands: list[list[QWidget]] = []
    end = 0
    for widget in sorted(siblings, key=start):
        if not bands or start(widget) >= end:
            bands.append([])
            end = start(widget)
        bands[-1].append(widget)
        end = max(end, start(widget) + length(widget))
    return bands
