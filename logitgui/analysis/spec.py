"""The model settings: everything that, with a table, decides the fit."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from operator import attrgetter
from typing import Any

from logitgui.data.coding import CodingKind, ColumnCoding
from logitgui.data.conditions import Condition
from logitgui.stats.options import FitMethod, Link

MAX_DEGREE = 8
DEFAULT_IMPUTATION_COUNT = 20
# The fields that name a column with a role. Such a column is no default predictor.
ROLE_FIELDS = {
    "offset": "offset",
    "survey_strata": "survey strata",
    "cluster": "cluster",
    "matched_by": "matched set",
    "random_intercept": "group of the random intercept",
    "sampling_weights": "sampling weights",
    "trials": "trials",
    "weights": "weights",
    "outcome": "outcome",
}


class IntervalMethod(StrEnum):
    AUTO = "auto"  # Wald, or profile for Firth's fit.
    WALD = "wald"
    PROFILE = "profile"


class DispersionMethod(StrEnum):
    AUTO = "auto"  # PEARSON if Pearson's test finds overdispersion, else NONE.
    NONE = "none"
    PEARSON = "pearson"


@dataclass(frozen=True)
class ModelSpec:
    outcome: str = ""
    event: str | None = None  # None: the yes-like level, or else the last.
    event_rule: Condition | None = None  # Turns a numeric or many-level outcome into yes or no.
    ordinal: bool = False  # Ignored while `event`, `event_rule` or `trials` is set.
    predictors: tuple[str, ...] | None = None  # None: every usable column.
    codings: tuple[ColumnCoding, ...] = ()  # Sorted by column, without default codings.
    filters: tuple[Condition, ...] = ()
    interactions: tuple[tuple[str, str], ...] = ()
    degree: int = 1
    weights: str | None = None
    weights_are_counts: bool = False  # Confirmed, even if they are fractional or look like a survey's.
    trials: str | None = None
    robust: bool = False  # Implied by `cluster` and by `sampling_weights`.
    cluster: str | None = None  # With `sampling_weights`, the primary sampling units.
    sampling_weights: str | None = None
    survey_strata: str | None = None
    offset: str | None = None
    matched_by: str | None = None
    random_intercept: str | None = None

    link: Link = Link.LOGIT
    method: FitMethod = FitMethod.AUTO
    c: float | None = 1.0  # None: chosen by cross-validation.
    l1_ratio: float = 0.5
    intervals: IntervalMethod = IntervalMethod.AUTO
    dispersion: DispersionMethod = DispersionMethod.AUTO
    level: float = 0.95
    imputation_count: int | None = None  # None: rows with a missing predictor are excluded.

    test_size: float | None = None  # The fraction of rows held out of the fit.
    stratify: bool = True
    seed: int = 0

    def __post_init__(self) -> None:
        # A canonical form, so that equal models compare equal. The last coding of a column wins.
        by_column = {coding.column: coding for coding in self.codings}
        codings = (coding for name, coding in by_column.items() if coding != ColumnCoding(name))
        object.__setattr__(self, "codings", tuple(sorted(codings, key=attrgetter("column"))))

    @property
    def categorical(self) -> set[str]:
        """The columns that are categorical even if they are read as numbers."""
        return {coding.column for coding in self.codings if coding.kind is CodingKind.CATEGORICAL}

    @property
    def log_transformed(self) -> set[str]:
        return {coding.column for coding in self.codings if coding.kind is CodingKind.LOGARITHM}

    def list_roles(self) -> list[tuple[str, str]]:
        """Return the name and role of the outcome and of each column of the study design."""
        roles = ((getattr(self, field), role) for field, role in ROLE_FIELDS.items())
        return [(name, role) for name, role in roles if name]

    @property
    def roles(self) -> dict[str, str]:
        """The role of the outcome and of each column of the study design, by name."""
        return dict(self.list_roles())

    @property
    def group_column(self) -> str | None:
        """The column whose groups every fold, split and resample keeps whole."""
        return self.matched_by or self.random_intercept or self.cluster

    @property
    def sandwich_name(self) -> str:
        """The name of the design's sandwich standard errors, or "" if they are model-based."""
        if self.sampling_weights:
            return "design-based standard errors"
        if self.cluster:
            return "cluster-robust standard errors"
        return "robust standard errors" if self.robust else ""

    @property
    def can_scale_dispersion(self) -> bool:
        """Whether `dispersion` applies. A sandwich or a grouped model already allows for extra variation."""
        has_own_errors = self.sandwich_name or self.group_column or self.method.is_penalized
        return self.trials is not None and not has_own_errors

    @property
    def imputation_conflict(self) -> str:
        """The setting that excludes multiple imputation and the reason, or "" if there is none."""
        if self.method.is_penalized:
            return f"the {self.method} method, which has no standard errors to pool"
        for field, role in ROLE_FIELDS.items():
            if field != "outcome" and (name := getattr(self, field)):
                return f"the {role} ({name}): the imputation takes each row as one independent case"
        return "robust standard errors: it pools model-based ones" if self.robust else ""

    @property
    def is_ordinal(self) -> bool:
        return self.ordinal and self.event is None and self.event_rule is None and self.trials is None

    @property
    def effective_l1_ratio(self) -> float:
        """The L1 ratio that the method implies."""
        return {FitMethod.RIDGE: 0.0, FitMethod.LASSO: 1.0}.get(self.method, self.l1_ratio)

    def resolve_predictors(self, usable: Iterable[str]) -> tuple[str, ...]:
        """Return `predictors`, or if None the `usable` columns with no role, plus all interaction columns."""
        roles = self.roles
        names = (name for name in usable if name not in roles) if self.predictors is None else self.predictors
        return tuple(dict.fromkeys([*names, *(name for pair in self.interactions for name in pair)]))

    def with_outcome(self, name: str) -> ModelSpec:
        """Return a copy with outcome `name`, clearing the settings of the previous outcome."""
        cleared: dict[str, Any] = {field: None for field in ROLE_FIELDS if getattr(self, field) == name}
        return replace(
            replace(self.without_predictor(name), **cleared),
            outcome=name,
            event=None,
            event_rule=None,
            ordinal=False,
            trials=None,
        )

    def with_role(self, field: str, name: str | None) -> ModelSpec:
        """Return a copy in which column `name` is no predictor and has the role `field` of `ROLE_FIELDS`."""
        changes: dict[str, Any] = {field: name}
        return replace(self.without_predictor(name or ""), **changes)

    def with_split_from(self, other: ModelSpec) -> ModelSpec:
        return replace(self, test_size=other.test_size, stratify=other.stratify, seed=other.seed)

    def get_coding(self, name: str) -> ColumnCoding:
        """Return the coding of column `name`, which is the default coding if none is set."""
        return next((coding for coding in self.codings if coding.column == name), ColumnCoding(name))

    def with_coding(self, name: str, **changes: Any) -> ModelSpec:
        """Return a copy in which the `ColumnCoding` fields in `changes` are replaced for column `name`."""
        return replace(self, codings=(*self.codings, replace(self.get_coding(name), **changes)))

    def with_coding_kind(self, name: str, kind: CodingKind) -> ModelSpec:
        """Return a copy that codes column `name` as `kind`, clearing the settings of its previous coding."""
        return replace(self, codings=(*self.codings, ColumnCoding(name, kind)))

    def without_predictor(self, name: str) -> ModelSpec:
        """Return a copy without predictor `name` and its interactions."""
        return replace(
            self,
            predictors=self.predictors
            and tuple(predictor for predictor in self.predictors if predictor != name),
            interactions=tuple(pair for pair in self.interactions if name not in pair),
        )

    def without_interaction(self, pair: tuple[str, str]) -> ModelSpec:
        remaining = tuple(interaction for interaction in self.interactions if set(interaction) != set(pair))
        return replace(self, interactions=remaining)
