"""Term encoders, which turn one table column into design columns, and their registry."""

from logitgui.data.coding import CodingKind, ColumnCoding
from logitgui.data.table import Column, NumericColumn
from logitgui.data.terms.categorical import CategoricalEncoder
from logitgui.data.terms.encoder import TermEncoder
from logitgui.data.terms.numeric import LogarithmEncoder, NumericEncoder
from logitgui.data.terms.spline import SplineEncoder

# In the order of the predictor's menu.
TERM_KINDS: tuple[type[TermEncoder], ...] = (
    NumericEncoder,
    LogarithmEncoder,
    CategoricalEncoder,
    SplineEncoder,
)


def get_encoder_class(column: Column, coding: ColumnCoding) -> type[TermEncoder]:
    """Return the class that encodes `column`. A text column is categorical whatever `coding` says."""
    kind = coding.kind if isinstance(column, NumericColumn) else CodingKind.CATEGORICAL
    return next(encoder_class for encoder_class in TERM_KINDS if encoder_class.kind is kind)
