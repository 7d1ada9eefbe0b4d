"""The Study design section: it asks what one row is, and shows the settings that go with the answer."""

from dataclasses import replace
from enum import StrEnum
from functools import partial
from typing import Any, cast

from logitgui.analysis.option_types import FormRow, FormSection, Option
from logitgui.analysis.spec import ModelSpec
from logitgui.data.table import NumericColumn
from logitgui.project.fit import FitState
from logitgui.ui.document import StateBinding
from logitgui.ui.fit.settings.option_form import OptionForm
from logitgui.ui.theme import SPACING_SMALL
from logitgui.ui.widgets.controls import ComboBox
from logitgui.ui.widgets.factories import TextLabel, create_button, create_column, create_row, wrap_layout
from logitgui.ui.widgets.form import Control


class RowKind(StrEnum):
    INDEPENDENT = "One independent case"
    COUNT = "A count of cases"
    GROUPED = "One of several from a subject or site"
    MATCHED = "One of a matched set"
    SURVEY = "From a weighted survey"


# The fields that each kind of row shows. Selecting a kind resets the others.
_FIELDS = {
    RowKind.INDEPENDENT: ("weights", "robust"),
    RowKind.COUNT: ("weights", "trials", "robust"),
    RowKind.GROUPED: ("cluster", "random_intercept", "weights", "trials"),
    RowKind.MATCHED: ("matched_by", "weights", "trials"),
    RowKind.SURVEY: ("sampling_weights", "survey_strata", "cluster", "trials"),
}
_ALL_FIELDS = tuple(dict.fromkeys(field for fields in _FIELDS.values() for field in fields))
_HINTS = {
    RowKind.COUNT: "Choose the weights or the trials.",
    RowKind.GROUPED: "Choose the column that identifies the subject or site.",
    RowKind.MATCHED: "Choose the column that identifies the set.",
    RowKind.SURVEY: "Choose the sampling weights.",
}
# By the field that holds the subject or site.
_GROUP_SCOPES = {"cluster": "Averaged", "random_intercept": "Within a group"}
_TRIALS_NEED_COUNTS = "Trials need an outcome that counts events, and this one holds text."


def _get_row_kind(spec: ModelSpec) -> RowKind:
    if spec.sampling_weights or spec.survey_strata:
        return RowKind.SURVEY
    if spec.matched_by:
        return RowKind.MATCHED
    if spec.group_column:
        return RowKind.GROUPED
    return RowKind.COUNT if spec.weights or spec.trials else RowKind.INDEPENDENT


class StudyDesignForm(OptionForm):
    def __init__(self, fit: StateBinding[FitState]) -> None:
        self._kind = RowKind.INDEPENDENT  # It may be ahead of the spec, until a column is selected.
        self._displayed_design: object = None
        self._pending_weights: str | None = None  # A column whose kind of weight is still unanswered.
        self._kind_box = ComboBox("Each row is", {kind: kind.value for kind in RowKind})
        super().__init__(fit, FormSection.DESIGN)
        self._kind_box.edited.connect(self._select_kind)

    def _add_option(self, option: Option, row: FormRow) -> Control:
        if not self.controls:
            self._kind_box.setToolTip("What one row stands for decides the intervals, tests and folds.")
            self._hint = TextLabel(role="muted")
            heading = TextLabel(self._kind_box.accessibleName())
            self._layout.addLayout(create_column(heading, self._kind_box, self._hint, gap=SPACING_SMALL))
        control = super()._add_option(option, row)
        if option.field == "random_intercept":
            tooltip = (
                "Averaged over groups, they get clustered errors. Within one, they need a random intercept."
            )
            self._scope_box = self.add_control(ComboBox("Odds ratios", _GROUP_SCOPES), tooltip)
            self._scope_box.edited.connect(self._select_scope)
        if option.field == "weights":
            self._question_text = TextLabel()
            counts, sampling = (
                partial(self._apply_weights, field) for field in ("weights", "sampling_weights")
            )
            buttons = create_row(
                create_button("Counts", counts, "Each row stands for that many identical cases."),
                create_button("Sampling weights", sampling, "Each row is one respondent of a survey."),
            )
            self._question = wrap_layout(create_column(self._question_text, buttons, gap=SPACING_SMALL))
            self._layout.addWidget(self._question)
        return control

    def _select_kind(self, kind: RowKind) -> None:
        retained = ("robust",) if kind is RowKind.INDEPENDENT else _FIELDS[kind]
        defaults = {field: getattr(ModelSpec(), field) for field in _ALL_FIELDS if field not in retained}
        spec = replace(self._spec.state, **defaults)
        self._apply_edit("Change study design", kind, spec)

    def _select_scope(self, field: str) -> None:
        spec = self._spec.state
        spec = replace(spec, cluster=None, random_intercept=None).with_role(field, spec.group_column)
        self._apply_edit("Change study design", self._kind, spec)

    def _select_column(self, option: Option, name: str | None) -> None:
        if option.field == "weights" and name and self._kind is not RowKind.COUNT:
            self._pending_weights = name
            self._update_rows()
            return
        spec = option.with_value(self._spec.state.without_predictor(name or ""), name)
        self._apply_edit(f"Change {option.field.replace('_', ' ')}", self._kind, spec)

    def _apply_weights(self, field: str) -> None:
        spec = replace(self._spec.state, weights=None).with_role(field, self._pending_weights)
        spec = replace(spec, weights_are_counts=field == "weights")
        is_grouped = self._kind in (RowKind.GROUPED, RowKind.MATCHED) and field == "weights"
        self._apply_edit("Change weights", self._kind if is_grouped else _get_row_kind(spec), spec)

    def _apply_edit(self, label: str, kind: RowKind, spec: ModelSpec) -> None:
        if spec.weights is None:
            spec = replace(spec, weights_are_counts=False)
        self._kind, self._pending_weights, self._displayed_design = kind, None, self._get_design_key(spec)
        self._spec.set_state(label, spec)
        self._update_rows()

    def _get_design_key(self, spec: ModelSpec) -> tuple[Any, ...]:
        return self._fit.state.dataset, *(getattr(spec, field) for field in _ALL_FIELDS if field != "robust")

    def _update_rows(self) -> None:
        spec, dataset = self._fit.state.spec, self._fit.state.dataset
        if (design := self._get_design_key(spec)) != self._displayed_design:
            self._kind, self._pending_weights, self._displayed_design = _get_row_kind(spec), None, design
        super()._update_rows()
        self._kind_box.show_value(self._kind)
        is_incomplete = _get_row_kind(spec) is not self._kind
        self._hint.set_text(_HINTS.get(self._kind, "") if is_incomplete else "")
        scope = "random_intercept" if spec.random_intercept else "cluster"
        self._scope_box.show_value(scope)
        self.set_row_visible(self._scope_box, self._kind is RowKind.GROUPED and not is_incomplete)
        unused_scopes = _GROUP_SCOPES.keys() - {scope}
        for option in self._rows_by_option:
            if option.field in _ALL_FIELDS:
                is_visible = option.field in set(_FIELDS[self._kind]) - unused_scopes or bool(
                    option.get_value(spec)
                )
                self.set_row_visible(self.controls[option.field], is_visible)
        self._question.setVisible(self._pending_weights is not None)
        if self._pending_weights is not None:
            self.controls["weights"].show_value(self._pending_weights)
            self._question_text.setText(f"Which kind of weight is {self._pending_weights}?")
        if dataset:
            numbers = [column.name for column in dataset.table.columns if isinstance(column, NumericColumn)]
            is_text = spec.outcome in dataset.table and spec.outcome not in numbers
            reasons = dict.fromkeys(numbers, _TRIALS_NEED_COUNTS) if is_text else {}
            cast(ComboBox, self.controls["trials"]).set_disabled_values(reasons)
