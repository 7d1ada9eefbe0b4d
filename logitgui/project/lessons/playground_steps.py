"""Build the states of lesson steps on the Playground."""

from dataclasses import replace
from typing import Any

from logitgui.analysis.playground.presets import PresetConfig, generate_points
from logitgui.analysis.playground.views import PanelName, ViewState
from logitgui.project.lesson import TabStates
from logitgui.project.playground import PlaygroundState


def build_preset_state(config: PresetConfig) -> PlaygroundState:
    return PlaygroundState(generate_points(config), config)


def build_states(
    base: PlaygroundState, *open_panels: PanelName, descent_step_count: int = 0, **changes: Any
) -> TabStates:
    """Return `base` with `open_panels` open and the `PlaygroundState` fields in `changes` replaced."""
    views = ViewState(open_panels, descent_step_count=descent_step_count)
    return TabStates(playground=replace(base, views=views, **changes))
