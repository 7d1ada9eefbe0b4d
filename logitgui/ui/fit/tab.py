"""The Fit tab: the start screen until data is open, then the model settings and results."""

from PySide6.QtWidgets import QMenu, QWidget

from logitgui.data.dataset import Dataset
from logitgui.ui.deferred_call import create_deferred_timer
from logitgui.ui.fit.data.failure import LoadFailurePanel
from logitgui.ui.fit.data.start import StartScreen
from logitgui.ui.fit.loading import DataLoader
from logitgui.ui.widgets.factories import create_column
from logitgui.ui.workspace import Workspace
lazy from logitgui.ui.fit.fit_view import FitView


class FitTab(QWidget):
    def __init__(self, workspace: Workspace, loader: DataLoader, export_menu: QMenu) -> None:
        super().__init__()
        self._workspace = workspace
        self._loader = loader
        self._export_menu = export_menu
        self._load_failure = LoadFailurePanel(loader)
        self._start_screen = StartScreen(loader)
        self._fit_view: QWidget | None = None
        self._layout = create_column(self._load_failure, (self._start_screen, 1), gap=0)
        self.setLayout(self._layout)
        self._dataset: Dataset | None = None
        self._deferred_update = create_deferred_timer(self, self._update_from_project)
        workspace.document.changed.connect(self._update_from_project)
        self._update_from_project()

    def _update_from_project(self) -> None:
        dataset = self._workspace.fit.state.dataset
        if dataset is not self._dataset:
            self._dataset = dataset
            self._load_failure.dismiss_failure()
        if dataset and not self._fit_view:
            self._build_fit_view()
            self._deferred_update.start()  # Showing it builds a page, so defer that.
            return
        self._start_screen.setVisible(dataset is None)
        if self._fit_view:
            self._fit_view.setVisible(dataset is not None)

    def _build_fit_view(self) -> None:
        self._fit_view = FitView(self._workspace, self._loader, self._export_menu)
        self._fit_view.hide()
        self._layout.addWidget(self._fit_view, 1)
