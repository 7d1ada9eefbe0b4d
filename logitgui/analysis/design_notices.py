"""The notices and errors by which the data raise the question of study design."""

from dataclasses import replace

import numpy as np

from logitgui.analysis.cases import Cases
from logitgui.analysis.design_detection import (
    find_repeating_identifiers,
    find_survey_structure,
    find_survey_weights,
    has_matched_set_name,
    resembles_survey_weights,
)
from logitgui.analysis.spec import ModelSpec
from logitgui.analysis.study_design import read_group_codes
from logitgui.core.formatting import format_count, format_list, quote_name
from logitgui.core.messages import InputError, Notice, SuggestedFix
from logitgui.data.table import NumericColumn, Table

_MIN_RELIABLE_CLUSTER_COUNT = 30


def _suggest_survey(table: Table, spec: ModelSpec, name: str) -> SuggestedFix:
    for other in find_survey_weights(table):  # Alternative weights are no predictors either.
        spec = spec.without_predictor(other)
    survey = replace(spec.with_role("sampling_weights", name), weights=None, weights_are_counts=False)
    return SuggestedFix("Use as sampling weights", survey)


def _suggest_counts(spec: ModelSpec) -> SuggestedFix:
    return SuggestedFix("Keep as counts", replace(spec, weights_are_counts=True))


def require_whole_frequencies(table: Table, spec: ModelSpec, cases: Cases) -> None:
    """Raise InputError if the frequency weights of `cases` are fractional and not confirmed as counts."""
    if spec.weights is None or spec.weights_are_counts:
        return
    column = table[spec.weights]
    if isinstance(column, NumericColumn) and (column.values[cases.rows] % 1).any():
        raise InputError(
            f"The weights in {quote_name(spec.weights)} are not whole numbers, so they do not count cases. "
            "Taken as counts, a survey's weights give wrong intervals and p-values.",
            _suggest_survey(table, spec, spec.weights),
            _suggest_counts(spec),
        )


def build_study_design_notices(table: Table, spec: ModelSpec, cases: Cases) -> list[Notice]:
    """Return offers of a design that the data suggest, and cautions about the design in use."""
    builders = _offer_sampling_weights, _offer_survey_structure, _offer_grouping, _warn_of_few_clusters
    return [notice for build_notice in builders if (notice := build_notice(table, spec, cases))]


def _offer_sampling_weights(table: Table, spec: ModelSpec, cases: Cases) -> Notice | None:
    if spec.sampling_weights or spec.weights_are_counts:
        return None
    if spec.weights:
        if not resembles_survey_weights(table, spec.weights, spec.predictors or ()):
            return None
        text = (
            f"{table.get_display_name(spec.weights)} is taken as a count, so "
            f"{format_count(cases.row_count, 'row')} stand for "
            f"{format_count(cases.case_count, 'independent case')}. If it is a survey's weight, the "
            "intervals are far too narrow."
        )
        fixes = _suggest_survey(table, spec, spec.weights), _suggest_counts(spec)
        return Notice("survey-weights", text, fixes)
    if not (names := [name for name in find_survey_weights(table) if name not in spec.roles]):
        return None
    label = table.get_display_name(names[0])
    text = f"{label} looks like a survey's sampling weight, but the rows are not weighted by it."
    return Notice("survey-weights", text, (_suggest_survey(table, spec, names[0]),))


def _offer_survey_structure(table: Table, spec: ModelSpec, cases: Cases) -> Notice | None:
    survey_columns = find_survey_structure(table) if spec.sampling_weights else {}
    unused = {
        field: name
        for field, name in survey_columns.items()
        if not getattr(spec, field) and name not in spec.roles
    }
    if not unused:
        return None
    for field, name in unused.items():
        spec = spec.with_role(field, name)
    parts = [
        f"{table.get_display_name(name)} as its {'strata' if field == 'survey_strata' else 'units'}"
        for field, name in unused.items()
    ]
    text = f"The survey seems to have {format_list(parts)}, which the standard errors ignore."
    return Notice("survey-structure", text, (SuggestedFix("Use in the design", spec),))


def _offer_grouping(table: Table, spec: ModelSpec, cases: Cases) -> Notice | None:
    if spec.group_column:
        return None
    if not (names := find_repeating_identifiers(table)):
        return None
    reserved = {*spec.roles, *(find_survey_structure(table).values() if spec.sampling_weights else ())}
    for name in names:
        codes = read_group_codes(table[name])[cases.rows[np.diff(cases.rows, prepend=-1) > 0]]
        sizes = np.bincount(codes[codes >= 0])
        if name not in reserved and sizes.max(initial=0) > 1:
            text = (
                f"{table.get_display_name(name)} looks like an ID that repeats: "
                f"{format_count(int((sizes > 0).sum()), 'value')} in "
                f"{format_count(int(sizes.sum()), 'row')}. These results assume independent rows."
            )
            fixes = [SuggestedFix("Same subject or site", spec.with_role("cluster", name))]
            if cases.y.max() == 1 and not (spec.sandwich_name or spec.is_ordinal):
                matched = SuggestedFix("Matched sets", spec.with_role("matched_by", name))
                fixes.insert(0 if has_matched_set_name(name) else 1, matched)
            return Notice("repeating-id", text, tuple(fixes))
    return None


def _warn_of_few_clusters(table: Table, spec: ModelSpec, cases: Cases) -> Notice | None:
    if not spec.sandwich_name or spec.method.is_penalized:
        return None
    count = cases.case_count if cases.groups is None else int(np.count_nonzero(np.bincount(cases.groups)))
    if count >= _MIN_RELIABLE_CLUSTER_COUNT:
        return None
    label = spec.cluster and table.get_display_name(spec.cluster)
    units = f"{count} clusters in {label}" if label else format_count(count, "row")
    text = (
        f"There are only {units}. With fewer than about {_MIN_RELIABLE_CLUSTER_COUNT}, "
        f"{spec.sandwich_name} tend to be too small."
    )
    return Notice("few-clusters", text)
