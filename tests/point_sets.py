"""Build Playground point sets from plain lists or presets."""

from dataclasses import replace

import numpy as np

from logitgui.analysis.playground.point_set import EMPTY_POINT_SET
from logitgui.analysis.playground.presets import PresetConfig, generate_points
from logitgui.analysis.playground.scene import build_scene
from logitgui.analysis.playground.settings import PlaygroundModel
from logitgui.analysis.playground.solution import fit_points


def create_point_set(x, y, second_feature=None):
    xy = np.array([x, np.zeros(len(x)) if second_feature is None else second_feature], float)
    names = tuple("ABCDE"[: max(2, max(y, default=0) + 1)])
    return replace(
        EMPTY_POINT_SET, class_names=names, feature_count=1 if second_feature is None else 2
    ).with_points(xy, np.array(y, int))


def generate_preset(name, features=None, **generator_options):
    point_set = generate_points(PresetConfig(name, **generator_options))
    return replace(point_set, feature_count=features or point_set.feature_count)


def fit_scene(point_set, threshold=0.5, **model):
    return build_scene(fit_points(point_set, PlaygroundModel(**model)), threshold)
