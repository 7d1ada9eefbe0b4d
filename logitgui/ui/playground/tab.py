"""The Playground tab: the canvas, its summary and the sidebar panels."""

import numpy as np
from PySide6.QtWidgets import QSizePolicy

from logitgui.analysis.playground.scene import Scene
from logitgui.analysis.playground.viewport import compute_full_viewport
from logitgui.core.arrays import Floats
from logitgui.core.formatting import format_exact
from logitgui.core.messages import SuggestedFix
from logitgui.project.playground import PlaygroundState
from logitgui.report.playground.equation import format_curve_equation
from logitgui.report.playground.text import StatusMessage, select_status_message
from logitgui.ui.playground.basics import BasicControls
from logitgui.ui.playground.canvas import Canvas, CanvasState
from logitgui.ui.playground.charts import SideCharts
from logitgui.ui.playground.controller import PlaygroundController
from logitgui.ui.playground.editing import PointEditor, Tool
from logitgui.ui.playground.keyboard import KEY_HINT, KeyboardHandler
from logitgui.ui.playground.mouse import HINTS, MouseHandler
from logitgui.ui.playground.panel import PanelContext
from logitgui.ui.playground.panel_list import PanelList
from logitgui.ui.playground.readout import Readout
from logitgui.ui.playground.summary_bar import SummaryBar
from logitgui.ui.theme import MARGIN, SPACING_SMALL
from logitgui.ui.widgets.clipboard import copy_table, copy_text
from logitgui.ui.widgets.factories import TextLabel, create_column, create_flat_button, create_row
from logitgui.ui.widgets.tab import Tab
from logitgui.ui.workspace import Workspace
lazy from logitgui.ui.playground.formula_panel import FormulaPanel


def _get_curve_inputs(state: PlaygroundState) -> object:
    """Return the parts of `state` that determine the displayed curve and boundary."""
    steps = state.views.descent_step_count, state.views.draw_count, state.views.draw_seed
    return state.point_set, state.model, state.threshold, state.manual_coefficients, state.learning, steps


class PlaygroundTab(Tab):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._binding = workspace.playground
        state = self._binding.state
        self.canvas = Canvas(state.point_set)
        self.controller = PlaygroundController(self, workspace.scheduler, state, self.canvas.view)
        self._editor = PointEditor(self.canvas, self._binding)
        self._mouse, self._keyboard = MouseHandler(self._editor), KeyboardHandler(self._editor)
        self._basic_controls = self.sidebar.add_widget(BasicControls(self._editor))
        self._panels = self.sidebar.add_widget(
            PanelList(PanelContext(workspace, self._editor, self.controller), self.sidebar)
        )
        self._summary_bar = SummaryBar()
        self._charts = SideCharts(workspace.scheduler)
        self._hint = TextLabel(role="muted", wrap=False)
        self._readout = Readout(self.canvas)
        self._view_key: object = None
        self._results_key: object = None
        self._displayed_state = state
        self._previous_scene: Scene | None = None
        self._previous_gesture: object = None
        self._formula_panel: FormulaPanel | None = None
        self._is_resetting = False
        self._linked_hover_index: int | None = None
        self._build_layout()
        self._connect_signals()

    def _build_layout(self) -> None:
        self._hint.setObjectName("gesture-hint")
        self._hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        show_all = create_flat_button("Show all", "Show all points")
        clear = create_flat_button("Clear", "Clear points")
        show_all.clicked.connect(self._editor.show_all_points)
        clear.clicked.connect(self._editor.clear_points)
        plots = create_row((self.canvas, 3), (self._charts, 2), gap=MARGIN)
        below = create_column(
            (plots, 1), self._readout, create_row((self._hint, 1), show_all, clear, gap=SPACING_SMALL), gap=0
        )
        self.results.body.addLayout(create_column(self._summary_bar, (below, 1), gap=SPACING_SMALL))
        self.canvas.menu.addSeparator()
        self.canvas.menu.addAction("Copy equation", self._copy_equation)
        self.canvas.menu.addAction(
            "Copy confusion counts", lambda: copy_table(self, self._summary_bar.confusion.table)
        )

    def _connect_signals(self) -> None:
        self.controller.changed.connect(self._update_widgets)
        self.workspace.document.resetting.connect(self._on_resetting)
        self._editor.changed.connect(self._update_widgets)
        self.canvas.view_changed.connect(self._on_view_changed)
        self.canvas.crosshair_moved.connect(self._on_crosshair_moved)
        self._mouse.hovered.connect(self._update_readout)
        self._mouse.pressed.connect(lambda: self._keyboard.set_in_use(False))
        self._keyboard.use_changed.connect(self._update_crosshair)
        self._charts.linked_plot.point_hovered.connect(self._on_linked_point_hovered)
        self._summary_bar.formulas_toggled.connect(
            lambda show: self._binding.bind_child("views").edit_fields("Show the maths", show_formulas=show)
        )
        self._summary_bar.fix_selected.connect(self._apply_fix)
        self._summary_bar.holdout_clear_requested.connect(self._fit_all_points)

    def get_inputs(self) -> object:
        return self._binding.state, self._get_lesson_key()

    def _get_lesson_key(self) -> object:
        """Return a key whose change resets the zoom and discards the previous boundary."""
        project = self.workspace.document.project
        return project.lesson and (project.lesson.step_index, project.is_fit_hidden)

    def refresh_view(self) -> None:
        state = self._binding.state
        point_set = state.point_set
        self._update_previous_scene(state)
        if state.point_set is not PlaygroundState().point_set or state.views.open_panels:
            self.canvas.hint.hide()
        ranges = [(axis.low, axis.high) for axis in point_set.axes]
        shape = point_set.feature_count, len(point_set.class_names)
        view_key = ranges, shape, state.preset_settings, self._get_lesson_key()
        if view_key != self._view_key:
            self._previous_scene = None
            self._view_key = view_key
            self.canvas.set_view(compute_full_viewport(point_set), notify=False)
            self.canvas.crosshair = None
        self._summary_bar.equation.reserve_lines(point_set, state.model.degree)
        self._summary_bar.show_held_out(state.model.test_fraction)
        self._set_formulas_visible(state.views.show_formulas)
        topic = self._panels.sync_open_panels()
        self.controller.set_state(
            state,
            self.canvas.view,
            topic.create_task if topic else None,
            self.workspace.document.project.is_fit_hidden,
        )
        self._update_crosshair()

    def _set_formulas_visible(self, visible: bool) -> None:
        self._summary_bar.formulas_button.setChecked(visible)
        if visible and not self._formula_panel:
            self._formula_panel = FormulaPanel(self.workspace)
            self._summary_bar.formula_slot.addWidget(self._formula_panel)
        if self._formula_panel:
            self._formula_panel.setVisible(visible)

    def _update_previous_scene(self, state: PlaygroundState) -> None:
        """Keep the scene from before the edit that led to `state`. A whole drag is one edit."""
        old_state, self._displayed_state = self._displayed_state, state
        gesture = self.workspace.document.current_gesture
        if state.views.topic != old_state.views.topic or self._is_resetting:
            self._previous_scene = None
        elif _get_curve_inputs(state) != _get_curve_inputs(old_state) and (
            gesture is None or gesture is not self._previous_gesture
        ):
            self._previous_scene = self.controller.displayed_scene
        self._previous_gesture, self._is_resetting = gesture, False

    def _on_resetting(self) -> None:
        self._is_resetting = True

    def _on_view_changed(self) -> None:
        self.controller.set_view(self.canvas.view)

    def _update_crosshair(self) -> None:
        view, is_needed = self.canvas.view, self._keyboard.in_use or self._panels.needs_crosshair
        if is_needed != (self.canvas.crosshair is not None):
            center = np.array([view.width, view.height]) / 2
            self.canvas.set_crosshair(view.to_rounded_position(center) if is_needed else None)
        self._show_hint()

    def _show_hint(self) -> None:
        if self._keyboard.in_use or self._editor.tool is not Tool.ADD:
            self.canvas.hint.hide()
        text = KEY_HINT if self._keyboard.in_use else HINTS[self._editor.tool]
        self._hint.setText(text if self.canvas.hint.isHidden() else "")

    def _update_widgets(self) -> None:
        # Results are expected to lag during a drag, and dimming would flicker.
        is_idle = self._editor.gesture is None
        controller, previous_key = self.controller, self._results_key
        self._results_key = controller.displayed_scene, controller.topic_content, controller.error, is_idle
        if (dragged := self._editor.dragged_point) and self._results_key == previous_key:
            self._draw_canvas()  # The fit trails the drag, so only the point has moved.
            self.canvas.highlight_point(dragged.index)
            return
        self._update_summary_and_charts(is_idle)  # First, as it can resize the canvas.
        self._draw_canvas()
        self.results.set_stale("working", is_idle and controller.is_stale)
        self.results.set_stale("stopped", controller.displayed_scene is None and controller.error is not None)
        self._basic_controls.update_controls()
        self._panels.update_open_panels()
        self._show_hint()
        self._update_readout()

    def _update_summary_and_charts(self, is_idle: bool) -> None:
        controller = self.controller
        scene, topic_content = controller.displayed_scene, controller.topic_content
        state = self._binding.state
        self._charts.show_charts(
            topic_content.charts if topic_content else (),
            state.views.topic is not None,
            state.views.shows_linked_plot(state.point_set.feature_count),
        )
        is_topic_stale = is_idle and controller.is_topic_outdated
        self._charts.set_stale("working", is_topic_stale)
        if scene:
            self._summary_bar.show_scene(scene)
            topic_message = topic_content.message if topic_content and not is_topic_stale else None
            self._summary_bar.show_message(select_status_message(scene, topic_message))
        if is_idle and not controller.is_stale:
            self._summary_bar.equation.fit_text()
        if error := controller.error:
            self._summary_bar.show_message(
                StatusMessage(str(error), True, SuggestedFix("Run again", self._binding.state.model))
            )

    def _draw_canvas(self) -> None:
        state, controller, editor = self._binding.state, self.controller, self._editor
        scene, topic_content = controller.displayed_scene, controller.topic_content
        extra_marks = (*controller.baseline_result[0], *(topic_content.marks if topic_content else ()))
        # The keyboard must be able to reach any point.
        if scene and scene.curve and not self._keyboard.in_use:
            self.canvas.snap_crosshair_to_curve(scene.curve, editor.active_class)
        self.canvas.draw_state(
            CanvasState(
                state.point_set,
                state.model.test_fraction,
                scene,
                state.contours,
                extra_marks,
                editor.dragged_point,
                self._previous_scene,
                not (state.baseline_classifiers.neighbors and controller.baseline_result[0]),
            )
        )
        if state.views.shows_linked_plot(state.point_set.feature_count):
            self._charts.linked_plot.draw_state(self.canvas.state, self.canvas.view, editor.active_class)

    def _on_linked_point_hovered(self, index: int | None) -> None:
        self._linked_hover_index = index
        if index is not None:
            self._mouse.pixel = None
        self._update_readout()

    def _find_hovered_point(self, pixel: Floats | None) -> int | None:
        """Return the index of the point that is dragged, hovered in the linked plot, or at canvas `pixel`."""
        point_set, index = self.canvas.state.point_set, self._linked_hover_index
        if dragged := self.canvas.state.dragged_point:
            return dragged.index
        if self._mouse.pixel is None and index is not None and index < len(point_set):
            return index
        return None if pixel is None else self.canvas.find_nearest_point(point_set, pixel)

    def _on_crosshair_moved(self) -> None:
        if self._keyboard.in_use:
            self._mouse.pixel = None  # Read at the crosshair until the mouse moves again.
        self._update_widgets()

    def _update_readout(self) -> None:
        pixel = self._mouse.pixel
        position = self.canvas.crosshair if pixel is None else self.canvas.view.to_positions(pixel)
        index = self._find_hovered_point(None if position is None else self.canvas.view.to_pixels(position))
        self.canvas.highlight_point(index)
        self._charts.linked_plot.highlight_point(index)
        if self._formula_panel and self._binding.state.views.show_formulas:
            self._formula_panel.show_scene(self.controller.displayed_scene, index)
        if index is not None and pixel is None and index == self._linked_hover_index:
            position = self.canvas.state.point_set.xy[:, index]
        # The class the panel reports.
        label = self._editor.active_class if self._panels.needs_crosshair else None
        self._readout.show_prediction(self.controller.displayed_scene, position, label)

    def _apply_fix(self, fix: SuggestedFix) -> None:
        self._binding.edit_fields(fix.label, model=fix.settings)
        if self.controller.error:
            self.refresh_view()

    def _fit_all_points(self) -> None:
        self._binding.bind_child("model").edit_fields("Stop holding out points", test_fraction=0.0)

    def _copy_equation(self) -> None:
        if (scene := self.controller.displayed_scene) and scene.curve:
            text = format_curve_equation(scene.curve, scene.solution.points, format_exact)
            copy_text(self, text.replace("\u00a0", " "), "the equation, with all its digits")
