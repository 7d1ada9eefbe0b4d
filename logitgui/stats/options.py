"""The options that define a fit."""

from dataclasses import dataclass
from enum import StrEnum


class Link(StrEnum):
    LOGIT = "logit"
    PROBIT = "probit"
    CLOGLOG = "cloglog"


LINK_NAMES = {Link.LOGIT: "Logit", Link.PROBIT: "Probit", Link.CLOGLOG: "Complementary log-log"}


class FitMethod(StrEnum):
    AUTO = "auto"  # Maximum likelihood, or Firth where that does not exist.
    ML = "ml"
    FIRTH = "firth"
    RIDGE = "ridge"
    LASSO = "lasso"
    ELASTIC_NET = "elastic-net"

    @property
    def is_penalized(self) -> bool:
        return self in (FitMethod.RIDGE, FitMethod.LASSO, FitMethod.ELASTIC_NET)


@dataclass(frozen=True)
class Penalty:
    """Minimise c x (sum of log-losses) + (1 - r)/2 |w|^2 + r |w|_1 on standardised columns; r = l1_ratio."""

    c: float
    l1_ratio: float = 0.0

    @property
    def method(self) -> FitMethod:
        return {0.0: FitMethod.RIDGE, 1.0: FitMethod.LASSO}.get(self.l1_ratio, FitMethod.ELASTIC_NET)
