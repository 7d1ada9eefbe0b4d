"""The method section: the generated rows, plus cross-validation of C and the limits of the fitted family."""

from typing import cast

from logitgui.analysis.capabilities import PENALIZED_REASONS, Capability
from logitgui.analysis.option_types import FormRow, FormSection, Option
from logitgui.analysis.spec import DEFAULT_IMPUTATION_COUNT, ModelSpec
from logitgui.core.formatting import format_number
from logitgui.ui.fit.analysis_controller import AnalysisController
from logitgui.ui.fit.settings.option_form import OptionForm
from logitgui.ui.widgets.controls import CheckBox, ComboBox
from logitgui.ui.widgets.factories import TextLabel
from logitgui.ui.widgets.fields import Field
from logitgui.ui.widgets.form import Control


def _build_imputation_labels(current_count: int | None = None) -> dict[int | None, str]:
    counts = sorted({5, DEFAULT_IMPUTATION_COUNT, 50, 100, current_count or DEFAULT_IMPUTATION_COUNT})
    return {None: "Leave rows out", **{count: f"Impute {count:,} times" for count in counts}}


class MethodForm(OptionForm):
    def __init__(self, controller: AnalysisController) -> None:
        super().__init__(controller.workspace.fit, FormSection.METHOD)
        self._controller = controller
        controller.changed.connect(self._update_controls)
        self._update_controls()

    def _add_option(self, option: Option, row: FormRow) -> Control:
        if option.field == "c":
            tooltip = "Pick the C with the least log-loss on held-out rows."
            self._cross_validate = self.add_control(CheckBox("Choose C by cross-validation"), tooltip)
            self._cross_validate.edited.connect(self._toggle_cross_validation)
        if option.field == "imputation_count":
            return self.bind_field(option.field, ComboBox(row.label, _build_imputation_labels()), row.tooltip)
        control = super()._add_option(option, row)
        if option.field == "intervals":
            self._reason = self.add_control(TextLabel(role="muted"))
        elif option.field == "level":
            note = TextLabel("It still applies on Performance and Checks.", "muted")
            self._confidence_note = self.add_control(note)
        return control

    def _set_applicable(self, option: Option, is_applicable: bool) -> None:
        if option.field == "intervals":  # The row stays visible, above the reason.
            self.controls["intervals"].setEnabled(is_applicable)
        else:
            super()._set_applicable(option, is_applicable)
        if option.field == "c":
            self.set_row_visible(self._cross_validate, is_applicable)

    def _toggle_cross_validation(self, enabled: bool) -> None:
        analysis = self._controller.analysis
        penalty = analysis.fit.penalty if analysis else None
        current_c = float(f"{penalty.c:.3g}") if penalty else ModelSpec().c
        self._controller.spec.edit_fields("Change how C is chosen", c=None if enabled else current_c)

    def _update_imputation_row(self, spec: ModelSpec) -> None:
        combo_box, dataset = cast(ComboBox, self.controls["imputation_count"]), self._fit.state.dataset
        labels, conflict = _build_imputation_labels(spec.imputation_count), spec.imputation_conflict
        combo_box.set_options(labels)
        reason = f"Multiple imputation cannot be combined with {conflict}."
        combo_box.set_disabled_values({count: reason for count in labels if count and conflict})
        has_missing_values = dataset and any(column.missing.any() for column in dataset.table.columns)
        self.set_row_visible(combo_box, bool(spec.imputation_count or has_missing_values))

    def _update_controls(self) -> None:
        spec, analysis = self._controller.spec.state, self._controller.analysis
        self._cross_validate.show_value(spec.c is None)
        c_field = cast(Field, self.controls["c"])
        c_field.setEnabled(spec.c is not None)
        selection = analysis.penalty_selection if analysis else None
        c_field.setPlaceholderText(format_number(selection.c) if selection else "")
        reason = PENALIZED_REASONS[Capability.INTERVALS] if spec.method.is_penalized else ""
        self._reason.setText(reason)
        for note in (self._reason, self._confidence_note):
            self.set_row_visible(note, bool(reason))
        self._update_imputation_row(spec)
        if family := analysis.family if analysis else None:
            cast(ComboBox, self.controls["link"]).set_disabled_values(family.get_unsupported_links())
            cast(ComboBox, self.controls["method"]).set_disabled_values(family.get_unsupported_methods())
