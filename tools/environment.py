"""Create .venv, using only the standard library. `python3 tools/environment.py lint` adds an extra to it.

This module and the scripts that import it must parse on older Pythons, so that they can report the version.
"""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

MINIMUM_PYTHON = (3, 15)
if sys.version_info < MINIMUM_PYTHON:
    sys.exit(
        "logitgui needs Python {}.{} or later, and this is {}.{}.".format(*MINIMUM_PYTHON, *sys.version_info)
    )

import tomllib

import system

ROOT = Path(__file__).resolve().parent.parent
CONSTRAINTS = ROOT / "constraints.txt"
VENV = ROOT / ".venv"
SCRIPTS_DIRECTORY = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = SCRIPTS_DIRECTORY / ("python.exe" if os.name == "nt" else "python")
# The requirements and constraints of the last install, so that a later start can skip pip.
_INSTALL_RECORD = VENV / "requirements-met.txt"


def prepare_environment(*extras: str) -> None:
    """Install the dependencies and `extras` of pyproject.toml in .venv, at the versions in constraints.txt.

    A .venv that is broken or older than MINIMUM_PYTHON is recreated. Exits if a step fails.
    """
    is_usable = PYTHON.exists() and _read_venv_version() >= MINIMUM_PYTHON
    has_pip = is_usable and shutil.which("pip3", path=SCRIPTS_DIRECTORY)
    system.install_missing_packages(needs_venv=not (has_pip or importlib.util.find_spec("ensurepip")))
    if not is_usable:
        print(f"Creating {VENV}. This takes a minute or two.", file=sys.stderr)
        _run_command(sys.executable, "-m", "venv", "--clear", str(VENV))
    elif not has_pip:  # Created by a tool that omits pip.
        _run_command(str(PYTHON), "-m", "ensurepip")

    requirements = read_requirements(*extras)
    expected = requirements | set(CONSTRAINTS.read_text(encoding="utf-8").splitlines())
    recorded = _INSTALL_RECORD.read_text(encoding="utf-8").splitlines() if _INSTALL_RECORD.exists() else ()
    if not expected.issubset(recorded):
        _run_pip_install(*sorted(requirements))
        _INSTALL_RECORD.write_text("\n".join(sorted(expected)), encoding="utf-8")
    if not shutil.which("logitgui", path=SCRIPTS_DIRECTORY):
        _run_pip_install("--no-deps", "--editable", str(ROOT))


def read_pyproject() -> dict:
    """Return the parsed pyproject.toml."""
    return tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))


def read_requirements(*extras: str) -> set[str]:
    """Return the dependencies in pyproject.toml and those of `extras`, with `logitgui[...]` expanded."""
    project = read_pyproject()["project"]
    requirements = set(project["dependencies"])
    for extra in extras:
        for line in project["optional-dependencies"][extra]:
            nested_extra = re.fullmatch(r"logitgui\[(\w+)]", line)
            requirements |= read_requirements(nested_extra[1]) if nested_extra else {line}
    return requirements


def _read_venv_version() -> tuple[int, int]:
    """Return the major and minor version of the Python that created .venv, or (0, 0) if none is recorded."""
    config_path = VENV / "pyvenv.cfg"
    config = config_path.read_text(encoding="utf-8", errors="replace") if config_path.exists() else ""
    version = re.search(r"^version(?:_info)? *= *(\d+)\.(\d+)", config, re.MULTILINE)
    return (int(version[1]), int(version[2])) if version else (0, 0)


def _run_pip_install(*arguments: str) -> None:
    constraints = ("--constraint", str(CONSTRAINTS), "--build-constraint", str(CONSTRAINTS))
    _run_command(str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", *constraints, *arguments)


def _run_command(*command: str) -> None:
    if subprocess.call(command, stdout=sys.stderr):  # Standard output is reserved for the program's own.
        sys.exit("The environment could not be prepared: see the message above.")


if __name__ == "__main__":
    prepare_environment(*sys.argv[1:])
