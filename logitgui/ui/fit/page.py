"""The base of the pages that show results of the fitted model. They compute only while visible."""

from PySide6.QtGui import QHideEvent

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.capabilities import Capability
from logitgui.core.messages import InputError
from logitgui.ui.fit.analysis_controller import AnalysisController
from logitgui.ui.widgets.tab import Screen


class FitPage(Screen):
    required_capabilities: tuple[Capability, ...] = ()

    def __init__(self, controller: AnalysisController) -> None:
        super().__init__(controller.workspace)
        self.controller = controller
        self._displayed_dataset_name = ""
        self.results.content.hide()
        self.results.notices.fix_selected.connect(controller.apply_fix)
        controller.changed.connect(self.update_from_project)

    def get_options(self) -> object:
        """Return the page's own settings. `show_analysis` is called again when they change."""
        return None

    def get_unavailable_reason(self, analysis: Analysis) -> str:
        """Return why this page does not apply to `analysis`, or "". The reason replaces its content."""
        return next(filter(None, map(analysis.get_unsupported_reason, self.required_capabilities)), "")

    def show_analysis(self, analysis: Analysis) -> None:
        """Update the page from `analysis`, normally through `results.compute_async`."""
        raise NotImplementedError

    def get_inputs(self) -> object:
        return self.controller.result, bool(self.controller.spec.state.outcome), self.get_options()

    def refresh_view(self) -> None:
        result, has_outcome = self.controller.result, bool(self.controller.spec.state.outcome)
        self.results.set_stale("fitting", has_outcome and result is None)
        if isinstance(result, Analysis) and (reason := self.get_unavailable_reason(result)):
            self.results.cancel_computation()
            self._clear_content(reason)
            return
        if isinstance(result, Analysis):
            self._displayed_dataset_name = result.dataset.name
            self.results.content.show()
            self.show_analysis(result)
            return
        self.results.cancel_computation()
        dataset = self.workspace.fit.state.dataset
        if not (has_outcome and dataset and dataset.name == self._displayed_dataset_name):
            self._clear_content("" if has_outcome else "Choose the outcome on the left to fit a model.")
        if isinstance(result, InputError):
            self.results.show_error(result)

    def _clear_content(self, headline: str) -> None:
        self._displayed_dataset_name = ""
        self.results.show_headline(headline)
        self.results.show_metrics(())
        self.results.show_notices()
        self.results.content.hide()

    def hideEvent(self, event: QHideEvent) -> None:
        if self.results.channel.is_busy and not event.spontaneous():
            self.results.channel.cancel_tasks()
            self.invalidate_view()
