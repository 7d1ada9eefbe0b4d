"""The effects to report in place of raw coefficients: estimable, and at stated values of other predictors.

A raw main effect inside a product holds where the other factors are 0, which may be far outside the data, and
dropping a redundant column changes what the remaining coefficients compare. Tables, plots and sentences
therefore show a `Contrast`. `analysis.increments` gives the step that its odds ratio is for.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from logitgui.analysis.analysis import Analysis, cache_per_analysis
from logitgui.analysis.design_index import DesignColumnIndex
from logitgui.analysis.estimability import compute_null_space, find_dropped_variables, find_nestings
from logitgui.analysis.spec import IntervalMethod
from logitgui.analysis.summary import Coefficient, compute_estimates
from logitgui.core.arrays import Floats
from logitgui.core.progress import check_cancelled
from logitgui.data.design import ColumnComponent
from logitgui.data.terms.encoder import TermEncoder
from logitgui.stats.inference.intervals import compute_chi_square_test
from logitgui.stats.inference.profile import Profiler
from logitgui.stats.model import ParameterRole
from logitgui.stats.options import FitMethod

_MAX_EXTRA_LEVELS = 4  # With more, a main effect is given at the reference levels only.


@dataclass(frozen=True)
class HeldValue:
    """The value at which a contrast holds a predictor that shares a product with its own."""

    variable: TermEncoder
    value: float  # In the data's units, or an index into `variable.levels`. The mean if continuous.

    def format_condition(self) -> str:
        """Return, for example, "drug = yes" or "age = 64.7"."""
        numeric = self.variable.numeric
        text = numeric.format_value(self.value) if numeric else self.variable.level_labels[int(self.value)]
        return f"{self.variable.display_name} = {text}"


@dataclass(frozen=True)
class Contrast(Coefficient):
    """The change in z per unit of design column `column`. Without products or nesting, it is the coefficient.

    Every statistic is NaN if the data do not determine it.
    """

    held_values: tuple[HeldValue, ...] = field(default=(), kw_only=True)
    # The predictors in which this one is nested. They change with its level, and are not held equal.
    enclosing: tuple[TermEncoder, ...] = field(default=(), kw_only=True)

    @property
    def is_estimable(self) -> bool:
        return not math.isnan(self.estimate)

    @property
    def condition(self) -> str:
        """The held values as ", at age = 64.7", or ""."""
        conditions = " and ".join(held.format_condition() for held in self.held_values)
        return conditions and f", at {conditions}"


@cache_per_analysis
def compute_contrasts(analysis: Analysis) -> tuple[Contrast, ...]:
    """Return the intercepts, cutpoints and slopes to report, in model order.

    A main effect has one entry for each level of a discrete predictor that it interacts with. A nested
    predictor has one for each level but its reference, even if that level's column was dropped.
    """
    builder = _ContrastBuilder(analysis)
    coefficients = {
        (item.role, item.outcome_class, item.column): item
        for item in compute_estimates(analysis).coefficients
    }
    contrasts: list[Contrast] = []
    for parameter in analysis.fit.layout:
        coefficient = coefficients.get(parameter)
        if parameter.column is not None:
            contrasts += builder.iterate_contrasts(parameter.column, parameter.outcome_class, coefficient)
        elif coefficient:
            contrasts.append(Contrast(**vars(coefficient)))
    return tuple(contrasts)


@cache_per_analysis
def find_confounded_components(analysis: Analysis) -> frozenset[ColumnComponent]:
    """Return the main-effect columns that have no estimate with all other predictors equal."""
    null_space = compute_null_space(analysis)
    if not len(null_space.directions):
        return frozenset()
    builder = _ContrastBuilder(analysis)
    return frozenset(
        components[0]
        for column in analysis.design.columns
        if len(components := column.components) == 1
        and not column.is_basis_function
        and not null_space.is_estimable(
            builder.build_weights(components, builder.list_held_values(components))
        )
    )


def _encode_value(variable: TermEncoder, value: float) -> Floats:
    """Return the design columns of `variable` at `value`."""
    values = np.array([value], dtype=np.intp if variable.levels else float)
    return np.asarray(variable.encode_values(values), dtype=float)[:, 0]


class _ContrastBuilder:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._variables = analysis, analysis.design.variables
        self._index, self._dropped = DesignColumnIndex(analysis.design), find_dropped_variables(analysis)

    def iterate_contrasts(
        self, column: int, outcome_class: int, coefficient: Coefficient | None
    ) -> Iterator[Contrast]:
        """Yield the contrasts of design `column`, whose `coefficient` is None if it was dropped."""
        analysis, design_column = self._analysis, self._analysis.design.columns[column]
        components = design_column.components
        nestings = [
            item for item in find_nestings(analysis) if [item.inner] == [c.variable for c in components]
        ]
        if coefficient and design_column.is_basis_function:
            yield Contrast(**vars(coefficient))
        if design_column.is_basis_function or not (coefficient or nestings):
            return
        outer_changes = {
            ColumnComponent(nesting.outer, index): change
            for nesting in nestings
            for index, change in enumerate(
                _encode_value(self._variables[nesting.outer], nesting.outer_values[components[0].index + 1])
                - _encode_value(self._variables[nesting.outer], nesting.outer_values[0])
            )
            if change
        }
        base = self.list_held_values(components)
        for component in outer_changes:
            base |= self.list_held_values((component,))
        for held in [base, *self._list_other_levels(components, base)]:
            weights = self.build_weights(components, held)
            for component, change in outer_changes.items():
                weights += change * self.build_weights((component,), held)
            yield Contrast(
                design_column.name,
                ParameterRole.SLOPE,
                outcome_class,
                column,
                *self._estimate_combination(weights, outcome_class, coefficient),
                held_values=tuple(HeldValue(self._variables[index], value) for index, value in held.items()),
                enclosing=tuple(self._variables[nesting.outer] for nesting in nestings),
            )

    def _list_containing_columns(
        self, components: tuple[ColumnComponent, ...]
    ) -> list[tuple[int, Counter[ColumnComponent]]]:
        """Return each zero-based column that is a multiple of `components`, with its components' powers."""
        required = Counter(components)
        return [
            (column - 1, powers)
            for column in self._index.columns_by_component[components[0]]
            if (powers := Counter(self._index.components[column])) >= required
            and self._dropped.isdisjoint(component.variable for component in powers)
        ]

    def list_held_values(self, components: tuple[ColumnComponent, ...]) -> dict[int, float]:
        """Map each variable on which the effect of `components` depends to its mean or its first value."""
        held, own = {}, Counter(components)
        for _, powers in self._list_containing_columns(components):
            for component in powers - own:
                variable = self._variables[component.variable]
                if variable.continuous:
                    held[component.variable] = variable.continuous.summary.mean
                elif component not in own:
                    held[component.variable] = variable.numeric.summary.low if variable.numeric else 0
        return held

    def _list_other_levels(
        self, components: tuple[ColumnComponent, ...], base: dict[int, float]
    ) -> list[dict[int, float]]:
        """Return `base` with each discrete variable in turn at each of its other values."""
        if len(components) > 1 or components[0].variable in base or self._analysis.fit.penalty:
            return []
        variants = [
            base | {index: value}
            for index in base
            if not (variable := self._variables[index]).continuous
            for value in (
                [variable.numeric.summary.high] if variable.numeric else range(1, len(variable.levels))
            )
        ]
        return variants if len(variants) <= _MAX_EXTRA_LEVELS else []

    def build_weights(self, components: tuple[ColumnComponent, ...], held: dict[int, float]) -> Floats:
        """Return the weight of each slope in the coefficient of `components` after centring on `held`."""
        weights, own = np.zeros(len(self._index.components) - 1), Counter(components)
        for column, powers in self._list_containing_columns(components):
            weights[column] = math.prod(
                self._compute_factor(component, power, own[component], held)
                for component, power in powers.items()
            )
        return weights

    def _compute_factor(
        self, component: ColumnComponent, power: int, own_power: int, held: dict[int, float]
    ) -> float:
        variable = self._variables[component.variable]
        if power == own_power:
            return 1
        if own_power and (numeric := variable.numeric) and not variable.continuous:
            low, high = (
                _encode_value(numeric, value)[0] for value in (numeric.summary.low, numeric.summary.high)
            )
            return float((high**power - low**power) / (high - low))  # Two values give a secant.
        value = float(_encode_value(variable, held[component.variable])[component.index])
        return math.comb(power, own_power) * value ** (power - own_power)

    @cached_property
    def _profiler(self) -> Profiler:
        return Profiler(self._analysis.build_training_data(), self._analysis.fit)

    def _estimate_combination(
        self, weights: Floats, outcome_class: int, coefficient: Coefficient | None
    ) -> tuple[float, float, float, float, float]:
        """Return the estimate, standard error, p-value and limits of `weights @ slopes`."""
        analysis, model = self._analysis, self._analysis.fit
        if not compute_null_space(analysis).is_estimable(weights):
            return math.nan, math.nan, math.nan, math.nan, math.nan
        columns = sorted(set(np.flatnonzero(weights).tolist()).difference(model.aliased))
        if coefficient and columns == [coefficient.column]:
            return (
                coefficient.estimate,
                coefficient.std_error,
                coefficient.p_value,
                coefficient.low,
                coefficient.high,
            )
        check_cancelled()
        indices = model.get_slope_indices(columns).reshape(-1, len(columns))[outcome_class - 1]
        estimate = float(weights[columns] @ model.coef.ravel()[indices])
        if model.covariance_factor is None:
            return estimate, math.nan, math.nan, math.nan, math.nan
        gradient = weights[columns] @ model.coefficient_matrix[indices]
        error, df = math.hypot(*(gradient @ model.covariance_factor)), model.compute_test_df(gradient[None])
        critical_value = model.compute_critical_value(analysis.spec.level, df)
        chi_square = (estimate / error) ** 2 if error else math.nan
        margins = -critical_value * error, critical_value * error
        if compute_estimates(analysis).intervals is IntervalMethod.PROFILE:
            constraint = weights[columns] @ model.objective_coefficient_matrix[indices] / error
            margins = (
                error * self._profiler.find_offset(constraint, -critical_value),
                error * self._profiler.find_offset(constraint, critical_value),
            )
            if model.method is FitMethod.FIRTH:
                chi_square = self._profiler.compute_constrained_deviance(constraint[None])
        p_value = compute_chi_square_test(chi_square, 1, df).p_value
        return estimate, error, p_value, estimate + margins[0], estimate + margins[1]
