"""Convert between table columns and Playground points."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from logitgui.analysis.cases import Cases, select_usable_rows
from logitgui.analysis.families import encode_outcome
from logitgui.analysis.playground.point_set import (
    DEFAULT_AXES,
    EMPTY_POINT_SET,
    MAX_AXIS_MAGNITUDE,
    MAX_CLASSES,
    MAX_POINTS,
    MIN_AXIS_RANGE,
    Feature,
    PointSet,
)
from logitgui.analysis.playground.settings import PlaygroundModel
from logitgui.analysis.spec import ModelSpec
from logitgui.core.arrays import Floats, Ints
from logitgui.core.formatting import format_count, quote_name
from logitgui.core.messages import InputError
from logitgui.data.dataset import Dataset, check_unambiguous
from logitgui.data.table import CategoricalColumn, NumericColumn, Table
from logitgui.data.usable import get_unusable_reason
from logitgui.stats.options import FitMethod, Link

_AXIS_PADDING = 0.08
_ASCII_AXIS_NAMES = {DEFAULT_AXES[0].name: "x1", DEFAULT_AXES[1].name: "x2"}


def get_feature_columns(table: Table, spec: ModelSpec) -> dict[str, NumericColumn]:
    """Return the columns that can be an axis, with the predictors of `spec` first and identifiers last."""
    numeric = [
        column
        for column in table.columns
        if isinstance(column, NumericColumn) and column.name not in spec.roles
    ]
    numeric.sort(
        key=lambda column: (column.name not in (spec.predictors or ()), bool(get_unusable_reason(column)))
    )
    return {column.name: column for column in numeric}


def import_points(dataset: Dataset, spec: ModelSpec, names: Sequence[str]) -> tuple[PointSet, str]:
    """Return one point per case, using the outcome and filters of `spec`, and a message about the import."""
    if not spec.outcome:
        raise InputError("Pick the outcome on the Fit tab first: it gives the points their classes.")
    table, required_columns = dataset.table, (*spec.roles, *names)
    check_unambiguous(dataset, required_columns)
    rows = select_usable_rows(table, spec, required_columns)[0]
    outcome, cases = encode_outcome(table, spec, rows)
    if len(outcome.classes) > MAX_CLASSES:
        raise InputError(
            f"{quote_name(outcome.name)} has {len(outcome.classes)} classes, and the Playground shows "
            f"at most {MAX_CLASSES}. Pick one as the event on the Fit tab."
        )
    sampled, case_count = _sample_case_indices(cases)
    columns = [get_feature_columns(table, spec)[name] for name in names]
    values = [column.values[cases.rows[sampled]] for column in columns]
    axes = [*map(_build_axis, columns, values, strict=True), DEFAULT_AXES[1]]
    empty_points = replace(
        EMPTY_POINT_SET,
        axes=(axes[0], axes[1]),
        class_names=outcome.classes,
        feature_count=len(names),
        outcome=outcome.name,
    )
    message = f"Brought in {format_count(case_count, 'point')}"
    if len(sampled) < case_count:
        message = f"Brought in a random {len(sampled):,} of {format_count(case_count, 'case')}"
    if excluded_count := table.row_count - len(rows):
        message += f"; left out {format_count(excluded_count, 'incomplete or filtered row')}"
    xy = np.stack([*values, np.zeros(len(sampled))][:2])
    return empty_points.with_points(xy, cases.y[sampled]), f"{message}."


def _sample_case_indices(cases: Cases) -> tuple[Ints, int]:
    """Return at most MAX_POINTS indices into `cases`, repeated by weight, and the uncapped case count."""
    weights = np.ones(len(cases.y)) if cases.weights is None else cases.weights
    if (weights % 1).any() or weights.sum() > 1e15:
        raise InputError("A point is one whole case, and these weights are not. Remove them on the Fit tab.")
    ends = weights.astype(np.int64).cumsum()
    case_count = int(ends[-1])
    sampled = np.random.default_rng(0).choice(case_count, min(case_count, MAX_POINTS), replace=False)
    return np.searchsorted(ends, np.sort(sampled), side="right"), case_count


def _build_axis(column: NumericColumn, values: Floats) -> Feature:
    low, high = float(values.min()), float(values.max())
    if not max(-low, high) <= MAX_AXIS_MAGNITUDE or 0 < high - low < max(MIN_AXIS_RANGE, 1e-12 * abs(low)):
        raise InputError(
            f"The values of {quote_name(column.name)} are too large or too close together to draw."
        )
    padding = _AXIS_PADDING * (high - low) or max(1.0, abs(low)) / 2
    return Feature(column.name, low - padding, high + padding, column.is_date)


def build_points_table(points: PointSet) -> Table:
    """Return a table of the features followed by the class."""
    columns: list[NumericColumn] = []
    for axis, values in zip(points.axes, points.x, strict=False):
        used_names = [points.outcome, *(column.name for column in columns)]
        name = _ASCII_AXIS_NAMES.get(axis.name, axis.name)
        while name in used_names:
            name += "_"
        columns.append(NumericColumn(name, values, axis.is_date))
    levels = tuple(points.class_names[label] for label in points.classes)
    return Table((*columns, CategoricalColumn(points.outcome, points.class_indices.astype(np.int32), levels)))


def export_points(points: PointSet, model: PlaygroundModel) -> tuple[Dataset, ModelSpec]:
    """Return all `points` as a dataset, with the `ModelSpec` equivalent to `model`."""
    table, is_binary = build_points_table(points), len(points.classes) == 2
    spec = ModelSpec(
        outcome=points.outcome,
        event=points.class_names[points.classes[1]] if is_binary else None,
        predictors=table.names[:-1],
        degree=model.degree,
        link=model.link if is_binary else Link.LOGIT,
        method=FitMethod.AUTO if model.method is FitMethod.ML else model.method,
        c=1 / model.strength,
    )
    return Dataset(table, "Playground points"), spec
