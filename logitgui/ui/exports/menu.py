"""The export entries of the File menu. The Fit tab's Export button shows the same ones."""

from functools import cached_property, partial

from PySide6.QtWidgets import QMenu, QWidget

from logitgui.ui.exports.targets import ExportTarget
from logitgui.ui.widgets.pages import Pages
from logitgui.ui.workspace import TabName, Workspace
lazy from logitgui.ui.exports.exporter import Exporter


class ExportMenu(QMenu):
    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        super().__init__(window)
        self._window, self._workspace = window, workspace
        self._tabs: Pages | None = None
        self._report_action = self.addAction("&Export report…", "Ctrl+E", self._export_report)
        self._model_report_action = self.addAction(
            "Export &the model's report…", lambda: self._exporter.export_report(include_rows=False)
        )
        self.addAction(
            "Export report &with data rows…", lambda: self._exporter.export_report(include_rows=True)
        )
        self.addAction("Export res&ults…", lambda: self._exporter.export_results())
        targets = self.addMenu("E&xport as")
        for target in ExportTarget:
            targets.addAction(f"{target}…", partial(self._export_model, target))
        workspace.document.changed.connect(self._update_actions)
        self._update_actions()

    def set_tabs(self, tabs: Pages) -> None:
        """Set the window's tabs. Export report covers the Playground while it is the current tab."""
        self._tabs = tabs
        tabs.page_shown.connect(self._update_actions)
        self._update_actions()

    @property
    def _is_playground_shown(self) -> bool:
        return self._tabs is not None and self._tabs.current_name == TabName.PLAYGROUND

    def _export_report(self) -> None:
        if self._workspace.document.project.lesson:
            self._exporter.export_lesson_report()
        elif self._tabs and self._is_playground_shown:
            self._exporter.export_playground_report(self._tabs)
        else:
            self._exporter.export_report(include_rows=False)

    @cached_property
    def _exporter(self) -> Exporter:
        return Exporter(self._window, self._workspace)

    def _export_model(self, target: ExportTarget) -> None:
        self._exporter.export_model(target)

    def _update_actions(self) -> None:
        state = self._workspace.fit.state
        has_model = state.dataset is not None and bool(state.spec.outcome)
        has_lesson = self._workspace.document.project.lesson is not None
        self._model_report_action.setVisible(has_model and has_lesson)
        for action in self.actions():
            action.setEnabled(has_model)
        self._report_action.setEnabled(has_model or has_lesson or self._is_playground_shown)
