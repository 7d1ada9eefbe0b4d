"""Freeze the application with cx_Freeze into the directory given as the argument. Run by tools/build.py."""

import shutil
import sys
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from cx_Freeze import Executable
from cx_Freeze.freezer import Freezer
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from bundle import contents
from environment import ROOT, read_requirements

ICON = ROOT / "resources" / "icons" / "logitgui.svg"
ENTRY_SCRIPT = contents.BUNDLE_DIRECTORY / "start.py"
# The module finder misses some submodules, so packages are bundled whole. These are too large for that.
PARTIAL_PACKAGES = {"PySide6", "shiboken6", "scipy"}
SCIPY_PACKAGES = ("constants", "fft", "linalg", "optimize", "sparse", "spatial", "special")
# pyqtgraph imports these by computed names, which the module finder cannot follow.
HIDDEN_IMPORTS = ("PySide6.QtOpenGL", "PySide6.QtOpenGLWidgets", "PySide6.QtSvg", "PySide6.QtTest")
# The base executable embeds the encodings package, but not the extension modules of its East Asian codecs.
CODEC_MODULES = (
    "_multibytecodec",
    *(f"_codecs_{name}" for name in ("cn", "hk", "iso2022", "jp", "kr", "tw")),
)
# The dependencies import these only for features that the program does not use.
UNUSED_MODULES = (
    *("PySide6.QtNetwork", "PySide6.QtUiTools", "pyqtgraph.examples", "pyqtgraph.opengl", "scipy.stats"),
    *("numpy.f2py", "pandas.tests", "pandas.conftest", "numpy.conftest"),
    *("ssl", "_ssl", "_hashlib", "sqlite3", "readline", "tkinter", "test"),
)
# Qt's translations and unused plugins. Each plugin would add shared libraries of its own.
UNUSED_QT_FILES = (
    "*.qm",
    *(f"plugins/{name}/*" for name in ("egldeviceintegrations", "generic", "xcbglintegrations")),
    "plugins/wayland-graphics-*/*",
    *(
        f"plugins/*/*q{name}*"
        for name in (
            *("gtk3", "eglfs", "linuxfb", "minimal", "vkkhrdisplay", "vnc", "tvirtualkeyboard"),
            *("pdf", "tga", "tiff", "wbmp", "webp"),
        )
    ),
)
# Never bundled: the C and C++ runtimes, and libraries that must match the host's graphics driver.
HOST_LIBRARIES = (
    *("ld-linux*", "libc.so*", "libdl.so*", "libm.so*", "libmvec.so*", "libpthread.so*", "libresolv.so*"),
    *("librt.so*", "libutil.so*", "libgcc_s.so*", "libstdc++.so*", "libdrm.so*", "libwayland-*.so*"),
)


def write_windows_icon() -> Path:
    """Render ICON as an .ico file in the build directory, and return its path."""
    reader = QImageReader(str(ICON))
    reader.setScaledSize(QSize(256, 256))
    path = ROOT / "build" / "logitgui.ico"
    path.parent.mkdir(exist_ok=True)
    reader.read().save(str(path))
    return path


def define_executables() -> list[Executable]:
    """Return this platform's executables."""
    if sys.platform != "win32":
        return [Executable(ENTRY_SCRIPT, target_name="logitgui")]
    # A GUI executable has no standard output on Windows, so the command line needs a console one.
    icon = write_windows_icon()
    return [
        Executable(ENTRY_SCRIPT, target_name="logitgui", base="gui", icon=icon),
        Executable(ENTRY_SCRIPT, target_name="logitgui-cli", icon=icon),
    ]


def copy_system_libraries(freezer: Freezer) -> set[Path]:
    """Copy the Linux libraries that the frozen Qt links to, except HOST_LIBRARIES, and return their sources.

    With them, a report can be written on a server with no desktop. cx_Freeze's own option for this
    copies each library into every directory that uses it.
    """
    qt_directory = freezer.target_dir / "lib" / "PySide6" / "Qt"
    libraries = {
        library
        for binary in qt_directory.rglob("*.so*")
        for library in freezer.get_dependent_files(binary)
        if not library.is_relative_to(freezer.target_dir) and not any(map(library.match, HOST_LIBRARIES))
    }
    for library in libraries:
        shutil.copy(library, qt_directory / "lib")
    for binary in qt_directory.rglob("*.so*"):
        freezer.set_rpath(
            binary, f"$ORIGIN/{(qt_directory / 'lib').relative_to(binary.parent, walk_up=True)}"
        )
    return libraries


def remove_unrelated_mypyc_libraries(
    library_directory: Path, distributions: Iterable[metadata.Distribution]
) -> None:
    """Delete the mypyc libraries of other distributions. cx_Freeze copies all of them, even mypy's 34 MB."""
    required_names = {file.name for distribution in distributions for file in distribution.files or ()}
    for library in library_directory.glob("*__mypyc*"):
        if library.name not in required_names:
            library.unlink()


def freeze_application(output_directory: Path) -> None:
    """Replace `output_directory` with the executable, its libraries, its licences and its desktop files."""
    if output_directory.exists():
        shutil.rmtree(output_directory)
    # cx_Freeze requires lib/ beside the executable. Windows has no symbolic link to hide that behind.
    frozen_directory = output_directory if sys.platform == "win32" else output_directory / "_internal"
    distributions = contents.resolve_distributions(read_requirements())
    freezer = Freezer(
        define_executables(),
        target_dir=frozen_directory,
        path=[ROOT, *sys.path],
        packages=[
            "logitgui",
            *sorted(contents.list_modules(distributions) - PARTIAL_PACKAGES),
            *(f"scipy.{name}" for name in SCIPY_PACKAGES),
        ],
        includes=[*HIDDEN_IMPORTS, *CODEC_MODULES],
        excludes=[*contents.list_unrelated_modules(distributions), *UNUSED_MODULES],
        include_files=[(ROOT / name, f"lib/logitgui/{name}") for name in ("resources", "docs")],
        bin_excludes=list(UNUSED_QT_FILES),
        include_msvcr=True,
        silent=1,
    )
    freezer.freeze()
    remove_unrelated_mypyc_libraries(frozen_directory / "lib", distributions.values())
    system_libraries = copy_system_libraries(freezer) if sys.platform == "linux" else set()

    contents.write_licences(output_directory / "licences", distributions.values(), system_libraries)
    shutil.copy(ICON, output_directory)
    if frozen_directory != output_directory:
        (output_directory / "logitgui").symlink_to(Path(frozen_directory.name, "logitgui"))
    if sys.platform == "linux":
        shutil.copytree(contents.BUNDLE_DIRECTORY / "linux", output_directory, dirs_exist_ok=True)


if __name__ == "__main__":
    freeze_application(Path(sys.argv[1]))
