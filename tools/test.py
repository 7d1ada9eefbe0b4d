"""Run the tests on all cores, after preparing .venv. Arguments go to pytest; `-n 0` uses one process."""

import subprocess
import sys

from environment import PYTHON, ROOT, prepare_environment

if __name__ == "__main__":
    prepare_environment("test")
    command = [PYTHON, "-m", "pytest", "-n", "logical", "--dist", "worksteal", *sys.argv[1:]]
    sys.exit(subprocess.call(command, cwd=ROOT))
