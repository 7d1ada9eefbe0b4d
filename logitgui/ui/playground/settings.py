"""The panels for the model settings and the baseline classifiers."""

from PySide6.QtCore import Qt

from logitgui.analysis.playground.settings import LINKS, MAX_NEIGHBORS, METHODS, STRENGTH_RANGE
from logitgui.core.formatting import format_exact
from logitgui.ui.playground.panel import Panel, PanelContext
from logitgui.ui.widgets.controls import CheckBox, ComboBox, SegmentedControl, Slider
from logitgui.ui.widgets.factories import TextLabel
from logitgui.ui.widgets.form import Form

_ACCURACY_LINE_COUNT = 6


class ModelPanel(Panel):
    def __init__(self, context: PanelContext) -> None:
        super().__init__(context)
        self._form, display_form = Form(self.binding.bind_child("model")), Form(self.binding)
        self._form.bind_field(
            "link", SegmentedControl("Link", LINKS), "The S-shaped curve that turns z into a probability."
        )
        self._form.bind_field(
            "method", ComboBox("Penalty", METHODS), "What holds the coefficients back from growing."
        )
        self._strength = self._form.bind_field(
            "strength",
            Slider(
                "Strength",
                *STRENGTH_RANGE,
                step_count=60,
                log=True,
                formatter=lambda value: f"{format_exact(value):>8}",
            ),
            "1 / C in scikit-learn's terms, on standardised terms. The intercept is free.",
        )
        self._contours = display_form.bind_field(
            "contours", CheckBox("Probability contours"), "Lines of equal probability, over two features."
        )
        self.build_layout(
            "A ridge shrinks every coefficient and smooths the boundary; a lasso drops terms from the "
            "equation altogether. Probit has thinner tails than logit, so far points pull harder on it.",
            self._form,
            display_form,
        )

    def update_controls(self) -> None:
        state = self.binding.state
        self._form.set_row_visible(self._strength, state.model.penalty is not None)
        self._contours.setEnabled(state.point_set.feature_count == 2)


class ComparePanel(Panel):
    def __init__(self, context: PanelContext) -> None:
        super().__init__(context)
        form = Form(self.binding.bind_child("baseline_classifiers"))
        self._least_squares = form.bind_field(
            "least_squares", CheckBox("Least-squares line"), "Needs two classes."
        )
        self._cutoffs = form.bind_field(
            "cutoffs", CheckBox("Cut-offs joined by AND"), "Needs two classes and two features."
        )
        form.bind_field(
            "neighbors", CheckBox("Nearest neighbours"), "A vote of the nearest points, on scaled features."
        )
        self._neighbor_count = form.bind_field(
            "k", Slider("Neighbours", 1, MAX_NEIGHBORS, step_count=24, formatter=str), "How many vote."
        )
        self._accuracy_label = TextLabel(
            tooltip="Held-out points are the fairer test: a fitted one is its own neighbour."
        )
        # Reserved, so that the accuracies appear in view without scrolling.
        self._accuracy_label.setMinimumHeight(_ACCURACY_LINE_COUNT * self.fontMetrics().lineSpacing())
        self._accuracy_label.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.build_layout(
            "A straight line through the 0s and 1s soon predicts below 0 and above 1. A cut-off on each "
            "feature makes a kink, where one model makes one line. Nearest neighbours have no equation, "
            "so their boundary is found only by asking everywhere.",
            form,
            self._accuracy_label,
        )

    def update_controls(self) -> None:
        state = self.binding.state
        is_binary = len(state.point_set.classes) <= 2
        self._least_squares.setEnabled(is_binary)
        self._cutoffs.setEnabled(is_binary and state.point_set.feature_count == 2)
        self._accuracy_label.setText(self.context.controller.baseline_result[1])
        self._neighbor_count.setEnabled(state.baseline_classifiers.neighbors)
