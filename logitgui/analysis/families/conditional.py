"""Matched sets: conditional logistic regression, which estimates odds ratios but no probabilities."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

from logitgui.analysis.capabilities import Capability
from logitgui.analysis.cases import Cases
from logitgui.analysis.families import grouped, python_fits
from logitgui.analysis.families.family import FitCode
from logitgui.analysis.families.grouped import get_group_name
from logitgui.analysis.outcome import Outcome
from logitgui.analysis.spec import ModelSpec
from logitgui.core.arrays import Floats
from logitgui.core.formatting import format_count, format_list
from logitgui.core.messages import InputError, Notice, SuggestedFix
from logitgui.stats.grouped.conditional import NO_PROBABILITIES_REASON, ConditionalFit, fit_conditional
from logitgui.stats.model import FittedModel
from logitgui.stats.options import Link, Penalty
from logitgui.stats.solver.training_data import TrainingData

_R_FIT = """\
# The exact conditional likelihood takes no weights, so each case gets its own row.
library(survival)
rows <- rep(seq_along(y), weights)
model <- clogit(y[rows] ~ Q[rows, , drop = FALSE] + strata(groups[rows]), method = "exact")
estimates <- coef(model)"""

_PYTHON_FIT = """\
# The exact conditional likelihood takes no weights, so each case gets its own row.
rows = np.repeat(np.arange(len(y)), np.asarray(weights, int))
is_informative = pd.Series(y[rows]).groupby(groups[rows]).transform("nunique").to_numpy() == 2
rows = rows[is_informative]
result = ConditionalLogit(y[rows], Q[rows], groups=groups[rows]).fit(method="newton")
estimates, covariance, log_likelihood = result.params, result.cov_params(), result.llf"""


class ConditionalFamily(grouped.GroupedFamily):
    name = "conditional"
    spec_field = "matched_by"
    title = "A model of matched sets"
    capabilities = frozenset({Capability.EVENT, Capability.INTERVALS, Capability.LIKELIHOOD_RATIO})
    unsupported_reasons: ClassVar[Mapping[Capability, str]] = {
        Capability.PROBABILITIES: NO_PROBABILITIES_REASON,
        Capability.OTHER_LINKS: "Only the logit link removes the intercepts of matched sets.",
        **dict.fromkeys(
            (Capability.FIRTH, Capability.PENALTY), "Matched sets are fitted by maximum likelihood only."
        ),
        **dict.fromkeys(
            (Capability.INFLUENCE, Capability.RESIDUALS),
            "This check assumes independent rows, and those of a matched set are not.",
        ),
    }

    def validate_spec(self, spec: ModelSpec) -> None:
        super().validate_spec(spec)
        if spec.test_size is not None:
            raise InputError(
                f"Test rows cannot be scored. {NO_PROBABILITIES_REASON}",
                SuggestedFix("Use all rows", replace(spec, test_size=None)),
            )

    def fit_model(
        self, data: TrainingData, spec: ModelSpec, penalty: Penalty | None, start: FittedModel | None
    ) -> FittedModel:
        return fit_conditional(data)

    def build_fit_notices(self, outcome: Outcome, model: FittedModel) -> list[Notice]:
        assert isinstance(model, ConditionalFit)
        if not (count := model.set_count - model.informative_set_count):
            return []
        text = (
            f"{count:,} of {format_count(model.set_count, 'matched set')} "
            f"{'carries' if count == 1 else 'carry'} no information: a set needs both a row with "
            f"{outcome.event_phrase} and a row without."
        )
        return [Notice("sets-uninformative", text)]

    def describe_aliasing(self, model: FittedModel, column_names: Sequence[str]) -> str:
        assert isinstance(model, ConditionalFit)
        columns_by_cause = {
            "constant within every informative set, so matching already accounts for it": (
                model.constant_columns
            ),
            "determined by earlier terms within sets": sorted({*model.aliased} - {*model.constant_columns}),
        }
        return " ".join(
            f"Dropped {format_list([column_names[column] for column in columns], 12)}: "
            f"{'it' if len(columns) == 1 else 'each'} is {cause}."
            for cause, columns in columns_by_cause.items()
            if columns
        )

    def count_observations(self, cases: Cases) -> float:
        """Count the events of all sets, as R's `nobs` does for `clogit`."""
        return float(cases.compute_class_sizes(2)[1])

    def get_informative_class_sizes(self, model: FittedModel, class_sizes: Floats) -> Floats:
        assert isinstance(model, ConditionalFit)
        return model.informative_class_sizes

    def get_conditioning_column(self, spec: ModelSpec) -> str | None:
        return spec.matched_by

    def format_model_name(self, outcome: Outcome, link: Link) -> str:
        return f"Conditional logit model of {outcome.event_phrase}, matched by {get_group_name(outcome)}"

    def describe_method(self, outcome: Outcome, spec: ModelSpec, predictors: str) -> str:
        return (
            f"The odds of {outcome.event_phrase} were modelled by conditional logistic regression on "
            f"{predictors}, with the exact conditional likelihood of the sets matched by "
            f"{get_group_name(outcome)}."
        )

    def describe_fit(self, model: FittedModel) -> str:
        assert isinstance(model, ConditionalFit)
        return (
            f"Of {format_count(model.set_count, 'matched set')}, {model.informative_set_count:,} had both "
            "outcomes and contributed to the estimates."
        )

    def format_probability_formulas(self, outcome: Outcome, link: Link) -> list[str]:
        return [f"odds ratio of rows a and b in one {get_group_name(outcome)} = exp(z[a]) / exp(z[b])"]

    def build_excel_formulas(
        self, outcome: Outcome, link: Link, equations: Sequence[str], guard: str, cells: Sequence[str]
    ) -> dict[str, str]:
        raise InputError(f"There is no formula to export. {NO_PROBABILITIES_REASON}")

    def build_r_fit(self, model: FittedModel) -> FitCode:
        blocks = [grouped.R_ORTHOGONAL_COLUMNS, _R_FIT, grouped.R_COEFFICIENT_TABLE]
        return FitCode(blocks, "R, and its package survival")

    def build_python_fit(self, model: FittedModel, level: float, *, is_weighted: bool) -> FitCode:
        return python_fits.build_statsmodels_fit(
            grouped.PYTHON_ORTHOGONAL_COLUMNS,
            _PYTHON_FIT,
            grouped.PYTHON_COEFFICIENT_TABLE,
            imports="from statsmodels.discrete.conditional_models import ConditionalLogit",
        )
