"""Run the named benchmark modules, or all of them, and print Markdown tables."""

import argparse
import importlib
import os
import pkgutil
import subprocess
import sys
import tempfile

import benchmarks


def run_module(name: str) -> bool:
    """Print the results of benchmarks.time_`name`; return whether all meet their targets."""
    module = importlib.import_module(f"benchmarks.time_{name}")
    print(f"\n## {module.__doc__.splitlines()[0].rstrip('.')}\n")
    print("| Work | logitgui | Peer | Ratio | Target |\n|---|--:|---|--:|---|")
    all_met = True
    for result in module.run_benchmarks():
        marker = "" if result.meets_target else " **missed**"
        print(f"| {' | '.join(result.format_cells())}{marker} |", flush=True)
        all_met &= result.meets_target
    return all_met


def main() -> int:
    modules = (module.name for module in pkgutil.iter_modules(benchmarks.__path__))
    available = [name.removeprefix("time_") for name in modules if name.startswith("time_")]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of: {', '.join(available)}")
    names = parser.parse_args().names or available
    if len(names) == 1:
        with tempfile.TemporaryDirectory() as home_directory:
            os.environ["LOGITGUI_HOME"] = home_directory  # Isolates the user's settings and recovery files.
            os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
            return 0 if run_module(names[0]) else 1
    # One process per module, so that imports and memory use do not affect the next module's results.
    return max(subprocess.call([sys.executable, "-m", "benchmarks", name]) for name in names)


if __name__ == "__main__":
    sys.exit(main())
