"""Print the error rates of the scenarios in the named modules, or in all of them, as a Markdown table."""

import argparse
import importlib
import pkgutil
import sys
from pathlib import Path

from benchmarks.error_rates.simulation import run_scenario

_PREFIX = "scenarios_"  # Each such module has a `SCENARIOS` tuple.


def main() -> int:
    modules = (module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]))
    available = [name.removeprefix(_PREFIX) for name in modules if name.startswith(_PREFIX)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks.error_rates", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of: {', '.join(available)}")
    parser.add_argument("--match", default="", help="run only the scenarios whose name contains this text")
    arguments = parser.parse_args()
    print("| Data | Test or interval | False positives | Coverage | Remark |\n|---|---|--:|--:|---|")
    all_acceptable = True
    for name in arguments.names or available:
        for scenario in importlib.import_module(f"{__package__}.{_PREFIX}{name}").SCENARIOS:
            if arguments.match not in scenario.name:
                continue
            for index, rate in enumerate(run_scenario(scenario)):
                label = "" if index else f"{scenario.name} (×{scenario.repetition_count:,})"
                print(f"| {' | '.join((label, *rate.format_cells()))} |", flush=True)
                all_acceptable &= rate.is_acceptable
    return 0 if all_acceptable else 1


if __name__ == "__main__":
    sys.exit(main())
