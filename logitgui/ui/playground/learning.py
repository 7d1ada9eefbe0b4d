"""The "Watch it learn" topic: gradient descent, one step at a time."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent

from logitgui.analysis.playground.descent import DescentStatus, GradientDescent
from logitgui.analysis.playground.loss_surface import LossSurface
from logitgui.analysis.playground.scene import Scene
from logitgui.analysis.playground.settings import LEARNING_RATE_RANGE
from logitgui.analysis.playground.viewport import Viewport
from logitgui.analysis.playground.views import MAX_DESCENT_STEPS
from logitgui.core.formatting import format_number
from logitgui.report.playground.descent import build_descent_content
from logitgui.report.playground.topic_content import TopicContent
from logitgui.ui.playground.panel import PanelContext, TopicPanel
from logitgui.ui.theme import SPACING_SMALL
from logitgui.ui.widgets.controls import CheckBox, Slider
from logitgui.ui.widgets.factories import create_button, create_row
from logitgui.ui.widgets.form import Form

_TICK_MS = 60
_STEPS_PER_SPEED_UP = 20  # Playback accelerates, since later steps change less.
_DIVERGING_TICKS = 12  # Play shows this much of a divergence, then pauses.


class GradientDescentPanel(TopicPanel):
    def __init__(self, context: PanelContext) -> None:
        super().__init__(context)
        self._playback_gesture: object = None  # One playback is one undo step.
        self._completed_step_count, self._has_ended = 0, False
        self._is_diverging, self._diverging_ticks = False, 0
        self._descent: GradientDescent | None = None
        self._timer = QTimer(self, interval=_TICK_MS)
        self._timer.timeout.connect(self._on_tick)
        self._back_button = create_button(
            "Back", lambda: self._go_to_step(self._get_current_step() - 1), "Take back one step."
        )
        self._step_button = create_button(
            "Step",
            lambda: self._go_to_step(self._requested_step_count + 1),
            "Take one step downhill.",
            "primary",
        )
        self._play_button = create_button("Play", self._toggle_playing, "Keep stepping.")
        restart_button = create_button(
            "Restart", self._restart_descent, "Begin again from another random curve."
        )
        form = Form(self.binding.bind_child("learning"))
        form.bind_field(
            "rate",
            Slider(
                "Learning rate",
                *LEARNING_RATE_RANGE,
                step_count=80,
                log=True,
                formatter=lambda rate: format_number(rate, 2),
            ),
            "Each step moves the coefficients by this much of the loss's slope.",
        )
        form.bind_field(
            "scaled", CheckBox("Scale the features"), "Give every term a mean of 0 and a spread of 1."
        )
        form.bind_field(
            "newton", CheckBox("Newton beside it"), "The solver's method, which also uses the curvature."
        )
        self.build_layout(
            "From a random curve, each step moves every coefficient a little downhill on the loss. Too "
            "small a rate crawls, and too large a one overshoots. With one feature, a second chart "
            "shows the path: without scaling, it zigzags.",
            create_row(
                self._back_button, self._step_button, self._play_button, restart_button, gap=SPACING_SMALL
            ),
            form,
        )

    @property
    def _requested_step_count(self) -> int:
        return self.views_binding.state.descent_step_count

    def create_task(self, scene: Scene, view: Viewport) -> Callable[[], TopicContent]:
        settings, step_count = self.binding.state.learning, self._requested_step_count

        def compute_content() -> TopicContent:
            descent = self._descent
            if not (
                descent and descent.loss_surface.solution is scene.solution and descent.settings == settings
            ):
                self._descent = descent = GradientDescent(LossSurface(scene.solution), settings)
            path = descent.compute_path(step_count)
            status = descent.get_status(path, step_count)
            self._completed_step_count = len(path.losses) - 1
            self._is_diverging = status in (DescentStatus.DIVERGING, DescentStatus.OSCILLATING)
            self._has_ended = (
                status is DescentStatus.CONVERGED
                or self._completed_step_count < step_count
                or step_count >= MAX_DESCENT_STEPS
            )
            return build_descent_content(scene, view, descent, path, status)

        return compute_content

    def update_controls(self) -> None:
        can_continue = self.context.controller.topic_content is not None and not self._has_ended
        if not can_continue:
            self._set_playing(False)
        self._step_button.setEnabled(can_continue)
        self._play_button.setEnabled(self.context.controller.topic_content is not None)
        self._back_button.setEnabled(self._get_current_step() > 0)

    def hideEvent(self, event: QHideEvent) -> None:
        self._set_playing(False)

    def _get_current_step(self) -> int:
        return self._completed_step_count if self._has_ended else self._requested_step_count

    def _go_to_step(self, step_count: int) -> None:
        self._set_playing(False)
        self._request_steps(step_count)

    def _request_steps(self, step_count: int, gesture: object = None) -> None:
        step_count = min(max(step_count, 0), MAX_DESCENT_STEPS)
        if step_count != self._requested_step_count:
            self._has_ended = False
            self.views_binding.edit_fields("Step descent", gesture, descent_step_count=step_count)

    def _restart_descent(self) -> None:
        self._set_playing(False)
        state = self.binding.state
        self.binding.edit_fields(
            "Restart descent",
            learning=replace(state.learning, seed=state.learning.seed + 1),
            views=replace(state.views, descent_step_count=0),
        )

    def _toggle_playing(self) -> None:
        if self._has_ended:
            self._go_to_step(0)
        self._set_playing(not self._timer.isActive())

    def _set_playing(self, playing: bool) -> None:
        if playing != self._timer.isActive():
            self._diverging_ticks, self._playback_gesture = 0, object()
            self._timer.start() if playing else self._timer.stop()
            self._play_button.setText("Pause" if playing else "Play")
            self._play_button.setAccessibleName(self._play_button.text())

    def _on_tick(self) -> None:
        if not self.context.controller.is_topic_busy:
            increment = 1 + self._requested_step_count // _STEPS_PER_SPEED_UP
            self._diverging_ticks += self._is_diverging
            self._set_playing(self._diverging_ticks < _DIVERGING_TICKS)
            self._request_steps(self._requested_step_count + increment, self._playback_gesture)
