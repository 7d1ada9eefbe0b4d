"""The shorter topics: the linked view, overfitting, and random curves."""

from collections.abc import Callable

from logitgui.analysis.playground.loss_surface import LossSurface
from logitgui.analysis.playground.overfitting import fit_all_degrees
from logitgui.analysis.playground.random_search import RandomSearchResult, run_random_search
from logitgui.analysis.playground.scene import Scene
from logitgui.analysis.playground.settings import MAX_TEST_FRACTION
from logitgui.analysis.playground.viewport import Viewport
from logitgui.analysis.playground.views import INITIAL_DRAW_COUNT, MAX_DRAWS
from logitgui.core.formatting import format_percent
from logitgui.report.playground.overfitting import build_overfitting_content
from logitgui.report.playground.random_search import build_random_search_content
from logitgui.report.playground.topic_content import TopicContent
from logitgui.ui.playground.panel import Panel, PanelContext, TopicPanel
from logitgui.ui.widgets.controls import Slider
from logitgui.ui.widgets.factories import create_button, create_row
from logitgui.ui.widgets.form import Form

_LINKED_ADVICE = {
    1: "Before the sigmoid bends it, the model is a line in z, straight at degree 1. Outcomes of 0 and 1 lie "
    "infinitely far below and above, and drop onto it. It meets the threshold at the boundary.",
    2: "The further a point lies across the boundary, the higher its score z, and the sigmoid turns z into "
    "a probability. While this is open, the sigmoid stays beside any other view.",
}
_DRAW_INCREMENT = 100


class LinkedViewPanel(Panel):
    def __init__(self, context: PanelContext) -> None:
        super().__init__(context)
        self.build_layout("")

    def update_controls(self) -> None:
        self.advice.setText(_LINKED_ADVICE[self.binding.state.point_set.feature_count])


class OverfittingPanel(TopicPanel):
    def __init__(self, context: PanelContext) -> None:
        super().__init__(context)
        self._scenes: list[Scene] = []
        form = Form(self.binding.bind_child("model"))
        form.bind_field(
            "test_fraction",
            Slider(
                "Held out",
                0.0,
                MAX_TEST_FRACTION,
                step_count=10,
                formatter=lambda fraction: format_percent(fraction, 0),
            ),
            "The share of the points that the fit does not see.",
        )
        self.build_layout(
            "This view holds some points out of the fit, and draws them hollow. Raise the degree: the loss "
            "on the fitted points keeps falling, while on the hollow ones it turns and climbs. A ridge, "
            "under Model, holds it back.",
            form,
        )

    def create_task(self, scene: Scene, view: Viewport) -> Callable[[], TopicContent]:
        def compute_content() -> TopicContent:
            self._scenes = fit_all_degrees(scene, self._scenes)
            return build_overfitting_content(scene, self._scenes)

        return compute_content


class RandomCurvesPanel(TopicPanel):
    def __init__(self, context: PanelContext) -> None:
        super().__init__(context)
        self._draws: RandomSearchResult | None = None
        self._more_button = create_button(f"Draw {_DRAW_INCREMENT} more", self._draw_more, role="primary")
        self.build_layout(
            "Draw curves at random and keep the one with the least loss. The best improves quickly at first, "
            "then hardly at all. Raise the degree, and luck stops being enough.",
            create_row(
                self._more_button,
                create_button("Start again", self._restart_draws, "Forget these curves and draw others."),
            ),
        )

    def update_controls(self) -> None:
        self._more_button.setEnabled(self.views_binding.state.draw_count < MAX_DRAWS)

    def _draw_more(self) -> None:
        draw_count = min(self.views_binding.state.draw_count + _DRAW_INCREMENT, MAX_DRAWS)
        self.views_binding.edit_fields("Draw more curves", draw_count=draw_count)

    def _restart_draws(self) -> None:
        seed = self.views_binding.state.draw_seed + 1
        self.views_binding.edit_fields("Draw other curves", draw_seed=seed, draw_count=INITIAL_DRAW_COUNT)

    def create_task(self, scene: Scene, view: Viewport) -> Callable[[], TopicContent]:
        seed, draw_count = self.views_binding.state.draw_seed, self.views_binding.state.draw_count

        def compute_content() -> TopicContent:
            is_cached = self._draws and self._draws.loss_surface.solution is scene.solution
            surface = self._draws.loss_surface if self._draws and is_cached else LossSurface(scene.solution)
            self._draws = run_random_search(surface, seed, draw_count, self._draws)
            return build_random_search_content(scene, view, self._draws)

        return compute_content
