"""Rewrite constraints.txt with the latest versions that pyproject.toml allows, for every platform."""

import subprocess
import sys

from environment import CONSTRAINTS, PYTHON, prepare_environment, read_pyproject, read_requirements

HEADER = "# Exact versions for Linux, Windows and macOS. Refresh with: python3 tools/update_constraints.py\n"


def main() -> None:
    pyproject = read_pyproject()
    requirements = [
        *sorted(read_requirements(*pyproject["project"]["optional-dependencies"])),
        *pyproject["build-system"]["requires"],
        "editables",  # hatchling requests it for an editable install.
    ]
    # uv runs unconstrained: the current constraints may conflict with an edited pyproject.toml.
    if not PYTHON.exists():
        prepare_environment()
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--upgrade", "uv"]):
        sys.exit("uv could not be installed: see the message above.")
    # pip resolves only for the current platform; --universal resolves for all, with environment markers.
    command = [PYTHON, "-m", "uv", "pip", "compile", "-", "--universal", "--no-header", "--no-annotate"]
    result = subprocess.run(command, input="\n".join(requirements).encode(), stdout=subprocess.PIPE)
    if result.returncode:
        sys.exit(f"The requirements could not be resolved, and {CONSTRAINTS.name} is unchanged.")
    CONSTRAINTS.write_bytes(HEADER.encode() + result.stdout)


if __name__ == "__main__":
    main()
