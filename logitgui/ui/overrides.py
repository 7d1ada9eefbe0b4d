"""Keep exceptions out of Qt's C++ frames.

Below a Python frame, PySide stores an override's exception to raise it later. Until then it can drop
other overrides' results, or crash on the next exception.
"""

import inspect
import sys
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

_deferred_errors: ContextVar[list[BaseException] | None] = ContextVar("deferred_errors", default=None)


def guard_overrides(instance: object, defaults: Mapping[str, object]) -> None:
    """Make each method named in `defaults` return its default in place of raising.

    The exception goes to `sys.excepthook`, or to the enclosing `defer_exceptions`.
    """
    for name, default in defaults.items():
        if inspect.isfunction(getattr(type(instance), name, None)) and name not in vars(instance):
            setattr(instance, name, partial(_call_override, weakref.ref(instance), name, default))


@contextmanager
def defer_exceptions() -> Iterator[None]:
    """On exit, raise the first exception that a guarded override raised within the block."""
    errors: list[BaseException] = []
    token = _deferred_errors.set(errors)
    try:
        yield
    finally:
        _deferred_errors.reset(token)
    if errors:
        raise errors[0]


def _call_override(
    get_instance: Callable[[], object], name: str, default: object, *arguments: Any, **keywords: Any
) -> Any:
    instance = get_instance()
    try:
        return getattr(type(instance), name)(instance, *arguments, **keywords)
    except BaseException as error:
        if (errors := _deferred_errors.get()) is None:
            sys.excepthook(type(error), error, error.__traceback__)
        else:
            errors.append(error)
        return default
