"""Point edits shared by the mouse and the keyboard, with the active tool and class."""

from enum import StrEnum

import numpy as np
from PySide6.QtCore import QObject, Signal

from logitgui.analysis.playground.point_set import PointSet
from logitgui.analysis.playground.viewport import compute_display_positions, compute_full_viewport
from logitgui.core.arrays import Floats
from logitgui.project.playground import PlaygroundState
from logitgui.ui.document import StateBinding
from logitgui.ui.playground.canvas import Canvas, DraggedPoint

BRUSH_PIXELS = 26

_SPRAY_POINT_COUNT = 3
_CLASS_SNAP_DISTANCE = 0.15  # With one feature, this close to 0 or 1 means that class.


class Tool(StrEnum):
    ADD = "Add"
    SPRAY = "Spray"
    ERASE = "Erase"
    FLIP = "Flip"


class PointEditor(QObject):
    """Positions are pixels of the canvas's view. Edits with the same `gesture` form one undo step."""

    changed = Signal()  # The tool, the active class or the dragged point.

    def __init__(self, canvas: Canvas, binding: StateBinding[PlaygroundState]) -> None:
        super().__init__(canvas)
        self.canvas = canvas
        self.binding = binding
        self.tool = Tool.ADD
        self.gesture: object = None
        self._active_class = 0
        self._dragged_point: DraggedPoint | None = None
        self._dragged_point_set: PointSet | None = None  # The point set after the latest drag move.
        self._rng = np.random.default_rng(0)

    @property
    def point_set(self) -> PointSet:
        return self.binding.state.point_set

    @property
    def active_class(self) -> int:
        """The index of the class that new points get."""
        return min(self._active_class, len(self.point_set.class_names) - 1)

    @property
    def dragged_point(self) -> DraggedPoint | None:
        """The point being dragged. An undo during the drag makes it None."""
        return self._dragged_point if self.point_set is self._dragged_point_set else None

    def select_class(self, label: int) -> None:
        self._active_class = label
        self.changed.emit()

    def select_tool(self, tool: Tool) -> None:
        self.tool = tool
        self.changed.emit()

    def add_class(self) -> None:
        self._active_class = len(self.point_set.class_names)
        self._apply_edit("Add class", self.point_set.with_extra_class())

    def remove_class(self) -> None:
        self._apply_edit("Remove class", self.point_set.without_last_class())

    def begin_gesture(self) -> None:
        self.gesture = object()

    def end_gesture(self) -> None:
        self.gesture = self._dragged_point = self._dragged_point_set = None
        self.changed.emit()

    def add_point(self, pixel: Floats, *, start_drag: bool = False) -> None:
        point_set = self._with_points(pixel[:, None], self._infer_class(pixel, self.active_class))
        if start_drag:
            self._dragged_point = DraggedPoint(point_set, len(point_set) - 1)
            self._dragged_point_set = point_set
        self._apply_edit("Add point", point_set)

    def add_point_at(self, coordinates: Floats) -> None:
        """Add a point of the active class at `coordinates`, one per feature in axis units, and show it."""
        xy = np.append(coordinates, self.point_set.axes[1].midpoint)[:2, None]
        self._apply_edit("Add point", self.point_set.with_points(xy, np.array([self.active_class])))
        view = self.canvas.view
        pixel = view.to_pixels(compute_display_positions(self.point_set)[:, -1])
        if not (0 <= pixel[0] <= view.width and 0 <= pixel[1] <= view.height):
            self.show_all_points()

    def spray_points(self, pixel: Floats) -> None:
        scatter = self._rng.normal(0, BRUSH_PIXELS / 2, (2, _SPRAY_POINT_COUNT))
        label = self._infer_class(pixel, self.active_class)
        self._apply_edit("Spray points", self._with_points(pixel[:, None] + scatter, label))

    def erase_points(self, pixel: Floats) -> None:
        is_under_brush = self.canvas.compute_distances(self.point_set, pixel) <= BRUSH_PIXELS
        self._apply_edit("Erase points", self.point_set.without_points(is_under_brush))

    def delete_point(self, pixel: Floats) -> None:
        if (index := self.canvas.find_nearest_point(self.point_set, pixel)) is not None:
            mask = np.arange(len(self.point_set)) == index
            self._apply_edit("Delete point", self.point_set.without_points(mask))

    def flip_point(self, pixel: Floats) -> None:
        if (index := self.canvas.find_nearest_point(self.point_set, pixel)) is not None:
            self._apply_edit("Flip point", self.point_set.with_next_label(index))

    def clear_points(self) -> None:
        self._apply_edit("Clear points", self.point_set.without_points(np.ones(len(self.point_set), bool)))

    def begin_drag(self, index: int) -> None:
        self._dragged_point, self._dragged_point_set = DraggedPoint(self.point_set, index), self.point_set

    def drag_point(self, pixel: Floats) -> None:
        if dragged := self.dragged_point:
            point_set = dragged.point_set.with_position(dragged.index, self.canvas.view.to_positions(pixel))
            label = self._infer_class(pixel, int(self.point_set.y[dragged.index]))
            self._dragged_point_set = point_set.with_label(dragged.index, label)
            self._apply_edit("Move point", self._dragged_point_set)

    def set_threshold(self, pixel: Floats) -> None:
        probability = round(float(self.canvas.view.to_positions(pixel)[1]), 2)
        self.binding.edit_fields(
            "Change threshold", self.gesture, threshold=min(max(probability, 0.01), 0.99)
        )

    def move_view(self, anchor: Floats, target: Floats, zoom: float = 1) -> None:
        self.canvas.set_view(self.canvas.view.with_pan_and_zoom(self.point_set, anchor, target, zoom))

    def show_all_points(self) -> None:
        self.canvas.set_view(compute_full_viewport(self.point_set))

    def _infer_class(self, pixel: Floats, default: int) -> int:
        height = self.canvas.view.to_positions(pixel)[1]
        has_class_rows = self.point_set.feature_count == 1 and len(self.point_set.class_names) == 2
        if has_class_rows and abs(height - 0.5) > 0.5 - _CLASS_SNAP_DISTANCE:
            return int(height > 0.5)
        return default

    def _with_points(self, pixels: Floats, label: int) -> PointSet:
        xy = self.canvas.view.to_positions(pixels)
        xy[self.point_set.feature_count :] = self.point_set.axes[1].midpoint
        return self.point_set.with_points(xy, np.full(xy.shape[1], label))

    def _apply_edit(self, name: str, point_set: PointSet) -> None:
        self.binding.edit_fields(name, self.gesture, point_set=point_set)
