"""The collapsible panels. Each is imported and built when first opened, to keep startup fast."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from logitgui.analysis.playground.views import TOPICS, PanelName
from logitgui.ui.playground.panel import Panel, PanelContext, TopicPanel
from logitgui.ui.theme import SPACING, SPACING_SMALL
from logitgui.ui.widgets.factories import TextLabel, create_column
from logitgui.ui.widgets.sidebar import CollapsibleSection, Sidebar
lazy from logitgui.ui.playground import crosshair_panel, learning, manual_fit, points, settings, topics

_EXPLORE_PANELS = PanelName.LINKED, *TOPICS
_DEFAULT_HOLDOUT_FRACTION = 0.3


def _create_panel(name: PanelName, context: PanelContext) -> Panel:
    panel_classes: dict[PanelName, type[Panel]] = {
        PanelName.LINKED: topics.LinkedViewPanel,
        PanelName.OVERFITTING: topics.OverfittingPanel,
        PanelName.DESCENT: learning.GradientDescentPanel,
        PanelName.RANDOM_CURVES: topics.RandomCurvesPanel,
        PanelName.MANUAL_FIT: manual_fit.ManualFitPanel,
        PanelName.POINTS: points.PointsPanel,
        PanelName.MODEL: settings.ModelPanel,
        PanelName.COMPARE: settings.ComparePanel,
        PanelName.CROSSHAIR: crosshair_panel.CrosshairPanel,
    }
    return panel_classes[name](context)


class PanelList(QWidget):
    """Shows the panels in `ViewState.open_panels`. A click on a heading is an undoable edit of that field."""

    def __init__(self, context: PanelContext, sidebar: Sidebar) -> None:
        super().__init__()
        self._context = context
        self._binding = context.workspace.playground
        self._sidebar = sidebar
        self._sections = {name: CollapsibleSection(name.value) for name in PanelName}
        self._built_panels: dict[PanelName, Panel] = {}
        self._open_panels: tuple[PanelName, ...] = ()
        self._scroll_target: CollapsibleSection | None = None
        layout = create_column(gap=0)
        for heading, is_explore in (("Explore", True), ("More", False)):
            label = TextLabel(heading, "muted")
            label.setContentsMargins(0, SPACING, 0, SPACING_SMALL)
            layout.addWidget(label)
            for name, section in self._sections.items():
                if (name in _EXPLORE_PANELS) == is_explore:
                    layout.addWidget(section)
                    section.toggled.connect(partial(self._on_toggled, name))
        layout.addStretch()
        self.setLayout(layout)

    @property
    def needs_crosshair(self) -> bool:
        return PanelName.CROSSHAIR in self._open_panels

    def sync_open_panels(self) -> TopicPanel | None:
        """Expand and collapse the panels to match the project, and return the open topic's panel."""
        views = self._binding.state.views
        self._scroll_target = None  # Only opening a panel scrolls; an edit within it does not.
        if views.open_panels != self._open_panels:
            previous_panels, self._open_panels = self._open_panels, views.open_panels
            self.setMinimumHeight(0)
            for name, section in self._sections.items():
                is_open = name in views.open_panels
                if is_open and name not in self._built_panels:
                    self._built_panels[name] = _create_panel(name, self._context)
                    section.body.addWidget(self._built_panels[name])
                if is_open and name not in previous_panels:
                    self._scroll_target = section
                with QSignalBlocker(section):
                    section.set_expanded(is_open)
        panel = self._built_panels[views.topic] if views.topic else None
        return panel if isinstance(panel, TopicPanel) else None

    def update_open_panels(self) -> None:
        for name in self._open_panels:
            self._built_panels[name].update_controls()

    def _on_toggled(self, name: PanelName, is_open: bool) -> None:
        state = self._binding.state
        model = state.model
        if is_open and name is PanelName.OVERFITTING and not model.test_fraction:
            model = replace(model, test_fraction=_DEFAULT_HOLDOUT_FRACTION)
        label = f"{'Open' if is_open else 'Close'} {name.value}"
        self._binding.edit_fields(label, views=state.views.with_panel(name, is_open), model=model)

    def _scroll_to_target(self) -> None:
        if self._scroll_target:
            self._sidebar.ensureWidgetVisible(self._scroll_target, 0, 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._open_panels and not self._scroll_target:
            # Shrinking would clamp the scroll position and move the controls under the pointer.
            self.setMinimumHeight(max(event.size().height(), event.oldSize().height()))
        # Deferred until the sidebar has been laid out.
        QTimer.singleShot(0, self, self._scroll_to_target)
