"""Keyboard input on the canvas. Keys act at a crosshair that the arrow keys move."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent

from logitgui.analysis.playground.viewport import compute_display_positions
from logitgui.core.arrays import Floats
from logitgui.ui.playground.editing import PointEditor, Tool

KEY_HINT = (
    "Arrows to aim · Enter to add · N for the next point · Shift+arrows to move it · Delete · F to flip"
)

_Key = Qt.Key
_ARROWS: dict[int, tuple[int, int]] = {
    _Key.Key_Left: (-1, 0),
    _Key.Key_Right: (1, 0),
    _Key.Key_Up: (0, -1),
    _Key.Key_Down: (0, 1),
}
_ZOOMS: dict[int, float] = {_Key.Key_Plus: 1.5, _Key.Key_Equal: 1.5, _Key.Key_Minus: 1 / 1.5}
_STEP_PIXELS = 10


class KeyboardHandler(QObject):
    use_changed = Signal()

    def __init__(self, editor: PointEditor) -> None:
        super().__init__(editor)
        self.in_use = False
        self._editor = editor
        self._canvas = editor.canvas
        self._visited_index = -1  # The point last visited, counted from the left.
        self._canvas.setAccessibleDescription(KEY_HINT)
        self._canvas.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFocusEvent):
            by_key = event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
            self.set_in_use(event.gotFocus() and by_key)
            if event.lostFocus() and self._editor.gesture:
                self._editor.end_gesture()
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyRelease:
            if event.key() == _Key.Key_Shift and self.in_use:
                self._editor.end_gesture()
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            is_shortcut = event.modifiers() & (
                Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
            )
            return not is_shortcut and self._handle_key_press(event)
        return False

    def set_in_use(self, in_use: bool) -> None:
        if in_use != self.in_use:
            self.in_use = in_use
            self.use_changed.emit()

    def _handle_key_press(self, event: QKeyEvent) -> bool:
        editor, key = self._editor, event.key()
        tools = {
            Tool.ADD: editor.add_point,
            Tool.SPRAY: editor.spray_points,
            Tool.ERASE: editor.erase_points,
            Tool.FLIP: editor.flip_point,
        }
        actions: dict[int, Callable[[Floats], None]] = dict.fromkeys(
            (_Key.Key_Return, _Key.Key_Enter, _Key.Key_Space), tools[editor.tool]
        )
        actions |= {
            _Key.Key_Delete: editor.delete_point,
            _Key.Key_Backspace: editor.delete_point,
            _Key.Key_F: editor.flip_point,
        }
        if 0 <= (label := key - _Key.Key_1) < len(editor.point_set.class_names):
            editor.select_class(label)
        elif key == _Key.Key_Home:
            editor.show_all_points()
        elif key in _ARROWS:
            is_dragging = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self._step_crosshair(_STEP_PIXELS * np.array(_ARROWS[key], float), is_dragging)
        elif key in _ZOOMS:
            editor.move_view(self._activate_crosshair(), self._activate_crosshair(), _ZOOMS[key])
        elif key in (_Key.Key_N, _Key.Key_P):
            self._visit_next_point(1 if key == _Key.Key_N else -1)
        elif key in actions:
            editor.end_gesture()
            actions[key](self._activate_crosshair())
        else:
            return False
        return True

    def _activate_crosshair(self) -> Floats:
        """Show the crosshair and return its pixel position."""
        self.set_in_use(True)
        assert self._canvas.crosshair is not None
        return self._canvas.view.to_pixels(self._canvas.crosshair)

    def _move_crosshair(self, pixel: Floats) -> None:
        """Move the crosshair to `pixel`, panning the view if `pixel` is outside it."""
        view = self._canvas.view
        self._editor.move_view(pixel, pixel.clip(0, [view.width, view.height]))
        self._canvas.set_crosshair(self._canvas.view.to_rounded_position(pixel))

    def _step_crosshair(self, step: Floats, is_dragging: bool) -> None:
        editor, pixel = self._editor, self._activate_crosshair()
        if (
            is_dragging
            and not editor.dragged_point
            and (index := self._canvas.find_nearest_point(editor.point_set, pixel)) is not None
        ):
            editor.begin_gesture()
            editor.begin_drag(index)
        elif not is_dragging and editor.dragged_point:
            editor.end_gesture()
        editor.drag_point(pixel + step)
        self._move_crosshair(pixel + step)

    def _visit_next_point(self, direction: int) -> None:
        """Move the crosshair to the next point on the right (`direction` 1) or the left (-1)."""
        point_set = self._editor.point_set
        self._editor.end_gesture()
        self.set_in_use(True)
        if len(point_set):
            self._visited_index = (self._visited_index + direction) % len(point_set)
            index = np.argsort(point_set.xy[0])[self._visited_index]
            position = compute_display_positions(point_set)[:, index]
            self._move_crosshair(self._canvas.view.to_pixels(position))
