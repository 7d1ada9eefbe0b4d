from dataclasses import replace

import pytest

from logitgui.analysis.playground.presets import PresetConfig, generate_points
from logitgui.project.playground import PlaygroundState


@pytest.fixture
def overlapping_preset(app):
    """Start from the 120 points of the Overlapping preset, with an empty undo history."""
    config = PresetConfig()
    state = PlaygroundState(generate_points(config), config)
    app.workspace.document.reset_project(replace(app.project, playground=state))
    app.wait_until_idle()


@pytest.fixture
def canvas(app):
    return app.find_widget("playground-plot")


@pytest.fixture
def empty_canvas(app, canvas):
    app.click_button("Clear points")
    return canvas
