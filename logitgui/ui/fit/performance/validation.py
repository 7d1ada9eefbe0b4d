"""Controls that select the rows on which the model is evaluated."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from logitgui.analysis.option_types import FormSection
from logitgui.analysis.validation import PredictionSource
from logitgui.analysis.validation_plan import (
    DEFAULT_RESAMPLE_COUNT,
    EMPTY_PLAN,
    MAX_RESAMPLE_COUNT,
    MIN_RESAMPLE_COUNT,
    ValidationPlan,
)
from logitgui.data.dataset import DATA_SUFFIXES, Dataset
from logitgui.project.fit import FitState
from logitgui.stats.splits import MAX_FOLD_COUNT
from logitgui.ui.document import StateBinding
from logitgui.ui.fit.performance.condition_dialog import ConditionDialog
from logitgui.ui.fit.settings.option_form import OptionForm
from logitgui.ui.tasks import TaskChannel, TaskScheduler
from logitgui.ui.theme import SPACING
from logitgui.ui.widgets.controls import ComboBox
from logitgui.ui.widgets.dialogs import prompt_open_path, show_failure
from logitgui.ui.widgets.factories import create_button, create_row
from logitgui.ui.widgets.fields import create_number_field
from logitgui.ui.widgets.form import Form
lazy from logitgui.data.reading import read_prediction_file

_DEFAULT_TEST_SIZE = 0.2
_FIELD_WIDTH = 72
_SOURCES = {
    PredictionSource.CROSS_VALIDATION: "Cross-validation",
    PredictionSource.TEST: "A train/test split",
    PredictionSource.BOOTSTRAP: "Bootstrap",
    PredictionSource.EXTERNAL: "Another file",
    PredictionSource.CONDITION: "Rows that match a condition",
    PredictionSource.TRAINING: "The training rows",
}


class ValidationStrip(QWidget):
    def __init__(self, fit: StateBinding[FitState], scheduler: TaskScheduler) -> None:
        super().__init__()
        self._fit, self._read_channel = fit, TaskChannel(scheduler)
        self._performance_form = Form(fit.bind_child("performance"), horizontal=True)
        self._source = self._performance_form.add_control(
            ComboBox("Judge on", _SOURCES), "A split also refits the model, on the training rows alone."
        )
        self._source.setMinimumContentsLength(13)
        self._source.edited.connect(self._select_source)
        self._fold_count_field = self._performance_form.bind_field(
            "fold_count",
            create_number_field("Folds", minimum=2, maximum=MAX_FOLD_COUNT, integer=True),
            "The parts into which the cases are dealt. Each is predicted from the others.",
        )
        self._plan_form = Form(fit.bind_child("performance").bind_child("validation"), horizontal=True)
        self._resample_count_field = self._plan_form.bind_field(
            "resample_count",
            create_number_field(
                "Resamples", minimum=MIN_RESAMPLE_COUNT, maximum=MAX_RESAMPLE_COUNT, integer=True
            ),
            "How many times the whole procedure is repeated on rows drawn with replacement.",
        )
        self._file_button = create_button(
            "Change file…", self._prompt_file, "Judge on the outcomes in another file."
        )
        self._condition_button = create_button(
            "Change condition…", self._prompt_condition, "Judge on other rows of this data."
        )
        self._split_form = OptionForm(fit, FormSection.SPLIT, horizontal=True)
        self._test_size_field = self._split_form.controls["test_size"]
        self._seed = self._split_form.controls["seed"]
        for field in (self._fold_count_field, self._resample_count_field, self._test_size_field, self._seed):
            field.setFixedWidth(_FIELD_WIDTH)
        self.setLayout(
            create_row(
                self._performance_form,
                self._plan_form,
                self._file_button,
                self._condition_button,
                self._split_form,
                None,
                gap=2 * SPACING,
            )
        )
        fit.document.changed.connect(self._update_from_project)
        self._update_from_project()

    def _select_source(self, source: PredictionSource) -> None:
        if source is PredictionSource.EXTERNAL:
            self._prompt_file()
        elif source is PredictionSource.CONDITION:
            self._prompt_condition()
        elif source is PredictionSource.BOOTSTRAP:
            self._apply_source(source, ValidationPlan(resample_count=DEFAULT_RESAMPLE_COUNT))
        else:
            self._apply_source(source, EMPTY_PLAN)
        self._update_from_project()  # The selection changes only when a dialog is accepted.

    def _apply_source(self, source: PredictionSource, plan: ValidationPlan) -> None:
        state = self._fit.state
        spec = replace(state.spec, test_size=_DEFAULT_TEST_SIZE if source is PredictionSource.TEST else None)
        cross_validate = source in (PredictionSource.CROSS_VALIDATION, PredictionSource.TEST)
        performance = replace(state.performance, cross_validate=cross_validate, validation=plan)
        self._fit.edit_fields("Change how the model is judged", spec=spec, performance=performance)

    def _prompt_file(self) -> None:
        prompt_open_path(self, "Choose the file to judge on", {"Data files": DATA_SUFFIXES}, self._read_file)

    def _read_file(self, path: Path) -> None:
        training = self._fit.state.dataset
        assert training is not None

        def on_success(dataset: Dataset) -> None:
            if self._fit.state.dataset is training:
                self._apply_source(PredictionSource.EXTERNAL, ValidationPlan(external_data=dataset))

        self._read_channel.submit_task(
            f"Reading {path.name}",
            lambda: read_prediction_file(path, training),
            on_success,
            lambda error: show_failure(self, error),
        )

    def _prompt_condition(self) -> None:
        state = self._fit.state
        assert state.dataset is not None
        table, current = state.dataset.table, state.performance.validation.test_condition
        candidates = [current.column] if current and current.column in table else []
        candidates += [name for name in table.names if name != state.spec.outcome]
        dialog = ConditionDialog(self.window(), table, next(iter(candidates), state.spec.outcome))
        dialog.accepted.connect(
            lambda: self._apply_source(
                PredictionSource.CONDITION, ValidationPlan(test_condition=dialog.condition)
            )
        )
        dialog.open()

    def _get_source(self) -> PredictionSource:
        state = self._fit.state
        plan = state.performance.validation
        selections = {
            PredictionSource.TEST: state.spec.test_size,
            PredictionSource.CROSS_VALIDATION: state.performance.cross_validate,
            PredictionSource.EXTERNAL: plan.external_data,
            PredictionSource.CONDITION: plan.test_condition,
            PredictionSource.BOOTSTRAP: plan.resample_count,
        }
        return next((source for source, value in selections.items() if value), PredictionSource.TRAINING)

    def _update_from_project(self) -> None:
        source = self._get_source()
        is_split, has_folds = source is PredictionSource.TEST, source is PredictionSource.CROSS_VALIDATION
        is_bootstrap = source is PredictionSource.BOOTSTRAP
        self._source.show_value(source)
        self._performance_form.set_row_visible(self._fold_count_field, has_folds)
        self._plan_form.setVisible(is_bootstrap)
        self._file_button.setVisible(source is PredictionSource.EXTERNAL)
        self._condition_button.setVisible(source is PredictionSource.CONDITION)
        self._split_form.set_row_visible(self._test_size_field, is_split)
        self._split_form.set_row_visible(self._seed, is_split or has_folds or is_bootstrap)
