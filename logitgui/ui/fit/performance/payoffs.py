"""The gain or loss of each outcome of a decision."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from logitgui.analysis.performance import compute_break_even_threshold
from logitgui.project.performance import PerformanceState
from logitgui.stats.metrics.thresholds import MAX_PAYOFF, Payoffs
from logitgui.ui.document import StateBinding
from logitgui.ui.fit.performance.panel import ThresholdPanel
from logitgui.ui.widgets.factories import TextLabel, create_column
from logitgui.ui.widgets.fields import Field, create_number_field
from logitgui.ui.widgets.form import Form

_WIDTH = 190
_ZERO_PAYOFFS = Payoffs(0, 0, 0, 0)
_OUTCOMES = {
    "true_positive": ("True positive", "You predict the event, and it happens."),
    "false_positive": ("False positive", "You predict the event, and it does not happen."),
    "false_negative": ("False negative", "You do not predict the event, and it happens."),
    "true_negative": ("True negative", "You do not predict the event, and it does not happen."),
}


class PayoffForm(QWidget):
    def __init__(self, binding: StateBinding[PerformanceState], panel: ThresholdPanel) -> None:
        super().__init__()
        self._binding = binding
        self._fields: dict[str, Field] = {}
        form = Form(binding)
        for field, (name, tooltip) in _OUTCOMES.items():
            control = create_number_field(name, minimum=-MAX_PAYOFF, maximum=MAX_PAYOFF)
            control.edited.connect(partial(self._set_payoff, field))
            self._fields[field] = form.add_control(control, tooltip)
        best_button = panel.create_rule_button(
            "Use the best",
            lambda performance, state: performance.find_best_payoff_threshold(state.payoffs or _ZERO_PAYOFFS),
            "Set the threshold that wins most. Test rows take no part in the choice.",
        )
        break_even_button = panel.create_rule_button(
            "Use break-even",
            lambda _, state: compute_break_even_threshold(state.payoffs or _ZERO_PAYOFFS),
            "Set the threshold from which saying yes pays, if the probabilities are right.",
            uses_rows=False,
        )
        hint = TextLabel("Positive is predicting the event. A loss is a negative gain.", "muted")
        heading = TextLabel("Gain from each outcome", "heading")
        self.setLayout(create_column(heading, form, hint, best_button, break_even_button, None))
        self.setFixedWidth(_WIDTH)
        self._buttons = best_button, break_even_button
        binding.document.changed.connect(self._update_from_project)
        self._update_from_project()

    def _set_payoff(self, field: str, gain: float) -> None:
        payoffs = replace(self._binding.state.payoffs or _ZERO_PAYOFFS, **{field: gain})
        label = f"Change {_OUTCOMES[field][0].lower()}"
        self._binding.edit_fields(label, self._fields[field].gesture, payoffs=payoffs)

    def _update_from_project(self) -> None:
        payoffs = self._binding.state.payoffs
        for field, control in self._fields.items():
            control.show_value(getattr(payoffs, field) if payoffs else None)
        for button in self._buttons:
            button.setEnabled(payoffs is not None)
