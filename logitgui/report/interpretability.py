"""Find coefficients that cannot be interpreted alone: parts of a curve, and contrasts with an empty cell."""

from itertools import combinations

from logitgui.analysis.analysis import Analysis, cache_per_analysis
from logitgui.analysis.contrasts import Contrast
from logitgui.analysis.empty_cells import find_empty_cells
from logitgui.analysis.estimability import find_nestings
from logitgui.core.formatting import format_list
from logitgui.data.design import ColumnComponent


def _find_curved_predictors(analysis: Analysis, components: tuple[ColumnComponent, ...]) -> list[str]:
    """Return the predictors whose powers or basis functions make this column uninterpretable alone."""
    degree = analysis.spec.degree
    # Without a penalty, the powers of a predictor with two values are dropped as redundant.
    is_simple = not analysis.fit.penalty and (degree == 2 or len(components) == 1)
    variables = dict.fromkeys(analysis.design.variables[component.variable] for component in components)
    return [
        variable.label if variable.has_interpretable_coefficients else variable.display_name
        for variable in variables
        if not variable.has_interpretable_coefficients
        or (degree > 1 and variable.numeric and (variable.continuous or not is_simple))
    ]


@cache_per_analysis
def _find_interaction_empty_cells(analysis: Analysis) -> dict[tuple[int, ...], list[list[int]]]:
    """Return the empty cells of each discrete interaction, keyed by its sorted variable indices."""
    design = analysis.design
    discrete = {index for index, variable in enumerate(design.variables) if variable.discrete_values}
    pairs = [
        sorted(members) for members in design.products if len(members) == 2 and discrete.issuperset(members)
    ]
    if not pairs or not (analysis.fit.aliased or analysis.fit.penalty):
        return {}
    matrix = analysis.build_matrix()
    return {tuple(pair): find_empty_cells(matrix, *pair).tolist() for pair in pairs}


def _describe_compared_empty_cells(
    analysis: Analysis, contrast: Contrast, components: tuple[ColumnComponent, ...]
) -> list[str]:
    """Describe the empty cells among those that `contrast` compares."""
    variables, cells = analysis.design.variables, _find_interaction_empty_cells(analysis)
    value_indices = {item.variable: {0, item.index + 1} for item in components}
    for held in contrast.held_values:
        numeric = held.variable.numeric
        index = int(held.value > numeric.summary.low) if numeric else int(held.value)
        value_indices[variables.index(held.variable)] = {index}
    return [
        " with ".join(
            f"{variables[index].display_name} = {variables[index].discrete_values[value_index]}"
            for index, value_index in zip(pair, cell, strict=True)
        )
        for pair in combinations(sorted(value_indices), 2)
        for cell in cells.get(pair, ())
        if all(value_index in value_indices[index] for index, value_index in zip(pair, cell, strict=True))
    ]


def get_uninterpretable_reason(analysis: Analysis, contrast: Contrast) -> str:
    """Return the predicate of a sentence on why the slope is uninterpretable alone, or "" if it is not."""
    assert contrast.column is not None
    components = analysis.design.columns[contrast.column].components
    if curved_predictors := _find_curved_predictors(analysis, components):
        return (
            f"is part of a curve in {format_list(curved_predictors)}, "
            "so it has no meaning alone. Read the curve from the predicted probabilities."
        )
    if empty_descriptions := _describe_compared_empty_cells(analysis, contrast, components):
        return (
            f"has no meaning alone, because no row has {empty_descriptions[0]}. "
            "Read the groups that have rows from the predicted probabilities."
        )
    if contrast.is_estimable:
        return ""
    variables, own = analysis.design.variables, {component.variable for component in components}
    if inner := [variables[item.inner].name for item in find_nestings(analysis) if item.outer in own]:
        return f"has no estimate apart from {format_list(inner)}, which is nested in it."
    return "has no estimate: the data cannot tell it apart from a term that was dropped as redundant."
