"""The threshold, the rules that select it, and the resulting confusion matrix."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QPushButton, QWidget

from logitgui.analysis.performance import Assessment, Performance
from logitgui.core.messages import InputError
from logitgui.project.performance import PerformanceState
from logitgui.report.performance import build_confusion_table, describe_tuning
from logitgui.stats.metrics import thresholds
from logitgui.ui.document import StateBinding
from logitgui.ui.tasks import TaskChannel, TaskScheduler
from logitgui.ui.theme import SPACING_SMALL
from logitgui.ui.widgets.controls import ComboBox
from logitgui.ui.widgets.factories import TextLabel, create_button, create_column, create_row, wrap_layout
from logitgui.ui.widgets.fields import create_probability_field
from logitgui.ui.widgets.form import Form
from logitgui.ui.widgets.tables import TableView

_WIDTH, _LABEL_WIDTH = 262, 140

type ThresholdRule = Callable[[Performance, PerformanceState], float]


class ThresholdPanel(QWidget):
    """`get_assessment` returns the assessment for the current inputs, or None while it is computed."""

    def __init__(
        self,
        scheduler: TaskScheduler,
        binding: StateBinding[PerformanceState],
        get_assessment: Callable[[], Assessment | None],
    ) -> None:
        super().__init__()
        self._channel = TaskChannel(scheduler)
        self._binding, self._get_assessment = binding, get_assessment
        self._error_label = TextLabel(role="problem")
        self._tuning_label = TextLabel(role="muted")
        self._tuned: tuple[Performance, float] | None = None  # What `_tuning_label` describes.
        self._confusion = TableView(max_rows=2)
        self._binary_controls = self._create_threshold_controls()
        self._multiclass_controls = Form(binding)
        self._class_selector = self._multiclass_controls.add_control(
            ComboBox("Class"), "The class to draw, against all the others."
        )
        self._class_selector.edited.connect(self._select_class)
        self._multiclass_controls.add_control(
            TextLabel("The likeliest class is predicted, so there is no threshold.", "muted")
        )
        self._multiclass_controls.hide()
        self.setLayout(create_column(self._binary_controls, self._multiclass_controls, None))
        self.setFixedWidth(_WIDTH)

    def _create_threshold_controls(self) -> QWidget:
        threshold_form, target_form = (Form(self._binding, label_width=_LABEL_WIDTH) for _ in range(2))
        threshold_form.bind_field(
            "threshold",
            create_probability_field("Threshold"),
            "The event is predicted from this probability up.",
        )
        tooltip = "What the two buttons below set the threshold to reach."
        target_form.bind_field(
            "required", create_probability_field("Required sensitivity or precision"), tooltip
        )
        optimum_buttons = create_row(
            self.create_rule_button(
                "Youden's J",
                lambda performance, _: thresholds.find_youden_threshold(performance.ranking),
                "Set the threshold with the most sensitivity plus specificity.",
            ),
            self.create_rule_button(
                "Best F1",
                lambda performance, _: thresholds.find_f1_threshold(performance.ranking),
                "Set the threshold with the best balance of precision and sensitivity.",
            ),
            gap=SPACING_SMALL,
        )
        target_buttons = create_row(
            self.create_rule_button(
                "Reach sensitivity",
                lambda performance, state: thresholds.find_sensitivity_threshold(
                    performance.ranking, state.required
                ),
                "Set the highest threshold that finds the required share of the events.",
            ),
            self.create_rule_button(
                "Reach precision",
                lambda performance, state: thresholds.find_precision_threshold(
                    performance.ranking, state.required
                ),
                "Set the threshold that finds most events while the required share of its calls are right.",
            ),
            gap=SPACING_SMALL,
        )
        hint = TextLabel("Or drag it on any plot.", "muted")
        controls = threshold_form, hint, optimum_buttons, target_form, target_buttons
        return wrap_layout(create_column(*controls, self._error_label, self._confusion, self._tuning_label))

    def create_rule_button(
        self, name: str, rule: ThresholdRule, tooltip: str, *, uses_rows: bool = True
    ) -> QPushButton:
        return create_button(name, partial(self._apply_rule, rule, uses_rows), tooltip)

    def show_performance(self, performance: Performance) -> None:
        has_event = performance.outcome.has_event
        self._error_label.set_text("")
        if self._tuned != (performance, self._binding.state.threshold):
            self._tuned = None
            self._tuning_label.set_text("")
        self._binary_controls.setVisible(has_event)
        self._multiclass_controls.setVisible(not has_event)
        if has_event:
            self._confusion.show_table(build_confusion_table(performance, self._binding.state.threshold))
        else:
            self._class_selector.set_options(
                dict(zip(performance.outcome.classes, performance.outcome.class_labels, strict=True))
            )
            self._class_selector.show_value(performance.outcome.classes[performance.selected_class])

    def _select_class(self, name: str) -> None:
        self._binding.edit_fields("Change class", selected_class=name)

    def _apply_rule(self, rule: ThresholdRule, uses_rows: bool) -> None:
        if not (assessment := self._get_assessment()):
            return
        self._error_label.set_text("")
        state = self._binding.state

        def select_threshold(performance: Performance) -> float:
            return rule(performance, state)

        def tune_threshold() -> tuple[float, str]:
            threshold = select_threshold(assessment.tuning)
            return threshold, describe_tuning(assessment, select_threshold) if uses_rows else ""

        def set_threshold(result: tuple[float, str]) -> None:
            if assessment is self._get_assessment() and state == self._binding.state:  # A later edit wins.
                threshold, description = result
                self._tuned = assessment.main, threshold
                self._tuning_label.set_text(description)
                self._binding.edit_fields("Change threshold", threshold=threshold)

        self._channel.submit_task("Choosing the threshold", tune_threshold, set_threshold, self._show_error)

    def _show_error(self, error: InputError) -> None:
        self._error_label.set_text(str(error))
