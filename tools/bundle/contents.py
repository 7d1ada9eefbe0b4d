"""The distributions that go into the executable, and their licences."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from environment import ROOT

BUNDLE_DIRECTORY = Path(__file__).resolve().parent

_LICENCE_FILE = re.compile(r"\.dist-info/.*(licen[cs]e|copying|notice|\.cdx\.json)", re.IGNORECASE)
# They supply the base executable and its start-up code.
_FREEZER_DISTRIBUTIONS = ("cx_Freeze", "freeze-core")


def resolve_distributions(requirements: Iterable[str]) -> dict[str, metadata.Distribution]:
    """Return the installed distributions that `requirements` need transitively, without extras, by name."""
    distributions: dict[str, metadata.Distribution] = {}
    queue = list(map(Requirement, requirements))
    for requirement in queue:
        name = canonicalize_name(requirement.name)
        applies = not requirement.marker or requirement.marker.evaluate({"extra": ""})
        if applies and name not in distributions:
            distributions[name] = metadata.distribution(name)
            queue += map(Requirement, distributions[name].requires or ())
    return distributions


def list_modules(distribution_names: Iterable[str]) -> set[str]:
    """Return the importable top-level modules that the named distributions provide."""
    names = set(map(canonicalize_name, distribution_names))
    return {
        module
        for module, owners in metadata.packages_distributions().items()
        if not names.isdisjoint(map(canonicalize_name, owners))
        and module.isidentifier()
        and find_spec(module)
    } - {"__pycache__"}


def list_unrelated_modules(distribution_names: Iterable[str]) -> set[str]:
    """Return the top-level modules of every other distribution, which pandas and pyqtgraph might import."""
    return metadata.packages_distributions().keys() - list_modules(distribution_names) - {"logitgui"}


def write_licences(
    output_directory: Path, distributions: Iterable[metadata.Distribution], system_libraries: Iterable[Path]
) -> None:
    """Copy the licences of `distributions`, Python and `system_libraries`.

    Exits if a distribution has no licence file.
    """
    shutil.copytree(BUNDLE_DIRECTORY / "licences", output_directory)
    copies = [
        (Path("Samples.md"), ROOT / "resources" / "samples" / "CREDITS.md"),
        (Path("logitgui", "LICENSE"), ROOT / "LICENSE"),
        *_find_python_licences(),
        *_find_system_licences(system_libraries),
    ]
    for distribution in (*distributions, *map(metadata.distribution, _FREEZER_DISTRIBUTIONS)):
        files = [file for file in distribution.files or () if _LICENCE_FILE.search(file.as_posix())]
        if not files:
            raise SystemExit(f"{distribution.name} has no licence file.")
        directory_name = f"{distribution.name}-{distribution.version}"
        copies += [(Path(directory_name, *file.parts[1:]), Path(file.locate())) for file in files]
    for relative_path, source in copies:
        (output_directory / relative_path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, output_directory / relative_path)


def _find_python_licences() -> Iterator[tuple[Path, Path]]:
    for directory in (sysconfig.get_path("stdlib"), sys.base_prefix):
        for file in Path(directory).glob("LICENSE*"):
            yield Path("Python", file.name), file


def _find_system_licences(system_libraries: Iterable[Path]) -> Iterator[tuple[Path, Path]]:
    """Debian and its derivatives keep a copyright file per package, and the full texts in common-licenses."""
    if not shutil.which("dpkg"):
        return
    # /lib and /usr/lib are one directory, but dpkg records a file under only one of the two paths.
    patterns = [f"*/{library.parent.name}/{library.name}" for library in system_libraries]
    owners = subprocess.run(["dpkg", "--search", *patterns], capture_output=True, text=True).stdout
    for package in set(re.findall(r"^([\w.+-]+):", owners, re.MULTILINE)):
        for file in Path("/usr/share/doc", package).glob("copyright"):
            yield Path("system", package, file.name), file
    for file in Path("/usr/share/common-licenses").glob("*"):
        yield Path("system", "common-licenses", file.name), file
