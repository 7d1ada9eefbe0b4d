"""A short notation for `ModelSpec.codings`."""

from logitgui.analysis.spec import ModelSpec
from logitgui.data.coding import CodingKind


def build_codings(categorical=(), log_transformed=(), references=()):
    """Return the codings for two lists of column names and a list of (column, reference level) pairs."""
    spec = ModelSpec()
    for kind, names in (CodingKind.LOGARITHM, log_transformed), (CodingKind.CATEGORICAL, categorical):
        for name in names:
            spec = spec.with_coding(name, kind=kind)
    for name, level in references:
        spec = spec.with_coding(name, reference=level)
    return spec.codings
