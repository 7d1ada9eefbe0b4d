import subprocess
import sys
from pathlib import Path

from logitgui.project.storage import save_project
from tests.project.examples import build_example_project

# Runs the real `logitgui [FILE]` and prints its state once the initial tasks have finished.
START_SCRIPT = """
import sys
from PySide6.QtWidgets import QApplication
from logitgui.cli import main
from logitgui.ui.window import MainWindow

def print_state(application):
    (window,) = [item for item in application.topLevelWidgets() if isinstance(item, MainWindow)]
    application.processEvents()
    while window.workspace.scheduler.running:
        application.processEvents()
    dataset = window.workspace.fit.state.dataset
    deferred = {"pandas", "scipy", "logitgui.ui.lessons.strip"}
    if not dataset:
        deferred |= {"logitgui.analysis.options", "logitgui.analysis.families", "logitgui.report.sections"}
    print(window.tabs.current_name, dataset and dataset.name, *deferred & sys.modules.keys())
    window.workspace.document.history.setClean()
    return not window.close()

QApplication.exec = print_state
sys.exit(main())
"""


def run_application(*arguments):
    root = Path(__file__).parents[2]
    return subprocess.check_output(
        [sys.executable, "-c", START_SCRIPT, *arguments], cwd=root, text=True, timeout=60
    )


def test_the_window_starts_without_deferred_modules():
    assert run_application() == "Playground None\n"


def test_a_file_on_the_command_line_is_opened(tmp_path):
    save_project(tmp_path / "work.logit", build_example_project())
    assert run_application(tmp_path / "work.logit").startswith("Fit houses")
    assert run_application("resources/samples/house.csv").startswith("Fit house.csv")
