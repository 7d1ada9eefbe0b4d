"""Install the Linux packages that Qt and venv need if permitted, else print the install command."""

import ctypes
import os
import shlex
import shutil
import subprocess
import sys

# Library: (Debian package, Arch package). RPM systems install by the library's own name.
QT_LIBRARIES = {
    "libEGL.so.1": ("libegl1", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
    "libzstd.so.1": ("libzstd1", "zstd"),
}
# Only a window on an X11 display needs these.
X11_LIBRARIES = {
    "libX11-xcb.so.1": ("libx11-xcb1", "libx11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil"),
    "libxcb-render.so.0": ("libxcb-render0", "libxcb"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxcb-shm.so.0": ("libxcb-shm0", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb"),
    "libxcb-util.so.1": ("libxcb-util1", "xcb-util"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb"),
    "libxcb-xkb.so.1": ("libxcb-xkb1", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
}
_LIBRARIES = {**QT_LIBRARIES, **X11_LIBRARIES}

Commands = list[list[str]]


def install_missing_packages(*, needs_venv: bool) -> None:
    """Install Qt's missing libraries, and Debian's separate venv package if `needs_venv`.

    Exits with status 1 if a required package could not be installed.
    """
    libraries = [name for name in _LIBRARIES if sys.platform == "linux" and not _can_load_library(name)]
    packages = [f"python3.{sys.version_info.minor}-venv"] if needs_venv else []
    if not libraries and not packages:
        return
    print(f"This computer lacks {', '.join(packages + libraries)}.", file=sys.stderr)
    is_installed = _run_install_commands(_build_install_commands(libraries, packages))
    # With only X11 libraries missing, Qt still runs on Wayland and in the tests.
    if not is_installed and (packages or QT_LIBRARIES.keys() & libraries):
        sys.exit(1)


def _build_install_commands(libraries: list[str], debian_packages: list[str]) -> Commands:
    """Return the commands for the first known package manager on PATH, or [] if there is none."""
    debian, arch = (sorted({_LIBRARIES[name][index] for name in libraries}) for index in (0, 1))
    rpm = [f"{name}()(64bit)" for name in libraries]
    candidates = (
        [
            ["apt-get", "update"],
            ["apt-get", "install", "-y", "--no-install-recommends", *debian_packages, *debian],
        ],
        [["dnf", "install", "-y", *rpm]],
        [["zypper", "install", "-y", *rpm]],
        [["pacman", "-S", "--needed", "--noconfirm", *arch]],
    )
    return next((commands for commands in candidates if shutil.which(commands[0][0])), [])


def _run_install_commands(commands: Commands) -> bool:
    """Run `commands` if that needs no password, and return whether they succeeded. If not, print them."""
    if not commands:
        print("Install that with your package manager, then try again.", file=sys.stderr)
        return False
    is_root = os.geteuid() == 0
    if is_root or _has_passwordless_sudo():
        prefix = [*([] if is_root else ["sudo", "-n"]), "env", "DEBIAN_FRONTEND=noninteractive"]
        # Only the last status counts: one unreachable source fails an update, but not the install.
        if [subprocess.call([*prefix, *command], stdout=sys.stderr) for command in commands][-1] == 0:
            return True
    line = " && ".join(shlex.join(command if is_root else ["sudo", *command]) for command in commands)
    print(f"Run this, then try again:\n\n    {line}\n", file=sys.stderr)
    return False


def _has_passwordless_sudo() -> bool:
    sudo = shutil.which("sudo")
    return sudo is not None and subprocess.call([sudo, "-n", "true"], stderr=subprocess.DEVNULL) == 0


def _can_load_library(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
