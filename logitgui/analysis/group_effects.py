"""Match the groups of a random intercept with the labels of their column."""

import numpy as np

from logitgui.analysis.analysis import Analysis, cache_per_analysis
from logitgui.core.arrays import Ints
from logitgui.core.invariants import require_not_none
from logitgui.data.level_matching import match_levels
from logitgui.data.table import Table
from logitgui.data.terms.categorical import CategoricalEncoder
from logitgui.stats.grouped.mixed import MixedFit

NEW_GROUP = "(new group)"
_MAX_SELECTABLE_GROUPS = 5000


def get_mixed_fit(analysis: Analysis) -> MixedFit:
    """Return the fit of an analysis that has `Capability.GROUP_EFFECTS`."""
    assert isinstance(analysis.fit, MixedFit)
    return analysis.fit


def get_group_column(analysis: Analysis) -> str:
    return require_not_none(analysis.spec.group_column)


def get_group_label(analysis: Analysis) -> str:
    """Return the display name of the grouping column."""
    return analysis.table.get_display_name(get_group_column(analysis))


@cache_per_analysis
def index_group_labels(analysis: Analysis) -> dict[str, int]:
    """Map the label of each fitted group, in level order, to its index in the fit's `effects`."""
    column, cases = analysis.table[get_group_column(analysis)].categorical, analysis.cases
    level_codes, first_cases = np.unique(column.codes[cases.rows], return_index=True)
    groups = require_not_none(cases.groups)[first_cases]
    indices = np.searchsorted(get_mixed_fit(analysis).effects.codes, groups)
    return dict(zip((column.levels[code] for code in level_codes.tolist()), indices.tolist(), strict=True))


def find_group_indices(analysis: Analysis, table: Table) -> Ints:
    """Return each row's index in the fit's `effects`, or -1 if its group is new or not given."""
    name, index_by_label = get_group_column(analysis), index_group_labels(analysis)
    if name not in table:
        return np.full(table.row_count, -1)
    labels = match_levels(table[name], analysis.table[name])
    return np.array([*(index_by_label.get(level, -1) for level in labels.levels), -1])[labels.codes]


@cache_per_analysis
def build_group_variable(analysis: Analysis) -> CategoricalEncoder:
    """Return the grouping column as a variable of the what-if case. Its typical value is `NEW_GROUP`."""
    levels = tuple(dict.fromkeys([NEW_GROUP, *index_group_labels(analysis)]))[: _MAX_SELECTABLE_GROUPS + 1]
    column = analysis.table[get_group_column(analysis)]
    return CategoricalEncoder(
        column.name, np.ones(len(levels)), levels=levels, labels=column.extract_labels()
    )
