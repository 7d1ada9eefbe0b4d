"""Encode frozen dataclasses as a JSON tree, storing arrays and long texts separately.

See docs/development/file-format.md.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Bulk = NDArray[Any] | tuple[str, ...] | str

TYPE, SHARED, MEMBER, NUMBER = "$type", "$shared", "$member", "$number"

_MAX_INLINE_TEXTS = 100
_MAX_INLINE_CHARACTERS = 10_000


@dataclass(frozen=True)
class EncodedTree:
    """`tree` refers to `shared` by index, and both refer to `bulk` by name."""

    tree: Any
    shared: list[Any]
    bulk: Mapping[str, Bulk]


def encode_record(value: object, directory: str, previous_bulk: Mapping[str, Bulk]) -> EncodedTree:
    """Encode `value`.

    Bulk values in `previous_bulk` keep their names; new ones are named under `directory`.
    """
    encoder = _Encoder(directory, previous_bulk)
    return EncodedTree(encoder.encode_value(value), encoder.shared, encoder.bulk)


def get_type_tag(record_type: type) -> str:
    """Return the `$type` that identifies `record_type` in a file: its `type_tag`, or else its name."""
    return getattr(record_type, "type_tag", record_type.__name__)


class _Encoder:
    def __init__(self, directory: str, previous_bulk: Mapping[str, Bulk]) -> None:
        self.shared: list[Any] = []
        self.bulk: dict[str, Bulk] = {}
        self._directory = directory
        self._names = {id(value): name for name, value in previous_bulk.items()}
        self._shared_indices: dict[int, int] = {}

    def encode_value(self, value: Any) -> Any:
        if id(value) in self._names or _is_bulk(value):
            return {MEMBER: self._store_bulk(value)}
        if is_dataclass(value):
            # A value that compares by identity must decode to one object, however often it is referenced.
            compares_by_identity = type(value).__eq__ is object.__eq__
            return self._encode_shared(value) if compares_by_identity else self._encode_record(value)
        if isinstance(value, tuple):
            return [self.encode_value(item) for item in value]
        return _encode_scalar(value.item() if isinstance(value, np.generic) else value)

    def _encode_record(self, value: Any) -> dict[str, Any]:
        nodes = {
            field.name: self.encode_value(getattr(value, field.name)) for field in fields(value) if field.init
        }
        return {TYPE: get_type_tag(type(value)), **nodes}

    def _encode_shared(self, value: Any) -> dict[str, int]:
        if id(value) not in self._shared_indices:
            record = self._encode_record(value)
            self._shared_indices[id(value)] = len(self.shared)
            self.shared.append(record)
        return {SHARED: self._shared_indices[id(value)]}

    def _store_bulk(self, value: Bulk) -> str:
        suffix = "npy" if isinstance(value, np.ndarray) else "jsonl"
        name = self._names.setdefault(id(value), f"{self._directory}/{len(self.bulk)}.{suffix}")
        self.bulk[name] = value
        return name


def _is_bulk(value: object) -> bool:
    if isinstance(value, tuple):
        return len(value) > _MAX_INLINE_TEXTS and all(isinstance(item, str) for item in value)
    return isinstance(value, np.ndarray) or (isinstance(value, str) and len(value) > _MAX_INLINE_CHARACTERS)


def _encode_scalar(value: object) -> object:
    if isinstance(value, float) and not math.isfinite(value):
        return {NUMBER: str(value)}
    return value.value if isinstance(value, StrEnum) else value
