"""Build the application directory dist/logitgui, and an archive of it."""

import platform
import runpy
import shutil
import subprocess
import sys

from environment import PYTHON, ROOT, prepare_environment

OUTPUT_DIRECTORY = ROOT / "dist" / "logitgui"
MAX_MEGABYTES = 350


def main() -> None:
    prepare_environment("build")
    print("Building. This takes a minute or two.", flush=True)
    if subprocess.call([PYTHON, "-m", "bundle.freeze", OUTPUT_DIRECTORY], cwd=ROOT / "tools"):
        sys.exit("The build failed: see the message above.")

    files = (path for path in OUTPUT_DIRECTORY.rglob("*") if path.is_file() and not path.is_symlink())
    megabytes = sum(path.stat().st_size for path in files) / 1e6
    if megabytes > MAX_MEGABYTES:
        sys.exit(f"The application takes {megabytes:.0f} MB, and the limit is {MAX_MEGABYTES} MB.")

    version = runpy.run_path(str(ROOT / "logitgui" / "__init__.py"))["__version__"]
    archive_name = f"logitgui-{version}-{platform.system()}-{platform.machine()}".lower()
    # A zip would lose symbolic links and execute permissions.
    archive_format = "zip" if sys.platform == "win32" else "gztar"
    dist = OUTPUT_DIRECTORY.parent
    archive = shutil.make_archive(str(dist / archive_name), archive_format, dist, OUTPUT_DIRECTORY.name)
    print(f"Built {OUTPUT_DIRECTORY} ({megabytes:.0f} MB) and {archive}")


if __name__ == "__main__":
    main()
