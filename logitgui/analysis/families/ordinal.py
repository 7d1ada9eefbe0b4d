"""Three or more ordered classes: P(y <= k) = F(cutpoint_k - z), with one set of slopes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np

from logitgui.analysis.capabilities import Capability
from logitgui.analysis.cases import Cases
from logitgui.analysis.families import python_fits
from logitgui.analysis.families.family import (
    EXCEL_LINK_FORMULAS,
    LINK_FORMULAS,
    EquationContrast,
    Family,
    FitCode,
    is_ill_conditioned,
)
from logitgui.analysis.outcome import MAX_CLASSES, Outcome, encode_classes, find_level, read_observed_levels
from logitgui.analysis.spec import ModelSpec
from logitgui.core.arrays import Floats, Ints
from logitgui.core.formatting import MINUS, format_list, quote_name
from logitgui.core.messages import InputError, Notice, SuggestedFix
from logitgui.data.coding import CodingKind
from logitgui.data.table import Table
from logitgui.stats.model import FittedModel
from logitgui.stats.options import LINK_NAMES, Link, Penalty
from logitgui.stats.solver.training_data import TrainingData
lazy from logitgui.data.scales import find_natural_order
lazy from logitgui.stats.ordinal.fitting import fit_ordinal

_MAX_LISTED_CLASSES = 7
_SCIPY_DISTRIBUTIONS = {Link.LOGIT: "logistic", Link.PROBIT: "norm", Link.CLOGLOG: "gumbel_l"}

_R_FIT = """\
# P(y <= k) = F(cutpoint[k] - z), so a positive slope means higher classes.
model <- ordinal::clm(factor(y, labels = classes) ~ X[, -1], weights = weights, link = link)
coefficients <- setNames(coef(model), c(names(model$alpha), colnames(X)[-1]))
names(model$coefficients) <- names(coefficients)
log_likelihood <- model$logLik
print(summary(model))
if (link == "logit") print(exp(cbind("odds ratio" = coefficients[-seq_along(model$alpha)])))"""

_R_ORTHOGONAL_FIT = """\
# P(y <= k) = F(cutpoint[k] - z), so a positive slope means higher classes.
# These columns are so nearly dependent that clm needs them centred and made orthogonal.
centre <- colMeans(X[, -1, drop = FALSE])
parts <- qr(sweep(X[, -1, drop = FALSE], 2, centre), tol = 0)
Q <- qr.Q(parts) * sqrt(nrow(X))
model <- ordinal::clm(factor(y, labels = classes) ~ Q, weights = weights, link = link)
slopes <- setNames(backsolve(qr.R(parts), model$beta) * sqrt(nrow(X)), colnames(X)[-1])
coefficients <- c(model$alpha + sum(centre * slopes), slopes)
log_likelihood <- model$logLik
print(coefficients)"""

_PYTHON_FIT = """\
# P(y <= k) = F(cutpoint[k] - z), so a positive slope means higher classes.
class WeightedOrderedModel(OrderedModel):
    def loglikeobs(self, params):
        return weights * super().loglikeobs(params)

# statsmodels differentiates numerically, which needs centred, orthogonal columns: X - centre = QR.
centre = X.to_numpy()[:, 1:].mean(axis=0)
q, r = np.linalg.qr(X.to_numpy()[:, 1:] - centre)
q, inverse = q * np.sqrt(len(y)), np.linalg.inv(r) * np.sqrt(len(y))
model = WeightedOrderedModel(y, q, distr=distribution)
start = model.fit(method="bfgs", maxiter=1000, disp=False, skip_hessian=True).params
result = model.fit(start, method="newton", disp=False)

# Back in the data's own units.
slopes = inverse @ result.params[: len(r)]
std_errors = np.sqrt(np.diag(inverse @ result.cov_params()[: len(r), : len(r)] @ inverse.T))
cutpoints = model.transform_threshold_params(result.params)[1:-1] + centre @ slopes
names = [f"{lower}|{upper}" for lower, upper in zip(classes, classes[1:])]
coefficients, log_likelihood = pd.Series([*cutpoints, *slopes], [*names, *X.columns[1:]]), result.llf
print(pd.DataFrame({"estimate": slopes, "std_error": std_errors}, X.columns[1:]).to_string())
print(pd.DataFrame({"cutpoint": cutpoints}, names).to_string())"""


class OrdinalFamily(Family):
    name = "ordinal"
    capabilities = frozenset(
        {Capability.INTERVALS, Capability.LIKELIHOOD_RATIO, Capability.OTHER_LINKS, Capability.CLASS_ORDER}
    )
    default_class_index = -1  # A middle class is the hardest to tell from the rest.
    unsupported_reasons: ClassVar[Mapping[Capability, str]] = {
        Capability.EVENT: "Choose one class as the event first.",
        **dict.fromkeys(
            (Capability.FIRTH, Capability.PENALTY), "Ordered classes are fitted by maximum likelihood only."
        ),
    }

    def encode_outcome(
        self, table: Table, spec: ModelSpec, rows: Ints, weights: Floats | None
    ) -> tuple[Outcome, Cases] | None:
        if not spec.is_ordinal:
            return None
        name = spec.outcome
        column = read_observed_levels(table, spec.with_coding(name, kind=CodingKind.CATEGORICAL), rows)
        if len(column.levels) == 2:
            raise InputError(
                f"An ordinal model needs three classes, and {quote_name(name)} has only "
                f"{format_list([*map(quote_name, column.levels)])} in the rows used.",
                SuggestedFix("Fit two classes", replace(spec, ordinal=False)),
            )
        is_oversized = len(column.levels) > MAX_CLASSES  # `encode_classes` reports that.
        classes = column.levels if is_oversized else _find_class_order(table, spec, column.levels)
        if classes is None:
            raise _build_unordered_error(spec, column.levels)
        outcome, y = encode_classes(self, column, classes)
        return outcome, Cases(rows, y, weights)

    def build_notices(self, table: Table, spec: ModelSpec, outcome: Outcome) -> list[Notice]:
        if outcome.family is self:
            return _build_empty_class_notices(table, spec, outcome)
        if outcome.has_event or (classes := _find_class_order(table, spec, outcome.levels)) is None:
            return []
        text = (
            f"If the classes of {outcome.display_name} are ordered, "
            f"{_format_order([*map(outcome.labels.get_level_label, classes)])}, an ordinal model needs only "
            "one coefficient for each term."
        )
        fix = SuggestedFix("Use ordered classes", replace(spec, ordinal=True))
        return [Notice("classes-ordered", text, (fix,))]

    def fit_model(
        self, data: TrainingData, spec: ModelSpec, penalty: Penalty | None, start: FittedModel | None
    ) -> FittedModel:
        return fit_ordinal(data, spec.link, start)

    def create_fold_refitter(self, data: TrainingData, model: FittedModel) -> None:
        return None

    def get_recoding_reason(self, link: Link) -> str:
        return "Models that order the classes differently are not nested."

    def count_limiting_cases(self, outcome: Outcome, class_sizes: Floats) -> list[tuple[str, str, float]]:
        """Split at the most balanced cutpoint: all classes inform the slopes, so a rare one is no limit."""
        below, total = np.cumsum(class_sizes), float(class_sizes.sum())
        code = int(np.abs(below[:-1] - total / 2).argmin())
        sides = {
            f"≤ {outcome.class_labels[code]}": below[code],
            f"> {outcome.class_labels[code]}": total - below[code],
        }
        return [(side, f"{outcome.display_name} {side}", float(size)) for side, size in sides.items()]

    def select_contrast(self, outcome: Outcome, z: Floats, selected_class: int) -> EquationContrast:
        code = max(selected_class, 1)
        return EquationContrast(np.eye(len(z))[code - 1], self.describe_equation(outcome, code), len(z), 0)

    def format_model_name(self, outcome: Outcome, link: Link) -> str:
        order = _format_order(outcome.class_labels)
        return f"Ordinal {LINK_NAMES[link].lower()} model of {outcome.display_name} ({order})"

    def describe_method(self, outcome: Outcome, spec: ModelSpec, predictors: str) -> str:
        kind = (
            "proportional-odds" if spec.link is Link.LOGIT else f"cumulative {LINK_NAMES[spec.link].lower()}"
        )
        return (
            f"The ordered classes of {outcome.display_name} ({' < '.join(outcome.class_labels)}) were "
            f"modelled by ordinal ({kind}) regression on {predictors}; a positive coefficient means higher "
            "classes."
        )

    def describe_classes(self, outcome: Outcome) -> str:
        return f"In order: {_format_order(outcome.class_labels)}."

    def describe_slope_target(self, outcome: Outcome, outcome_class: int) -> str:
        return f"a higher class of {outcome.display_name}"

    def describe_equation(self, outcome: Outcome, outcome_class: int, baseline_class: int = 0) -> str:
        return f"{outcome.display_name} ≥ {outcome.class_labels[outcome_class]}"

    def format_probability_formulas(self, outcome: Outcome, link: Link) -> list[str]:
        formula = LINK_FORMULAS[link].format(z="t")
        return [f"P({outcome.display_name} ≤ a) = {formula}\n    where t = cutpoint a|b {MINUS} z"]

    def build_excel_formulas(
        self, outcome: Outcome, link: Link, equations: Sequence[str], guard: str, cells: Sequence[str]
    ) -> dict[str, str]:
        formulas = [EXCEL_LINK_FORMULAS[link].format(z=f"-({z})") for z in equations]
        cumulative = {
            f"P({outcome.display_name} ≤ {name})": f"=IF({guard},{formula},NA())"
            for name, formula in zip(outcome.classes[:-1], formulas, strict=True)
        }
        bounds = ["0", *cells[: len(equations)], "1"]
        return cumulative | {
            f"P({phrase})": f"={bounds[code + 1]}-{bounds[code]}"
            for code, phrase in enumerate(outcome.phrases)
        }

    def build_r_fit(self, model: FittedModel) -> FitCode:
        fit = _R_ORTHOGONAL_FIT if is_ill_conditioned(model) else _R_FIT
        return FitCode([f'link <- "{model.link}"\n{fit}'], "R, and its package ordinal")

    def build_python_fit(self, model: FittedModel, level: float, *, is_weighted: bool) -> FitCode:
        return python_fits.build_statsmodels_fit(
            f"distribution = scipy.stats.{_SCIPY_DISTRIBUTIONS[model.link]}",
            _PYTHON_FIT,
            imports="import scipy\nfrom statsmodels.miscmodels.ordinal_model import OrderedModel",
        )


def _find_class_order(table: Table, spec: ModelSpec, levels: Sequence[str]) -> Sequence[str] | None:
    """Return `levels`, given in model order, from lowest to highest; None if that order is unknown."""
    column, level_order = table[spec.outcome], spec.get_coding(spec.outcome).level_order
    if not level_order:
        return find_natural_order(column, levels)
    all_levels = column.categorical.levels
    listed = {all_levels[find_level(column.name, all_levels, level)] for level in level_order}
    return levels if listed.issuperset(levels) else None


def _build_empty_class_notices(table: Table, spec: ModelSpec, outcome: Outcome) -> list[Notice]:
    """Report the classes that have no row, unless a filter on the outcome excludes them."""
    name = outcome.name
    empty = [
        f"{outcome.display_name} = {outcome.labels.get_level_label(level)}"
        for level in table[name].categorical.levels
        if level not in outcome.classes
    ]
    if not empty or any(condition.column == name for condition in spec.filters):
        return []
    text = (
        f"None of the rows used has {format_list(empty)}, so the model has no cutpoint for it and never "
        f"predicts it. Its classes are {_format_order(outcome.class_labels)}."
    )
    return [Notice("class-empty", text)]


def _format_order(classes: Sequence[str]) -> str:
    return " < ".join(classes if len(classes) <= _MAX_LISTED_CLASSES else [*classes[:2], "…", classes[-1]])


def _build_unordered_error(spec: ModelSpec, levels: Sequence[str]) -> InputError:
    name, listed = spec.outcome, format_list([*map(quote_name, levels)], _MAX_LISTED_CLASSES)
    cause = "set order does not list them all" if spec.get_coding(name).level_order else "names show no order"
    return InputError(
        f"An ordinal model needs the order of the classes of {quote_name(name)}. They are {listed}, and the "
        f"{cause}. Set their order from lowest to highest, on the Data page or with --order.",
        SuggestedFix("Use them as listed", spec.with_coding(name, level_order=tuple(levels))),
        SuggestedFix("Treat as unordered", replace(spec, ordinal=False)),
    )
