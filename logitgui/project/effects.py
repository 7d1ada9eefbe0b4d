"""Saved state of the Effects page."""

from dataclasses import dataclass


@dataclass(frozen=True)
class EffectsState:
    """None selects the default, as does a name that the model no longer has."""

    predictor: str | None = None
    split: str | None = None
    selected_class: str | None = None  # The softmax class to show.
