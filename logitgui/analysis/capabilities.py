"""What a model can do. Consumers ask for a capability, not for a family, a method or a class count."""

from enum import StrEnum


class Capability(StrEnum):
    """Each value completes the sentence "The multinomial model does not support ..."."""

    EVENT = "an event with a threshold"
    PROBABILITIES = "predicted probabilities"
    GROUP_EFFECTS = "an intercept for each group"
    CLASS_ORDER = "ordered classes"
    INTERVALS = "intervals and p-values"
    LIKELIHOOD_RATIO = "likelihood-ratio tests"
    RESIDUALS = "tests of the rows' residuals"
    INFLUENCE = "leverage and Cook's distance"
    OTHER_LINKS = "links other than logit"
    FIRTH = "Firth's method"
    OFFSET = "an offset"
    PENALTY = "penalties"


# Every family has these, unless it gives a reason in `unsupported_reasons`.
DEFAULT_CAPABILITIES = frozenset({Capability.PROBABILITIES, Capability.RESIDUALS})

POOLED_REASONS = dict.fromkeys(
    (Capability.RESIDUALS, Capability.INFLUENCE),
    "With multiple imputation, a row has no single residual. To check the complete rows, set Missing values "
    "to leave rows out.",
)

PENALIZED_REASONS = dict.fromkeys(
    (Capability.INTERVALS, Capability.LIKELIHOOD_RATIO),
    "A penalty biases the estimates on purpose, so they have no ordinary intervals or p-values.",
)
