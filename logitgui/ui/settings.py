"""Per-user settings, stored outside any project."""

import os
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths


def get_home_directory() -> Path:
    """Return the directory for settings, recovery files and the log. LOGITGUI_HOME overrides it."""
    data_directory = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(os.environ.get("LOGITGUI_HOME") or Path(data_directory) / "logitgui")


def get_settings() -> QSettings:
    return QSettings(str(get_home_directory() / "settings.ini"), QSettings.Format.IniFormat)
