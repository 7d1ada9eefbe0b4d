"""Select the increment of each numeric predictor that its odds ratio refers to."""

from logitgui.analysis.increments import IncrementKind, PredictorIncrements
from logitgui.ui.document import StateBinding
from logitgui.ui.fit.analysis_controller import AnalysisController
from logitgui.ui.widgets.controls import ComboBox
from logitgui.ui.widgets.fields import create_number_field
from logitgui.ui.widgets.form import Form

_INCREMENT_KIND_LABELS = {
    IncrementKind.ROUND: "a round step",
    IncrementKind.UNIT: "1 unit",
    IncrementKind.SD: "1 SD",
    IncrementKind.STEP: "a step",
}


class IncrementsForm(Form):
    def __init__(self, controller: AnalysisController) -> None:
        self._binding: StateBinding[PredictorIncrements] = controller.workspace.fit.bind_child("increments")
        super().__init__(self._binding, horizontal=True)
        self._controller = controller
        self._kind_selector = ComboBox("Odds ratio per", _INCREMENT_KIND_LABELS)
        self._kind_selector.setMinimumContentsLength(10)
        self.bind_field(
            "kind", self._kind_selector, "The rise in each numeric predictor that its odds ratio is for."
        )
        self._predictor = self.add_control(ComboBox("For"), "Each numeric predictor has a step of its own.")
        tooltip = "In the predictor's own units, or for a logarithm in units of the logarithm."
        self._increment_field = self.add_control(create_number_field("Step", exclusive_minimum=0), tooltip)
        self._increment_field.setFixedWidth(72)
        self._name = ""  # The predictor whose increment is shown.
        self._predictor.edited.connect(self._select_predictor)
        self._increment_field.edited.connect(self._set_increment)
        controller.changed.connect(self._update_controls)
        controller.workspace.document.changed.connect(self._update_controls)
        self._update_controls()

    def _select_predictor(self, name: str) -> None:
        self._name = name
        self._update_controls()

    def _set_increment(self, increment: float) -> None:
        increments = dict(self._binding.state.custom) | {self._name: increment}
        self._binding.edit_fields(
            "Change step", self._increment_field.gesture, custom=tuple(increments.items())
        )

    def _update_controls(self) -> None:
        if analysis := self._controller.analysis:
            labels = {
                variable.name: variable.label for variable in analysis.design.variables if variable.numeric
            }
            self._name = self._name if self._name in labels else next(iter(labels), "")
            self._predictor.set_options(labels)
            self._predictor.show_value(self._name)
        self._increment_field.show_value(dict(self._binding.state.custom).get(self._name, 1))
        kind = self._binding.state.kind
        for control in (self._predictor, self._increment_field):
            self.set_row_visible(control, kind is IncrementKind.STEP and bool(self._name))
