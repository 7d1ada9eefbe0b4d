"""Smoke-test a built or installed logitgui as a user would: outside the checkout, in an empty environment.

    .venv/bin/python tools/smoke.py dist/logitgui/logitgui

On Linux it also opens the real window, which needs Xvfb and xdotool.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pyreadstat

TIMEOUT_SECONDS = 60
# Windows cannot start a program without these.
MINIMAL_ENVIRONMENT = {name: os.environ[name] for name in ("SYSTEMROOT", "USERPROFILE") if name in os.environ}

# 30 of 40 smokers are ill, and 10 of 40 others: the odds ratio is (30 / 10) / (10 / 30) = 9.
TABLE = pd.DataFrame({"smokes": [1] * 40 + [0] * 40, "ill": [1] * 30 + [0] * 10 + [1] * 10 + [0] * 30})
LOG_ODDS_RATIO = math.log(9)


def check_condition(condition: object, description: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {description}")
    print(f"ok: {description}", flush=True)


def check_command_line(executable: Path, working_directory: Path) -> None:
    def run_fit(name: str, *flags: str) -> bytes:
        command = [executable, "fit", name, "--outcome", "ill", *flags]
        result = subprocess.run(
            command,
            cwd=working_directory,
            env=MINIMAL_ENVIRONMENT,
            timeout=TIMEOUT_SECONDS,
            capture_output=True,
        )
        if result.returncode or result.stderr:
            sys.exit(f"FAILED: {name}: exit status {result.returncode}, stderr:\n{result.stderr.decode()}")
        return result.stdout

    TABLE.to_csv(working_directory / "data.csv", index=False)
    TABLE.to_excel(working_directory / "data.xlsx", index=False, engine="xlsxwriter")
    pyreadstat.write_sav(TABLE, working_directory / "data.sav")
    for name in ("data.csv", "data.xlsx", "data.sav"):
        slope = json.loads(run_fit(name, "--json"))["coefficients"][1]["estimate"]
        check_condition(math.isclose(slope, LOG_ODDS_RATIO, rel_tol=1e-6), f"it fits {name}")

    TABLE.rename(columns={"smokes": "喫煙"}).to_csv(
        working_directory / "cjk.csv", index=False, encoding="cp932"
    )
    term = json.loads(run_fit("cjk.csv", "--json", "--encoding", "cp932"))["coefficients"][1]
    check_condition("喫煙" in term.values(), "it reads a multibyte encoding")

    # These need SciPy, which is imported lazily. The group probabilities are 1/4 and 3/4 under any link.
    probit = json.loads(run_fit("data.csv", "--json", "--link", "probit", "--term-tests"))
    check_condition(
        math.isclose(probit["coefficients"][1]["estimate"], 2 * 0.67448975, rel_tol=1e-6), "it fits a probit"
    )
    TABLE.assign(dose=TABLE.ill + TABLE.index / 100).to_csv(working_directory / "separated.csv", index=False)
    check_condition(
        json.loads(run_fit("separated.csv", "--json"))["method"] == "firth", "it detects separation"
    )

    for name, signature in (("report.html", b"smokes"), ("report.pdf", b"%PDF")):
        run_fit("data.csv", "--report", name)
        check_condition(signature in (working_directory / name).read_bytes(), f"it writes {name}")


@contextmanager
def start_process(command: list[str | Path], **options: object) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class XDisplay:
    """Real mouse and key events, sent through the X server."""

    def __init__(self, display: str) -> None:
        self.environment = {"DISPLAY": display}

    def run_xdotool(self, *arguments: str) -> str:
        result = subprocess.run(
            ["xdotool", *arguments], env=os.environ | self.environment, capture_output=True
        )
        return result.stdout.decode().strip()

    def press_keys(self, *keys: str) -> None:
        self.run_xdotool("key", "--delay", "300", *keys)

    def wait_for_window(self, title: str, description: str) -> str:
        """Return the ID of the window that matches `title`, and focus it: there is no window manager."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while (
            not (window_id := self.run_xdotool("search", "--onlyvisible", "--name", title))
            and time.monotonic() < deadline
        ):
            time.sleep(0.1)
        check_condition(window_id, description)
        self.run_xdotool("windowfocus", "--sync", window_id)
        time.sleep(1)
        return window_id


def drive_window(x_display: XDisplay, project: Path) -> None:
    window = x_display.wait_for_window("^Untitled ", "the window opens")
    x_display.run_xdotool("mousemove", "--window", window, "640", "360", "click", "1")
    x_display.wait_for_window(r"^Untitled\*", "a click in the Playground is an edit")
    x_display.press_keys("F1")
    x_display.wait_for_window("manual$", "the manual opens")
    x_display.press_keys("Escape")
    x_display.wait_for_window(r"^Untitled\*", "the manual closes")
    x_display.press_keys("ctrl+1", "ctrl+2", "alt+f", "m", "Return")  # Odds, Winnings, then the first sample.
    time.sleep(5)  # No externally observable event signals that the sample has loaded.
    x_display.press_keys("ctrl+s")
    x_display.wait_for_window("^Save the project", "the save dialog opens")
    x_display.run_xdotool("type", str(project))
    x_display.press_keys("Return")
    x_display.wait_for_window(f"^{project.stem} ", "the project is saved")
    with zipfile.ZipFile(project) as archive:
        check_condition(b"bill_length_mm" in archive.read("project.json"), "it contains the sample")
    x_display.press_keys("ctrl+q")


def check_window(executable: Path, working_directory: Path) -> None:
    xvfb = ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x900x24", "-nolisten", "tcp", "-noreset"]
    with start_process(xvfb, stdout=subprocess.PIPE) as server:
        x_display = XDisplay(f":{int(server.stdout.readline())}")
        environment = x_display.environment | {"LOGITGUI_HOME": str(working_directory / "home")}
        with start_process([executable], cwd=working_directory, env=environment) as application:
            drive_window(x_display, working_directory / "smoke.logit")
            check_condition(application.wait(TIMEOUT_SECONDS) == 0, "it quits cleanly")
    check_condition(
        not (working_directory / "home" / "logitgui.log").exists(), "no unexpected error was logged"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        executable = Path(sys.argv[1]).absolute()
        check_command_line(executable, Path(temporary_directory))
        if sys.platform == "linux":
            check_window(executable, Path(temporary_directory))
