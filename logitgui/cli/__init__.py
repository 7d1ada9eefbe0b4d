"""The `logitgui` command: open the window, or fit a model with no display."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from logitgui import __version__
from logitgui.cli.failures import FAILURE, report_failure, run_command
lazy from logitgui.cli.backtest import run_backtest_command
lazy from logitgui.cli.fit import run_fit_command
lazy from logitgui.ui import app

_DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command with `arguments`, by default those of the process, and return its exit status."""
    return run_command(partial(_dispatch_command, list(sys.argv[1:] if arguments is None else arguments)))


def _dispatch_command(arguments: list[str]) -> int:
    """Run a command or open the window. Each branch imports only the libraries that it needs."""
    if arguments[:1] == ["fit"]:
        return run_fit_command(arguments[1:])
    if arguments[:1] == ["backtest"]:
        return run_backtest_command(arguments[1:])
    parser = argparse.ArgumentParser(
        prog="logitgui",
        description="Logistic regression by point and click.",
        epilog="To work without the window, see: logitgui fit --help, and logitgui backtest --help",
    )
    parser.add_argument("file", nargs="?", type=Path, help="a data file or a .logit project to open")
    parser.add_argument("--version", action="version", version=f"logitgui {__version__}")
    return _open_window(parser.parse_args(arguments).file)


def _open_window(path: Path | None) -> int:
    if sys.platform == "linux" and not any(map(os.environ.get, _DISPLAY_VARIABLES)):
        return _report_no_display("There is no display")
    gc.disable()  # Imports create no garbage, and later collections skip frozen objects.
    for module in ("project.storage", "ui.app"):  # Qt last: its hook reads the source of later imports.
        import_module(f"logitgui.{module}")
    gc.freeze()
    gc.enable()
    return app.run_application(path, _exit_without_display)


def _report_no_display(cause: str) -> int:
    message = f"Could not open the window. {cause}. To fit a model without it, see: logitgui fit --help"
    return report_failure(message, FAILURE)


def _exit_without_display(cause: str) -> NoReturn:
    os._exit(_report_no_display(cause))  # Qt aborts if this returns, and ignores SystemExit.
