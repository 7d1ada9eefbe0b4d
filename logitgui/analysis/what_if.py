"""One hypothetical case: its probability and each predictor's contribution to it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from logitgui.analysis.analysis import Analysis, cache_per_analysis
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.families.family import EquationContrast
from logitgui.analysis.prediction import OVERFLOW_MESSAGE, iterate_extrapolations, predict_rows
from logitgui.core.arrays import Floats
from logitgui.core.messages import InputError
from logitgui.core.parallel import parallel_map
from logitgui.data.dataset import Dataset
from logitgui.data.design import DesignMatrix
from logitgui.data.table import CategoricalColumn, Column, NumericColumn, Table
from logitgui.data.terms.encoder import TermEncoder
from logitgui.stats.links import MAX_LINEAR_PREDICTOR
from logitgui.stats.offset import OffsetFit
from logitgui.stats.solver.basis import split_row_spans
lazy from logitgui.analysis.group_effects import build_group_variable, get_group_column, get_mixed_fit

type Case = Mapping[str, float | str]  # A number or a level for each predictor.


@dataclass(frozen=True, eq=False)
class WhatIfResult:
    """`z` is the value of `contrast`, and equals `average_z` plus the contributions."""

    probabilities: Floats  # Of each class.
    selected_class: int
    contrast: EquationContrast
    lower_limits: Floats  # Of each class. NaN under a penalty.
    upper_limits: Floats
    z: float
    contributions: dict[tuple[str, ...], float]  # By predictor, or by the predictors of a product.
    warnings: tuple[str, ...]
    group_phrase: str = ""  # Follows the event, as in " in a new site", if the model has group effects.

    @property
    def probability(self) -> float:
        return float(self.probabilities[self.selected_class])

    @property
    def low(self) -> float:
        return float(self.lower_limits[self.selected_class])

    @property
    def high(self) -> float:
        return float(self.upper_limits[self.selected_class])

    @property
    def odds(self) -> float:
        complement = math.fsum(np.delete(self.probabilities, self.selected_class))
        return self.probability / complement if complement else math.inf

    @property
    def average_z(self) -> float:
        return self.z - math.fsum(self.contributions.values())


@cache_per_analysis
def compute_typical_case(analysis: Analysis) -> Case:
    return {variable.name: variable.typical_value for variable in analysis.design.inputs}


def list_case_variables(analysis: Analysis) -> tuple[TermEncoder, ...]:
    """Return the predictors, and then the grouping column if the model has an effect for each group."""
    has_groups = analysis.has_capability(Capability.GROUP_EFFECTS)
    return (*analysis.design.inputs, *([build_group_variable(analysis)] if has_groups else []))


def complete_case(analysis: Analysis, entered: Case) -> Case:
    """Return the typical case, overridden by the values in `entered` that are valid for the current model."""
    case = dict(compute_typical_case(analysis))
    for variable in list_case_variables(analysis):
        if variable.name not in case:
            case[variable.name] = variable.typical_value
        entry = entered.get(variable.name)
        is_valid = entry in variable.levels if variable.levels else not isinstance(entry, str)
        if entry is not None and is_valid:
            case[variable.name] = entry
    return case


@cache_per_analysis
def compute_column_means(analysis: Analysis) -> Floats:
    matrix, weights = analysis.build_matrix(), analysis.cases.weights

    def sum_block(span: slice) -> Floats:
        block = matrix.to_dense(span)
        return np.asarray(block.sum(axis=0) if weights is None else weights[span] @ block)

    return np.asarray(
        np.sum(parallel_map(sum_block, split_row_spans(*matrix.shape)), axis=0) / analysis.cases.case_count
    )


def _build_column(name: str, entry: float | str) -> Column:
    if isinstance(entry, str):
        return CategoricalColumn(name, np.zeros(1, np.int8), (entry,))
    return NumericColumn(name, np.array([entry], dtype=float))


def evaluate_case(analysis: Analysis, case: Case, selected_class: str | None = None) -> WhatIfResult:
    """Evaluate `case`. `selected_class` defaults to the most probable of the reported classes.

    The first call caches the column means, so later calls are fast.
    """
    table = Table(tuple(_build_column(*pair) for pair in case.items()))
    predictions = predict_rows(analysis, Dataset(table, "The case"))
    column_contributions = _compute_column_contributions(analysis, predictions.matrix)
    if not (predictions.reasons.missing[0] and (np.abs(column_contributions) < MAX_LINEAR_PREDICTOR).all()):
        raise InputError(
            f"This case cannot be scored: {predictions.reasons.get_text(0) or OVERFLOW_MESSAGE}."
        )
    p, low, high = predictions.probability[0], predictions.low[0], predictions.high[0]
    classes, z = analysis.outcome.classes, analysis.fit.compute_linear_predictor(predictions.matrix)[0]
    code = max(
        analysis.fit.response.reported_classes, key=lambda code: (classes[code] == selected_class, p[code])
    )
    contrast = analysis.family.select_contrast(analysis.outcome, z, code)
    contributions = _sum_by_predictor(analysis, contrast.weights @ column_contributions)
    group_phrase = ""
    if predictions.group_indices is not None:
        column, index = analysis.table[get_group_column(analysis)], int(predictions.group_indices[0])
        name, level = column.display_name, column.get_level_label(str(case.get(column.name, "")))
        group_phrase = f" in a new {name}" if index < 0 else f" in {name} = {level}"
        contributions[name,] = 0.0 if index < 0 else float(get_mixed_fit(analysis).effects.estimates[index])
        z = z + contributions[name,]
    if (offset := predictions.matrix.read_offset(slice(1))) is not None and isinstance(
        analysis.fit, OffsetFit
    ):
        contributions[(analysis.design.inputs[-1].display_name,)] = (
            float(offset[0]) - analysis.fit.mean_offset
        )
    warnings = tuple(text for rows, text in iterate_extrapolations(analysis, predictions.matrix) if rows[0])
    return WhatIfResult(
        p, code, contrast, low, high, float(contrast.weights @ z), contributions, warnings, group_phrase
    )


@np.errstate(all="ignore")
def _compute_column_contributions(analysis: Analysis, case: DesignMatrix) -> Floats:
    """Return each column's contribution to z relative to the mean, with shape (equations, columns)."""
    return np.asarray(analysis.fit.equation_slopes * (case.to_dense()[0] - compute_column_means(analysis)))


def _sum_by_predictor(analysis: Analysis, by_column: Floats) -> dict[tuple[str, ...], float]:
    """Sum `by_column` over each predictor's levels and powers. An interaction has its own entry."""
    design = analysis.design
    sums: dict[tuple[str, ...], float] = {}
    for term in design.terms:
        names = tuple(design.variables[index].display_name for index in sorted(set(term.variables)))
        sums[names] = sums.get(names, 0) + float(by_column[term.columns].sum())
    return sums
