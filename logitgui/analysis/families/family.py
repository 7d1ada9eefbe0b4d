"""The interface of a model family. Its defaults suit unordered classes and the solvers of `stats.fitting`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import ClassVar, NamedTuple

import numpy as np

from logitgui.analysis.capabilities import DEFAULT_CAPABILITIES, Capability
from logitgui.analysis.cases import Cases
from logitgui.analysis.outcome import Outcome
from logitgui.analysis.spec import ModelSpec
from logitgui.core.arrays import Floats, Ints
from logitgui.core.formatting import MINUS, format_list
from logitgui.core.messages import InputError, Notice, SuggestedFix
from logitgui.data.table import Table
from logitgui.stats.fitting import fit_model
from logitgui.stats.model import FittedModel
from logitgui.stats.offset import fit_with_offset
from logitgui.stats.options import FitMethod, Link, Penalty
from logitgui.stats.solver.fold_refit import FoldRefitter
from logitgui.stats.solver.training_data import TrainingData

LINK_FORMULAS = {
    Link.LOGIT: f"1 / (1 + exp({MINUS}{{z}}))",
    Link.PROBIT: "Φ({z})",
    Link.CLOGLOG: f"1 {MINUS} exp({MINUS}exp({{z}}))",
}
EXCEL_LINK_FORMULAS = {
    Link.LOGIT: "1/(1+EXP(MIN(700,-({z}))))",
    Link.PROBIT: "NORMSDIST({z})",
    Link.CLOGLOG: "1-EXP(-EXP(MIN(700,{z})))",
}


class EquationContrast(NamedTuple):
    """The combination of equations by which a what-if case is explained."""

    weights: Floats  # One for each equation.
    description: str  # Completes "the log-odds of ...".
    positive_class: int  # The class that a positive contribution favours.
    negative_class: int


class FitCode(NamedTuple):
    """Script blocks that fit `y` on `X` with `weights`, and define `coefficients` and `log_likelihood`."""

    blocks: Sequence[str]
    requirements: str  # Completes "It needs ...".
    imports: str = ""


def is_ill_conditioned(model: FittedModel) -> bool:
    """Return whether the estimates are nearly collinear, as with a timestamp or a high power of a year."""
    estimable = np.flatnonzero(np.isfinite(model.coef))
    errors = model.std_error.ravel()[estimable]
    with np.errstate(all="ignore"):
        correlation = model.covariance[np.ix_(estimable, estimable)] / errors / errors[:, None]
    return not np.isfinite(correlation).all() or np.linalg.eigvalsh(correlation)[0] < 1e-8


class Family(ABC):
    name: ClassVar[str]  # The JSON key `family`.
    capabilities: ClassVar[frozenset[Capability]]
    default_class_index: ClassVar[int] = 1  # Into the classes, for a view that shows only one of them.
    unsupported_reasons: ClassVar[Mapping[Capability, str]] = {}  # These replace the generic reason.

    def has_capability(self, capability: Capability) -> bool:
        if capability in DEFAULT_CAPABILITIES:
            return capability not in self.unsupported_reasons
        return capability in self.capabilities

    def get_unsupported_reason(self, capability: Capability) -> str:
        """Return why this family lacks `capability`, or "" if it has it."""
        generic_reason = f"The {self.name} model does not support {capability}."
        return (
            ""
            if self.has_capability(capability)
            else self.unsupported_reasons.get(capability, generic_reason)
        )

    def get_unsupported_links(self) -> dict[Link, str]:
        """Map each link that this family lacks to the reason."""
        reason = self.get_unsupported_reason(Capability.OTHER_LINKS)
        return {link: reason for link in Link if reason and link is not Link.LOGIT}

    def get_unsupported_methods(self) -> dict[FitMethod, str]:
        """Map each method that this family lacks to the reason."""
        required = {method: Capability.PENALTY for method in FitMethod if method.is_penalized}
        return {
            method: self.get_unsupported_reason(capability)
            for method, capability in (required | {FitMethod.FIRTH: Capability.FIRTH}).items()
            if not self.has_capability(capability)
        }

    def validate_spec(self, spec: ModelSpec) -> None:
        """Raise InputError, with a fix, if this family lacks the link or the method of `spec`."""
        if spec.offset and (spec.method.is_penalized or not self.has_capability(Capability.OFFSET)):
            raise InputError(
                self.get_unsupported_reason(Capability.OFFSET)
                or f"An offset cannot be combined with the {spec.method} method.",
                SuggestedFix("Remove the offset", replace(spec, offset=None)),
            )
        if reason := self.get_unsupported_links().get(spec.link):
            fix = SuggestedFix("Use logit", replace(spec, link=Link.LOGIT))
            raise InputError(f"The {spec.link} link is not available. {reason}", fix)
        if reason := self.get_unsupported_methods().get(spec.method):
            fix = SuggestedFix("Use maximum likelihood", replace(spec, method=FitMethod.AUTO))
            raise InputError(f"The {spec.method} method is not available. {reason}", fix)

    @abstractmethod
    def encode_outcome(
        self, table: Table, spec: ModelSpec, rows: Ints, weights: Floats | None
    ) -> tuple[Outcome, Cases] | None:
        """Encode the outcome at `rows` as class codes, or return None if this family does not apply."""

    def build_notices(self, table: Table, spec: ModelSpec, outcome: Outcome) -> list[Notice]:
        """Return notices about `outcome`. Every family is asked, so that an unused one can offer itself."""
        return []

    def fit_model(
        self, data: TrainingData, spec: ModelSpec, penalty: Penalty | None, start: FittedModel | None
    ) -> FittedModel:
        """Fit `data`, or raise SeparationError. `start` is a warm start that does not affect the result."""
        if data.offset is not None:
            return fit_with_offset(data, data.offset, spec.link, spec.method)
        return fit_model(data, spec.link, spec.method, penalty, start)

    def create_fold_refitter(self, data: TrainingData, model: FittedModel) -> FoldRefitter | None:
        """Return a faster alternative to `fit_model` for cross-validation folds, if there is one."""
        return FoldRefitter(data, model) if model.method is FitMethod.ML and data.offset is None else None

    def build_fit_notices(self, outcome: Outcome, model: FittedModel) -> list[Notice]:
        """Return notices about `model`, which this family fitted."""
        return []

    def describe_aliasing(self, model: FittedModel, column_names: Sequence[str]) -> str:
        """Return sentences on why `model` dropped its aliased columns, of which there is at least one."""
        names = [column_names[column] for column in model.aliased]
        return (
            f"Dropped {format_list(names, 12)} as redundant: {'it' if len(names) == 1 else 'each'} is "
            "constant or follows from earlier terms."
        )

    def describe_fit(self, model: FittedModel) -> str:
        """Return any further sentences on estimation for the methods paragraph."""
        return ""

    def describe_probabilities(self, outcome: Outcome) -> str:
        """Return a sentence on what the probabilities are conditional on, besides the predictors, or ""."""
        return ""

    def count_observations(self, cases: Cases) -> float:
        """Return the sample size in the penalty of BIC."""
        return cases.case_count

    def get_informative_class_sizes(self, model: FittedModel, class_sizes: Floats) -> Floats:
        """Return the part of `class_sizes` that contributes to the likelihood of `model`."""
        return class_sizes

    def get_conditioning_column(self, spec: ModelSpec) -> str | None:
        """Return the column on whose groups the likelihood is conditional. Comparable models share it."""
        return None

    def get_recoding_reason(self, link: Link) -> str:
        """Return why models that number the same classes differently are not nested, or "" if they are."""
        return ""

    def count_limiting_cases(self, outcome: Outcome, class_sizes: Floats) -> list[tuple[str, str, float]]:
        """Return the name, phrase and size of each group of cases that must be large enough for the terms."""
        return list(zip(outcome.class_labels, outcome.phrases, class_sizes.tolist(), strict=True))

    def select_contrast(self, outcome: Outcome, z: Floats, selected_class: int) -> EquationContrast:
        """Contrast `selected_class` with the most probable other class, given one row's equations `z`."""
        baseline = next(code for code in np.argsort(-np.append(0, z)).tolist() if code != selected_class)
        indicators = np.eye(len(outcome.classes))[:, 1:]
        description = self.describe_equation(outcome, selected_class, baseline)
        return EquationContrast(
            indicators[selected_class] - indicators[baseline], description, selected_class, baseline
        )

    def get_slope_label(self, outcome: Outcome, outcome_class: int) -> str:
        """Return the label of the slopes of `outcome_class`, or "" if the model has one set of slopes."""
        return ""

    @abstractmethod
    def format_model_name(self, outcome: Outcome, link: Link) -> str:
        """Return a name such as "Logit model of low = 1"."""

    @abstractmethod
    def describe_method(self, outcome: Outcome, spec: ModelSpec, predictors: str) -> str:
        """Return the first sentence of the methods paragraph. `predictors` is a formatted list."""

    @abstractmethod
    def describe_classes(self, outcome: Outcome) -> str:
        """Return a sentence on how the classes are compared."""

    @abstractmethod
    def describe_slope_target(self, outcome: Outcome, outcome_class: int) -> str:
        """Complete "twice the odds of ..." for a slope of `outcome_class`."""

    @abstractmethod
    def describe_equation(self, outcome: Outcome, outcome_class: int, baseline_class: int = 0) -> str:
        """Complete "the log-odds of ..." for the equation of `outcome_class`."""

    @abstractmethod
    def format_probability_formulas(self, outcome: Outcome, link: Link) -> list[str]:
        """Return the lines that turn the displayed z into probabilities."""

    @abstractmethod
    def build_excel_formulas(
        self, outcome: Outcome, link: Link, equations: Sequence[str], guard: str, cells: Sequence[str]
    ) -> dict[str, str]:
        """Return the formulas by heading, which fill `cells` in order.

        `equations` are expressions for z. `guard` must hold, or else every formula must give #N/A.
        """

    @abstractmethod
    def build_r_fit(self, model: FittedModel) -> FitCode:
        """Return R code that reproduces `model`. Raise InputError if there is none."""

    @abstractmethod
    def build_python_fit(self, model: FittedModel, level: float, *, is_weighted: bool) -> FitCode:
        """Return Python code that reproduces `model` at confidence `level`, or raise InputError."""
