"""Start logitgui, after preparing .venv. Arguments go to the program."""

import os
import subprocess
import sys

from environment import PYTHON, ROOT, prepare_environment

if __name__ == "__main__":
    prepare_environment()
    command = [str(PYTHON), str(ROOT / "main.py"), *sys.argv[1:]]
    if os.name == "nt":  # There, exec would return to the prompt while the program still runs.
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)
