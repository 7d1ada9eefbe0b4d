"""Keep the fit, the baseline classifiers and the open topic current, within one frame if possible."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from logitgui.analysis.playground.scene import Scene, build_scene
from logitgui.analysis.playground.solution import build_hidden_solution, fit_points
from logitgui.analysis.playground.viewport import Viewport
from logitgui.analysis.playground.views import PanelName
from logitgui.core.messages import InputError
from logitgui.project.playground import PlaygroundState
from logitgui.report.chart import Mark
from logitgui.report.playground.topic_content import TopicContent
from logitgui.ui.deferred_call import create_deferred_timer
from logitgui.ui.tasks import TaskChannel, TaskScheduler
lazy from logitgui.report.playground.baselines import build_baseline_marks

# Takes the fitted scene and the view, and returns the topic's task for a worker thread.
type TopicTaskFactory = Callable[[Scene, Viewport], Callable[[], TopicContent]]

# A task that last took less than this is awaited; with drawing, it still fits in one frame.
_FAST_FIT_SECONDS, _FAST_EXTRA_SECONDS = 0.008, 0.004
_TIMEOUT_FACTOR = 3  # The wait's timeout, as a multiple of those limits.


class _FrameSyncChannel[T]:
    """Runs tasks on a worker thread, but waits for the result if the previous task was fast."""

    def __init__(
        self, scheduler: TaskScheduler, label: str, fast_seconds: float, on_changed: Callable[[], None]
    ) -> None:
        self.result: T | None = None
        self.error: InputError | None = None
        self.is_pending = False
        self.task_channel = TaskChannel(scheduler, interrupt=False)
        self._label = label
        self._fast_seconds = fast_seconds
        self._on_changed = on_changed
        self._latest_task: object = None
        self._last_duration = 0.0

    def submit_task(self, task: Callable[[], T]) -> None:
        def run_timed() -> T:
            start = time.perf_counter()
            result = task()
            self._last_duration = time.perf_counter() - start
            return result

        self._latest_task, self.is_pending, was_idle = task, True, not self.task_channel.is_busy
        self.task_channel.submit_task(
            self._label, run_timed, partial(self._on_success, task), self._on_failure
        )
        if was_idle and self._last_duration < self._fast_seconds:
            self.task_channel.await_result(_TIMEOUT_FACTOR * self._fast_seconds)

    def clear_result(self) -> None:
        self.task_channel.cancel_tasks()
        self.result, self.error, self.is_pending = None, None, False

    def _on_success(self, task: object, result: T) -> None:
        self.result, self.error, self.is_pending = result, None, task is not self._latest_task
        self._on_changed()

    def _on_failure(self, error: InputError) -> None:
        self.result, self.error, self.is_pending = None, error, False
        self._on_changed()


def _get_axes_key(state: PlaygroundState) -> object:
    """Return a key whose change invalidates what was drawn, even as a dimmed placeholder."""
    return state.point_set.axes, state.point_set.feature_count, state.point_set.class_names


def _get_workload_key(state: PlaygroundState) -> object:
    model, config = state.model, state.preset_settings
    return model.degree, model.method, config.preset, config.point_count


class PlaygroundController(QObject):
    changed = Signal()

    def __init__(
        self, parent: QObject, scheduler: TaskScheduler, state: PlaygroundState, view: Viewport
    ) -> None:
        super().__init__(parent)
        self._state, self._view = state, view
        self._topic: TopicTaskFactory | None = None
        self._fit_channel = _FrameSyncChannel[Scene](
            scheduler, "Fitting", _FAST_FIT_SECONDS, self._on_scene_changed
        )
        self._baseline_channel = _FrameSyncChannel[tuple[list[Mark], str]](
            scheduler, "Comparing", _FAST_EXTRA_SECONDS, self._emit_changed
        )
        self._topic_channel = _FrameSyncChannel[TopicContent](
            scheduler, "Working", _FAST_EXTRA_SECONDS, self._emit_changed
        )
        self._is_batching = self._is_fit_hidden = False
        # Deferred so that a new topic's task does not compete with painting its panel.
        self._topic_start_timer = create_deferred_timer(self, lambda: self._run_batched(self._request_topic))

    @property
    def fitted_scene(self) -> Scene | None:
        return self._fit_channel.result

    @property
    def topic_content(self) -> TopicContent | None:
        return self._topic_channel.result

    @property
    def displayed_scene(self) -> Scene | None:
        """The topic's scene if it has a trial curve, else the fitted scene."""
        content = self.topic_content
        return content.scene if content and not content.scene.is_optimal else self.fitted_scene

    @property
    def baseline_result(self) -> tuple[list[Mark], str]:
        return self._baseline_channel.result or ([], "")

    @property
    def error(self) -> InputError | None:
        return self._fit_channel.error or self._topic_channel.error or self._baseline_channel.error

    @property
    def is_stale(self) -> bool:
        """Whether the canvas shows a result computed from earlier inputs."""
        is_topic_curve = self.displayed_scene is not self.fitted_scene
        return (
            self._fit_channel.is_pending
            or self._baseline_channel.is_pending
            or (is_topic_curve and self.is_topic_outdated)
        )

    @property
    def is_topic_outdated(self) -> bool:
        content, fitted = self.topic_content, self.fitted_scene
        return bool(content and fitted and content.scene.solution is not fitted.solution)

    @property
    def is_topic_busy(self) -> bool:
        return self._fit_channel.is_pending or self._topic_channel.is_pending

    def set_state(
        self,
        state: PlaygroundState,
        view: Viewport,
        topic: TopicTaskFactory | None,
        is_fit_hidden: bool = False,
    ) -> None:
        """Refit for `state` unless `is_fit_hidden`, and recompute `topic` if there is one.

        A fit of moved points is not cancelled, so results keep arriving during a drag.
        """
        previous_state, self._state, self._view = self._state, state, view
        was_fit_hidden, self._is_fit_hidden = self._is_fit_hidden, is_fit_hidden
        if topic != self._topic:
            self._topic = topic
            self._topic_channel.clear_result()
            self._topic_start_timer.start()
        for channel in (self._fit_channel, self._baseline_channel, self._topic_channel):
            if _get_axes_key(previous_state) != _get_axes_key(state) or was_fit_hidden != is_fit_hidden:
                channel.clear_result()
            elif _get_workload_key(previous_state) != _get_workload_key(state):
                channel.task_channel.cancel_tasks()

        def fit_scene() -> Scene:
            if is_fit_hidden:
                return build_scene(build_hidden_solution(state.point_set, state.model), state.threshold)
            previous_solution = fitted.solution if (fitted := self.fitted_scene) else None
            return build_scene(fit_points(state.point_set, state.model, previous_solution), state.threshold)

        self._run_batched(partial(self._fit_channel.submit_task, fit_scene))

    def set_view(self, view: Viewport) -> None:
        self._view = view
        self._on_scene_changed()

    def _on_scene_changed(self) -> None:
        self._run_batched(self._request_baselines, self._request_topic)

    def _request_baselines(self) -> None:
        if self.fitted_scene and self._state.baseline_classifiers.any_enabled:
            self._baseline_channel.submit_task(
                partial(build_baseline_marks, self.fitted_scene, self._view, self._state.baseline_classifiers)
            )
        else:
            self._baseline_channel.clear_result()

    def _request_topic(self) -> None:
        scene = self.fitted_scene
        needs_curve = self._state.views.topic is not PanelName.MANUAL_FIT
        if (
            self._topic
            and scene
            and (scene.curve or not needs_curve)
            and not self._topic_start_timer.isActive()
        ):
            self._topic_channel.submit_task(self._topic(scene, self._view))
        else:
            self._topic_channel.clear_result()

    def _run_batched(self, *steps: Callable[[], None]) -> None:
        was_batching, self._is_batching = self._is_batching, True
        try:
            for step in steps:
                step()
        finally:
            self._is_batching = was_batching
        self._emit_changed()

    def _emit_changed(self) -> None:
        if not self._is_batching:
            self.changed.emit()
