"""An analysis without its display labels, for outputs that programs read."""

from dataclasses import replace

from logitgui.analysis.analysis import Analysis
from logitgui.data.table import NO_LABELS, Table


def remove_labels(analysis: Analysis) -> Analysis:
    """Return the same fit with column names and levels in place of labels, as JSON and scripts name them."""
    columns = analysis.table.columns
    if not any(column.label or column.level_labels for column in columns):
        return analysis
    table = Table(tuple(column.with_labels_from(NO_LABELS) for column in columns))
    variables = tuple(replace(variable, labels=NO_LABELS) for variable in analysis.design.variables)
    offset = analysis.design.offset and replace(analysis.design.offset, labels=NO_LABELS)
    return replace(
        analysis,
        dataset=replace(analysis.dataset, table=table),
        design=replace(analysis.design, variables=variables, offset=offset),
        outcome=replace(analysis.outcome, labels=NO_LABELS),
    )
