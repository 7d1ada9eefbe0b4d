"""Estimate the memory that an undo step retains."""

import sys
from collections.abc import Iterator
from dataclasses import is_dataclass

import numpy as np

from logitgui.project.project import Project

_STRING_SAMPLE_SIZE = 100


def estimate_retained_bytes(before: Project, after: Project) -> int:
    """Return the size of the tables and points that `before` references and `after` does not."""
    return sum(
        _count_released_bytes(list_values(before), list_values(after))
        for list_values in (_list_datasets, _list_point_sets)
    )


def _list_datasets(project: Project) -> tuple[object, ...]:
    datasets = (dataset for state in project.list_fit_states() for dataset in state.datasets)
    return tuple({id(dataset): dataset for dataset in datasets}.values())


def _list_point_sets(project: Project) -> tuple[object, ...]:
    all_states = project.list_tab_states()
    return tuple(dict.fromkeys(states.playground.point_set for states in all_states if states.playground))


def _count_released_bytes(old: object, new: object) -> int:
    if old == new:
        return 0
    live_buffers = dict(_iterate_buffers(new))
    return sum(size for key, size in dict(_iterate_buffers(old)).items() if key not in live_buffers)


def _iterate_buffers(value: object) -> Iterator[tuple[int, int]]:
    """Yield the id and the size in bytes of each array, string and tuple of strings in `value`."""
    match value:
        case np.ndarray():
            owner = value.base if isinstance(value.base, np.ndarray) else value  # A view retains its base.
            yield id(owner), owner.nbytes
        case str():
            yield id(value), sys.getsizeof(value)
        case tuple() if value and isinstance(value[0], str):
            sample = value[:: max(1, len(value) // _STRING_SAMPLE_SIZE)]
            string_bytes = sum(map(sys.getsizeof, sample)) * len(value) // len(sample)
            yield id(value), sys.getsizeof(value) + string_bytes
        case tuple():
            for item in value:
                yield from _iterate_buffers(item)
        case _ if is_dataclass(value):
            # vars() includes cached properties. It is copied because a worker thread may add one.
            for attribute in vars(value).copy().values():
                yield from _iterate_buffers(attribute)
