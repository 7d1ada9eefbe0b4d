"""The model's prediction for the case in the form."""

from PySide6.QtWidgets import QWidget

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.what_if import WhatIfResult
from logitgui.betting.forecast import Forecast, OutcomeEstimate
from logitgui.betting.value import ProbabilityEstimate
from logitgui.report.prediction import (
    MAX_CONTRIBUTION_LABEL_LENGTH,
    build_class_table,
    build_contribution_chart,
    describe_contributions,
)
from logitgui.ui.plots.chart_view import ChartView
from logitgui.ui.widgets.factories import TextLabel, create_column, create_row
from logitgui.ui.widgets.tables import TableView

_MIN_CLASS_TABLE_WIDTH, _MAX_CLASS_TABLE_WIDTH = 180, 300


class WhatIfView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._chart = ChartView("Contributions")
        self._chart.y_axis.max_name_length = MAX_CONTRIBUTION_LABEL_LENGTH
        self._caption = TextLabel(role="muted")
        self.class_view = TableView()
        self.setLayout(create_column((create_row((self._chart, 1), self.class_view), 1), self._caption))

    def show_what_if(self, analysis: Analysis, prediction: WhatIfResult) -> None:
        self._chart.show_chart(build_contribution_chart(analysis, prediction))
        self._caption.set_text(describe_contributions(analysis, prediction))
        self.class_view.setVisible(not analysis.outcome.has_event)
        self.class_view.show_table(build_class_table(analysis, prediction))
        self.class_view.setFixedWidth(
            min(max(self.class_view.required_width, _MIN_CLASS_TABLE_WIDTH), _MAX_CLASS_TABLE_WIDTH)
        )


def build_probability_estimate(analysis: Analysis, prediction: WhatIfResult) -> Forecast:
    """Return every class's probability and interval."""
    outcome = analysis.outcome
    columns = (
        outcome.class_labels,
        outcome.phrases,
        prediction.probabilities,
        prediction.lower_limits,
        prediction.upper_limits,
    )
    estimates = tuple(
        OutcomeEstimate(
            name, phrase, ProbabilityEstimate.from_model(probability, f"Predict for {phrase}", low, high)
        )
        for name, phrase, probability, low, high in zip(*columns, strict=True)
    )
    return Forecast(estimates, prediction.selected_class)
