"""The Points panel: generate, type, rename, import and export points."""

from dataclasses import replace
from functools import partial

from logitgui.analysis.playground.conversion import (
    build_points_table,
    export_points,
    get_feature_columns,
    import_points,
)
from logitgui.analysis.playground.point_set import MAX_POINTS, PointSet
from logitgui.core.formatting import format_percent
from logitgui.core.messages import InputError
from logitgui.data.writing import write_table
from logitgui.project.fit import FitState
from logitgui.ui.exports.runner import get_export_runner
from logitgui.ui.playground.basics import regenerate_points
from logitgui.ui.playground.panel import Panel, PanelContext
from logitgui.ui.playground.point_forms import NamesForm, NewPointForm
from logitgui.ui.tasks import TaskChannel
from logitgui.ui.theme import SPACING_SMALL
from logitgui.ui.widgets.controls import ComboBox, Slider
from logitgui.ui.widgets.factories import (
    TextLabel,
    create_button,
    create_column,
    create_row,
    set_role,
    wrap_layout,
)
from logitgui.ui.widgets.fields import create_number_field
from logitgui.ui.widgets.form import Control, Form
from logitgui.ui.widgets.saving import prompt_save_table
from logitgui.ui.workspace import TabName

_NO_DATA = "Open data on the Fit tab to bring one or two of its columns here."


class PointsPanel(Panel):
    def __init__(self, context: PanelContext) -> None:
        super().__init__(context)
        self._workspace = context.workspace
        self._import_channel = TaskChannel(context.workspace.scheduler)
        self._generator_form, self._column_form = Form(self.binding), Form(self.binding)
        self._controls: dict[str, Control] = {
            "point_count": create_number_field("Size", minimum=2, maximum=MAX_POINTS, integer=True),
            "noise": Slider("Noise", 0.0, 1.0, formatter=lambda fraction: format_percent(fraction, 0)),
            "seed": create_number_field("Seed", minimum=0, maximum=2**32, integer=True),
        }
        tooltips = "How many points.", "How widely they scatter.", "Another seed gives another sample."
        for (name, control), tooltip in zip(self._controls.items(), tooltips, strict=True):
            self._generator_form.add_control(control, tooltip).edited.connect(
                partial(self._set_generator_option, name)
            )
        self._column_selectors = [
            self._column_form.add_control(ComboBox(name)) for name in ("First column", "Second column")
        ]
        self._selected_columns = ["", ""]
        for index, selector in enumerate(self._column_selectors):
            selector.edited.connect(partial(self._selected_columns.__setitem__, index))
        import_button = create_button(
            "Bring in these columns", self._import_columns, "With the Fit tab's outcome and filters."
        )
        self._import_controls = wrap_layout(
            create_column(self._column_form, import_button, gap=SPACING_SMALL + 2)
        )
        self._note = TextLabel(role="muted")
        self._displayed_fit_state: object = None
        self._export_buttons = (
            create_button(
                "Send to Fit",
                self._send_to_fit,
                "Make these points the Fit tab's data. Undo brings the old data back.",
            ),
            create_button("Save as CSV…", self._prompt_save),
        )
        self._new_point_form, self._names_form = NewPointForm(context.editor), NamesForm(context.editor)
        self.build_layout(
            "A new size, noise or seed draws the last preset afresh. With few points, see how far the "
            "boundary swings from one seed to the next.",
            self._generator_form,
            self._new_point_form,
            self._names_form,
            self._import_controls,
            self._note,
            create_row(*self._export_buttons, gap=SPACING_SMALL),
        )
        context.workspace.document.changed.connect(self._update_column_options)

    def update_controls(self) -> None:
        state = self.binding.state
        for name, control in self._controls.items():
            control.show_value(getattr(state.preset_settings, name))
        self._generator_form.setEnabled(state.preset_settings.preset is not None)
        self._new_point_form.update_controls()
        self._names_form.update_controls()
        for export_button in self._export_buttons:
            export_button.setEnabled(len(state.point_set) > 0)
        self._update_column_options()

    def _set_generator_option(self, name: str, value: object) -> None:
        regenerate_points(self.binding, f"Change {name}", self._controls[name].gesture, **{name: value})

    def _update_column_options(self) -> None:
        fit = self._workspace.fit.state
        if fit is self._displayed_fit_state:
            return
        self._displayed_fit_state = fit
        names = list(get_feature_columns(fit.dataset.table, fit.spec)) if fit.dataset else []
        if not set(filter(None, self._selected_columns)) <= set(names) or not self._selected_columns[0]:
            self._selected_columns[:] = [*names, "", ""][:2]
        self._column_selectors[0].set_options(names)
        self._column_selectors[1].set_options({"": "(none)"} | dict(zip(names, names, strict=True)))
        for selector, name in zip(self._column_selectors, self._selected_columns, strict=True):
            selector.show_value(name)
        self._import_controls.setVisible(bool(names))
        self._show_note(
            "" if names else "The Fit tab's data have no numeric predictor." if fit.dataset else _NO_DATA
        )

    def _show_note(self, text: str, role: str = "muted") -> None:
        set_role(self._note, role)
        self._note.set_text(text)

    def _import_columns(self) -> None:
        fit, names = self._workspace.fit.state, list(dict.fromkeys(filter(None, self._selected_columns)))
        if fit.dataset:
            task = partial(import_points, fit.dataset, fit.spec, names)
            self._import_channel.submit_task(
                "Bringing in columns",
                task,
                partial(self._on_imported, fit.dataset.path),
                self._on_import_failed,
            )

    def _on_imported(self, source_path: str | None, result: tuple[PointSet, str]) -> None:
        point_set, message = result
        get_export_runner(self._workspace).playground_sources.add(source_path)
        config = replace(self.binding.state.preset_settings, preset=None)
        self.binding.edit_fields("Bring in columns", point_set=point_set, preset_settings=config)
        self._show_note(message)

    def _on_import_failed(self, error: InputError) -> None:
        self._show_note(str(error), "problem")

    def _send_to_fit(self) -> None:
        state = self.binding.state
        self._workspace.fit.set_state(
            "Send points to Fit", FitState(*export_points(state.point_set, state.model))
        )
        self._workspace.show_tab(TabName.FIT)

    def _prompt_save(self) -> None:
        write = partial(write_table, build_points_table(self.binding.state.point_set))
        prompt_save_table(self, self._workspace, "Save points", "points", write)
