import sys
from pathlib import Path

import pytest


@pytest.fixture
def stub_executables(tmp_path, monkeypatch):
    """Return a function that creates stubs by name and exit status, and returns a reader of their call log.

    The stubs are the only executables on PATH, and the modules in tools/ are importable.
    """
    if sys.platform != "linux":
        pytest.skip("the stubs are shell scripts for Linux")
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "tools")
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "env").symlink_to("/usr/bin/env")
    call_log = tmp_path / "calls"
    call_log.touch()

    def create_stubs(**exit_statuses):
        for name, status in exit_statuses.items():
            (tmp_path / name).write_text(f'#!/bin/sh\necho "{name} $*" >> "{call_log}"\nexit {status}\n')
            (tmp_path / name).chmod(0o755)
        return lambda: call_log.read_text().splitlines()

    return create_stubs
