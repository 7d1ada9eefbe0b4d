"""Refit the model on a worker thread whenever the dataset or the model settings change."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.spec import ModelSpec
from logitgui.core.messages import InputError, SuggestedFix
from logitgui.data.dataset import ReadOptions
from logitgui.data.transforms.steps import MissingCodes, Step, StepReplacement, add_steps, find_step
from logitgui.ui.document import StateBinding
from logitgui.ui.fit.loading import DataLoader
from logitgui.ui.tasks import TaskChannel, UserCancelledError
from logitgui.ui.workspace import Workspace
lazy from logitgui.analysis.step_reconciliation import adapt_spec
lazy from logitgui.data.transforms.pipeline import edit_steps


class AnalysisController(QObject):
    """Keeps `result` in step with the current inputs. It is None while fitting or without an outcome."""

    changed = Signal()

    def __init__(self, workspace: Workspace, loader: DataLoader) -> None:
        super().__init__(workspace)
        self.workspace = workspace
        self.loader = loader
        self.spec: StateBinding[ModelSpec] = workspace.fit.bind_child("spec")
        self.result: Analysis | InputError | None = None
        self._channel = TaskChannel(workspace.scheduler)
        self._inputs: object = None
        workspace.document.changed.connect(self._update_from_project)
        self._update_from_project()

    @property
    def analysis(self) -> Analysis | None:
        return self.result if isinstance(self.result, Analysis) else None

    def set_spec(self, label: str, spec: ModelSpec) -> None:
        """Set `spec` as an undoable edit. Use it for changes that may add or remove a log transform."""
        self.workspace.fit.set_state(label, self.workspace.fit.state.with_spec(spec))

    def apply_fix(self, fix: SuggestedFix) -> None:
        if isinstance(fix.settings, ModelSpec):
            self.set_spec(fix.label, fix.settings)
        elif isinstance(fix.settings, ReadOptions):
            self.loader.reread_data(fix.settings)
        elif isinstance(fix.settings, MissingCodes):
            self._add_missing_codes(fix.label, fix.settings)
        elif isinstance(fix.settings, StepReplacement):
            try:
                self.set_steps(fix.label, fix.settings.steps)
            except InputError as error:
                self.loader.report_failure(error)

    def set_steps(self, label: str, steps: Sequence[Step], gesture: object = None) -> None:
        """Replace the dataset's steps as an undoable edit. Raise InputError, with no change, if one fails."""
        state = self.workspace.fit.state
        if state.dataset is None or tuple(steps) == state.dataset.steps:
            return
        dataset = edit_steps(state.dataset, steps)
        state_after = replace(state, dataset=dataset).with_spec(
            adapt_spec(state.spec, state.dataset, dataset)
        )
        self.workspace.document.lineage.record_reread(state.dataset, dataset)
        self.workspace.fit.set_state(label, state_after, gesture)

    def _add_missing_codes(self, label: str, step: MissingCodes) -> None:
        if (dataset := self.workspace.fit.state.dataset) is None:
            return
        if existing := find_step(dataset.steps, MissingCodes, step.column):
            step = MissingCodes(step.column, tuple(dict.fromkeys((*existing.codes, *step.codes))))
        self.apply_fix(SuggestedFix(label, StepReplacement(add_steps(dataset.steps, step))))

    def _update_from_project(self) -> None:
        state = self.workspace.fit.state
        if (state.dataset, state.spec) != self._inputs:
            self._inputs = state.dataset, state.spec
            self._start_fit()

    def _start_fit(self) -> None:
        dataset, spec = self.workspace.fit.state.dataset, self.spec.state
        if dataset is None or not spec.outcome:
            self._channel.cancel_tasks()
        else:
            task = partial(self.workspace.analyses.get_analysis, dataset, spec)
            self._channel.submit_task("Fitting the model", task, self._set_result, self._on_failure)
        self._set_result(None)

    def _on_failure(self, error: InputError) -> None:
        self._set_result(
            InputError(str(error), SuggestedFix("Run again", self._start_fit))
            if isinstance(error, UserCancelledError)
            else error
        )

    def _set_result(self, result: Analysis | InputError | None) -> None:
        self.result = result
        self.changed.emit()
