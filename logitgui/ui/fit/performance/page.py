"""The Performance page. Validation runs off the UI thread; the threshold only redraws."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.performance import Assessment, assess_performance
from logitgui.analysis.validation_plan import EMPTY_PLAN
from logitgui.core.messages import InputError, Notice, SuggestedFix
from logitgui.project.performance import PerformanceState
from logitgui.report.performance import build_performance_metrics, format_performance_headline
from logitgui.ui.document import StateBinding
from logitgui.ui.fit.analysis_controller import AnalysisController
from logitgui.ui.fit.cached_page import CachedPage
from logitgui.ui.fit.performance.panel import ThresholdPanel
from logitgui.ui.fit.performance.payoffs import PayoffForm
from logitgui.ui.fit.performance.validation import ValidationStrip
from logitgui.ui.fit.performance.views import DEFAULT_VIEW, PAYOFFS, VIEWS, ContentView, list_applicable_views
from logitgui.ui.theme import MARGIN
from logitgui.ui.widgets.controls import SegmentedControl
from logitgui.ui.widgets.factories import create_row, format_tooltip

_FIRST_RESAMPLE_COUNT = 25
_RESAMPLE_GROWTH_FACTOR = 3


class PerformancePage(CachedPage):
    required_capabilities = (Capability.PROBABILITIES,)

    def __init__(self, controller: AnalysisController) -> None:
        super().__init__(controller)
        self._binding: StateBinding[PerformanceState] = self.workspace.fit.bind_child("performance")
        self._selected_view = DEFAULT_VIEW
        self._paused_key: object = None  # The cache key of a bootstrap that the user cancelled.
        self._selector = SegmentedControl("View", {name: name for name in VIEWS})
        self._selector.edited.connect(self._select_view)
        self._panel = ThresholdPanel(self.workspace.scheduler, self._binding, self._get_current_assessment)
        self._payoffs = PayoffForm(self._binding, self._panel)
        self._view = ContentView(self._payoffs)
        self._payoffs.hide()
        self._view.threshold_moved.connect(self._set_threshold)
        self.results.body.addLayout(create_row(self._selector, None))
        self.results.body.addLayout(create_row((self._view, 1), self._panel, gap=MARGIN), 1)
        self.add_inputs(create_row(ValidationStrip(self.workspace.fit, self.workspace.scheduler)))

    def get_options(self) -> object:
        return self._selected_view, self._binding.state, self.workspace.fit.state.pinned

    def _get_cache_key(self) -> object:
        state = self._binding.state
        return (
            self.controller.result,
            state.requested_fold_count,
            state.validation,
            state.selected_class,
            self.workspace.fit.state.pinned,
        )

    def _get_current_assessment(self) -> Assessment | None:
        assessment: Assessment | None = self.get_cached(self._get_cache_key())
        return assessment

    def show_analysis(self, analysis: Analysis) -> None:
        state = self._binding.state
        comparison_models = [(model.name, model.spec) for model in self.workspace.fit.state.pinned]

        key, plan = self._get_cache_key(), EMPTY_PLAN if analysis.held_out else state.validation

        def compute_assessment(max_resample_count: int) -> Assessment:
            resample_count = plan.resample_count and min(plan.resample_count, max_resample_count)
            assessment = assess_performance(
                analysis,
                state.requested_fold_count,
                state.selected_class,
                comparison_models,
                replace(plan, resample_count=resample_count),
            )
            for name in list_applicable_views(assessment):  # Cache every slow metric, so any view draws fast.
                VIEWS[name](assessment, state)
            return assessment

        def show_and_refine(assessment: Assessment) -> None:
            self._cache_entry = key, assessment
            self._show_assessment(assessment)
            result = assessment.main.bootstrap
            if result and result.resample_count != plan.resample_count:
                task = partial(compute_assessment, _RESAMPLE_GROWTH_FACTOR * result.resample_count)
                self._refine_bootstrap(assessment, task, show_and_refine)

        task = partial(compute_assessment, _FIRST_RESAMPLE_COUNT)
        self.compute_cached(key, "Judging the model", task, show_and_refine)

    def _refine_bootstrap(
        self, current: Assessment, task: Callable[[], Assessment], show_result: Callable[[Assessment], None]
    ) -> None:
        """Run `task` while `current` stays readable. If it is cancelled, offer to continue."""
        key = self._get_cache_key()

        def resume_bootstrap() -> None:
            self._paused_key = None
            show_result(current)

        def pause_bootstrap(error: InputError | None = None) -> None:
            self._paused_key = key
            fix = SuggestedFix("Continue", resume_bootstrap)
            notice = Notice(
                "bootstrap-stopped", "The bootstrap was stopped before its last resample.", (fix,)
            )
            self.results.show_notices([notice, *current.notices])

        if key == self._paused_key:
            pause_bootstrap()
        else:
            self._paused_key = None
            self.results.channel.submit_task("Drawing more resamples", task, show_result, pause_bootstrap)

    def _show_assessment(self, assessment: Assessment) -> None:
        main, state = assessment.main, self._binding.state
        has_event = main.outcome.has_event
        views = list_applicable_views(assessment)
        view = self._selected_view if self._selected_view in views else DEFAULT_VIEW
        self.results.show_headline(format_performance_headline(main))
        self.results.show_metrics(build_performance_metrics(main, state.threshold))
        self.results.show_notices(assessment.notices)
        self._selector.show_value(view)
        for name, button in zip(VIEWS, self._selector.buttons, strict=True):
            button.setVisible(name in views or name == PAYOFFS)
        payoffs_button = self._selector.buttons[list(VIEWS).index(PAYOFFS)]
        payoffs_button.setEnabled(has_event)
        payoffs_button.setToolTip(
            format_tooltip(main.outcome.family.get_unsupported_reason(Capability.EVENT))
        )
        self._payoffs.setVisible(view == PAYOFFS)
        self._panel.show_performance(main)
        self._view.show_content(VIEWS[view](assessment, state), assessment, state.threshold)
        self.on_validity_changed()  # A field with invalid text may have been hidden.

    def _select_view(self, view: str) -> None:
        self._selected_view = view
        self.update_from_project()

    def _set_threshold(self, threshold: float, gesture: object) -> None:
        self._binding.edit_fields("Change threshold", gesture, threshold=threshold)
