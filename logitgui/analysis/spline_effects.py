"""A spline's effect against its reference value, and tests of the whole term and of its non-linear part."""

from dataclasses import dataclass

import numpy as np

from logitgui.analysis.analysis import Analysis, cache_per_analysis
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.curves import MAX_CURVES, MeanDesignRows
from logitgui.analysis.groups import group_cases
from logitgui.core.arrays import Floats
from logitgui.data.terms.encoder import Values
from logitgui.data.terms.spline import SplineEncoder
from logitgui.stats.inference.intervals import ChiSquareTest, compute_drop_tests

_GRID_SIZE = 121


@dataclass(frozen=True, eq=False)
class ContrastCurve:
    """The change in z from the reference value. Under the logit link it is the log of the odds ratio."""

    outcome_class: int
    group: str  # The value of `SplineEffect.split_name`, or "".
    estimates: Floats  # The change and its Wald limits, with shape (3, values). A penalty has NaN limits.


@dataclass(frozen=True, eq=False)
class SplineEffect:
    encoder: SplineEncoder
    values: Floats  # An ascending grid over the training range, with the knots and the reference value.
    curves: tuple[ContrastCurve, ...]
    split_name: str | None  # The first discrete predictor that interacts with the spline.
    omitted_group_count: int
    averaged_names: tuple[str, ...]  # The other interacting predictors, which are held at their averages.
    has_aliased_columns: bool
    # These tests include the spline's interactions. None if the fit has no such tests.
    term_test: ChiSquareTest | None
    nonlinear_test: ChiSquareTest | None


@cache_per_analysis
def compute_spline_effects(analysis: Analysis) -> tuple[SplineEffect, ...]:
    """Return the effect of each spline, in the order of the predictors."""
    return tuple(
        _compute_spline_effect(analysis, index, encoder)
        for index, encoder in enumerate(analysis.design.variables)
        if isinstance(encoder, SplineEncoder)
    )


def _compute_spline_effect(analysis: Analysis, index: int, encoder: SplineEncoder) -> SplineEffect:
    design = analysis.design
    encoder_columns = {
        column_index: component.index
        for column_index, column in enumerate(design.columns)
        for component in column.components
        if component.variable == index
    }
    columns = [column for column in encoder_columns if column not in analysis.fit.aliased]
    members = dict.fromkeys(member for product in design.products if index in product for member in product)
    partners = [member for member in members if member != index]
    split = next((partner for partner in partners if design.variables[partner].discrete_values), None)
    fixed_values_by_group: dict[str, dict[int, Values]] = {"": {}}
    omitted_group_count = 0
    if split is not None:
        groups = group_cases(analysis, split)
        largest = groups.select_largest(MAX_CURVES)
        fixed_values_by_group = {groups.names[code]: {split: groups.values[[code]]} for code in largest}
        omitted_group_count = len(groups.names) - len(largest)
    grid = np.linspace(encoder.summary.low, encoder.summary.high, _GRID_SIZE)
    values = np.union1d(grid, [*encoder.knots, encoder.origin])
    mean_rows = MeanDesignRows(analysis, index, *([] if split is None else [split]))
    curves = []
    for group, fixed_values in fixed_values_by_group.items():
        rows = mean_rows.build_rows({**fixed_values, index: values})
        contrasts = (rows - rows[np.searchsorted(values, encoder.origin)])[:, columns]
        estimates = _estimate_contrasts(analysis, columns, contrasts)
        curves += [ContrastCurve(code, group, limits) for code, limits in enumerate(estimates, 1)]
    term_test = nonlinear_test = None
    if analysis.has_capability(Capability.INTERVALS):
        hypotheses = [(columns, ()), ([column for column in columns if encoder_columns[column]], ())]
        term_test, nonlinear_test = compute_drop_tests(
            analysis.build_training_data(), analysis.fit, hypotheses
        )
    return SplineEffect(
        encoder,
        values,
        tuple(curves),
        None if split is None else design.variables[split].display_name,
        omitted_group_count,
        tuple(design.variables[partner].display_name for partner in partners if partner != split),
        len(columns) < len(encoder_columns),
        term_test,
        nonlinear_test,
    )


def _estimate_contrasts(analysis: Analysis, columns: list[int], contrasts: Floats) -> list[Floats]:
    """Return `contrasts` times the slopes of `columns`, with limits, for each distinct set of slopes."""
    model, critical_z = analysis.fit, analysis.fit.compute_critical_value(analysis.spec.level)
    results = []
    for indices in model.get_slope_indices(columns).reshape(-1, len(columns)) if columns else ():
        estimates = contrasts @ model.coef.ravel()[indices]
        variances = (contrasts @ model.covariance[np.ix_(indices, indices)] * contrasts).sum(axis=1)
        margins = critical_z * np.sqrt(np.maximum(variances, 0))
        results.append(np.array([estimates, estimates - margins, estimates + margins]))
    return results
