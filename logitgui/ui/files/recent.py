"""Recently used data files and projects."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtWidgets import QMenu, QWidget

from logitgui.ui.settings import get_settings
from logitgui.ui.widgets.factories import escape_mnemonics

_KEY = "recent"
_MAX_RECENT_FILES = 10


def get_recent_files() -> list[Path]:
    return [Path(entry) for entry in cast(list[str], get_settings().value(_KEY, [], list))]


def add_recent_file(path: Path) -> None:
    path = path.absolute()
    paths = [path, *(entry for entry in get_recent_files() if entry != path)]
    get_settings().setValue(_KEY, [str(entry) for entry in paths[:_MAX_RECENT_FILES]])


class RecentMenu(QMenu):
    """Repopulated each time it opens, since another instance may have changed the list."""

    def __init__(self, parent: QWidget, open_file: Callable[[Path], object]) -> None:
        super().__init__("Open &recent", parent)
        self._open_file = open_file
        self.aboutToShow.connect(self._populate_menu)

    def _populate_menu(self) -> None:
        self.clear()
        paths = get_recent_files()
        names = [path.name for path in paths]
        for path in paths:
            label = path.name if names.count(path.name) == 1 else str(path)
            self.addAction(escape_mnemonics(label), partial(self._open_file, path)).setStatusTip(str(path))
        self.addSeparator()
        self.addAction("&Clear the list", lambda: get_settings().remove(_KEY)).setEnabled(bool(paths))
