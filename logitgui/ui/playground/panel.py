"""Base classes of the collapsible sidebar panels."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from logitgui.analysis.playground.scene import Scene
from logitgui.analysis.playground.viewport import Viewport
from logitgui.analysis.playground.views import ViewState
from logitgui.report.playground.topic_content import TopicContent
from logitgui.ui.document import StateBinding
from logitgui.ui.playground.controller import PlaygroundController
from logitgui.ui.playground.editing import PointEditor
from logitgui.ui.theme import SPACING, SPACING_SMALL
from logitgui.ui.widgets.factories import LayoutItem, TextLabel, create_column
from logitgui.ui.workspace import Workspace


@dataclass(frozen=True)
class PanelContext:
    """The objects that every panel uses."""

    workspace: Workspace
    editor: PointEditor
    controller: PlaygroundController


class Panel(QWidget):
    def __init__(self, context: PanelContext) -> None:
        super().__init__()
        self.context = context
        self.binding = context.workspace.playground
        self.views_binding: StateBinding[ViewState] = self.binding.bind_child("views")

    def build_layout(self, advice: str, *items: LayoutItem) -> None:
        """Lay out `items` under `advice`, two or three sentences on what to look for."""
        self.advice = TextLabel(advice, "muted")
        layout = create_column(self.advice, *items, gap=SPACING_SMALL + 2)
        layout.setContentsMargins(0, 0, 0, SPACING)
        self.setLayout(layout)

    def update_controls(self) -> None:
        """Update the controls. Called while the panel is open, whenever the tab's content changes."""


class TopicPanel(Panel):
    """A panel that adds charts, and optionally a trial curve on the canvas. One is open at a time."""

    def create_task(self, scene: Scene, view: Viewport) -> Callable[[], TopicContent]:
        """Return the task that computes the topic's content on a worker thread.

        `scene` has a curve, except for the manual fit.
        """
        raise NotImplementedError
