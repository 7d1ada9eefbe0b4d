import subprocess
import sys
from pathlib import Path

import pytest

from logitgui.project.storage import save_project
from tests.project.examples import build_example_project
from tests.project.random_projects import flatten_leaves
from tests.ui.files.helpers import get_point_count, get_window_title

ROOT = Path(__file__).parents[3]


@pytest.fixture(params=["work", "save", "autosave"])
def original_project(request, tmp_path):
    """The project that a process had open, and had added a point to, when it was killed."""
    path, saved = tmp_path / "work.logit", build_example_project(row_count=5000)
    save_project(path, saved)
    content = path.read_bytes()
    command = [sys.executable, "-m", "tests.ui.files.crash_subprocess", request.param, path]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.readline()
        process.kill()
    assert output == "now\n"
    assert path.read_bytes() == content
    assert bool(list(tmp_path.glob(".work.logit.*"))) == (request.param == "save")
    return saved.project


def test_work_is_recovered_after_a_kill(original_project, app):
    app.click_button("Recover")
    assert get_point_count(app) == len(original_project.playground.point_set) + 1
    assert flatten_leaves(app.project.fit) == flatten_leaves(original_project.fit)
    assert get_window_title(app) == "work* – logitgui"
