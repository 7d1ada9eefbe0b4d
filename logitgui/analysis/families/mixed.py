"""A logit model with a normally distributed intercept for each group."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from logitgui.analysis.capabilities import Capability
from logitgui.analysis.families import grouped
from logitgui.analysis.families.family import LINK_FORMULAS, FitCode
from logitgui.analysis.families.grouped import get_group_name
from logitgui.analysis.outcome import Outcome
from logitgui.analysis.spec import ModelSpec
from logitgui.core.formatting import format_count
from logitgui.core.messages import Notice
from logitgui.stats.model import FittedModel
from logitgui.stats.options import Link, Penalty
from logitgui.stats.solver.training_data import TrainingData
lazy from logitgui.stats.grouped.mixed import MixedFit, fit_mixed
lazy from logitgui.stats.grouped.mixed_likelihood import NODE_COUNT

_MIN_RELIABLE_GROUP_COUNT = 10

_R_FIT = """\
model <- lme4::glmer(
  y ~ Q + (1 | groups), family = binomial, weights = weights, nAGQ = node_count,
  control = lme4::glmerControl("bobyqa", tolPwrss = 1e-10)
)
estimates <- lme4::fixef(model)
transform <- rbind(c(1, -centre %*% transform), cbind(0, transform))
group_sd <- unname(lme4::getME(model, "theta"))
print(c(sd = group_sd, icc = group_sd^2 / (group_sd^2 + pi^2 / 3)))"""

_PYTHON_FIT = """\
# statsmodels has no maximum-likelihood fit of this model. This is lme4's adaptive Gauss-Hermite quadrature.
nodes, node_weights = np.polynomial.hermite_e.hermegauss(node_count)

def compute_deviance(parameters):
    z, sd = parameters[0] + Q @ parameters[1:-1], parameters[-1]

    def compute_log_posterior(b):
        terms = weights * scipy.special.log_expit((2 * y - 1) * (z + sd * b[groups]))
        return np.bincount(groups, terms) - b**2 / 2

    modes = np.zeros(groups.max() + 1)
    for _ in range(200):
        p = scipy.special.expit(z + sd * modes[groups])
        precisions = 1 + sd**2 * np.bincount(groups, weights * p * (1 - p))
        steps = (sd * np.bincount(groups, weights * (y - p)) - modes) / precisions
        if abs(steps).max() < 1e-11:
            break
        modes += steps / np.maximum(1, abs(sd * steps))
    terms = [compute_log_posterior(modes + node / np.sqrt(precisions)) + node**2 / 2 for node in nodes]
    integrals = scipy.special.logsumexp(terms, axis=0, b=node_weights[:, None])
    return -2 * (integrals - np.log(2 * np.pi * precisions) / 2).sum()

result = scipy.optimize.minimize(compute_deviance, np.r_[np.zeros(X.shape[1]), 1], jac="3-point")
estimates, group_sd, log_likelihood = result.x[:-1], abs(result.x[-1]), -result.fun / 2
covariance = np.linalg.inv(approx_hess(result.x, compute_deviance, 1e-3) / 2)[:-1, :-1]
transform = np.block([[1, -centre @ transform], [np.zeros((len(centre), 1)), transform]])
print(f"SD {group_sd:.4f}, ICC {group_sd**2 / (group_sd**2 + np.pi**2 / 3):.4f}")"""


class MixedFamily(grouped.GroupedFamily):
    name = "mixed"
    spec_field = "random_intercept"
    title = "A random intercept"
    capabilities = frozenset(
        {
            Capability.EVENT,
            Capability.INTERVALS,
            Capability.LIKELIHOOD_RATIO,
            Capability.GROUP_EFFECTS,
        }
    )
    unsupported_reasons: ClassVar[Mapping[Capability, str]] = {
        Capability.OTHER_LINKS: "A random intercept is fitted with the logit link only.",
        **dict.fromkeys(
            (Capability.FIRTH, Capability.PENALTY), "A random intercept is fitted by maximum likelihood only."
        ),
        **dict.fromkeys(
            (Capability.INFLUENCE, Capability.RESIDUALS),
            "This check assumes independent rows, and those that share a random intercept are not.",
        ),
    }

    def fit_model(
        self, data: TrainingData, spec: ModelSpec, penalty: Penalty | None, start: FittedModel | None
    ) -> FittedModel:
        return fit_mixed(data)

    def build_fit_notices(self, outcome: Outcome, model: FittedModel) -> list[Notice]:
        assert isinstance(model, MixedFit)
        name, notices = get_group_name(outcome), []
        if not model.sd:
            text = (
                f"The SD of the random intercept is estimated as 0: the groups of {name} differ no more than "
                "chance explains, so the coefficients are those of the ordinary model."
            )
            notices.append(Notice("variance-zero", text))
        if (group_count := len(model.effects.codes)) < _MIN_RELIABLE_GROUP_COUNT:
            text = (
                f"{name} has only {format_count(group_count, 'group')}, so their SD is imprecise and tends "
                "to be too small, as do the intervals of predictors that are constant within a group."
            )
            notices.append(Notice("few-groups", text))
        return notices

    def describe_probabilities(self, outcome: Outcome) -> str:
        return f"Probabilities are for a typical {get_group_name(outcome)}, whose random intercept is 0."

    def format_model_name(self, outcome: Outcome, link: Link) -> str:
        return f"Logit model of {outcome.event_phrase} with a random intercept for {get_group_name(outcome)}"

    def describe_method(self, outcome: Outcome, spec: ModelSpec, predictors: str) -> str:
        return (
            f"The probability of {outcome.event_phrase} was modelled by mixed-effects logistic regression on "
            f"{predictors}, with a normal random intercept for each {get_group_name(outcome)}; odds ratios "
            "are within a group."
        )

    def describe_fit(self, model: FittedModel) -> str:
        assert isinstance(model, MixedFit)
        return (
            f"The likelihood of the {format_count(len(model.effects.codes), 'group')} was integrated by "
            f"adaptive Gauss-Hermite quadrature with {NODE_COUNT} nodes. Predictions set the random "
            "intercept to 0 unless a fitted group is named."
        )

    def format_probability_formulas(self, outcome: Outcome, link: Link) -> list[str]:
        formula = LINK_FORMULAS[link].format(z="(z + u)")
        return [f"P({outcome.event_phrase}) = {formula}\n    where u is the group's intercept"]

    def build_excel_formulas(
        self, outcome: Outcome, link: Link, equations: Sequence[str], guard: str, cells: Sequence[str]
    ) -> dict[str, str]:
        formulas = super().build_excel_formulas(outcome, link, equations, guard, cells)
        return {
            f"{heading} for a typical {get_group_name(outcome)}": text for heading, text in formulas.items()
        }

    def build_r_fit(self, model: FittedModel) -> FitCode:
        fit = f"node_count <- {NODE_COUNT}\n{_R_FIT}"
        blocks = [grouped.R_ORTHOGONAL_COLUMNS, fit, grouped.R_COEFFICIENT_TABLE]
        return FitCode(blocks, "R, and its package lme4")

    def build_python_fit(self, model: FittedModel, level: float, *, is_weighted: bool) -> FitCode:
        fit = f"node_count = {NODE_COUNT}\n{_PYTHON_FIT}"
        return FitCode(
            [grouped.PYTHON_ORTHOGONAL_COLUMNS, fit, grouped.PYTHON_COEFFICIENT_TABLE],
            "pandas and statsmodels",
            "import scipy\nfrom statsmodels.tools.numdiff import approx_hess",
        )
