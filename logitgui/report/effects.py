"""Predicted probability against one predictor, as a sentence, a chart, tables and a note."""

from dataclasses import dataclass

import numpy as np

from logitgui.analysis.analysis import Analysis, cache_per_analysis
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.curves import MAX_CURVES, EffectCurves, compute_effect_curves
from logitgui.core.formatting import format_count, format_list, format_percent
from logitgui.report.chart import Chart
from logitgui.report.content import TextTable
from logitgui.report.effect_figures import (
    build_effect_chart,
    build_effect_tables,
    format_curve_value,
    is_stacked,
)
from logitgui.report.ratios import format_confidence_level


@dataclass(frozen=True, eq=False)
class EffectView:
    """`predictor`, `split` and `selected_class` are as displayed: defaults replace invalid requests."""

    effect_curves: EffectCurves
    selected_class: str | None  # None when every class is shown, or there are only two.
    headline: str
    chart: Chart
    tables: tuple[TextTable, ...]
    note: str

    @property
    def predictor(self) -> str:
        return self.effect_curves.variable.name

    @property
    def split(self) -> str | None:
        return self.effect_curves.split.name if self.effect_curves.split else None


@cache_per_analysis
def build_effect_view(
    analysis: Analysis,
    predictor: str | None = None,
    split: str | None = None,
    selected_class: str | None = None,
) -> EffectView:
    """Build the view along `predictor`. `selected_class` is the class to show if not all fit."""
    names, classes = [variable.name for variable in analysis.design.variables], analysis.outcome.classes
    index = names.index(predictor) if predictor in names else _find_strongest_predictor(analysis)
    split_index = names.index(split) if split in names and split != names[index] else None
    plotted_classes = list(analysis.fit.response.reported_classes)
    if len(plotted_classes) <= (MAX_CURVES if split_index is None else 1):
        selected_class = None
    else:
        selected_class = (
            selected_class if selected_class in classes else classes[analysis.family.default_class_index]
        )
        plotted_classes = [classes.index(selected_class)]
    curves = compute_effect_curves(analysis, index, split_index, plotted_classes)
    chart, tables = build_effect_chart(analysis, curves), build_effect_tables(analysis, curves)
    return EffectView(
        curves,
        selected_class,
        _format_headline(analysis, curves),
        chart,
        tables,
        _format_note(analysis, curves),
    )


def _find_strongest_predictor(analysis: Analysis) -> int:
    """Return the index of the predictor with the largest coefficient per SD, preferring continuous ones."""
    design = analysis.design
    slopes = np.abs(analysis.fit.equation_slopes).max(axis=0)

    def compute_strength(index: int) -> tuple[bool, float]:
        variable, largest = design.variables[index], float(slopes[design.terms[index].columns].max(initial=0))
        sd = variable.numeric.summary.sd if variable.numeric else 1
        return bool(largest and variable.continuous), largest * sd

    return max(range(len(design.variables)), key=compute_strength)


def _format_headline(analysis: Analysis, effect_curves: EffectCurves) -> str:
    """Describe the curve with the largest change in probability."""
    name, plotted = (
        effect_curves.variable.display_name,
        [item for item in effect_curves.curves if not np.isnan(item.probability).all()],
    )
    if not plotted:
        return f"No row has any of the commonest combinations with {name}."
    curve = max(plotted, key=lambda item: np.nanmax(item.probability) - np.nanmin(item.probability))
    prefix = (
        f"Where {effect_curves.split.display_name} = {curve.group}, the" if effect_curves.split else "The"
    )
    subject, p = f"{prefix} probability of {analysis.outcome.phrases[curve.outcome_class]}", curve.probability
    first, last = sorted((int(np.nanargmin(p)), int(np.nanargmax(p))))
    if abs(p[last] - p[first]) < 1e-12:
        return f"{subject} is {format_percent(p[first])} whatever {name} is."
    sentence = (
        f"{subject} goes from {format_percent(p[first])} at {name} = "
        f"{format_curve_value(effect_curves, effect_curves.values, first)} "
        f"to {format_percent(p[last])} at {format_curve_value(effect_curves, effect_curves.values, last)}."
    )
    in_range = [item.value for item in curve.median_effective_levels if not item.is_extrapolated]
    if in_range and (numeric := effect_curves.variable.continuous):
        return f"{sentence} It is 50% at {format_list([numeric.format_value(item) for item in in_range])}."
    return sentence


def _format_note(analysis: Analysis, effect_curves: EffectCurves) -> str:
    design = analysis.design
    location = " in the tables" if is_stacked(analysis, effect_curves) else ""
    parts = [
        analysis.get_unsupported_reason(Capability.INTERVALS)
        or f"With {format_confidence_level(analysis)} confidence intervals{location}."
    ]
    if effect_curves.split and effect_curves.split.continuous:
        parts.append(
            f"Each value of {effect_curves.split.display_name} is the mean of its low, middle or high third."
        )
    if len(design.variables) > (2 if effect_curves.split else 1):
        parts.append("Other predictors are held at their averages. The observed rates are not adjusted.")
    parts += filter(None, [analysis.family.describe_probabilities(analysis.outcome)])
    dropped = [
        design.columns[column].name
        for column in analysis.fit.aliased
        if any(
            design.variables[component.variable] is effect_curves.variable
            for component in design.columns[column].components
        )
    ]
    if dropped:
        parts.append(
            f"The model dropped {format_list(dropped, 3)} as redundant, which can change this picture."
        )
    if effect_curves.omitted_level_count:
        parts.append(f"Not drawn: the {format_count(effect_curves.omitted_level_count, 'rarest level')}.")
    return " ".join(parts)
