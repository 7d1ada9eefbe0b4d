"""What the commands that read a data file share."""

import io
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import NoReturn

from logitgui.core.messages import InputError


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


def create_command_parser(command: str, description: str) -> ArgumentParser:
    """Return a parser for `logitgui <command> FILE` that raises InputError instead of exiting."""
    parser = _Parser(prog=f"logitgui {command}", description=description, allow_abbrev=False)
    parser.add_argument(
        "file", type=Path, help="CSV or other text, a workbook, SPSS, Stata, SAS, Parquet or a .logit project"
    )
    return parser


def use_utf8_output() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # A Windows pipe's code page has no minus sign.
