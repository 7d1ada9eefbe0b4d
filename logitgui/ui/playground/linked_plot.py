"""The plot beside the canvas: the sigmoid, or with one feature the log-odds line."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QMouseEvent

from logitgui.analysis.playground.scene import Scene
from logitgui.analysis.playground.viewport import Viewport
from logitgui.core.arrays import Floats
from logitgui.report.chart import Chart, Mark, Points
from logitgui.report.playground.linked import build_linked_chart, compute_linked_positions
from logitgui.report.playground.topic_content import sample_point_indices
from logitgui.ui.playground.canvas import HIT_RADIUS, CanvasState
from logitgui.ui.playground.layers import HOLLOW, HighlightLayer, MarkerLayer, get_marker_size
from logitgui.ui.playground.live_chart import LiveChartView


class LinkedPlot(LiveChartView):
    """Draws its points as cached sprites, which is several times faster than a scatter item."""

    point_hovered = Signal(object)  # The point's index, or None.

    def __init__(self) -> None:
        super().__init__("On the sigmoid")
        self.setObjectName("sigmoid-plot")
        self.markers, self.highlight = MarkerLayer(self.view_box), HighlightLayer(self.view_box)
        self.markers.setZValue(1)
        self._scene: Scene | None = None
        self._label = 1
        self._highlighted_index: int | None = None
        self._chart_key: object = None
        self._hover_filter = _HoverFilter(self)

    def draw_state(self, state: CanvasState, view: Viewport, label: int) -> None:
        """Show the scene of `state`. For softmax, the sigmoid is that of class `label`."""
        scene, point_set = state.scene, state.point_set
        key = scene, state.previous_scene, view, label, point_set.axes, point_set.class_names
        if key != self._chart_key or scene is None:
            self._chart_key, self._scene, self._label = key, scene, label
            self.show_chart(build_linked_chart(scene, point_set, view, label, state.previous_scene))

    def show_chart(self, chart: Chart) -> None:
        self.setAccessibleName(chart.title)
        super().show_chart(chart)

    def select_item_marks(self, chart: Chart) -> Sequence[Mark]:
        return [mark for mark in super().select_item_marks(chart) if not isinstance(mark, Points)]

    def highlight_point(self, index: int | None) -> None:
        """Ring the point `index`, even if it is not in the plotted sample. None removes the ring."""
        self._highlighted_index, scene, pixel = index, self._scene, None
        if index is not None and scene and scene.curve and index < len(scene.solution.points):
            pixel = self._to_pixels(compute_linked_positions(scene, np.array([index]), self._label))[:, 0]
        self.highlight.show_ring(pixel, self.theme)

    def find_nearest_point(self, pixel: Floats) -> int | None:
        """Return the index of the plotted point within HIT_RADIUS of `pixel`, or None."""
        if not (self._scene and self._scene.curve and len(self._scene.solution.points)):
            return None
        indices = sample_point_indices(self._scene.solution.points)
        pixels = self._to_pixels(compute_linked_positions(self._scene, indices, self._label))
        distances = np.hypot(*(pixels - pixel[:, None]))
        return int(indices[distances.argmin()]) if distances.min() <= HIT_RADIUS else None

    def _to_pixels(self, positions: Floats) -> Floats:
        view = self.get_viewport()
        # Clipping bounds the size of the marker layer's cache.
        return view.to_pixels(positions).clip(-2 * HIT_RADIUS, max(view.width, view.height) + 2 * HIT_RADIUS)

    def draw_layers(self) -> None:
        super().draw_layers()
        groups = [mark for mark in self.chart.marks if isinstance(mark, Points)] if self.chart else []
        positions = np.concatenate([np.empty((2, 0)), *(np.stack((mark.x, mark.y)) for mark in groups)], 1)
        group_kinds = np.array([int(mark.color) + HOLLOW * mark.hollow for mark in groups], np.int8)
        kinds = group_kinds.repeat([len(mark.x) for mark in groups])
        order = positions[0].argsort()  # Interleaves the classes, so that none hides another.
        size = get_marker_size(len(kinds))
        self.markers.show_markers(self._to_pixels(positions[:, order]), kinds[order], size, self.theme)
        self.highlight_point(self._highlighted_index)


class _HoverFilter(QObject):
    def __init__(self, plot: LinkedPlot) -> None:
        super().__init__(plot)
        self._plot = plot
        plot.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseMove:
            position = event.position() - self._plot.view_box.scenePos()
            self._plot.point_hovered.emit(self._plot.find_nearest_point(np.array(position.toTuple())))
        elif event.type() == QEvent.Type.Leave:
            self._plot.point_hovered.emit(None)
        return False
