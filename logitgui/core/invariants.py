"""Invariant checks. Only a corrupt or hand-edited project file, or a programming error, violates them."""


def check_invariant(condition: object, message: str) -> None:
    """Raise ValueError(`message`) if `condition` is false. Call it from a state class's `__post_init__`."""
    if not condition:
        raise ValueError(message)


def require_not_none[T](value: T | None) -> T:
    """Return `value`, which the caller knows to be set."""
    assert value is not None
    return value
