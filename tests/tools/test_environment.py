import ast
import importlib
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


@pytest.fixture
def read_calls(stub_executables):
    return stub_executables(python=0, pip3=0, logitgui=0, base_python=0)


@pytest.fixture
def environment(read_calls, tmp_path, monkeypatch):
    """tools/environment.py, with a Python 3.15 .venv of stubs in tmp_path."""
    module = importlib.import_module("environment")
    monkeypatch.setattr(module.system, "_can_load_library", bool)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "base_python"))
    paths = {"VENV": "", "SCRIPTS_DIRECTORY": "", "PYTHON": "python", "_INSTALL_RECORD": "record"}
    for name, path in (paths | {"CONSTRAINTS": "constraints.txt"}).items():
        monkeypatch.setattr(module, name, tmp_path / path)
    module.CONSTRAINTS.write_text("numpy==2.6.0\n")
    (tmp_path / "pyvenv.cfg").write_text("home = /usr/bin\nversion = 3.15.0\n")
    return module


def test_only_missing_requirements_trigger_an_install(environment, read_calls):
    for extras in ((), (), ("test",), ("test",), ()):
        environment.prepare_environment(*extras)
    first, second = read_calls()
    assert "numpy" in first and "pytest>=" not in first
    assert "pytest>=" in second and "pyarrow" in second and "logitgui" not in second


def test_changed_constraints_trigger_a_constrained_install(environment, read_calls):
    environment.prepare_environment()
    environment.CONSTRAINTS.write_text("numpy==2.6.1\n")
    environment.prepare_environment()
    assert [f" --constraint {environment.CONSTRAINTS} " in call for call in read_calls()] == [True, True]


@pytest.mark.parametrize(
    ("config", "is_recreated"),
    [
        ("version = 3.9.2", True),
        ("version_info = 3.14.1", True),
        ("", True),
        ("version_info = 3.15", False),
        ("version = 3.16.0", False),
    ],
)
def test_a_venv_from_an_older_python_is_recreated(environment, read_calls, tmp_path, config, is_recreated):
    (tmp_path / "pyvenv.cfg").write_text(f"home = /usr/bin\n{config}\n")
    environment.prepare_environment()
    assert (f"base_python -m venv --clear {tmp_path}" in read_calls()) == is_recreated


@pytest.mark.parametrize("script", ["environment", "run", "test", "build", "update_constraints"])
def test_an_older_python_gets_a_one_line_error(script):
    path = ROOT / "tools" / f"{script}.py"
    ast.parse(path.read_bytes(), feature_version=(3, 9))
    code = f"import runpy, sys; sys.version_info = (3, 14, 2); runpy.run_path({str(path)!r})"
    result = subprocess.run([sys.executable, "-c", code], cwd=path.parent, capture_output=True, text=True)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert PROJECT["requires-python"].removeprefix(">=") in line and "3.14" in line


def test_constraints_pin_every_requirement_without_urls():
    text = (ROOT / "constraints.txt").read_text(encoding="utf-8")
    assert "://" not in text
    pins = [Requirement(line) for line in text.splitlines() if not line.startswith("#")]
    versions = {canonicalize_name(pin.name): str(pin.specifier).removeprefix("==") for pin in pins}
    for lines in (PROJECT["dependencies"], *PROJECT["optional-dependencies"].values()):
        for requirement in map(Requirement, lines):
            if requirement.name != "logitgui":
                assert versions[canonicalize_name(requirement.name)] in requirement.specifier
