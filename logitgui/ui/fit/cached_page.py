"""A page that caches its slow computation and applies cheap setting changes on the UI thread."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QLayout, QWidget

from logitgui.core.messages import InputError
from logitgui.ui.fit.analysis_controller import AnalysisController
from logitgui.ui.fit.page import FitPage
from logitgui.ui.theme import MARGIN, SPACING_LARGE
from logitgui.ui.widgets.factories import create_column, create_row, wrap_layout


class CachedPage(FitPage):
    def __init__(self, controller: AnalysisController) -> None:
        super().__init__(controller)
        self._cache_entry: tuple[object, Any] = (None, None)
        self._strip = QWidget(self)

    def add_inputs(self, strip: QLayout, *side_widgets: QWidget) -> None:
        """Put `strip` above the results and `side_widgets` to their left, where errors do not affect them."""
        strip.setContentsMargins(MARGIN, SPACING_LARGE, MARGIN, 0)
        self._strip.setLayout(strip)
        self._layout.removeWidget(self.results)
        body = create_row(*side_widgets, (self.results, 1), gap=0)
        self._layout.addWidget(wrap_layout(create_column(self._strip, (body, 1), gap=0)))

    @property
    def has_inputs(self) -> bool:
        """Whether the page's own inputs apply: there is an outcome, and the page suits its model."""
        analysis = self.controller.analysis
        is_unavailable = analysis and self.get_unavailable_reason(analysis)
        return bool(self.controller.spec.state.outcome) and not is_unavailable

    def refresh_view(self) -> None:
        self._strip.setVisible(self.has_inputs)
        super().refresh_view()

    def get_cached(self, key: object) -> Any:
        """Return the last task's result if it was computed for `key`, otherwise None."""
        return self._cache_entry[1] if self._cache_entry[0] == key else None

    def compute_cached[T](
        self, key: object, label: str, task: Callable[[], T], show_result: Callable[[T], object]
    ) -> None:
        """Like `results.compute_async`, but synchronous if the result for `key` is cached."""

        def on_success(result: T) -> None:
            self._cache_entry = key, result
            try:
                show_result(result)
            except InputError as error:
                self.results.show_error(error)

        if (result := self.get_cached(key)) is None:
            self.results.compute_async(label, task, on_success)
        else:
            self.results.cancel_computation()
            on_success(result)
