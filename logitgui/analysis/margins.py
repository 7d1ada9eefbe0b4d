"""Each predictor's average marginal effect, through every term that it is part of."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count, groupby
from operator import attrgetter

import numpy as np

from logitgui.analysis.analysis import Analysis, cache_per_analysis
from logitgui.analysis.contrasts import find_confounded_components
from logitgui.analysis.design_index import DesignColumnIndex
from logitgui.analysis.empty_cells import find_empty_cells
from logitgui.core.arrays import Floats
from logitgui.data.design import ColumnComponent, DesignMatrix
from logitgui.data.terms.encoder import TermEncoder
from logitgui.data.terms.numeric import NumericEncoder
from logitgui.stats.inference.intervals import compute_chi_square_test
from logitgui.stats.inference.margins import (
    ColumnChange,
    ContrastChange,
    SlopeChange,
    compute_marginal_effect_arrays,
    compute_probability_change,
)

_STEPS_PER_RANGE = 3
_MAX_SLOPE_EFFECT = 0.5  # Beyond this change in probability, the tangent is far from the curve.

type _EffectKey = tuple[int, int | None]  # A predictor, and its group unless it is continuous.


@dataclass(frozen=True)
class MarginalEffect:
    """A change in the probability of `outcome_class`. NaN stands for what a penalised fit does not have.

    It is against the reference level, from the lower of two values to the higher, or for a rise of `step`.
    """

    variable: TermEncoder
    level: int | None
    outcome_class: int
    estimate: float
    std_error: float
    p_value: float
    low: float
    high: float
    step: float = 1  # On the model scale.
    is_slope: bool = False  # The average slope times `step`, and not the average change over it.


@dataclass(frozen=True)
class MarginalEffects:
    effects: tuple[MarginalEffect, ...]
    inestimable: tuple[tuple[TermEncoder, int | None], ...]  # They need a redundant term or an empty cell.


@cache_per_analysis
def compute_average_effects(analysis: Analysis) -> MarginalEffects:
    design, model = analysis.design, analysis.fit
    matrix = analysis.build_matrix()
    changes = _plan_changes(matrix)
    result = compute_marginal_effect_arrays(matrix, analysis.cases.weights, model, list(changes))
    keys = [key for change_keys in changes.values() for key in change_keys]
    inestimable = _find_inestimable_effects(analysis, keys)
    effects: list[MarginalEffect] = []
    for (index, level), estimates, errors in sorted(
        zip(keys, result.effect.tolist(), result.std_error.tolist(), strict=True)
    ):
        numeric = design.variables[index].continuous
        if (index, level) in inestimable:
            continue
        if numeric and numeric.log_transformed:
            effects += _compute_step_effects(analysis, index, compute_fitting_log_step(numeric))
        else:
            effects += _build_effects(analysis, index, level, estimates, errors)
    return MarginalEffects(
        tuple(effects),
        tuple((design.variables[variable_index], level) for variable_index, level in inestimable),
    )


def _build_effects(
    analysis: Analysis, index: int, level: int | None, estimates: list[float], errors: list[float]
) -> list[MarginalEffect]:
    """Return one effect per reported class. It is a slope per unit if `level` is None."""
    model = analysis.fit
    z = model.compute_critical_value(analysis.spec.level)
    return [
        MarginalEffect(
            analysis.design.variables[index],
            level,
            outcome_class,
            estimate,
            error,
            compute_chi_square_test(
                (estimate / error) ** 2 if error else math.nan, 1, model.residual_df
            ).p_value,
            estimate - z * error,
            estimate + z * error,
            is_slope=level is None,
        )
        for outcome_class, estimate, error in zip(
            model.response.reported_classes, estimates, errors, strict=True
        )
    ]


def compute_fitting_log_step(variable: NumericEncoder) -> float:
    """Return the log of the largest round ratio up to 2 that fits three times into the data's range."""
    limit = math.log(variable.summary.high / variable.summary.low) / _STEPS_PER_RANGE
    ratios = (1 + factor / 10**exponent for exponent in count(1) for factor in (10, 5, 2))
    return next(step for step in map(math.log, ratios) if step <= limit)


@cache_per_analysis
def _compute_step_effects(analysis: Analysis, index: int, step: float) -> list[MarginalEffect]:
    """Return the average change in probability when variable `index` rises by `step` on the model scale."""
    matrix, variable = analysis.build_matrix(), analysis.design.variables[index].continuous
    assert variable is not None
    values = list(matrix.values)
    values[index] = values[index] * math.exp(step) if variable.log_transformed else values[index] + step
    result = compute_probability_change(
        matrix, replace(matrix, values=values), analysis.cases.weights, analysis.fit
    )
    effects = _build_effects(analysis, index, None, result.effect[0].tolist(), result.std_error[0].tolist())
    return [
        replace(effect, step=step, is_slope=False, low=max(effect.low, -1), high=min(effect.high, 1))
        for effect in effects
    ]


def compute_stepped_effects(
    analysis: Analysis, get_step: Callable[[NumericEncoder], float | None]
) -> list[MarginalEffect]:
    """Return the average effects for the step, on the model scale, from `get_step`; None keeps the step.

    A slope is multiplied by its step only while the product is small; otherwise the real change is averaged.
    """
    stepped: list[MarginalEffect] = []
    for variable, group in groupby(compute_average_effects(analysis).effects, attrgetter("variable")):
        effects, numeric = list(group), variable.continuous
        if numeric is None or (step := get_step(numeric)) is None:
            stepped += effects
        elif all(effect.is_slope and step * _get_extent(effect) <= _MAX_SLOPE_EFFECT for effect in effects):
            stepped += [
                replace(
                    effect,
                    step=step,
                    estimate=step * effect.estimate,
                    std_error=step * effect.std_error,
                    low=step * effect.low,
                    high=step * effect.high,
                )
                for effect in effects
            ]
        else:
            stepped += _compute_step_effects(analysis, analysis.design.variables.index(variable), step)
    return stepped


def _get_extent(effect: MarginalEffect) -> float:
    """Return the largest magnitude among the estimate and its limits, which may be NaN."""
    return float(np.nanmax(np.abs([effect.estimate, effect.low, effect.high])))


def _plan_changes(matrix: DesignMatrix) -> dict[ColumnChange, list[_EffectKey]]:
    """Map each design-column change to the effects that it yields."""
    column_index = DesignColumnIndex(matrix.design)
    changes: dict[ColumnChange, list[_EffectKey]] = {}
    # Linear predictors with the same sources, such as all those outside products, share one matrix product.
    linear_slopes: dict[tuple[int, ...], dict[int, SlopeChange]] = defaultdict(dict)
    for index, variable in enumerate(matrix.design.variables):
        if numeric := variable.continuous:
            slope = _build_slope(matrix, column_index, index, numeric)
            if numeric.is_linear:
                linear_slopes[tuple(slope.sources.tolist())][index] = slope
            else:
                changes[slope] = [(index, None)]
        elif numeric := variable.numeric:
            changes[_build_binary_contrasts(column_index, index, numeric)] = [(index, 1)]
        elif components := matrix.design.list_components(index):
            keys: list[_EffectKey] = [(index, component.index + 1) for component in components]
            changes[_build_level_contrasts(column_index, components)] = keys
    for sources, slopes in linear_slopes.items():
        columns = np.vstack([slope.columns for slope in slopes.values()])
        factors = np.vstack([slope.factors for slope in slopes.values()])
        changes[SlopeChange(columns, factors, np.array(sources))] = [(index, None) for index in slopes]
    return changes


def _build_slope(
    matrix: DesignMatrix, column_index: DesignColumnIndex, index: int, variable: NumericEncoder
) -> SlopeChange:
    """Differentiate each column that contains `variable` by the chain rule."""
    occurrences = [
        (column, power, column_index.get_lower_power_column(column, component), component.index)
        for component in matrix.design.list_components(index)
        for column, power in zip(
            column_index.columns_by_component[component], column_index.get_powers(component), strict=True
        )
    ]
    columns, powers, sources, encoder_columns = np.array(occurrences).T

    def compute_row_factors(span: slice) -> Floats:
        return variable.compute_derivative(matrix.select_values(index, span))[encoder_columns]

    return SlopeChange(columns[None], powers[None].astype(float), sources, compute_row_factors)


def _build_binary_contrasts(
    column_index: DesignColumnIndex, index: int, variable: NumericEncoder
) -> ContrastChange:
    component = ColumnComponent(index)
    columns, powers = column_index.columns_by_component[component], column_index.get_powers(component)
    values = variable.encode_values(np.array([variable.summary.low, variable.summary.high])).T
    sources = np.array([column_index.get_column_without(column, index) for column in columns])
    return ContrastChange(np.array([columns, columns]), values ** np.array(powers), sources)


def _build_level_contrasts(
    column_index: DesignColumnIndex, components: list[ColumnComponent]
) -> ContrastChange:
    columns = [column_index.columns_by_component[component] for component in (components[0], *components)]
    multipliers = np.ones(np.shape(columns))
    multipliers[0] = 0  # The reference is any level with its columns set to zero.
    sources = [column_index.get_column_without(column, components[0].variable) for column in columns[0]]
    return ContrastChange(np.array(columns), multipliers, np.array(sources))


def _find_inestimable_effects(analysis: Analysis, keys: list[_EffectKey]) -> list[_EffectKey]:
    """Return the effects in `keys` whose value depends on which aliased column was dropped."""
    design, inestimable = analysis.design, set[_EffectKey]()
    dropped = [design.columns[column].components for column in analysis.fit.aliased]
    for components in (*dropped, *((component,) for component in find_confounded_components(analysis))):
        if len(components) == 1:
            index, level = components[0].variable, components[0].index + 1
            inestimable.add((index, None if design.variables[index].continuous else level))
    for pair in {
        tuple(component.variable for component in components)
        for components in dropped
        if len(components) == 2
    }:
        for index, value_indices in zip(
            pair, find_empty_cells(analysis.build_matrix(), *pair).T, strict=True
        ):
            empty_levels, all_levels = (
                set(value_indices.tolist()),
                range(len(design.variables[index].discrete_values)),
            )
            inestimable.update(
                (index, level) for level in (all_levels if 0 in empty_levels else empty_levels)
            )
    return sorted(inestimable.intersection(keys))
