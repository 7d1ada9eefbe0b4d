"""The button that pins the current model, shown beside the page selector."""

from PySide6.QtWidgets import QPushButton

from logitgui.ui.fit.analysis_controller import AnalysisController
from logitgui.ui.widgets.dialogs import show_status
from logitgui.ui.widgets.factories import format_tooltip


class PinButton(QPushButton):
    def __init__(self, controller: AnalysisController, name: str = "Pin model") -> None:
        super().__init__(name)
        self._controller = controller
        self.setAccessibleName(name)
        self.setToolTip(
            format_tooltip("Keep these settings, to compare later models with on the Compare page.")
        )
        self.clicked.connect(self._pin_model)
        controller.changed.connect(self._update_enabled)
        self._update_enabled()

    def _update_enabled(self) -> None:
        self.setEnabled(self._controller.analysis is not None)

    def _pin_model(self) -> None:
        if analysis := self._controller.analysis:
            binding = self._controller.workspace.fit
            binding.set_state("Pin model", binding.state.with_pinned(analysis.spec))
            show_status(self, f"Pinned as {binding.state.compared}. Change the model, then open Compare.")
