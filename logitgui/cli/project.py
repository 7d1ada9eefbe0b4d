"""A .logit project as the input of a command."""

from argparse import Namespace
from pathlib import Path

from logitgui.cli.reading import build_read_options
from logitgui.core.messages import InputError
from logitgui.data.dataset import DEFAULT_READ_OPTIONS
lazy from logitgui.project import storage
lazy from logitgui.project.project import Project


def is_project_path(path: Path) -> bool:
    return path.suffix.lower() == ".logit"


def load_project_with_data(flags: Namespace) -> Project:
    """Return the project `flags.file`. Raise InputError if it holds no data."""
    if build_read_options(flags) != DEFAULT_READ_OPTIONS:
        raise InputError(
            f"{flags.file.name} holds a table that is already read, so reading flags such as --sheet do not "
            "apply. Give the data file instead, or use Change reading in the window."
        )
    project = storage.load_project(flags.file).project
    if project.fit.dataset is None:
        raise InputError(f"{flags.file.name} holds no data on its Fit tab.")
    return project
