"""The model families. Each one encodes its outcome, fits its model, and supplies its own text and scripts."""

from logitgui.analysis.cases import Cases, read_frequencies
from logitgui.analysis.families.binary import BinaryFamily
from logitgui.analysis.families.conditional import ConditionalFamily
from logitgui.analysis.families.family import Family
from logitgui.analysis.families.mixed import MixedFamily
from logitgui.analysis.families.multinomial import MultinomialFamily
from logitgui.analysis.families.ordinal import OrdinalFamily
from logitgui.analysis.outcome import Outcome, require_every_class
from logitgui.analysis.spec import ModelSpec
from logitgui.analysis.study_design import apply_study_design
from logitgui.core.arrays import Ints
from logitgui.data.table import Table

# The first that applies is used.
FAMILIES: tuple[Family, ...] = (
    ConditionalFamily(),
    MixedFamily(),
    OrdinalFamily(),
    BinaryFamily(),
    MultinomialFamily(),
)


def encode_outcome(table: Table, spec: ModelSpec, rows: Ints) -> tuple[Outcome, Cases]:
    """Select the family and encode the outcome at `rows`. Raise InputError if a class has no case."""
    weights = None if spec.weights is None else read_frequencies(table, spec.weights, "weights", rows)
    encodings = (family.encode_outcome(table, spec, rows, weights) for family in FAMILIES)
    outcome, cases = next(filter(None, encodings))
    outcome = outcome.with_labels(table[outcome.name])
    require_every_class(outcome, cases, "rows used")
    return outcome, apply_study_design(table, spec, cases)
