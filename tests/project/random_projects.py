"""Random projects generated from the type hints, so that new fields are covered automatically."""

import math
from contextlib import suppress
from dataclasses import MISSING, fields, is_dataclass, replace
from enum import StrEnum
from types import NoneType
from typing import Annotated, TypeAliasType, Union, get_args, get_origin, get_type_hints

import numpy as np

from logitgui.core.arrays import Bools, Floats, Ints
from logitgui.core.messages import InputError

TEXTS = ("", "age <65", "R&D <b>", "nan", "$member", 'a"b\\c\n', "名前 🐧", "\0", "\ud800", "x" * 20_000)
FLOATS = (0.0, -0.0, 1.0, 5e-324, 1e308, 0.1 + 0.2, math.inf, -math.inf, math.nan)
MAX_ATTEMPTS = 20


class RandomValues:
    """Generates values from type hints, redrawing those that a class rejects. Arrays have one length."""

    def __init__(self, seed):
        self.generator = np.random.default_rng(seed)
        self.row_count = self.choose_option((1, 7, 300))

    def choose_option(self, options):
        return options[self.generator.integers(len(options))]

    def generate_value(self, hint):
        while isinstance(hint, TypeAliasType) and hint not in (Floats, Ints, Bools):
            hint = hint.__value__
        origin, type_args = get_origin(hint), get_args(hint)
        if origin is Union:
            return self.generate_value(self.choose_option(type_args))
        if origin is tuple:
            if type_args[-1] is ...:
                type_args = type_args[:1] * self.generate_length(type_args[0])
            return tuple(map(self.generate_value, type_args))
        if origin is Annotated:
            return self.generate_array(type_args[0], (2,) * (type_args[1] - 1) + (self.row_count,))
        if hint in (Floats, Ints, Bools):
            return self.generate_array(hint, self.row_count)
        return self.generate_record(hint) if is_dataclass(hint) else self.generate_scalar(hint)

    def generate_length(self, item_type):
        return 150 if item_type is str and self.generator.random() < 0.05 else self.generator.integers(4)

    def generate_scalar(self, hint):
        if issubclass(hint, StrEnum):
            return self.choose_option(list(hint))
        typical, edge_cases = {
            NoneType: (None, [None]),
            bool: (True, [False]),
            int: (int(self.generator.integers(9)), [-1, 20, 2**70]),
            float: (self.generator.random() * self.choose_option((1, 1, 100)), FLOATS),
            str: (f"text {self.generator.integers(1000)}", TEXTS),
        }[hint]
        return typical if self.generator.random() < 0.6 else self.choose_option(edge_cases)

    def generate_array(self, hint, shape):
        if hint == Bools:
            return self.generator.random(shape) < 0.5
        if hint == Ints:
            return self.generator.integers(
                self.choose_option((-1, 0)), 2, shape, self.choose_option((np.int8, np.int32, np.int64))
            )
        values = self.generator.random(shape)
        values[values < self.choose_option((0, 0.2))] = np.nan
        return np.asfortranarray(values) if self.generator.random() < 0.5 else values[..., ::-1]

    def generate_record(self, record_type):
        """Start from any valid instance of `record_type`, then vary each field separately."""
        hints = get_type_hints(record_type, include_extras=True)
        required = [
            field.name for field in fields(record_type) if field.default is field.default_factory is MISSING
        ]
        instance = self.retry_until_valid(
            lambda: record_type(**{name: self.generate_value(hints[name]) for name in required}),
            100 * MAX_ATTEMPTS,
        )
        assert instance is not None, f"no random {record_type.__name__} was accepted"
        for name in (
            field.name for field in fields(record_type) if field.init and field.name not in required
        ):
            varied = self.retry_until_valid(
                lambda: replace(instance, **{name: self.generate_value(hints[name])}),  # noqa: B023
                MAX_ATTEMPTS,
            )
            instance = instance if varied is None else varied
        return instance

    @staticmethod
    def retry_until_valid(factory, max_attempts):
        for _ in range(max_attempts):
            with suppress(ValueError, InputError):
                return factory()
        return None


def flatten_leaves(value, path=""):
    """Return every leaf of `value` by path, in a form that compares exactly, even for NaN and -0.0."""
    if is_dataclass(value):
        children = {f"{path}.{field.name}": getattr(value, field.name) for field in fields(value)}
    elif isinstance(value, tuple):
        children = {f"{path}[{index}]": item for index, item in enumerate(value)}
    elif isinstance(value, np.ndarray):
        return {path: (value.dtype, value.shape, value.tobytes())}
    else:
        return {path: repr(float(value) if type(value) is int and abs(value) < 2**53 else value)}
    leaves = {path: type(value).__name__}
    for name, child in children.items():
        leaves |= flatten_leaves(child, name)
    return leaves
