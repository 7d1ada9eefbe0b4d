"""Find the order of a column's levels from their numbers, their file, or a known rating scale."""

import re
from collections.abc import Mapping, Sequence

from logitgui.data.bands import rank_bands
from logitgui.data.parsing.spellings import sort_levels
from logitgui.data.table import Column, NumericColumn

_LEADING_CODE = re.compile(r"-?\d+(?:\.\d+)?(?=$| ?[-:.)=] [^\d ])")  # As in "2 - fair".
_WORD_JOINER = re.compile(r"_|(?<=[a-z])-(?=[a-z])")
_MAX_LEVEL_COUNT = 200

# Ranks are separated by "<", and synonyms of one rank by "|".
_SCALES = (
    "none < very low|lowest < low < medium|med|mid|middle|moderate|average|normal|intermediate < high"
    " < very high|highest",
    "none|absent < minimal < slight < mild < some < moderate < marked < severe"
    " < very severe < critical|extreme",
    "terrible < very poor|very bad < poor|bad < fair|average|ok|neutral < good < very good < excellent",
    "strongly disagree < disagree < somewhat disagree|slightly disagree"
    " < neutral|neither|undecided|neither agree nor disagree < somewhat agree|slightly agree < agree"
    " < strongly agree",
    "very dissatisfied|very unsatisfied < dissatisfied|unsatisfied < somewhat dissatisfied < neutral|neither"
    " < somewhat satisfied < satisfied < very satisfied",
    "very unlikely < unlikely < somewhat unlikely < neutral < somewhat likely < likely < very likely",
    "never < rarely|seldom < occasionally < sometimes < often|frequently < usually|very often < always",
    "much worse < worse < same|unchanged|no change < better|improved < much better|much improved",
    "tiny < very small|extra small|x small < small < medium|mid < large|big"
    " < very large|extra large|x large < huge",
    "xxs < xs < s < m < l < xl < xxl|2xl < xxxl|3xl",
    "never < yearly|annually < quarterly < monthly < fortnightly < weekly < daily < hourly",
    "not at all < slightly|a little < somewhat < moderately < quite a bit < very|very much|a lot < extremely",
    "underweight < normal|normal weight < overweight < obese",
    "january|jan < february|feb < march|mar < april|apr < may < june|jun < july|jul < august|aug"
    " < september|sep|sept < october|oct < november|nov < december|dec",
    "monday|mon < tuesday|tue|tues < wednesday|wed < thursday|thu|thur|thurs < friday|fri < saturday|sat"
    " < sunday|sun",
    "negative < neutral < positive",
    "i < ii < iii < iv < v < vi < vii < viii < ix < x",
)
_SCALE_RANKS = [
    {label: rank for rank, synonyms in enumerate(scale.split(" < ")) for label in synonyms.split("|")}
    for scale in _SCALES
]


def find_natural_order(column: Column, levels: Sequence[str]) -> list[str] | None:
    """Return `levels` from lowest to highest, or None if they have no evident order.

    `levels` is a subsequence of the levels of `column`.
    """
    # A reader sorts the levels that have no order of their own or from the file.
    if isinstance(column, NumericColumn) or list(column.levels) != sort_levels(list(column.levels)):
        return list(levels)
    return order_levels(levels)


def order_levels(levels: Sequence[str]) -> list[str] | None:
    """Return `levels` from lowest to highest if all are numbered, bands, or on one scale; otherwise None."""
    if len(levels) > _MAX_LEVEL_COUNT:
        return None
    labels = [" ".join(_WORD_JOINER.sub(" ", level.casefold()).split()) for level in levels]
    codes = {label: float(match[0]) for label in labels if (match := _LEADING_CODE.match(label))}
    is_ambiguous = len(labels) == 2 and max(map(len, labels)) == 1  # M and S may be married and single.
    rankings: list[Mapping[str, float]] = [codes, rank_bands(labels), *(() if is_ambiguous else _SCALE_RANKS)]
    for ranks in rankings:
        by_rank = {ranks[label]: level for label, level in zip(labels, levels, strict=True) if label in ranks}
        if len(by_rank) == len(levels):
            return [by_rank[rank] for rank in sorted(by_rank)]
    return None
