"""Rebuild frozen dataclasses from a JSON tree. Only the type hints, never the file, select the types."""

from dataclasses import MISSING, fields, is_dataclass
from enum import StrEnum
from functools import cache
from types import NoneType
from typing import Annotated, Any, TypeAliasType, Union, cast, get_args, get_origin, get_type_hints

import numpy as np

from logitgui.core.arrays import Bools, Floats, Ints
from logitgui.core.messages import InputError
from logitgui.project.encoding import MEMBER, NUMBER, SHARED, TYPE, EncodedTree, get_type_tag

_DTYPES: dict[Any, type] = {Floats: np.float64, Ints: np.signedinteger, Bools: np.bool_}


class DecodeError(ValueError):
    """A value that is invalid for its field. The message starts with the field's path."""


def decode_record[T](record_type: type[T], encoded: EncodedTree) -> T:
    """Decode `encoded` as `record_type`.

    An absent field takes its default. An unknown field raises DecodeError, because ignoring it would lose
    data.
    """
    return cast(T, _Decoder(encoded).decode_value(record_type, encoded.tree, ""))


@cache
def get_field_hints(record_type: Any) -> dict[str, Any]:
    hints = get_type_hints(record_type, include_extras=True)
    return {field.name: hints[field.name] for field in fields(record_type) if field.init}


@cache
def _get_required_fields(record_type: Any) -> set[str]:
    return {
        field.name
        for field in fields(record_type)
        if field.init and field.default is MISSING and field.default_factory is MISSING
    }


def _resolve_alias(hint: Any) -> Any:
    """Return the value of a `type` alias. The array aliases stay, because they identify a dtype."""
    while isinstance(hint, TypeAliasType) and hint not in _DTYPES:
        hint = hint.__value__
    return hint


def _list_union_members(hint: Any) -> list[Any]:
    """Return the members of `hint`, flattening aliases of unions."""
    hint = _resolve_alias(hint)
    if get_origin(hint) is not Union:
        return [hint]
    return [member for argument in get_args(hint) for member in _list_union_members(argument)]


def _check_node(condition: object, path: str, expected: str) -> None:
    if not condition:
        raise DecodeError(f"{path.lstrip('.') or 'its content'} should be {expected}")


def _get_tag(node: Any, tag: str) -> Any:
    return node.get(tag) if isinstance(node, dict) else None


class _Decoder:
    def __init__(self, encoded: EncodedTree) -> None:
        self._encoded = encoded
        self._shared_cache: dict[tuple[int, Any], Any] = {}

    def decode_value(self, hint: Any, node: Any, path: str) -> Any:
        hint = _resolve_alias(hint)
        origin, type_args = get_origin(hint), get_args(hint)
        if origin is Union:
            return self._decode_union(_list_union_members(hint), node, path)
        if origin is tuple:
            return self._decode_tuple(type_args, node, path)
        if origin is Annotated or hint in _DTYPES:
            dtype, dimensions = type_args if origin is Annotated else (hint, 1)
            return _validate_array(_DTYPES[dtype], dimensions, self._resolve_member(node, path), path)
        if is_dataclass(hint):
            return self._decode_shared(hint, node, path)
        return _decode_scalar(hint, self._resolve_member(node, path), path)

    def _resolve_member(self, node: Any, path: str) -> Any:
        if (name := _get_tag(node, MEMBER)) is None:
            return node
        _check_node(isinstance(name, str) and name in self._encoded.bulk, path, "a member of the archive")
        return self._encoded.bulk[name]

    def _resolve_shared(self, node: Any, path: str) -> Any:
        if (index := _get_tag(node, SHARED)) is None:
            return node
        _check_node(type(index) is int and 0 <= index < len(self._encoded.shared), path, "a shared index")
        return self._encoded.shared[index]

    def _decode_union(self, options: list[Any], node: Any, path: str) -> Any:
        if node is None and NoneType in options:
            return None
        name = _get_tag(self._resolve_shared(node, path), TYPE)
        matching = [option for option in options if isinstance(option, type) and get_type_tag(option) == name]
        *others, last = matching or [candidate for candidate in options if candidate is not NoneType]
        for option in others:
            try:
                return self.decode_value(option, node, path)
            except DecodeError:
                continue
        return self.decode_value(last, node, path)

    def _decode_tuple(self, type_args: tuple[Any, ...], node: Any, path: str) -> tuple[Any, ...]:
        items = self._resolve_member(node, path)
        if isinstance(items, tuple) and type_args == (str, ...):
            return items
        _check_node(isinstance(items, list | tuple), path, "a list")
        hints = type_args[:1] * len(items) if type_args[-1] is ... else type_args
        _check_node(len(items) == len(hints), path, f"a list of {len(hints)}")
        return tuple(
            self.decode_value(hints[index], item, f"{path}[{index}]") for index, item in enumerate(items)
        )

    def _decode_shared(self, record_type: Any, node: Any, path: str) -> Any:
        record = self._resolve_shared(node, path)
        if record is node:
            return self._decode_record(record_type, record, path)
        key = node[SHARED], record_type
        if key not in self._shared_cache:
            self._shared_cache[key] = self._decode_record(record_type, record, path)
        return self._shared_cache[key]

    def _decode_record(self, record_type: Any, node: Any, path: str) -> Any:
        _check_node(isinstance(node, dict), path, "a JSON object")
        hints, names = get_field_hints(record_type), node.keys() - {TYPE}
        for name in names - hints.keys():
            _check_node(False, f"{path}.{name[:40]}", "absent: this version has no such setting")
        for name in _get_required_fields(record_type) - names:
            _check_node(False, f"{path}.{name}", "present")
        values = {name: self.decode_value(hints[name], node[name], f"{path}.{name}") for name in names}
        try:
            return record_type(**values)
        except (ValueError, InputError) as error:
            raise DecodeError(f"in {path.lstrip('.')}, {str(error).rstrip('.')}") from None


def _validate_array(dtype: type, dimensions: int, value: Any, path: str) -> Any:
    has_shape = isinstance(value, np.ndarray) and value.ndim == dimensions
    is_valid = has_shape and np.issubdtype(value.dtype, dtype) and value.dtype.isnative
    _check_node(is_valid, path, f"a {dimensions}-dimensional array of {dtype.__name__}")
    return value


def _decode_scalar(hint: Any, node: Any, path: str) -> Any:
    if hint is float:
        if _get_tag(node, NUMBER) in ("nan", "inf", "-inf"):
            return float(node[NUMBER])
        _check_node(isinstance(node, float) or (type(node) is int and abs(node) < 1e308), path, "a number")
        return float(node)
    if hint is int:
        is_integer = type(node) is int or (isinstance(node, float) and node.is_integer())
        _check_node(is_integer, path, "a whole number")
        return int(node)
    if issubclass(hint, StrEnum):
        _check_node(isinstance(node, str) and node in list(hint), path, f"one of: {', '.join(hint)}")
        return hint(node)
    _check_node(isinstance(node, hint), path, {bool: "true or false", str: "text"}[hint])
    return node
