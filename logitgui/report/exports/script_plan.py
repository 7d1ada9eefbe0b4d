"""A language-independent plan of a model's fit, as operations on named columns.

The design matrix is written out column by column. A formula would leave level order, reference levels and
redundant columns to the other program's rules, which differ from ours and from each other.
"""

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.cases import Cases
from logitgui.data.conditions import ComparisonOperator, Condition, build_level_condition
from logitgui.data.design import INTERCEPT
from logitgui.data.table import CategoricalColumn, NumericColumn, Table
from logitgui.data.terms.encoder import ExpressionSyntax, TermEncoder
from logitgui.data.transforms.betting_steps import EloDifference, MarketLogOdds
from logitgui.data.transforms.pipeline import select_input_columns, select_steps
from logitgui.data.transforms.steps import Stage, Step
from logitgui.report.exports.codes import convert_condition, get_export_column

TRAINING, TEST = "training", "test"


class Factor(NamedTuple):
    """Column `column_index` of `encoder`, raised to `power`."""

    encoder: TermEncoder
    column_index: int
    power: int

    def build_expression(self, syntax: ExpressionSyntax) -> str:
        base = self.encoder.build_expression(self.column_index, syntax)
        return base if self.power == 1 else f"{base}{syntax.power_sign}{self.power}"


@dataclass(frozen=True)
class Product:
    """A column of the design matrix."""

    name: str
    factors: tuple[Factor, ...]


@dataclass(frozen=True)
class ScriptPlan:
    """Keep the complete rows of `table` that pass the filters, and fit the classes on the products."""

    table: Table
    filters: tuple[Condition, ...]
    products: tuple[Product, ...]
    classes: tuple[Condition, ...]  # Each class after the first. Empty for events out of trials.
    trials: tuple[str, str] | None  # The columns of events and of trials.
    weights: str | None
    inputs: Table  # The columns to read, from which `steps` make `table`.
    steps: tuple[Step, ...]
    is_survey: bool
    imputed_names: tuple[str, ...] = ()  # The columns that may be missing in a row that is kept.

    @property
    def reads_incomplete_rows(self) -> bool:
        """Whether rows with a missing value are needed after reading, by a step, a survey or imputation."""
        return bool(self.steps or self.imputed_names) or self.is_survey


def build_products(analysis: Analysis) -> dict[int, Product]:
    """Return the design columns by index, without the aliased ones."""
    design, used_names, by_index = analysis.design, {INTERCEPT}, {}
    for index, column in enumerate(design.columns):
        if index not in analysis.fit.aliased:
            factors = tuple(
                Factor(design.variables[component.variable], component.index, power)
                for component, power in Counter(column.components).items()
            )
            by_index[index] = Product(_make_unique_name(column.name, used_names), factors)
            used_names.add(by_index[index].name)
    return by_index


def select_used_columns(analysis: Analysis) -> Table:
    spec = analysis.spec
    names = {*spec.roles, *(spec.predictors or ()), *(condition.column for condition in spec.filters)}
    return Table(tuple(column for column in analysis.dataset.table.columns if column.name in names))


def build_script_plan(analysis: Analysis) -> ScriptPlan:
    spec, outcome = analysis.spec, analysis.outcome
    table = Table(tuple(get_export_column(analysis, name) for name in select_used_columns(analysis).names))
    if spec.trials is not None:
        classes: tuple[Condition, ...] = ()
    elif spec.event_rule is not None:
        classes = (convert_condition(analysis, spec.event_rule),)
    else:
        classes = tuple(build_level_condition(table[outcome.name], level) for level in outcome.classes[1:])
    counts = (name for name in (spec.weights, spec.sampling_weights, spec.trials) if name is not None)
    filters = (*spec.filters, *(Condition(name, ComparisonOperator.GREATER, 0) for name in counts))
    steps = tuple(
        step for step in select_steps(analysis.dataset.steps, table.names) if step.stage is not Stage.LABEL
    )
    inputs = select_input_columns(analysis.dataset, table.names)
    if any(isinstance(column, NumericColumn) and column.has_colliding_levels for column in inputs.columns):
        inputs, steps = table, ()  # A script's numbers cannot tell 1.1 from 1.10, so it gets them prepared.
    if any(isinstance(step, EloDifference | MarketLogOdds) for step in steps):
        inputs, steps = table, ()  # They need the price parser and the rating loop.
    plan = ScriptPlan(
        table,
        tuple(convert_condition(analysis, condition) for condition in filters),
        tuple(build_products(analysis).values()),
        classes,
        None if spec.trials is None else (spec.outcome, spec.trials),
        spec.weights,
        inputs,
        steps,
        spec.sampling_weights is not None,
        (spec.predictors or ()) if spec.imputation_count else (),
    )
    return _with_split(plan, analysis)


def _with_split(plan: ScriptPlan, analysis: Analysis) -> ScriptPlan:
    """Return `plan` with one row per case, labeled training or test: no other program reproduces
    the split.
    """
    if analysis.held_out is None:
        return plan
    subsets = (analysis.cases, analysis.held_out)
    if analysis.cases.groups is not None:
        return _with_row_labels(plan, subsets)
    rows = np.concatenate([subset.rows for subset in subsets])
    columns = {column.name: column.take_rows(rows) for column in plan.table.columns}
    used_names = {*columns, *plan.inputs.names, *(step.column for step in plan.steps)}
    split_column = _make_unique_name("split", used_names)
    columns[split_column] = CategoricalColumn(
        split_column, np.repeat([0, 1], [len(subset.rows) for subset in subsets]), (TRAINING, TEST)
    )
    plan = replace(plan, filters=(*plan.filters, build_level_condition(columns[split_column], TRAINING)))
    if plan.weights is not None or plan.trials:  # The split divides the cases within a row.
        name = _make_unique_name("cases", used_names)
        sizes = [
            np.ones(len(subset.rows)) if subset.weights is None else subset.weights for subset in subsets
        ]
        columns[name] = NumericColumn(name, np.concatenate(sizes))
        plan = replace(plan, weights=name)
    if plan.trials:
        name = _make_unique_name("event", used_names)
        columns[name] = NumericColumn(name, np.concatenate([subset.y for subset in subsets]).astype(float))
        plan = replace(plan, trials=None, classes=(Condition(name, ComparisonOperator.EQUAL, 1),))
    added = (column for name, column in columns.items() if name not in plan.table)
    inputs = Table((*(column.take_rows(rows) for column in plan.inputs.columns), *added))
    return replace(plan, table=Table(tuple(columns.values())), inputs=inputs)


def _with_row_labels(plan: ScriptPlan, subsets: tuple[Cases, Cases]) -> ScriptPlan:
    """Label the rows of a split that keeps them whole. Unused rows stay, since a survey's design has them."""
    codes = np.full(plan.table.row_count, -1)
    for code, subset in enumerate(subsets):
        codes[subset.rows] = code
    used_names = {*plan.table.names, *plan.inputs.names, *(step.column for step in plan.steps)}
    column = CategoricalColumn(_make_unique_name("split", used_names), codes, (TRAINING, TEST))
    return replace(
        plan,
        table=Table((*plan.table.columns, column)),
        inputs=Table((*plan.inputs.columns, column)),
        filters=(*plan.filters, build_level_condition(column, TRAINING)),
    )


def _make_unique_name(name: str, used_names: Container[str]) -> str:
    while name in used_names:
        name += "_"
    return name
