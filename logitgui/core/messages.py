"""User-facing messages: notices that accompany a result, and errors for invalid input."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SuggestedFix:
    """A one-click fix: `settings` replaces the current settings of the same type."""

    label: str
    settings: object
    flag: str = ""  # The equivalent command-line flag. For a `ModelSpec`, the command derives it.


@dataclass(frozen=True)
class Notice:
    """A warning or remark about a result."""

    kind: str
    text: str
    fixes: tuple[SuggestedFix, ...] = ()


class InputError(Exception):
    """Invalid input. The message names the cause and is shown to the user verbatim."""

    def __init__(self, message: str, *fixes: SuggestedFix) -> None:
        super().__init__(message)
        self.fixes = fixes
