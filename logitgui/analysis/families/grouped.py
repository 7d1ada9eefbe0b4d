"""The base of the logit families of two classes whose likelihood depends on a grouping column."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

from logitgui.analysis.cases import Cases
from logitgui.analysis.families.binary import BinaryFamily
from logitgui.analysis.outcome import Outcome
from logitgui.analysis.spec import ModelSpec
from logitgui.core.arrays import Floats, Ints
from logitgui.core.formatting import quote_name
from logitgui.core.messages import InputError, SuggestedFix
from logitgui.data.table import Table
from logitgui.stats.model import FittedModel
from logitgui.stats.solver.training_data import TrainingData

# These script fragments define `Q`, whose slopes `transform` converts to those of `X`.
R_ORTHOGONAL_COLUMNS = """\
# The fit is most accurate on centred, orthogonal columns.
centre <- colMeans(X[, -1, drop = FALSE])
parts <- qr(sweep(X[, -1, drop = FALSE], 2, centre), tol = 0)
Q <- qr.Q(parts) * sqrt(nrow(X))
transform <- backsolve(qr.R(parts), diag(ncol(Q))) * sqrt(nrow(X))"""

R_COEFFICIENT_TABLE = """\
# Back in the data's own units.
coefficients <- drop(transform %*% estimates)
std_error <- sqrt(diag(transform %*% as.matrix(vcov(model)) %*% t(transform)))
names(coefficients) <- tail(colnames(X), length(coefficients))
log_likelihood <- as.numeric(logLik(model))
print(cbind(estimate = coefficients, std_error, "odds ratio" = exp(coefficients)))"""

PYTHON_ORTHOGONAL_COLUMNS = """\
# The fit is most accurate on centred, orthogonal columns.
centre = X.to_numpy()[:, 1:].mean(axis=0)
Q, R = np.linalg.qr(X.to_numpy()[:, 1:] - centre)
Q, transform = Q * np.sqrt(len(y)), np.linalg.inv(R) * np.sqrt(len(y))"""

PYTHON_COEFFICIENT_TABLE = """\
# Back in the data's own units.
coefficients = pd.Series(transform @ estimates, X.columns[-len(estimates) :])
std_errors = np.sqrt(np.diag(transform @ covariance @ transform.T))
print(pd.DataFrame({"estimate": coefficients, "std_error": std_errors}).to_string())"""


@dataclass(frozen=True, kw_only=True)
class _GroupedOutcome(Outcome):
    group_name: str


def get_group_name(outcome: Outcome) -> str:
    """Return the grouping column's display name for an `outcome` that a `GroupedFamily` encoded."""
    assert isinstance(outcome, _GroupedOutcome)
    return outcome.group_name


class GroupedFamily(BinaryFamily):
    spec_field: ClassVar[str]  # The `ModelSpec` field that names the grouping column and selects the family.
    title: ClassVar[str]  # The subject of a sentence.

    def encode_outcome(
        self, table: Table, spec: ModelSpec, rows: Ints, weights: Floats | None
    ) -> tuple[Outcome, Cases] | None:
        if (group_name := getattr(spec, self.spec_field)) is None:
            return None
        self._reject_other_designs(spec)
        if spec.is_ordinal or not (encoded := super().encode_outcome(table, spec, rows, weights)):
            clustered: dict[str, Any] = {self.spec_field: None, "cluster": group_name}
            raise InputError(
                f"{self.title} needs an outcome with two classes, not the ordered or multinomial classes of "
                f"{quote_name(spec.outcome)}. Choose one class as the event, or use clustered errors.",
                SuggestedFix("Use clustered errors", replace(spec, **clustered)),
            )
        return _GroupedOutcome(**vars(encoded[0]), group_name=table.get_display_name(group_name)), encoded[1]

    def _reject_other_designs(self, spec: ModelSpec) -> None:
        if spec.matched_by and spec.random_intercept:
            raise InputError(
                "Matched sets cannot be combined with a random intercept.",
                SuggestedFix("Use matched sets only", replace(spec, random_intercept=None)),
                SuggestedFix("Use the random intercept only", replace(spec, matched_by=None)),
            )
        if spec.offset:
            raise InputError(
                f"{self.title} cannot be combined with an offset.",
                SuggestedFix("Remove the offset", replace(spec, offset=None)),
            )
        if spec.sandwich_name:
            other_design = "sampling weights" if spec.sampling_weights else spec.sandwich_name
            model_based = replace(spec, robust=False, cluster=None, sampling_weights=None, survey_strata=None)
            raise InputError(
                f"{self.title} cannot be combined with {other_design}.",
                SuggestedFix("Use the model's own errors", model_based),
            )

    def create_fold_refitter(self, data: TrainingData, model: FittedModel) -> None:
        return None

    def describe_slope_target(self, outcome: Outcome, outcome_class: int) -> str:
        return f"{outcome.event_phrase} within the same {get_group_name(outcome)}"
