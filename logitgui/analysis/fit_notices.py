"""Build the notices about a fit, using the dataset's column and level names."""

from dataclasses import replace

import numpy as np

from logitgui.analysis.capabilities import Capability
from logitgui.analysis.cases import Cases, Exclusions
from logitgui.analysis.empty_cells import find_empty_cells
from logitgui.analysis.outcome import Outcome
from logitgui.analysis.spec import ModelSpec
from logitgui.core.formatting import format_count, format_list
from logitgui.core.messages import InputError, Notice, SuggestedFix
from logitgui.data.design import Design, DesignMatrix
from logitgui.data.table import CategoricalColumn, Table
from logitgui.stats.model import FittedModel, Separation
from logitgui.stats.options import FitMethod

_MAX_RARE_CLASS_SIZE = 2


def _describe_separation(separation: Separation, design: Design, outcome: Outcome) -> str:
    names = []
    for term in design.terms:
        involved = [column for column in term.columns if column in separation.columns]
        is_entire_term = len(involved) == len(term.columns) > 1
        names += [term.name] if is_entire_term else [design.columns[column].name for column in involved]
    rows = "every row" if separation.complete else "some rows"
    verb = "predicts" if len(names) == 1 else "together predict"
    return (
        f"Separation: {format_list(names)} {verb} {outcome.display_name} perfectly in {rows}, "
        "so no maximum-likelihood estimate exists."
    )


def build_separation_notice(separation: Separation, design: Design, outcome: Outcome) -> Notice:
    cause = _describe_separation(separation, design, outcome)
    return Notice("separation", f"{cause} These are Firth's bias-reduced estimates.")


def build_separation_error(
    separation: Separation, design: Design, outcome: Outcome, spec: ModelSpec
) -> InputError:
    """Suggest Firth's method or, if the family lacks it, dropping the separating predictors."""
    cause = _describe_separation(separation, design, outcome)
    if not (reason := outcome.family.get_unsupported_reason(Capability.FIRTH)):
        return InputError(cause, SuggestedFix("Use Firth", replace(spec, method=FitMethod.FIRTH)))
    terms = [term for term in design.terms if not set(term.columns).isdisjoint(separation.columns)]
    variables = [design.variables[index] for term in terms for index in term.variables]
    labels = {variable.name: variable.display_name for variable in variables}
    fixes = [
        SuggestedFix(f"Leave out {label}", spec.without_predictor(name)) for name, label in labels.items()
    ]
    return InputError(
        f"{cause} {reason} Leave out a separating predictor, or merge or filter out its rare levels.",
        *(fixes[:2] if len(design.variables) > 1 else ()),
    )


def build_outcome_notices(outcome: Outcome, cases: Cases, spec: ModelSpec) -> list[Notice]:
    """Return notices for pooled classes, rare classes and fractional weights, which may be data errors."""
    notices = []
    if outcome.has_event and len(outcome.levels) > 2:
        other_levels = format_list(
            [outcome.labels.get_level_label(level) for level in outcome.levels if level != outcome.event]
        )
        notices.append(
            Notice("classes-pooled", f"{outcome.event_phrase} is compared with {other_levels} together.")
        )
    sizes = cases.compute_class_sizes(len(outcome.classes))
    if not outcome.has_event and sizes.min() <= _MAX_RARE_CLASS_SIZE:
        rarest = outcome.phrases[int(sizes.argmin())]
        text = (
            f"The class {rarest} has only {format_count(sizes.min(), 'case')}. If it is a slip, "
            f"filter it out."
        )
        notices.append(Notice("class-rare", text))
    if spec.weights and cases.weights is not None and (cases.weights != np.round(cases.weights)).any():
        text = (
            f"Weights count as frequencies, and these add up to {format_count(cases.case_count, 'case')}. "
            "If they are survey weights, the intervals and p-values do not apply."
        )
        notices.append(Notice("weights-fractional", text))
    return notices


def build_held_out_notices(spec: ModelSpec, held_out: Cases | None) -> tuple[Notice, ...]:
    if held_out is None:
        return ()
    count = format_count(held_out.case_count, "row" if held_out.weights is None else "case")
    text = f"These estimates leave out the {count} held out for testing."
    return (Notice("held-out", text, (SuggestedFix("Use every row", replace(spec, test_size=None)),)),)


def build_lost_level_notices(
    table: Table, spec: ModelSpec, design: Design, outcome: Outcome, exclusions: Exclusions
) -> list[Notice]:
    """Report levels that are in `table` but not in the training rows, unless that column is filtered."""
    fitted_levels = {variable.name: variable.levels for variable in design.variables if variable.levels}
    # Finding a numeric column's levels needs a sort, so skip it for complete data.
    may_lose_class = isinstance(table[outcome.name], CategoricalColumn) or exclusions.incomplete_count
    if may_lose_class and not outcome.family.has_capability(
        Capability.CLASS_ORDER
    ):  # That has its own notice.
        fitted_levels[outcome.name] = outcome.levels
    filtered = {condition.column for condition in spec.filters}
    lost = [
        f"{table.get_display_name(name)} = {table.get_level_label(name, level)}"
        for name, levels in fitted_levels.items()
        if name not in filtered and len(levels) > 1
        for level in sorted(set(table[name].categorical.levels).difference(levels))
    ]
    text = f"None of the rows used has {format_list(lost)}, so the model says nothing about such rows."
    if exclusions.incomplete_count:
        text += " If missing values took them, fill those in or leave out the predictor that has them."
    return [Notice("level-lost", text)] if lost else []


def _describe_empty_cells(matrix: DesignMatrix, pair: tuple[str, str]) -> str:
    """Describe the empty cells of interaction `pair`, or return "" if it has none."""
    names = [variable.name for variable in matrix.design.variables]
    first, second = map(names.index, pair)
    if not len(cells := find_empty_cells(matrix, first, second)):
        return ""
    variables = [matrix.design.variables[index] for index in (first, second)]
    labels = [variable.display_name for variable in variables]
    first_values, second_values = (variable.discrete_values for variable in variables)
    cell_list = format_list(
        [f"{labels[0]} = {first_values[a]} with {labels[1]} = {second_values[b]}" for a, b in cells.tolist()],
        3,
    )
    if cells.all():
        return f"No row has {cell_list}. Merge levels, or remove the interaction."
    return (
        f"No row has {cell_list}. That involves a reference, so the terms of {format_list(labels)} do not "
        f"have their "
        "usual meaning. Choose another reference, merge levels, or remove the interaction."
    )


def build_design_notices(
    matrix: DesignMatrix, spec: ModelSpec, outcome: Outcome, model: FittedModel
) -> list[Notice]:
    design, texts, fixes = matrix.design, [], []
    for variable in design.variables:
        if len(variable.levels) == 1:
            texts.append(
                f"Dropped {variable.display_name}: only its level {variable.level_labels[0]} is left in the "
                "rows used."
            )
    if model.aliased:
        texts.append(outcome.family.describe_aliasing(model, [column.name for column in design.columns]))
    for pair in spec.interactions:
        if advice := _describe_empty_cells(matrix, pair):
            texts.append(advice)
            labels = {variable.name: variable.display_name for variable in design.variables}
            fixes.append(
                SuggestedFix(f"Drop {labels[pair[0]]}:{labels[pair[1]]}", spec.without_interaction(pair))
            )
    return [Notice("aliased", " ".join(texts), tuple(fixes[:2]))] if texts else []
