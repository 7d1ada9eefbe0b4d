"""The "Fit it yourself" topic: a slider for each coefficient."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from logitgui.analysis.playground.curve import PolynomialClassifier
from logitgui.analysis.playground.random_search import (
    build_manual_curve,
    compute_coefficient_limits,
    get_template_curve,
)
from logitgui.analysis.playground.scene import Scene
from logitgui.analysis.playground.viewport import Viewport
from logitgui.core.arrays import Floats
from logitgui.core.number_parsing import parse_number
from logitgui.report.playground.equation import format_coefficient_names
from logitgui.report.playground.random_search import build_manual_fit_content
from logitgui.report.playground.topic_content import TopicContent
from logitgui.ui.playground.panel import PanelContext, TopicPanel
from logitgui.ui.theme import SPACING_SMALL
from logitgui.ui.widgets.controls import ComboBox, Slider
from logitgui.ui.widgets.factories import TextLabel, create_button, create_column, create_row
from logitgui.ui.widgets.fields import Field

_ROWS_PER_PAGE = 5
_FIELD_WIDTH = 88


class _CoefficientRow(QWidget):
    """One coefficient. The slider spans plus and minus `slider_limit`; the field accepts any value."""

    def __init__(self, on_edited: Callable[[float, object], None]) -> None:
        super().__init__()
        self._slider_limit = 1.0
        self._label = TextLabel()
        self._slider = Slider("", -1.0, 1.0, step_count=400, formatter=None)
        self._field = Field("", parse_number, lambda value: f"{value:.4g}")
        self._field.setFixedWidth(_FIELD_WIDTH)
        self._slider.edited.connect(
            lambda fraction: on_edited(float(f"{fraction * self._slider_limit:.4g}"), self._slider.gesture)
        )
        self._field.edited.connect(lambda value: on_edited(value, self._field.gesture))
        self.setLayout(
            create_column(self._label, create_row(self._slider, self._field), self._field.error_label, gap=0)
        )

    def show_coefficient(self, name: str, value: float, slider_limit: float) -> None:
        self._slider_limit = slider_limit
        self._label.setText(name)
        self._slider.track.setAccessibleName(f"Coefficient: {name}")
        self._field.setAccessibleName(f"Value: {name}")
        self._slider.show_value(min(max(value / slider_limit, -1), 1))
        self._field.show_value(value)


class ManualFitPanel(TopicPanel):
    def __init__(self, context: PanelContext) -> None:
        super().__init__(context)
        self._first_index = 0
        self._pages = ComboBox("Coefficients shown")
        self._pages.edited.connect(self._select_page)
        self._rows = [
            _CoefficientRow(partial(self._set_coefficient, row_index)) for row_index in range(_ROWS_PER_PAGE)
        ]
        reset_button = create_button(
            "Start flat",
            partial(self.binding.edit_fields, "Start flat", manual_coefficients=()),
            "Set all to zero.",
        )
        self._best_button = create_button(
            "Show the best", self._use_fitted_coefficients, "Take the solver's coefficients."
        )
        self.build_layout(
            "Move the coefficients so that every point gets a high probability for its own class: its "
            "likelihood. The total is the sum of their logarithms. One confident mistake costs more than "
            "many good points gain.",
            self._pages,
            *self._rows,
            create_row(
                reset_button,
                self._best_button,
                gap=SPACING_SMALL,
            ),
        )

    def create_task(self, scene: Scene, view: Viewport) -> Callable[[], TopicContent]:
        curve = build_manual_curve(get_template_curve(scene.solution), self.binding.state.manual_coefficients)
        return partial(build_manual_fit_content, scene, curve)

    @property
    def _template_curve(self) -> PolynomialClassifier | None:
        return (
            get_template_curve(fitted.solution) if (fitted := self.context.controller.fitted_scene) else None
        )

    def _get_coefficients(self, template: PolynomialClassifier) -> Floats:
        return build_manual_curve(template, self.binding.state.manual_coefficients).coef.ravel()

    def update_controls(self) -> None:
        template, point_set = self._template_curve, self.binding.state.point_set
        names = format_coefficient_names(template, point_set) if template else []
        fitted = self.context.controller.fitted_scene
        self._best_button.setEnabled(bool(fitted and fitted.curve))
        starts = range(0, len(names), _ROWS_PER_PAGE)
        self._first_index = self._first_index if self._first_index in starts else 0
        self._pages.set_options({index: f"From {names[index]}" for index in starts})
        self._pages.show_value(self._first_index)
        self._pages.setVisible(len(starts) > 1)
        values, slider_limits = (
            (self._get_coefficients(template), compute_coefficient_limits(template, point_set))
            if template
            else np.empty((2, 0))
        )
        for index, row_widget in enumerate(self._rows, start=self._first_index):
            row_widget.setVisible(index < len(names))
            if index < len(names):
                row_widget.show_coefficient(names[index], float(values[index]), float(slider_limits[index]))

    def _select_page(self, first_index: int) -> None:
        self._first_index = first_index
        self.update_controls()

    def _set_coefficient(self, row_index: int, value: float, gesture: object) -> None:
        if template := self._template_curve:
            values = self._get_coefficients(template).tolist()
            values[self._first_index + row_index] = value
            self.binding.edit_fields("Change coefficient", gesture, manual_coefficients=tuple(values))

    def _use_fitted_coefficients(self) -> None:
        if template := self._template_curve:
            coefficients = template.compute_axis_coefficients().ravel().tolist()
            self.binding.edit_fields("Show the best", manual_coefficients=tuple(coefficients))
