"""Send the probability at the crosshair to the Odds or Winnings tab."""

from functools import partial

from logitgui.analysis.playground.point_set import MAX_AXIS_MAGNITUDE
from logitgui.betting.forecast import Forecast, OutcomeEstimate
from logitgui.betting.value import ProbabilityEstimate
from logitgui.core.formatting import format_percent
from logitgui.project.probability_source import ProbabilitySource
from logitgui.report.playground.equation import format_class_name, format_probability_label
from logitgui.report.playground.text import format_class_probability, format_position
from logitgui.ui.playground.panel import Panel, PanelContext
from logitgui.ui.widgets.factories import TextLabel, create_column, create_row
from logitgui.ui.widgets.fields import create_number_field
from logitgui.ui.widgets.send import SendProbabilityButtons


class CrosshairPanel(Panel):
    def __init__(self, context: PanelContext) -> None:
        super().__init__(context)
        self._canvas = context.editor.canvas
        self._labels = [TextLabel(), TextLabel()]
        self._fields = [
            create_number_field("", minimum=-MAX_AXIS_MAGNITUDE, maximum=MAX_AXIS_MAGNITUDE)
            for _ in self._labels
        ]
        for axis, field in enumerate(self._fields):
            field.edited.connect(partial(self._move_crosshair, axis))
        self._probability_label = TextLabel(
            role="heading", tooltip="The fitted model's probability, with its 95% Wald interval."
        )
        self._send_buttons = SendProbabilityButtons(context.workspace, ProbabilitySource.PLAYGROUND)
        pairs = zip(self._labels, self._fields, strict=True)
        self.build_layout(
            "Drag the crosshair, or type where it is. The interval widens away from the points. "
            "With three classes or more, choose whose probability you want with the class buttons.",
            *(
                create_column(create_row((label, 1), (field, 2)), field.error_label, gap=0)
                for label, field in pairs
            ),
            self._probability_label,
            self._send_buttons,
        )

    def update_controls(self) -> None:
        point_set, crosshair, view = self.binding.state.point_set, self._canvas.crosshair, self._canvas.view
        if crosshair is None:
            return
        for axis, (label, field) in enumerate(zip(self._labels, self._fields, strict=True)):
            label.setText(point_set.axes[axis].name)
            field.setAccessibleName(f"Spot: {point_set.axes[axis].name}")
            field.show_value(float(crosshair[axis]))
            for widget in (label, field):
                widget.setVisible(axis < point_set.feature_count)
        fitted, forecast, text = self.context.controller.fitted_scene, None, "There is no model yet."
        if fitted and (curve := fitted.curve) and not self.context.controller.is_stale:
            class_index = curve.get_class_index(self.context.editor.active_class)
            position = crosshair[: point_set.feature_count, None]
            probabilities = curve.compute_probabilities(curve.compute_scores(position))[:, 0]
            limits = fitted.solution.compute_interval(position)
            estimates = []
            for index, class_label in enumerate(curve.classes):
                source = (
                    f"the Playground, {format_probability_label(point_set, class_label)} at "
                    f"{format_position(point_set, crosshair, view)}"
                )
                estimate = ProbabilityEstimate.from_model(
                    probabilities[index], source, *(limit[index, 0] for limit in limits or ())
                )
                estimates.append(
                    OutcomeEstimate(
                        point_set.class_names[class_label],
                        format_class_name(point_set, class_label),
                        estimate,
                    )
                )
            forecast = Forecast(tuple(estimates), class_index)
            bounds = estimates[class_index].probability.interval
            text = format_class_probability(point_set, curve.classes[class_index], probabilities[class_index])
            if bounds:
                text += f" ({format_percent(bounds[0])} to {format_percent(bounds[1])})"
        self._probability_label.setText(text)
        self._send_buttons.set_forecast(forecast)

    def _move_crosshair(self, axis: int, value: float) -> None:
        if self._canvas.crosshair is not None:
            crosshair = self._canvas.crosshair.copy()
            crosshair[axis] = value
            self._canvas.set_crosshair(crosshair)
