"""The Playground's settings."""

from dataclasses import dataclass

from logitgui.analysis.spec import MAX_DEGREE
from logitgui.core.invariants import check_invariant
from logitgui.stats.options import FitMethod, Link, Penalty

LINKS = {Link.LOGIT: "Logit", Link.PROBIT: "Probit"}
METHODS = {FitMethod.ML: "None", FitMethod.RIDGE: "Ridge", FitMethod.LASSO: "Lasso", FitMethod.FIRTH: "Firth"}
STRENGTH_RANGE = 0.001, 1000.0
LEARNING_RATE_RANGE = 1e-5, 1000.0
MAX_TEST_FRACTION = 0.5
MAX_NEIGHBORS = 49


def _check_range(name: str, value: float, minimum: float, maximum: float) -> None:
    check_invariant(
        minimum <= value <= maximum, f"{name} must be between {minimum:g} and {maximum:g}; got {value}"
    )


@dataclass(frozen=True)
class PlaygroundModel:
    degree: int = 1
    link: Link = Link.LOGIT
    method: FitMethod = FitMethod.ML
    strength: float = 1.0  # 1 / C.
    test_fraction: float = 0.0

    def __post_init__(self) -> None:
        _check_range("degree", self.degree, 1, MAX_DEGREE)
        check_invariant(self.link in LINKS, f"link must be logit or probit; got {self.link}")
        check_invariant(self.method in METHODS, f"method {self.method} is not supported in the Playground")
        _check_range("strength", self.strength, *STRENGTH_RANGE)
        _check_range("test_fraction", self.test_fraction, 0, MAX_TEST_FRACTION)

    @property
    def penalty(self) -> Penalty | None:
        if not self.method.is_penalized:
            return None
        return Penalty(1 / self.strength, l1_ratio=float(self.method is FitMethod.LASSO))


@dataclass(frozen=True)
class BaselineSettings:
    least_squares: bool = False
    neighbors: bool = False
    k: int = 5
    cutoffs: bool = False

    def __post_init__(self) -> None:
        _check_range("k", self.k, 1, MAX_NEIGHBORS)

    @property
    def any_enabled(self) -> bool:
        return self.least_squares or self.neighbors or self.cutoffs


@dataclass(frozen=True)
class DescentSettings:
    rate: float = 1.0
    scaled: bool = True
    newton: bool = False
    seed: int = 3  # Starts far from the optimum, so the descent is visible.

    def __post_init__(self) -> None:
        _check_range("rate", self.rate, *LEARNING_RATE_RANGE)
        check_invariant(self.seed >= 0, f"seed must not be negative; got {self.seed}")
