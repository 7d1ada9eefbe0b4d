"""Mouse input on the canvas."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QCursor, QMouseEvent, QPainter, QPixmap, QSinglePointEvent, QWheelEvent

from logitgui.analysis.playground.viewport import compute_display_positions
from logitgui.core.arrays import Floats
from logitgui.ui.playground.canvas import HIT_RADIUS
from logitgui.ui.playground.editing import BRUSH_PIXELS, PointEditor, Tool
from logitgui.ui.playground.layers import draw_marker

_VIEW_HINT = "Wheel to zoom · Right-drag to pan"
HINTS = {
    Tool.ADD: f"Click to add · Drag to move · Right-click to delete · Shift-click to flip · {_VIEW_HINT}",
    Tool.SPRAY: f"Drag to spray points of the active class · Right-click to delete · {_VIEW_HINT}",
    Tool.ERASE: f"Drag to erase the points under the brush · {_VIEW_HINT}",
    Tool.FLIP: f"Click a point to move it to the next class · Right-click to delete · {_VIEW_HINT}",
}

_DRAG_THRESHOLD_PIXELS = 3  # A press that moves less than this is a click.
_CROSSHAIR_HIT_RADIUS = 12
_ZOOM_PER_NOTCH = 1.25

type MouseAction = Callable[[Floats], None]


def _ignore_pixel(pixel: Floats) -> None:
    """Do nothing: the action for the drag or click of a gesture that has no effect."""


class MouseHandler(QObject):
    """A press selects both the drag action and the click action, which runs if no drag follows."""

    hovered = Signal()
    pressed = Signal()

    def __init__(self, editor: PointEditor) -> None:
        super().__init__(editor)
        self.pixel: Floats | None = None  # Where the mouse is, while over the plot.
        self._editor = editor
        self._canvas = editor.canvas
        self._button: Qt.MouseButton | None = None
        self._press_pixel = self._last_pixel = np.zeros(2)
        self._drag_action: MouseAction = _ignore_pixel
        self._click_action: MouseAction | None = None
        self._cursor: object = None
        self._canvas.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if isinstance(event, QWheelEvent):
            pixel, notches = self._get_event_pixel(event), np.clip(event.angleDelta().y() / 120, -10, 10)
            if self._button is None:
                self._editor.move_view(pixel, pixel, _ZOOM_PER_NOTCH**notches)
        elif not isinstance(event, QMouseEvent):
            if kind == QEvent.Type.Leave and self._button is None:
                self._on_hover(None)
            return False
        elif kind == QEvent.Type.MouseMove:
            self._on_move(self._get_event_pixel(event))
        elif kind == QEvent.Type.MouseButtonRelease:
            if event.button() == self._button:
                self._on_release()
        elif self._button is None or not event.buttons() & self._button & ~event.button():
            self._on_press(self._get_event_pixel(event), event)
        return True

    def _get_event_pixel(self, event: QSinglePointEvent) -> Floats:
        position = event.position() - self._canvas.view_box.scenePos()
        return np.array([position.x(), position.y()])

    def _is_inside(self, pixel: Floats) -> bool:
        return bool(0 <= pixel[0] <= self._canvas.view.width and 0 <= pixel[1] <= self._canvas.view.height)

    def _on_press(self, pixel: Floats, event: QMouseEvent) -> None:
        editor, modifiers = self._editor, event.modifiers()
        if not self._is_inside(pixel):
            return
        self._canvas.setFocus(Qt.FocusReason.MouseFocusReason)
        self.pressed.emit()
        self._button, self._press_pixel, self._last_pixel, self.pixel = event.button(), pixel, pixel, pixel
        editor.begin_gesture()
        if event.button() != Qt.MouseButton.LeftButton or modifiers & Qt.KeyboardModifier.ControlModifier:
            is_right = event.button() == Qt.MouseButton.RightButton
            self._drag_action = self._pan_view
            self._click_action = editor.delete_point if is_right else _ignore_pixel
        elif self._is_on_crosshair(pixel):
            self._drag_action, self._click_action = self._move_crosshair, _ignore_pixel
        elif modifiers & Qt.KeyboardModifier.ShiftModifier or editor.tool is Tool.FLIP:
            self._drag_action, self._click_action = _ignore_pixel, None
            editor.flip_point(pixel)
        elif editor.tool is Tool.ADD:
            self._on_add_tool_press(pixel)
        else:
            self._drag_action = editor.spray_points if editor.tool is Tool.SPRAY else editor.erase_points
            self._click_action = None
            self._drag_action(pixel)

    def _on_add_tool_press(self, pixel: Floats) -> None:
        editor = self._editor
        if (index := self._canvas.find_nearest_point(editor.point_set, pixel)) is not None:
            editor.begin_drag(index)
            position = compute_display_positions(editor.point_set)[:, index]
            offset = self._canvas.view.to_pixels(position) - pixel
            self._drag_action = lambda target: editor.drag_point(target + offset)
            self._click_action = (
                editor.add_point if np.hypot(*offset) > _DRAG_THRESHOLD_PIXELS + 1 else _ignore_pixel
            )
        elif self._is_on_threshold(pixel):
            self._drag_action, self._click_action = editor.set_threshold, editor.add_point
        else:
            self._drag_action, self._click_action = editor.drag_point, _ignore_pixel
            editor.add_point(pixel, start_drag=True)

    def _on_move(self, pixel: Floats) -> None:
        if self._button is None:
            self._on_hover(pixel if self._is_inside(pixel) else None)
        elif self._click_action is None or np.hypot(*(pixel - self._press_pixel)) >= _DRAG_THRESHOLD_PIXELS:
            self._click_action, self.pixel = None, pixel
            self._drag_action(pixel)
            self._last_pixel = pixel

    def _on_release(self) -> None:
        self._button = None
        if self._click_action:
            self._click_action(self._press_pixel)
        self._editor.end_gesture()

    def _pan_view(self, target: Floats) -> None:
        self._editor.move_view(self._last_pixel, target)

    def _move_crosshair(self, target: Floats) -> None:
        self._canvas.set_crosshair(self._canvas.view.to_rounded_position(target))

    def _is_on_crosshair(self, pixel: Floats) -> bool:
        crosshair = self._canvas.crosshair
        return crosshair is not None and bool(
            np.hypot(*(self._canvas.view.to_pixels(crosshair) - pixel)) <= _CROSSHAIR_HIT_RADIUS
        )

    def _is_on_threshold(self, pixel: Floats) -> bool:
        scene = self._canvas.state.scene
        if not (scene and scene.curve and scene.curve.is_binary and scene.curve.feature_count == 1):
            return False
        threshold_y = self._canvas.view.to_pixels(np.array([0, scene.threshold]))[1]
        return bool(abs(threshold_y - pixel[1]) <= HIT_RADIUS)

    def _on_hover(self, pixel: Floats | None) -> None:
        self.pixel = pixel
        shape = Qt.CursorShape.ArrowCursor if pixel is None else self._get_hover_cursor(pixel)
        cursor = shape, self._editor.tool, self._editor.active_class, self._canvas.theme
        if cursor != self._cursor:
            self._cursor = cursor
            self._canvas.viewport().setCursor(self._create_tool_cursor() if shape is None else shape)
        self.hovered.emit()

    def _get_hover_cursor(self, pixel: Floats) -> Qt.CursorShape | None:
        """Return the cursor shape for the interactive item at `pixel`, or None if there is none."""
        tool = self._editor.tool
        if self._is_on_crosshair(pixel):
            return Qt.CursorShape.SizeAllCursor
        if tool is Tool.FLIP:
            return Qt.CursorShape.PointingHandCursor
        if tool is Tool.ADD and self._canvas.find_nearest_point(self._editor.point_set, pixel) is not None:
            return Qt.CursorShape.OpenHandCursor
        return Qt.CursorShape.SizeVerCursor if tool is Tool.ADD and self._is_on_threshold(pixel) else None

    def _create_tool_cursor(self) -> QCursor:
        """Draw a cursor with the marker that a click would add, inside the tool's brush if it has one."""
        tool = self._editor.tool
        color_theme = self._canvas.theme
        pixel_ratio = self._canvas.devicePixelRatioF()
        center = BRUSH_PIXELS + 2
        pixmap = QPixmap(round(2 * center * pixel_ratio), round(2 * center * pixel_ratio))
        pixmap.setDevicePixelRatio(pixel_ratio)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(center, center)
            painter.setPen(color_theme.ink)
            if tool is Tool.ADD:
                painter.drawLine(-11, 0, 11, 0)
                painter.drawLine(0, -11, 0, 11)
            else:
                painter.drawEllipse(-BRUSH_PIXELS, -BRUSH_PIXELS, 2 * BRUSH_PIXELS, 2 * BRUSH_PIXELS)
            if tool is not Tool.ERASE:
                draw_marker(painter, self._editor.active_class, 11, color_theme)
        return QCursor(pixmap, center, center)
