"""Predicted probability along one predictor, for each group of a second, with the rest at their averages."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
lazy from scipy.optimize import brentq

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.design_index import DesignColumnIndex
from logitgui.analysis.empty_cells import find_empty_cells
from logitgui.analysis.estimability import find_nestings
from logitgui.analysis.groups import get_case_values, group_cases
from logitgui.analysis.what_if import compute_column_means
from logitgui.core.arrays import Bools, Floats, Ints
from logitgui.core.progress import iterate_with_progress
from logitgui.data.terms.encoder import TermEncoder, Values
from logitgui.data.terms.numeric import NumericEncoder
from logitgui.stats.metrics.bins import assign_equal_bins

MAX_CURVES = 8

_MAX_LEVELS = 30
_SPLIT_BIN_COUNT = 3
_GRID_SIZE = 121
_TABULATED_VALUE_COUNT, _MAX_TABULATED_INTEGERS = 5, 8
_MIN_BINS, _MAX_BINS, _CASES_PER_BIN = 4, 10, 15
_PROBABILITY_BOUNDS = 1e-300, 1 - 2e-16  # Only rounding makes a probability 0 or 1.
_MAX_EXTRAPOLATION = 0.1  # Distance beyond the data, in ranges, searched for a linear predictor's 50% point.

type _CurveFunction = Callable[[Floats], Floats]  # Maps range fractions to the probability and its limits.


@dataclass(frozen=True)
class MedianEffectiveLevel:
    """A value of the predictor at which the probability is 50%, with its delta-method interval."""

    value: float
    low: float
    high: float
    is_extrapolated: bool


@dataclass(frozen=True, eq=False)
class EffectCurve:
    outcome_class: int
    group: str  # Empty without a split.
    estimates: Floats  # The probability and its limits at each value; NaN in an empty cell of an interaction.
    tabulated: Floats  # `estimates` at `EffectCurves.tabulated`.
    observed_x: Floats  # Bin means, or indices into the values.
    observed: Floats
    median_effective_levels: tuple[MedianEffectiveLevel, ...] = ()

    @property
    def probability(self) -> Floats:
        return np.asarray(self.estimates[0])


@dataclass(frozen=True, eq=False)
class EffectCurves:
    variable: TermEncoder
    split: TermEncoder | None
    values: Values
    tabulated: Values  # A few values (integers for integer data) if continuous, else `values`.
    names: tuple[str, ...]  # Of the values, unless the predictor is continuous.
    curves: tuple[EffectCurve, ...]
    omitted_level_count: int  # Levels of the two predictors that are too many to draw.

    @property
    def has_several_classes(self) -> bool:
        return self.curves[0].outcome_class != self.curves[-1].outcome_class


def _find_followers(analysis: Analysis, fixed_variables: tuple[int, ...]) -> dict[int, tuple[int, Floats]]:
    """Map each variable that nesting ties to a fixed categorical one, and so cannot be held at its mean, to
    that variable and to its own mean columns at each level, with shape (columns, levels).
    """
    nestings, variables, followers = find_nestings(analysis), analysis.design.variables, {}
    for leader in (index for index in fixed_variables if nestings and variables[index].levels):
        inners = {item.inner for item in nestings if leader in (item.inner, item.outer)}
        codes, weights = get_case_values(analysis, leader).astype(np.intp), analysis.cases.weights
        for index in (inners | {item.outer for item in nestings if item.inner in inners}) - {
            *fixed_variables
        }:
            columns = variables[index].encode_values(get_case_values(analysis, index))
            sums = [np.bincount(codes, column if weights is None else column * weights) for column in columns]
            followers[index] = leader, np.array(sums) / np.bincount(codes, weights)
    return followers


class MeanDesignRows:
    """The mean design row with some variables fixed at specified values, as in R's effects package."""

    def __init__(self, analysis: Analysis, *fixed_variables: int) -> None:
        column_index, means = DesignColumnIndex(analysis.design), np.r_[1, compute_column_means(analysis)]
        self._variables = analysis.design.variables
        self._followers = _find_followers(analysis, fixed_variables)
        fixed_variables = (*fixed_variables, *self._followers)
        self._base_row = means[
            [column_index.get_column_without(column, *fixed_variables) for column in range(len(means))]
        ]
        # One entry for each factor of each column, so a power repeats its column.
        self._factors = [
            (column, component)
            for column, components in enumerate(column_index.components)
            for component in components
            if component.variable in fixed_variables
        ]

    def build_rows(self, fixed_values: Mapping[int, Values]) -> Floats:
        """Return one design row per value in `fixed_values`, which is keyed by variable index."""
        rows = np.tile(self._base_row, (max(map(len, fixed_values.values())), 1))
        encoded = {
            index: self._variables[index].encode_values(values) for index, values in fixed_values.items()
        }
        for follower, (leader, means) in self._followers.items():
            encoded[follower] = means[:, np.asarray(fixed_values[leader], dtype=np.intp)]
        for column, component in self._factors:
            rows[:, column] *= encoded[component.variable][component.index]
        return rows[:, 1:]


def interpolate_range(variable: NumericEncoder, fractions: Floats) -> Floats:
    """Map `fractions` from the minimum (0) to the maximum (1) of `variable`, linearly on the model scale."""
    low, high = variable.to_model_scale(np.array([variable.summary.low, variable.summary.high]))
    return variable.to_data_scale(low + fractions * (high - low))


@dataclass(frozen=True, eq=False)
class _SplitGroup:
    """One group of the split, or all the cases."""

    name: str
    members: Bools
    fixed_values: dict[int, Values]
    empty_groups: Ints  # The predictor's groups that are an empty cell with this one.


def compute_effect_curves(
    analysis: Analysis, index: int, split: int | None, classes: list[int]
) -> EffectCurves:
    """Compute a curve along predictor `index` for each of `classes` and each group of predictor `split`."""
    variables = analysis.design.variables
    split_groups, omitted_level_count = (
        [_SplitGroup("", np.ones(len(analysis.cases.y), bool), {}, np.arange(0))],
        0,
    )
    if split is not None:
        groups, empty_pairs = (
            group_cases(analysis, split, _SPLIT_BIN_COUNT),
            find_empty_cells(analysis.build_matrix(), index, split),
        )
        split_groups = [
            _SplitGroup(
                groups.names[group_index],
                groups.codes == group_index,
                {split: groups.values[[group_index]]},
                empty_pairs[empty_pairs[:, 1] == group_index, 0],
            )
            for group_index in groups.select_largest(MAX_CURVES)
        ]
        omitted_level_count = len(groups.names) - len(split_groups)
    rows, numeric = (
        MeanDesignRows(analysis, index, *split_groups[0].fixed_values),
        variables[index].continuous,
    )
    builder = (
        _ContinuousCurveBuilder(analysis, index, rows, numeric)
        if numeric
        else _DiscreteCurveBuilder(analysis, index, rows)
    )
    curves = tuple(
        builder.build_curve(outcome_class, group)
        for group in iterate_with_progress(split_groups)
        for outcome_class in classes
    )
    split_variable = None if split is None else variables[split]
    omitted_level_count += builder.omitted_level_count
    return EffectCurves(
        variables[index],
        split_variable,
        builder.values,
        builder.tabulated,
        builder.names,
        curves,
        omitted_level_count,
    )


class _CurveBuilder:
    values: Values
    tabulated: Values
    names: tuple[str, ...] = ()
    omitted_level_count = 0

    def __init__(self, analysis: Analysis, index: int, rows: MeanDesignRows) -> None:
        self.analysis, self._index, self._rows = analysis, index, rows
        cases = analysis.cases
        self.weights = np.ones(len(cases.y)) if cases.weights is None else cases.weights

    def compute_estimates(self, outcome_class: int, group: _SplitGroup, values: Values) -> Floats:
        rows = self._rows.build_rows({**group.fixed_values, self._index: values})
        estimates = np.array(self.analysis.fit.predict_interval(rows, self.analysis.spec.level)).clip(
            *_PROBABILITY_BOUNDS
        )
        return estimates[..., outcome_class]


class _DiscreteCurveBuilder(_CurveBuilder):
    def __init__(self, analysis: Analysis, index: int, rows: MeanDesignRows) -> None:
        super().__init__(analysis, index, rows)
        groups = group_cases(analysis, index)
        self._codes, self._visible_groups = groups.codes, groups.select_largest(_MAX_LEVELS)
        self.values, self.names = (
            groups.values[self._visible_groups],
            tuple(groups.names[group_index] for group_index in self._visible_groups),
        )
        self.tabulated, self.omitted_level_count = self.values, len(groups.names) - len(self._visible_groups)

    def build_curve(self, outcome_class: int, group: _SplitGroup) -> EffectCurve:
        estimates = self.compute_estimates(outcome_class, group, self.values)
        estimates[:, np.isin(self._visible_groups, group.empty_groups)] = np.nan
        weights, is_event = self.weights * group.members, self.analysis.cases.y == outcome_class
        sizes, events = (
            np.bincount(self._codes, bin_weights)[self._visible_groups]
            for bin_weights in (weights, weights * is_event)
        )
        nonempty = np.flatnonzero(sizes)
        return EffectCurve(
            outcome_class,
            group.name,
            estimates,
            estimates,
            nonempty.astype(float),
            events[nonempty] / sizes[nonempty],
        )


class _ContinuousCurveBuilder(_CurveBuilder):
    def __init__(
        self, analysis: Analysis, index: int, rows: MeanDesignRows, variable: NumericEncoder
    ) -> None:
        super().__init__(analysis, index, rows)
        self._variable, self._observed_values = (
            variable,
            np.asarray(get_case_values(analysis, index), dtype=float),
        )
        self.values = interpolate_range(variable, np.linspace(0, 1, _GRID_SIZE))
        self.tabulated = _select_tabulated_values(variable, self._observed_values)

    def build_curve(self, outcome_class: int, group: _SplitGroup) -> EffectCurve:
        def evaluate_curve(fractions: Floats) -> Floats:
            return self.compute_estimates(outcome_class, group, interpolate_range(self._variable, fractions))

        values, weights = self._observed_values[group.members], self.weights[group.members]
        is_event = self.analysis.cases.y[group.members] == outcome_class
        bins = assign_equal_bins(
            values, weights, int(np.clip(weights.sum() // _CASES_PER_BIN, _MIN_BINS, _MAX_BINS))
        )
        sizes, sums, events = (np.bincount(bins, weights * quantity) for quantity in (1, values, is_event))
        crossings = _find_crossings(evaluate_curve, 0, 1)
        if not crossings and self.analysis.spec.degree == 1:
            crossings = sorted(
                _find_crossings(evaluate_curve, -_MAX_EXTRAPOLATION, 1 + _MAX_EXTRAPOLATION),
                key=lambda x: abs(x - 0.5),
            )[:1]
        median_effective_levels = tuple(
            self._estimate_median_effective_level(evaluate_curve, x) for x in crossings
        )
        estimates, tabulated = (
            self.compute_estimates(outcome_class, group, x) for x in (self.values, self.tabulated)
        )
        return EffectCurve(
            outcome_class,
            group.name,
            estimates,
            tabulated,
            sums / sizes,
            events / sizes,
            median_effective_levels,
        )

    def _estimate_median_effective_level(
        self, evaluate_curve: _CurveFunction, crossing: float
    ) -> MedianEffectiveLevel:
        """Compute the interval as the margin of z at `crossing` divided by its slope, as in R's dose.p."""
        z = self.analysis.fit.response.limit_link_function.compute_linear_predictor
        steps = np.logspace(-5, -14, 10)
        # An outlier can compress the curve's transition into a tiny fraction of the range.
        step = float(steps[np.argmax(np.abs(evaluate_curve(crossing + steps)[0] - 0.5) < 1e-3)])
        (before, middle, after), (_, low, _), _ = evaluate_curve(
            np.array([crossing - step, crossing, crossing + step])
        ).tolist()
        slope = abs(z(after) - z(before)) / (2 * step)
        margin = (z(middle) - z(low)) / slope if slope and not math.isnan(low) else math.nan
        value, lower, upper = interpolate_range(
            self._variable, np.array([crossing, crossing - margin, crossing + margin])
        ).tolist()
        return MedianEffectiveLevel(value, lower, upper, is_extrapolated=not 0 <= crossing <= 1)


def _select_tabulated_values(variable: NumericEncoder, observed_values: Floats) -> Floats:
    values, summary = interpolate_range(variable, np.linspace(0, 1, _TABULATED_VALUE_COUNT)), variable.summary
    if (observed_values != observed_values.round()).any():
        return values
    is_short = summary.high - summary.low < _MAX_TABULATED_INTEGERS
    return np.unique(
        (np.linspace(summary.low, summary.high, _MAX_TABULATED_INTEGERS) if is_short else values).round()
    )


def _find_crossings(evaluate_curve: _CurveFunction, start: float, end: float) -> list[float]:
    """Return the fractions of the predictor's range at which the probability crosses 50%."""

    def compute_excess(fraction: float) -> float:
        return float(evaluate_curve(np.array([fraction]))[0, 0]) - 0.5

    grid = np.linspace(start, end, _GRID_SIZE)
    # A crossing that falls on the grid is bracketed by its neighbours, whichever way it rounds.
    signs = np.sign((evaluate_curve(grid)[0] - 0.5).round(12))
    nonzero = np.flatnonzero(signs).tolist()
    return [
        brentq(compute_excess, grid[left], grid[right], xtol=1e-16)
        for left, right in pairwise(nonzero)
        if signs[left] != signs[right]
    ]
