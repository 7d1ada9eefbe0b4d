import importlib
import os
import sys

import pytest


@pytest.fixture
def install_with_missing(stub_executables, monkeypatch):
    system = importlib.import_module("system")

    def run_install(missing_library, user_id, needs_venv=False):
        monkeypatch.setattr(system, "_can_load_library", lambda name: name != missing_library)
        monkeypatch.setattr(os, "geteuid", lambda: user_id)
        system.install_missing_packages(needs_venv=needs_venv)

    return run_install


def test_nothing_is_installed_if_nothing_is_missing(stub_executables, install_with_missing):
    read_calls = stub_executables(**{"apt-get": 0})
    install_with_missing(None, user_id=0)
    assert read_calls() == []


def test_root_installs_just_what_is_missing(stub_executables, install_with_missing):
    read_calls = stub_executables(**{"apt-get": 0})
    install_with_missing("libEGL.so.1", user_id=0)
    assert read_calls() == ["apt-get update", "apt-get install -y --no-install-recommends libegl1"]


def test_without_permission_the_exact_command_is_printed(stub_executables, install_with_missing, capsys):
    read_calls = stub_executables(dnf=0, sudo=1)
    with pytest.raises(SystemExit):
        install_with_missing("libEGL.so.1", user_id=1000)
    assert "sudo dnf install -y 'libEGL.so.1()(64bit)'" in capsys.readouterr().err
    assert read_calls() == ["sudo -n true"]


def test_one_command_covers_both_qt_and_venv(stub_executables, install_with_missing, capsys):
    stub_executables(**{"apt-get": 0})
    with pytest.raises(SystemExit):
        install_with_missing("libGL.so.1", user_id=1000, needs_venv=True)
    assert (
        f"--no-install-recommends python3.{sys.version_info.minor}-venv libgl1\n" in capsys.readouterr().err
    )


def test_a_missing_x11_library_does_not_stop_the_tests(stub_executables, install_with_missing, capsys):
    stub_executables(pacman=0)
    install_with_missing("libxcb-cursor.so.0", user_id=1000)
    assert "sudo pacman -S --needed --noconfirm xcb-util-cursor" in capsys.readouterr().err
