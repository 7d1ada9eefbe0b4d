"""The four tabs over one workspace."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from logitgui.ui.fit.loading import DataLoader
from logitgui.ui.widgets.pages import Pages
from logitgui.ui.workspace import TabName, Workspace
lazy from logitgui.ui.fit.tab import FitTab
lazy from logitgui.ui.odds.tab import OddsTab
lazy from logitgui.ui.playground.tab import PlaygroundTab
lazy from logitgui.ui.winnings.tab import WinningsTab


def create_tabs(workspace: Workspace, loader: DataLoader, export_menu: QMenu) -> Pages:
    """Create the tabs, with the Playground selected. Each is imported and built when first shown."""

    def build_tab(name: TabName) -> QWidget:
        match name:
            case TabName.ODDS:
                return OddsTab(workspace)
            case TabName.WINNINGS:
                return WinningsTab(workspace)
            case TabName.FIT:
                return FitTab(workspace, loader, export_menu)
            case TabName.PLAYGROUND:
                return PlaygroundTab(workspace)

    tabs = Pages("Tabs", {name: partial(build_tab, name) for name in TabName}, is_main=True)
    tabs.show_page(TabName.PLAYGROUND)
    workspace.tab_requested.connect(tabs.show_page)
    return tabs
