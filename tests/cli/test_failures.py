"""Each failure of the command gives one line and a conventional exit status."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from logitgui.cli import main
from tests.tables import generate_patients

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux devices, limits or displays")
DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


@pytest.fixture
def arguments(tmp_path):
    generate_patients().to_csv(tmp_path / "data.csv", index=False)
    return ["fit", str(tmp_path / "data.csv"), "--outcome", "ill"]


def run_process(arguments, setup="", stdout=subprocess.PIPE, **variables):
    environment = {name: value for name, value in os.environ.items() if name not in DISPLAY_VARIABLES}
    return subprocess.run(
        [
            sys.executable,
            "-c",
            f"import sys, logitgui.cli\n{setup}\nsys.exit(logitgui.cli.main())",
            *arguments,
        ],
        cwd=Path(__file__).parents[2],
        env=environment | variables,
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
        timeout=120,
    )


def assert_failure(process, status, cause):
    assert (process.returncode, process.stderr.count("\n")) == (status, 1), process.stderr
    assert cause in process.stderr


def test_ctrl_c_while_writing_keeps_the_earlier_report(arguments, tmp_path):
    report = tmp_path / "report.xlsx"
    report.write_text("earlier")
    setup = "import os, signal; os.fsync = lambda _: signal.raise_signal(signal.SIGINT)"
    setup += "; signal.signal(signal.SIGINT, signal.default_int_handler)"
    assert_failure(run_process([*arguments, "--report", report], setup), 128 + signal.SIGINT, "Interrupted")
    assert report.read_text() == "earlier"
    assert {path.name for path in tmp_path.iterdir()} == {"data.csv", "report.xlsx"}


@linux_only
@pytest.mark.parametrize("is_version", [False, True])
def test_a_full_disk_on_stdout(arguments, is_version):
    with Path("/dev/full").open("w") as device:
        process = run_process(["--version"] if is_version else arguments, stdout=device, PYTHONUNBUFFERED="")
    assert_failure(process, 1, "No space left")


@linux_only
def test_a_report_that_does_not_fit_on_the_disk(arguments, tmp_path):
    setup = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))"
    process = run_process([*arguments, "--report", tmp_path / "r.html"], setup, PYTHONDONTWRITEBYTECODE="1")
    assert_failure(process, 1, "Could not write r.html")
    assert [path.name for path in tmp_path.iterdir()] == ["data.csv"]


@pytest.mark.parametrize(
    "function", ["logitgui.cli.fit.run_analysis", "logitgui.data.reading.detect_file_format"]
)
def test_memory_error(arguments, monkeypatch, capsys, function):
    monkeypatch.setattr(function, lambda *_: bytearray(2**62))
    assert main(arguments) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "memory" in line


def test_a_bug_keeps_its_traceback(arguments, monkeypatch):
    monkeypatch.setattr("logitgui.cli.fit.run_analysis", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        main(arguments)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "flags",
    [
        *("--header-row=", "--degree=", "--seed=", "--folds=", "--level=", "--test-size=", "--threshold="),
        *("--method ridge --c=", "--method lasso --c=", "--method elastic-net --l1-ratio="),
        *("--filter age < ", "--outcome age --event-if > "),
    ],
)
def test_an_extreme_number_is_used_silently_or_refused_in_one_line(arguments, capsys, flags):
    integers = [2**31 - 1, 2**63 - 1, 10**30, -(10**30), "9" * 5000]
    for number in [*integers, "1e308", "1e-308", "5e-324", "0.9999999999999999", "inf", "nan"]:
        status = main([*arguments, *f"{flags}{number}".split()])
        assert (status, capsys.readouterr().err.count("\n")) in ((0, 0), (2, 1)), number


@linux_only
@pytest.mark.parametrize("variables", [{}, {"QT_QPA_PLATFORM": "absent"}])
def test_without_a_display_the_window_points_to_fit(arguments, variables):
    assert_failure(run_process([arguments[1]], **variables), 1, "logitgui fit")


@linux_only
def test_a_report_in_the_c_locale_writes_nothing_to_stderr(arguments, tmp_path):
    process = run_process([*arguments, "--report", tmp_path / "r.pdf"], LC_ALL="C")
    assert (process.returncode, process.stderr) == (0, "")
