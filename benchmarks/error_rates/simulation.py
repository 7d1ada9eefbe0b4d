"""Run a scenario on seeded data sets, and compare each rate with its nominal value."""

import math
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

import numpy as np

from logitgui.analysis.analysis import Analysis, run_analysis
from logitgui.analysis.spec import ModelSpec
from logitgui.data.dataset import Dataset
from logitgui.data.table import CategoricalColumn, NumericColumn, Table

ALPHA = 0.05
_TOLERANCE_Z = 3.0  # Standard errors. With 50 rows, one exceeds it by chance in about one run in eight.


class Measure(Enum):
    FALSE_POSITIVES = "False positives"
    COVERAGE = "Coverage"


class Trial(NamedTuple):
    """Whether the test or interval `name` erred on one data set."""

    name: str
    measure: Measure
    is_error: bool


def record_test(name: str, p_value: float) -> Trial:
    """Record a test whose null hypothesis is true."""
    return Trial(name, Measure.FALSE_POSITIVES, bool(p_value < ALPHA))


def record_interval(name: str, low: float, high: float, true_value: float) -> Trial:
    """Record an interval. An undefined one counts as an error."""
    return Trial(name, Measure.COVERAGE, not low <= true_value <= high)


@dataclass(frozen=True)
class Scenario:
    """`simulate` draws one data set and yields its trials."""

    name: str
    simulate: Callable[[np.random.Generator], Iterator[Trial]]
    repetition_count: int = 1000
    conservative: Mapping[str, str] = field(default_factory=dict)  # Why a trial, by name, errs too rarely.


@dataclass(frozen=True)
class ErrorRate:
    name: str
    measure: Measure
    rate: float
    count: int
    conservative_reason: str

    @property
    def z(self) -> float:
        return (self.rate - ALPHA) / math.sqrt(ALPHA * (1 - ALPHA) / self.count)

    @property
    def is_acceptable(self) -> bool:
        return self.z <= _TOLERANCE_Z and (self.z >= -_TOLERANCE_Z or bool(self.conservative_reason))

    def format_cells(self) -> tuple[str, ...]:
        """Return the name, false-positive rate, coverage and remark."""
        is_coverage = self.measure is Measure.COVERAGE
        rates = ("", f"{1 - self.rate:.1%}") if is_coverage else (f"{self.rate:.1%}", "")
        remark = self.conservative_reason and f"Conservative: {self.conservative_reason}"
        return self.name, *rates, remark if self.is_acceptable else "**missed**"


def run_scenario(scenario: Scenario) -> list[ErrorRate]:
    """Return the rate of each trial. The seed depends only on the scenario's name."""
    generator = np.random.default_rng(zlib.crc32(scenario.name.encode()))
    errors = defaultdict(list)
    for _ in range(scenario.repetition_count):
        for trial in scenario.simulate(generator):
            errors[trial.name, trial.measure].append(trial.is_error)
    return [
        ErrorRate(name, measure, float(np.mean(flags)), len(flags), scenario.conservative.get(name, ""))
        for (name, measure), flags in errors.items()
    ]


def create_dataset(**arrays: np.ndarray) -> Dataset:
    """Return a dataset with a column for each of `arrays`. Arrays of strings become categories."""
    columns = []
    for name, values in arrays.items():
        if values.dtype.kind == "U":
            levels, codes = np.unique(values, return_inverse=True)
            columns.append(CategoricalColumn(name, codes, tuple(levels.tolist())))
        else:
            columns.append(NumericColumn(name, values.astype(float)))
    return Dataset(Table(tuple(columns)), "simulated")


def fit_arrays(spec: ModelSpec, **arrays: np.ndarray) -> Analysis:
    return run_analysis(create_dataset(**arrays), spec)
