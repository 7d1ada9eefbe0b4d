"""The Edit, View and Help menus."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMessageBox

from logitgui import __version__
from logitgui.ui import theme
from logitgui.ui.fit.loading import DataLoader
from logitgui.ui.help.topics import get_current_topic
from logitgui.ui.settings import get_settings
from logitgui.ui.widgets.dialogs import create_message_box
from logitgui.ui.widgets.pages import Pages
from logitgui.ui.workspace import TabName, Workspace
lazy from logitgui.ui.help.window import show_help

_ABOUT = f"logitgui {__version__}\n\nLogistic regression by point and click. MIT licence."
_THEMES = {"system": "Follow the &system", "light": "&Light", "dark": "&Dark"}


def add_edit_menu(window: QMainWindow, workspace: Workspace, loader: DataLoader, tabs: Pages) -> None:
    def step_and_show_tab(step: Callable[[], None]) -> None:
        before = workspace.document.project
        step()
        after = workspace.document.project
        if after.lesson and before.lesson and after.lesson.step_index != before.lesson.step_index:
            return  # The step shows its own tab.
        changed = [tab for tab in TabName if getattr(before, tab.lower()) is not getattr(after, tab.lower())]
        if changed and tabs.current_name not in changed:
            workspace.show_tab(changed[-1])

    menu = window.menuBar().addMenu("&Edit")
    history = workspace.document.history
    for action, step, shortcuts in (
        (history.createUndoAction(menu, "&Undo"), history.undo, ["Ctrl+Z"]),
        (history.createRedoAction(menu, "&Redo"), history.redo, ["Ctrl+Shift+Z", "Ctrl+Y"]),
    ):
        action.setShortcuts([QKeySequence(shortcut) for shortcut in shortcuts])
        action.triggered.disconnect()
        action.triggered.connect(partial(step_and_show_tab, step))
        menu.addAction(action)
    menu.addSeparator()
    menu.addAction("&Paste data", "Ctrl+Shift+V", loader.paste_data)


def _get_theme_setting() -> str:
    return str(get_settings().value("theme", "system"))


def apply_theme_setting() -> None:
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    is_dark = _get_theme_setting() == "dark" or (_get_theme_setting() == "system" and system_is_dark)
    theme.apply_theme(theme.DARK if is_dark else theme.LIGHT)


def _set_theme_setting(name: str) -> None:
    get_settings().setValue("theme", name)
    apply_theme_setting()


def add_view_menu(window: QMainWindow, workspace: Workspace, present_action: QAction) -> None:
    menu = window.menuBar().addMenu("&View")
    for number, tab in enumerate(TabName, start=1):
        menu.addAction(f"&{tab}", f"Ctrl+{number}", partial(workspace.show_tab, tab))
    menu.addSeparator()
    menu.addAction(present_action)
    menu.addSeparator()
    group = QActionGroup(menu)
    for name, label in _THEMES.items():
        action = menu.addAction(label, partial(_set_theme_setting, name))
        action.setCheckable(True)
        action.setChecked(name == _get_theme_setting())
        group.addAction(action)


def _show_help(window: QMainWindow, topic: str) -> None:  # Binding `show_help` itself would import it.
    show_help(window, topic)


def add_help_menu(window: QMainWindow) -> None:
    menu = window.menuBar().addMenu("&Help")
    menu.addAction("Help on this &page", "F1", lambda: _show_help(window, get_current_topic(window)))
    menu.addAction("&Manual", partial(_show_help, window, "README.md"))
    menu.addAction("&Shortcuts", "Ctrl+/", partial(_show_help, window, "shortcuts.md"))
    menu.addSeparator()
    menu.addAction(
        "&About logitgui", lambda: create_message_box(window, _ABOUT, QMessageBox.Icon.Information).open()
    )
