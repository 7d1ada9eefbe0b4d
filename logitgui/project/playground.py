"""Saved state of the Playground tab."""

from dataclasses import dataclass, field
from functools import cache

from logitgui.analysis.playground.point_set import PointSet
from logitgui.analysis.playground.presets import STARTER_CONFIG, PresetConfig, generate_points
from logitgui.analysis.playground.settings import BaselineSettings, DescentSettings, PlaygroundModel
from logitgui.analysis.playground.views import ViewState
from logitgui.core.invariants import check_invariant


@cache  # Point sets compare by identity, and two new projects must be equal.
def _get_default_point_set() -> PointSet:
    return generate_points(STARTER_CONFIG)


@dataclass(frozen=True)
class PlaygroundState:
    point_set: PointSet = field(default_factory=_get_default_point_set)
    preset_settings: PresetConfig = STARTER_CONFIG
    model: PlaygroundModel = field(default_factory=PlaygroundModel)
    threshold: float = 0.5
    contours: bool = False
    baseline_classifiers: BaselineSettings = field(default_factory=BaselineSettings)
    learning: DescentSettings = field(default_factory=DescentSettings)
    manual_coefficients: tuple[float, ...] = ()  # Of "Fit it yourself", in axis units.
    views: ViewState = field(default_factory=ViewState)

    def __post_init__(self) -> None:
        check_invariant(0 <= self.threshold <= 1, f"threshold must be from 0 to 1, not {self.threshold}")
