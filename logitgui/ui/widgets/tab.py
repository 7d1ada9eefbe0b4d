"""Screens that update from the project while they are visible."""

from PySide6.QtGui import QShowEvent

from logitgui.core.messages import InputError
from logitgui.ui.widgets.factories import create_row
from logitgui.ui.widgets.fields import FieldWatcher
from logitgui.ui.widgets.results import INVALID_FIELD, ResultsView
from logitgui.ui.widgets.sidebar import Sidebar
from logitgui.ui.workspace import Workspace


class Screen(FieldWatcher):
    """A view that calls `refresh_view` after an edit if visible, and otherwise when next shown.

    An InputError from `refresh_view` is shown as a notice. An invalid field dims the results.
    """

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.results = ResultsView(workspace.scheduler)
        self._layout = create_row((self.results, 1), gap=0)
        self.setLayout(self._layout)
        self._displayed_inputs: object = None
        workspace.document.changed.connect(self.update_from_project)

    def get_inputs(self) -> object:
        """Return the part of the project that this screen shows. It refreshes only when that changes."""
        return self.workspace.document.project

    def refresh_view(self) -> None:
        raise NotImplementedError

    def on_validity_changed(self) -> None:
        self.results.set_stale(INVALID_FIELD, self.has_invalid_field())

    def showEvent(self, event: QShowEvent) -> None:
        self.update_from_project()

    def invalidate_view(self) -> None:
        """Make the next `update_from_project` refresh even if the inputs are unchanged."""
        self._displayed_inputs = None

    def update_from_project(self) -> None:
        if self.isVisible() and (inputs := [self.get_inputs()]) != self._displayed_inputs:
            self._displayed_inputs = inputs
            try:
                self.refresh_view()
            except InputError as error:
                self.results.cancel_computation()
                self.results.show_error(error)
            if self.results.is_stale:  # An invalid field may have been hidden.
                self.on_validity_changed()


class Tab(Screen):
    """A screen with its inputs in a sidebar."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.sidebar = Sidebar()
        self._layout.insertWidget(0, self.sidebar)
