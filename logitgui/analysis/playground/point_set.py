"""The Playground's points. Every edit returns a new `PointSet` that reuses the unchanged arrays."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

import numpy as np

from logitgui.core.arrays import Bools, Floats, Ints
from logitgui.core.invariants import check_invariant

MAX_CLASSES = 5
MAX_POINTS = 100_000  # For a preset or imported columns.
# Beyond these sizes the eighth powers in an equation, and their coefficients, would overflow.
MAX_AXIS_MAGNITUDE, MIN_AXIS_RANGE = 1e20, 1e-20

_LETTERS = "ABCDE"
_MAX_COORDINATE = 1e10 * MAX_AXIS_MAGNITUDE
_GOLDEN_RATIO_CONJUGATE = (5**0.5 - 1) / 2


def is_valid_axis_range(low: float, high: float) -> bool:
    return high - low >= max(MIN_AXIS_RANGE, 1e-12 * abs(low)) and max(-low, high) <= 2 * MAX_AXIS_MAGNITUDE


@dataclass(frozen=True)
class Feature:
    """An axis and its initial range."""

    name: str
    low: float
    high: float
    is_date: bool = False

    def __post_init__(self) -> None:
        check_invariant(
            is_valid_axis_range(self.low, self.high),
            f"the axis range is too narrow or too large; got {self.low} to {self.high}",
        )

    @property
    def midpoint(self) -> float:
        return (self.low + self.high) / 2


DEFAULT_AXES = Feature("x₁", -5, 5), Feature("x₂", -3.5, 3.5)


@dataclass(frozen=True, eq=False)
class PointSet:
    xy: Annotated[Floats, 2]  # 2 x points. With one feature the second row is kept, but not used.
    y: Ints  # Indexes `class_names`.
    split_keys: Floats  # In [0, 1). The highest are held out, so edits keep the split.
    axes: tuple[Feature, Feature] = DEFAULT_AXES
    class_names: tuple[str, ...] = ("A", "B")
    feature_count: int = 2
    outcome: str = "class"

    def __post_init__(self) -> None:
        point_count, class_count = len(self.y), len(self.class_names)
        check_invariant(
            self.xy.shape == (2, point_count),
            f"xy must have two coordinates for each of {point_count} points; got shape {self.xy.shape}",
        )
        check_invariant(
            len(self.split_keys) == point_count,
            f"split_keys must have {point_count} items; got {len(self.split_keys)}",
        )
        check_invariant(
            self.feature_count in (1, 2), f"feature_count must be 1 or 2; got {self.feature_count}"
        )
        check_invariant(
            2 <= class_count <= MAX_CLASSES,
            f"class_names must have 2 to {MAX_CLASSES} items; got {class_count}",
        )
        check_invariant(
            self.y.min(initial=0) >= 0 and self.y.max(initial=0) < class_count,
            f"y must be between 0 and {class_count - 1}",
        )
        check_invariant(
            -_MAX_COORDINATE < self.xy.min(initial=0) <= self.xy.max(initial=0) < _MAX_COORDINATE,
            f"xy must be below {_MAX_COORDINATE:g} in magnitude",
        )

    def __len__(self) -> int:
        return len(self.y)

    @property
    def x(self) -> Floats:
        """The features in use, features x points."""
        return self.xy[: self.feature_count]

    @property
    def feature_names(self) -> list[str]:
        return [axis.name for axis in self.axes[: self.feature_count]]

    @cached_property
    def classes(self) -> tuple[int, ...]:
        """The classes that have points."""
        return tuple(label for label in range(len(self.class_names)) if (self.y == label).any())

    @property
    def class_indices(self) -> Ints:
        """Each point's index in `classes`."""
        if len(self.classes) == len(self.class_names):
            return self.y
        return np.searchsorted(self.classes, self.y)

    def compute_test_mask(self, test_fraction: float) -> Bools:
        """Return the mask of held-out points. Every class keeps at least one training point."""
        is_test = self.split_keys > 1 - test_fraction
        for label in self.classes if test_fraction else ():
            if is_test[members := self.y == label].all():
                is_test[members.argmax()] = False
        return is_test

    def select_training_points(self, test_fraction: float) -> PointSet:
        return self.without_points(self.compute_test_mask(test_fraction)) if test_fraction else self

    def with_points(self, xy: Floats, y: Ints) -> PointSet:
        split_keys = np.empty(len(y))
        for label in range(len(self.class_names)):
            # Golden-ratio multiples are equidistributed, so the split is stratified by class.
            ranks = np.count_nonzero(self.y == label) + np.arange(np.count_nonzero(y == label))
            split_keys[y == label] = ranks * _GOLDEN_RATIO_CONJUGATE % 1
        return replace(
            self,
            xy=np.concatenate((self.xy, xy), axis=1),
            y=np.concatenate((self.y, y.astype(np.int8))),
            split_keys=np.concatenate((self.split_keys, split_keys)),
        )

    def without_points(self, mask: Bools) -> PointSet:
        if not mask.any():
            return self
        return replace(
            self, xy=self.xy.compress(~mask, axis=1), y=self.y[~mask], split_keys=self.split_keys[~mask]
        )

    def with_position(self, index: int, position: Floats) -> PointSet:
        xy = self.xy.copy()
        xy[: self.feature_count, index] = position[: self.feature_count]
        return replace(self, xy=xy)

    def with_label(self, index: int, label: int) -> PointSet:
        if self.y[index] == label:
            return self
        y = self.y.copy()
        y[index] = label
        return replace(self, y=y)

    def with_next_label(self, index: int) -> PointSet:
        """Return a copy with point `index` in the next class."""
        return self.with_label(index, (int(self.y[index]) + 1) % len(self.class_names))

    def with_class_name(self, label: int, name: str) -> PointSet:
        return replace(self, class_names=(*self.class_names[:label], name, *self.class_names[label + 1 :]))

    def with_axis(self, index: int, axis: Feature) -> PointSet:
        return replace(self, axes=(self.axes[0], axis) if index else (axis, self.axes[1]))

    def with_extra_class(self) -> PointSet:
        candidates = _LETTERS[len(self.class_names) :] + _LETTERS
        unused = [letter for letter in candidates if letter not in self.class_names]
        return replace(self, class_names=(*self.class_names, unused[0]))

    def without_last_class(self) -> PointSet:
        remaining = self.without_points(self.y == len(self.class_names) - 1)
        return replace(remaining, class_names=self.class_names[:-1])


EMPTY_POINT_SET = PointSet(np.empty((2, 0)), np.empty(0, np.int8), np.empty(0))
