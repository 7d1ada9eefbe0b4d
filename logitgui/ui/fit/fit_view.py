"""The model settings beside the pages of results."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from logitgui.data.dataset import Dataset
from logitgui.ui.fit.analysis_controller import AnalysisController
from logitgui.ui.fit.compare.pin import PinButton
from logitgui.ui.fit.loading import DataLoader
from logitgui.ui.fit.settings.sidebar import ModelSidebar
from logitgui.ui.theme import MARGIN, SPACING_SMALL
from logitgui.ui.widgets.factories import create_flat_button, create_row
from logitgui.ui.widgets.fields import FieldWatcher
from logitgui.ui.widgets.pages import Pages
from logitgui.ui.widgets.tab import Screen
from logitgui.ui.workspace import Workspace
lazy from logitgui.ui.fit.checks.page import ChecksPage
lazy from logitgui.ui.fit.compare.page import ComparePage
lazy from logitgui.ui.fit.data.page import DataPage
lazy from logitgui.ui.fit.effects.page import EffectsPage
lazy from logitgui.ui.fit.model.page import ModelPage
lazy from logitgui.ui.fit.performance.page import PerformancePage
lazy from logitgui.ui.fit.predict.page import PredictPage

_PAGES = ("Data", "Model", "Effects", "Performance", "Checks", "Predict", "Compare")


def _build_page(name: str, controller: AnalysisController) -> Screen:
    """Import and build the page `name`. Imports are deferred so that no single click blocks the UI."""
    match name:
        case "Data":
            return DataPage(controller)
        case "Model":
            return ModelPage(controller)
        case "Effects":
            return EffectsPage(controller)
        case "Performance":
            return PerformancePage(controller)
        case "Checks":
            return ChecksPage(controller)
        case "Predict":
            return PredictPage(controller)
        case _:
            return ComparePage(controller)


class FitView(QWidget):
    def __init__(self, workspace: Workspace, loader: DataLoader, export_menu: QMenu) -> None:
        super().__init__()
        self._binding = workspace.fit
        controller = AnalysisController(workspace, loader)
        self._pages = Pages("Results", {name: partial(_build_page, name, controller) for name in _PAGES})
        export_button = create_flat_button("Export", "Export a report, the results or the model")
        export_button.setMenu(export_menu)
        # Qt sends no leave event when the menu opens a dialog, so the button would stay highlighted.
        export_menu.aboutToHide.connect(
            partial(export_button.setAttribute, Qt.WidgetAttribute.WA_UnderMouse, False)
        )
        self._pages.corner.setContentsMargins(SPACING_SMALL, 0, MARGIN, 0)
        self._pages.corner.addWidget(export_button)
        self._pages.corner.addWidget(PinButton(controller))
        self.setLayout(create_row(_SettingsPane(controller, self._pages), (self._pages, 1), gap=0))
        self._page_key: object = None  # The dataset's name, and whether it has an outcome.
        self._dataset: Dataset | None = None
        workspace.document.changed.connect(self._select_page)
        self._select_page()

    def _select_page(self) -> None:
        """Show the Data page for new data, and the Model page when an outcome is first selected."""
        state = self._binding.state
        previous, current = self._dataset, state.dataset
        is_reread = (
            previous and current and previous.name == current.name and previous.options != current.options
        )
        page_key = current and (current.name, bool(state.spec.outcome))
        # Rereading with the correct separator can restore the outcome; stay on the Data page in that case.
        if page_key != self._page_key and not (is_reread and state.spec.outcome):
            self._pages.show_page("Model" if state.spec.outcome else "Data")
        self._dataset, self._page_key = current, page_key


class _SettingsPane(FieldWatcher):
    """Dims every page while a setting is invalid."""

    def __init__(self, controller: AnalysisController, pages: Pages) -> None:
        super().__init__()
        self._pages = pages
        self.setLayout(create_row(ModelSidebar(controller)))
        pages.page_shown.connect(self.on_validity_changed)
        controller.changed.connect(self.on_validity_changed)

    def on_validity_changed(self) -> None:
        for page in self._pages.built_pages.values():
            if isinstance(page, Screen):
                page.results.set_stale("invalid setting", self.has_invalid_field())
