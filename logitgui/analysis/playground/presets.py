"""Preset point sets. The first feature is the more predictive, so most presets also work with it alone."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache

import numpy as np

from logitgui.analysis.playground.point_set import EMPTY_POINT_SET, MAX_POINTS, Feature, PointSet
from logitgui.core.arrays import Floats, Ints
from logitgui.core.invariants import check_invariant


class Preset(StrEnum):
    STARTER = "A few points"
    OVERLAPPING = "Overlapping"
    SEPARABLE = "Separable"
    IMBALANCED = "Imbalanced"
    OUTLIER = "Outlier"
    CIRCLES = "Circles"
    MOONS = "Moons"
    XOR = "XOR"
    THREE_CLASSES = "Three classes"
    SLEEP = "Heart rate and sleep"


@dataclass(frozen=True)
class PresetConfig:
    preset: Preset | None = Preset.OVERLAPPING  # None: the points came from elsewhere.
    point_count: int = 120
    noise: float = 0.5  # From 0 to 1.
    seed: int = 66  # Gives each preset its lowest held-out loss at the degree that matches its shape.

    def __post_init__(self) -> None:
        check_invariant(
            1 <= self.point_count <= MAX_POINTS,
            f"point_count must be between 1 and {MAX_POINTS}; got {self.point_count}",
        )
        check_invariant(0 <= self.noise <= 1, f"noise must be between 0 and 1; got {self.noise}")
        check_invariant(self.seed >= 0, f"seed must not be negative; got {self.seed}")

    def with_preset(self, preset: Preset) -> PresetConfig:
        """Return a copy for `preset`, with its default size and seed unless the user changed them."""
        old, new = (
            STARTER_CONFIG if name is Preset.STARTER else PresetConfig() for name in (self.preset, preset)
        )
        point_count = new.point_count if self.point_count == old.point_count else self.point_count
        return PresetConfig(preset, point_count, self.noise, new.seed if self.seed == old.seed else self.seed)


# Few points, well spaced and overlapping, so that one more visibly moves the fit.
STARTER_CONFIG = PresetConfig(Preset.STARTER, 20, seed=2074)
_SLEEP_TEMPLATE = replace(
    EMPTY_POINT_SET,
    axes=(Feature("heart rate", 35, 105), Feature("breathing rate", 7, 23)),
    class_names=("Awake", "Asleep"),
    feature_count=1,
    outcome="state",
)


def is_unmodified(points: PointSet, config: PresetConfig) -> bool:
    """Return whether `points` equal those that `config` generates."""
    generated = generate_points(config)
    return np.array_equal(points.y, generated.y) and np.array_equal(points.xy, generated.xy)


@lru_cache(maxsize=1)  # `is_unmodified` calls this on every frame.
def generate_points(config: PresetConfig) -> PointSet:
    """Generate the points of `config`. The heart-rate preset starts with one feature."""
    template = EMPTY_POINT_SET
    if config.preset is None:
        return template
    if config.preset is Preset.SLEEP:
        template = _SLEEP_TEMPLATE
    elif config.preset is Preset.THREE_CLASSES:
        template = template.with_extra_class()
    indices = np.arange(config.point_count)
    is_imbalanced = config.preset is Preset.IMBALANCED
    y = (indices % 10 == 1).astype(int) if is_imbalanced else indices % len(template.class_names)
    xy = _generate_positions(config.preset, y, config.noise, np.random.default_rng(config.seed))
    return template.with_points(xy, y)


def _generate_positions(preset: Preset, y: Ints, noise: float, rng: np.random.Generator) -> Floats:
    scatter, uniform = rng.normal(size=(2, len(y))) * noise, rng.random(len(y))
    sign = 2.0 * y - 1

    def get_class_centers(*centers: tuple[float, float]) -> Floats:
        return np.asarray(np.array(centers, float).T[:, y])

    def scale_noise(x_factor: float, y_factor: float) -> Floats:
        return np.stack((x_factor * scatter[0], y_factor * scatter[1]))

    match preset:
        case Preset.STARTER:
            return get_class_centers((-1.1, -0.5), (1.1, 0.5)) + scale_noise(3.2, 2.4)
        case Preset.OVERLAPPING | Preset.IMBALANCED:
            return get_class_centers((-1.2, -0.6), (1.2, 0.6)) + scale_noise(2.6, 2)
        case Preset.SEPARABLE:
            return np.stack((sign * (0.5 + 3 * np.abs(scatter[0])), 0.5 * sign + 2 * scatter[1]))
        case Preset.OUTLIER:
            xy = get_class_centers((-1.4, -0.3), (1.4, 0.3)) + 1.3 * scatter
            xy[:, 0] = 4.5, 2.8
            return xy
        case Preset.CIRCLES:
            ring = np.stack((1.3 * np.cos(2 * np.pi * uniform), np.sin(2 * np.pi * uniform)))
            return np.where(y, 0.9, 2.4) * ring + 1.05 * scatter
        case Preset.MOONS:
            arc = np.stack((2.3 * np.cos(np.pi * uniform) - 1.15, 2.5 * np.sin(np.pi * uniform) - 0.6))
            return np.asarray(1.4 * scatter - sign * arc)
        case Preset.XOR:
            x_factor = np.where(uniform < 0.5, -1.0, 1.0)
            return np.stack((2.1 * x_factor, -1.5 * x_factor * sign)) + 1.9 * scatter
        case Preset.THREE_CLASSES:
            return get_class_centers((-2.1, -0.9), (0, 1.2), (2.1, -0.9)) + 2.2 * scatter
        case Preset.SLEEP:
            return get_class_centers((77, 16.5), (59, 13.5)) + scale_noise(16, 4)
