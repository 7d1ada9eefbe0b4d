"""Timing and reporting. Each benchmark module has a `run_benchmarks()` that yields results."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

FRAME_MS = 1000 / 60


@dataclass(frozen=True)
class TimingRatio:
    """logitgui's time against a peer's."""

    label: str
    seconds: float
    peer: str
    peer_seconds: float
    target: float | None = None  # The minimum speed-up: 1 / 1.7 allows 1.7x the peer's time.

    @property
    def meets_target(self) -> bool:
        return self.target is None or self.peer_seconds / self.seconds >= self.target

    def format_cells(self) -> tuple[str, ...]:
        peer = f"{self.peer}, {_format_duration(self.peer_seconds)}"
        speed_up = self.peer_seconds / self.seconds
        if self.target is not None and self.target < 1:
            ratio, target = f"{1 / speed_up:.2f}x its time", f"at most {1 / self.target:.2g}x"
        else:
            ratio = f"{speed_up:.2f}x its speed"
            target = f"at least {self.target:.2g}x" if self.target else ""
        return self.label, _format_duration(self.seconds), peer, ratio, target


@dataclass(frozen=True)
class Measurement:
    """A measurement without a peer, and its upper `limit`."""

    label: str
    value: float
    unit: str
    limit: float | None = None

    @property
    def meets_target(self) -> bool:
        return self.limit is None or self.value <= self.limit

    def format_cells(self) -> tuple[str, ...]:
        target = "" if self.limit is None else f"at most {_format_value(self.limit)} {self.unit}"
        return self.label, f"{_format_value(self.value)} {self.unit}", "", "", target


def _format_value(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _format_duration(seconds: float) -> str:
    return f"{_format_value(seconds)} s" if seconds >= 1 else f"{_format_value(1000 * seconds)} ms"


def measure_seconds(function: Callable[[], object], budget_seconds: float = 1.0) -> float:
    """Return the median seconds of `function` over the runs that fit in `budget_seconds`. The first run is a
    warm-up unless it is the only one.
    """
    times: list[float] = []
    while len(times) < 200 and (
        sum(times) < budget_seconds or (len(times) < 4 and sum(times) < 3 * budget_seconds)
    ):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:] or times)


def measure_process_seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def find_fastest_peer(
    peers: dict[str, Callable[[], object]], budget_seconds: float = 0.5
) -> tuple[str, float]:
    """Return the name and seconds of the fastest of `peers`, each at its better thread count."""
    times = []
    for name, function in peers.items():
        for thread_count in {1, os.process_cpu_count()}:
            with threadpool_limits(thread_count):
                times.append((measure_seconds(function, budget_seconds), name))
    seconds, name = min(times)
    return name, seconds
