"""The main plot: the points over the model's shading, in a view that zooms and pans."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPainter, QPicture, QShowEvent

from logitgui.analysis.playground.contours import EMPTY_LINE
from logitgui.analysis.playground.curve import PolynomialClassifier
from logitgui.analysis.playground.point_set import PointSet
from logitgui.analysis.playground.scene import Scene
from logitgui.analysis.playground.viewport import Viewport, compute_display_positions, compute_full_viewport
from logitgui.core.arrays import Bools, Floats
from logitgui.report.chart import Chart, ColorRole, Mark, Points, ReferenceLine
from logitgui.report.playground.canvas_marks import (
    build_canvas_axes,
    build_model_marks,
    build_previous_line,
    compute_curve_line,
    compute_shading,
)
from logitgui.ui import theme
from logitgui.ui.playground.layers import (
    CROSS,
    DOT,
    HOLLOW,
    HighlightLayer,
    MarkerLayer,
    ShadingLayer,
    compute_cross_opacities,
    get_marker_size,
)
from logitgui.ui.playground.live_chart import LiveChartView
from logitgui.ui.plots.legend import LegendEntry
from logitgui.ui.widgets.factories import TextLabel

HIT_RADIUS = 9

_DRAGGED_MARKER_SIZE = 14
_FIRST_CLICK_HINT = "Click among the triangles to add a dot"


@dataclass(frozen=True)
class DraggedPoint:
    """The point being dragged. All others stay as in `point_set`, so they need no redrawing."""

    point_set: PointSet
    index: int


@dataclass(frozen=True)
class CanvasState:
    point_set: PointSet  # The scene's points lag behind these during a slow fit.
    holdout_fraction: float = 0
    scene: Scene | None = None
    contours: bool = False
    extra_marks: tuple[Mark, ...] = ()
    dragged_point: DraggedPoint | None = None
    previous_scene: Scene | None = None  # Before the latest edit.
    show_shading: bool = True  # False when the nearest neighbors' regions replace it.


class Canvas(LiveChartView):
    view_changed = Signal()
    crosshair_moved = Signal()
    padding = 0.0

    def __init__(self, point_set: PointSet) -> None:
        super().__init__("Playground canvas")
        self.setObjectName("playground-plot")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.state = CanvasState(point_set)
        self.view = compute_full_viewport(point_set)
        self.crosshair: Floats | None = None  # For keyboard input and for reading a probability.
        self.shading = ShadingLayer(self.view_box)
        self.shading.setZValue(-3)
        self.static_markers, self.crosses, self.dragged_markers = (
            MarkerLayer(self.view_box) for _ in range(3)
        )
        self.dragged_markers.setZValue(3)
        self.highlight = HighlightLayer(self.view_box)
        self.hint = TextLabel(_FIRST_CLICK_HINT, "hint", wrap=False)
        self.hint.setParent(self)
        self.hint.setAccessibleName("Hint")
        self.hint.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._previous_line = build_previous_line(EMPTY_LINE)
        self._layer_keys: dict[str, object] = {}
        self._model_marks: list[Mark] = []
        self._marker_size = DOT
        self._cross_mask: Bools = np.empty(0, bool)
        self.show_chart(Chart("", *build_canvas_axes(point_set, self.view), []))
        self.view_box.sigResized.connect(self._on_resized)

    def showEvent(self, event: QShowEvent) -> None:
        """Measure the y axis before the first paint, which would otherwise draw everything twice."""
        super().showEvent(event)
        scratch = QPicture()
        with QPainter(scratch) as painter:
            self.y_axis.generateDrawSpecs(painter)
        self.plotItem.layout.activate()

    def set_view(self, view: Viewport, *, notify: bool = True) -> None:
        resized_view = replace(
            view, width=max(self.view_box.width(), 1), height=max(self.view_box.height(), 1)
        )
        if resized_view != self.view:
            self.view = resized_view
            if notify:
                self.view_changed.emit()

    def set_crosshair(self, crosshair: Floats | None) -> None:
        self.crosshair = crosshair
        self.crosshair_moved.emit()

    def snap_crosshair_to_curve(self, curve: PolynomialClassifier, label: int) -> None:
        """With one feature, move the crosshair onto `curve` at the probability of class `label`."""
        if self.crosshair is not None and curve.feature_count == 1:
            probabilities = curve.compute_probabilities(curve.compute_scores(self.crosshair[:1, None]))
            self.crosshair = np.array([self.crosshair[0], probabilities[curve.get_class_index(label), 0]])

    def compute_distances(self, point_set: PointSet, pixel: Floats) -> Floats:
        """Return the distance in pixels from `pixel` to each point."""
        offsets = self.view.to_pixels(compute_display_positions(point_set)) - pixel[:, None]
        return np.asarray(np.sqrt(np.einsum("ij,ij->j", offsets, offsets)))

    def find_nearest_point(
        self, point_set: PointSet, pixel: Floats, radius: float = HIT_RADIUS
    ) -> int | None:
        """Return the index of the point nearest to `pixel`, or None if it is beyond `radius` pixels."""
        distances = self.compute_distances(point_set, pixel)
        return int(distances.argmin()) if distances.min(initial=np.inf) <= radius else None

    def draw_state(self, state: CanvasState) -> None:
        """Redraw the layers whose contents have changed."""
        self.state = state
        scene, static_key = state.scene, state.dragged_point or state.point_set
        if self._update_layer_key("points", static_key, state.holdout_fraction):
            self._draw_static_points()
            self._cross_mask = np.empty(0, bool)
        if self._update_layer_key("crosses", static_key, state.holdout_fraction, scene):
            self._draw_crosses()
        self._draw_dragged_point()
        if self._update_layer_key("model", scene, state.contours, state.show_shading):
            self._draw_model()
        previous = state.previous_scene
        if self._update_layer_key("previous", previous):
            self._previous_line = build_previous_line(
                compute_curve_line(previous.curve, self.view, previous.threshold)
                if previous and previous.curve
                else EMPTY_LINE
            )
        crosshair = None if self.crosshair is None else self.crosshair.tolist()
        legend = state.point_set.class_names, state.holdout_fraction, state.dragged_point, self._marker_size
        if self._update_layer_key(
            "lines", scene, previous, state.contours, state.extra_marks, crosshair, legend
        ):
            axes = build_canvas_axes(state.point_set, self.view)
            marks = [
                self._previous_line,
                *state.extra_marks,
                *self._model_marks,
                *self._build_crosshair_marks(),
            ]
            self.show_chart(Chart("", *axes, marks))

    def highlight_point(self, index: int | None) -> None:
        """Ring the point `index`. None removes the ring."""
        positions = None if index is None else compute_display_positions(self.state.point_set)[:, index]
        self.highlight.show_ring(None if positions is None else self.view.to_pixels(positions), self.theme)

    def on_theme_changed(self) -> None:
        self.draw_state(self.state)

    def set_heading(self, title: str, legend: Sequence[LegendEntry] = ()) -> None:
        if self.state.dragged_point:
            return  # A longer legend could wrap, and move the plot under the mouse.
        entries: list[LegendEntry] = [
            (theme.get_marker_glyph(label), label, name)
            for label, name in enumerate(self.state.point_set.class_names)
        ]
        if self.state.holdout_fraction:
            entries.append(("○", 0, "Held out"))
        entries.append(("▪" if self._marker_size == DOT else "✕", ColorRole.FOREGROUND, "Misclassified"))
        super().set_heading(title, [*entries, *legend])

    def _on_resized(self) -> None:
        self.set_view(self.view)
        self.hint.adjustSize()
        area = self.view_box.sceneBoundingRect().toRect()
        self.hint.move(area.center().x() - self.hint.width() // 2, area.top() + theme.SPACING_LARGE)

    def _update_layer_key(self, layer: str, *contents: object) -> bool:
        """Record `contents` as the cache key of `layer`, and return whether it changed."""
        key = (self.view, self.theme, *contents)
        is_new, self._layer_keys[layer] = self._layer_keys.get(layer) != key, key
        return is_new

    def _compute_visible_mask(self, pixels: Floats) -> Bools:
        x, y, view = pixels[0], pixels[1], self.view
        margin = HIT_RADIUS
        return np.asarray(
            (x > -margin) & (x < view.width + margin) & (y > -margin) & (y < view.height + margin)
        )

    def _draw_static_points(self) -> None:
        dragged = self.state.dragged_point
        point_set = dragged.point_set if dragged else self.state.point_set
        pixels = self.view.to_pixels(compute_display_positions(point_set))
        visible = self._compute_visible_mask(pixels)
        self._marker_size = get_marker_size(int(visible.sum()))
        if dragged:
            visible[dragged.index] = False
        kinds = point_set.y + HOLLOW * point_set.compute_test_mask(self.state.holdout_fraction)
        self.static_markers.show_markers(
            pixels.compress(visible, axis=1), kinds[visible], self._marker_size, self.theme
        )
        # Draw lines behind sparse points and over dense ones.
        self.static_markers.setZValue(1 if self._marker_size > 6 else -2)
        self.crosses.setZValue(0.5 if self._marker_size > 6 else -1)

    def _get_misclassified_mask(self) -> Bools | None:
        """Return which current points are misclassified, or None if the scene has a different point count."""
        scene = self.state.scene
        if scene and scene.evaluation and len(scene.evaluation.is_misclassified) == len(self.state.point_set):
            return scene.evaluation.is_misclassified
        return None

    def _draw_crosses(self) -> None:
        point_set = self.state.point_set
        dragged = self.state.dragged_point
        misclassified = self._get_misclassified_mask()
        cross_mask = np.zeros(len(point_set), bool) if misclassified is None else misclassified.copy()
        if dragged:
            cross_mask[dragged.index] = False
        if not len(cross_mask) or not np.array_equal(cross_mask, self._cross_mask):
            self._cross_mask = cross_mask
            pixels = self.view.to_pixels(compute_display_positions(point_set).compress(cross_mask, axis=1))
            pixels = pixels.compress(self._compute_visible_mask(pixels), axis=1)
            kinds = np.full(pixels.shape[1], CROSS)
            opacities = compute_cross_opacities(pixels, self._marker_size)
            self.crosses.show_markers(pixels, kinds, self._marker_size, self.theme, opacities)

    def _draw_dragged_point(self) -> None:
        point_set = self.state.point_set
        dragged = self.state.dragged_point
        misclassified = self._get_misclassified_mask()
        self.dragged_markers.setVisible(dragged is not None)
        if dragged:
            fraction = self.state.holdout_fraction
            is_held_out = fraction and point_set.compute_test_mask(fraction)[dragged.index]
            kinds = [int(point_set.y[dragged.index]) + HOLLOW * bool(is_held_out)]
            kinds += [CROSS] if misclassified is not None and misclassified[dragged.index] else []
            positions = compute_display_positions(point_set)[:, [dragged.index] * len(kinds)]
            pixels = self.view.to_pixels(positions)
            self.dragged_markers.show_markers(pixels, np.array(kinds), _DRAGGED_MARKER_SIZE, self.theme)

    def _draw_model(self) -> None:
        scene = self.state.scene
        self._model_marks = build_model_marks(scene, self.view, self.state.contours) if scene else []
        self.shading.setVisible(bool(scene and scene.curve) and self.state.show_shading)
        if scene and scene.curve and self.state.show_shading:
            self.shading.setOpacity(1 if scene.curve.feature_count == 2 else 0.4)
            self.shading.show_shading(*compute_shading(scene.curve, self.view), self.view, self.theme)

    def _build_crosshair_marks(self) -> list[Mark]:
        if self.crosshair is None:
            return []
        x, y = self.crosshair.tolist()
        lines = [ReferenceLine(x, True, ColorRole.ACCENT), ReferenceLine(y, False, ColorRole.ACCENT)]
        return [
            *lines[: self.state.point_set.feature_count],
            Points([x], [y], ColorRole.ACCENT, size=26, opacity=0.35),
            Points([x], [y], ColorRole.ACCENT),
        ]
