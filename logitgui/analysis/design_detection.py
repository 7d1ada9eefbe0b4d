"""Detect columns that suggest a study design: repeating subject IDs, and survey weights."""

import re
from functools import lru_cache

import numpy as np

from logitgui.analysis.study_design import read_group_codes
from logitgui.data.table import CategoricalColumn, Column, NumericColumn, Table

_ID_SUFFIX = r"( ?(id|no|nr|num|number|code))"
_SUBJECTS = "subject|subj|patient|participant|respondent|person|individual|animal|mouse|rat|cluster|psu"
# These also name counts and ordinary categories, so they need more distinct values.
_GROUPS = (
    "site|cent(er|re)|clinic|hospital|practice|school|village|herd|farm|family|household|hh|litter|nest"
    "|child|mother|student|pupil|teacher|doctor|physician|customer|client|user|player|firm|case"
)
_SETS = "(matched |match )?(set|pair|stratum|strata)|match(ed)?( group)?"
_SUBJECT_NAME = re.compile(rf"[ps]?id|u?subjid|({_SUBJECTS}){_ID_SUFFIX}?|({_GROUPS}|{_SETS}){_ID_SUFFIX}")
_GROUP_NAME = re.compile(rf"{_GROUPS}|{_SETS}|.* id|id .*")
_SET_NAME = re.compile(rf"({_SETS}){_ID_SUFFIX}?")
_SERIAL_CODE = re.compile(r"(\D+)\d+")
_MIN_SUBJECT_COUNT, _MIN_GROUP_COUNT = 8, 21
_MAX_DISTINCT_FRACTION = 0.9

_SURVEY_WEIGHT_NAME = re.compile(
    r"p ?(w|wt|wgt|weight)|(sampl(e|ing)|survey|svy|final|design|person|per|hh|llcp|post ?strat\w*) ?"
    r"(wt|wgt|wght|weights?)|wt(mec|int|fa|ss|saf)\w*|[ad]n?weight|dweight|pspwght|fnlwgt"
)
_WEIGHT_NAME = re.compile(r"(.* )?(w|wts?|wgt|wght|weights?)( .*|\d+)?")
_MEASUREMENT_NAME = re.compile(r"\b(kg|g|grams?|lbs?|oz|birth|body|net|gross|curb)\b")
_COUNT_NAME = re.compile(r"\b(n|freq\w*|counts?|number|cases|total)\b")
_STRATA_NAME = re.compile(r"strat(a|um)( id)?|sdmvstra|ststr")
_UNIT_NAME = re.compile(r"psu( id)?|sdmvpsu|cluster( id)?")


def _normalize_name(name: str) -> str:
    """Return `name` as lower-case words separated by spaces."""
    return re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).strip().lower()


@lru_cache(maxsize=1)
def find_repeating_identifiers(table: Table) -> dict[str, int]:
    """Map each column that looks like a subject's, a site's or a matched set's ID to its number of groups."""
    return {column.name: count for column in table.columns if (count := _count_identified_groups(column))}


def _count_identified_groups(column: Column) -> int:
    name = _normalize_name(column.name)
    is_subject, is_named = _SUBJECT_NAME.fullmatch(name), _GROUP_NAME.fullmatch(name)
    if isinstance(column, CategoricalColumn):
        matches = [_SERIAL_CODE.fullmatch(level) for level in column.levels[:100]]
        if len({match and match[1] for match in matches}) == 1 and matches[0]:  # Such as X01, X02.
            is_named = is_named or matches[0]
        elif not name.endswith("id"):  # Words, such as school subjects.
            is_subject, is_named = None, is_named or is_subject
        if not (is_subject or is_named):
            return 0
    elif not (is_subject or is_named) or column.is_date or (column.values % 1 > 0).any():
        return 0
    codes = read_group_codes(column)
    codes = codes[codes >= 0]
    group_count = int(np.count_nonzero(np.bincount(codes)))
    minimum = _MIN_SUBJECT_COUNT if is_subject else _MIN_GROUP_COUNT
    return group_count if minimum <= group_count <= _MAX_DISTINCT_FRACTION * len(codes) else 0


def has_matched_set_name(name: str) -> bool:
    return bool(_SET_NAME.fullmatch(_normalize_name(name)))


def find_survey_weights(table: Table) -> list[str]:
    """Return the columns whose name and values suggest sampling weights rather than a measurement."""
    return [column.name for column in table.columns if _is_survey_weight(column)]


def _is_survey_weight(column: Column) -> bool:
    name = _normalize_name(column.name)
    is_explicit = _SURVEY_WEIGHT_NAME.fullmatch(name)
    if not (is_explicit or _WEIGHT_NAME.fullmatch(name)) or _MEASUREMENT_NAME.search(name):
        return False
    if not isinstance(column, NumericColumn) or not len(values := column.values[~column.missing]):
        return False
    if values.min() < 0 or values.min() == values.max():
        return False
    is_normalized = abs(values.mean() - 1) < 0.02 or abs(values.sum() - 1) < 0.02
    # Body weights, even in grams, vary less than sampling weights do.
    return bool(is_explicit or is_normalized or (values.mean() > 300 and values.std() > values.mean() / 3))


def resembles_survey_weights(table: Table, name: str, predictors: tuple[str, ...]) -> bool:
    """Return whether the whole-number weights in column `name` are unlikely to be frequencies.

    A frequency table has few distinct values in each predictor; a survey has one row for each respondent.
    """
    column = table[name]
    if _is_survey_weight(column):
        return True
    if not isinstance(column, NumericColumn) or _COUNT_NAME.search(_normalize_name(name)):
        return False
    if np.nanmedian(column.values) < 20 or table.row_count < 50:
        return False
    return bool(_WEIGHT_NAME.fullmatch(_normalize_name(name))) or any(
        len(np.unique(values := other.values[:200])) > len(values) / 2
        for other in map(table.__getitem__, predictors)
        if isinstance(other, NumericColumn)
    )


def find_survey_structure(table: Table) -> dict[str, str]:
    """Map the `ModelSpec` fields for strata and sampling units to the columns that are named like them."""
    patterns = {"survey_strata": _STRATA_NAME, "cluster": _UNIT_NAME}
    return {
        field: name
        for field, pattern in patterns.items()
        for name in table.names
        if pattern.fullmatch(_normalize_name(name))
    }
