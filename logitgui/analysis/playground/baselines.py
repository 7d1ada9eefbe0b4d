"""Baseline classifiers: least squares, nearest neighbors, and per-feature cutoffs joined by AND."""

from dataclasses import dataclass, replace

import numpy as np
lazy from scipy.spatial import KDTree

from logitgui.analysis.playground.point_set import PointSet
from logitgui.analysis.playground.settings import PlaygroundModel
from logitgui.analysis.playground.solution import fit_points
from logitgui.core.arrays import Bools, Floats
from logitgui.core.messages import InputError


@dataclass(frozen=True)
class FeatureCutoff:
    """Predicts the event at or above `value` if `is_lower_bound`, else at or below. Constant if infinite."""

    value: float
    is_lower_bound: bool

    def predict_event(self, values: Floats) -> Bools:
        return values >= self.value if self.is_lower_bound else values <= self.value


def _standardize_positions(points: PointSet, x: Floats) -> Floats:
    """Return `x` standardized by the means and SDs of `points`, shape (positions, features)."""
    sd = points.x.std(axis=1)
    return np.asarray((x.T - points.x.mean(axis=1)) / np.where(sd > 0, sd, np.inf))


def predict_least_squares(points: PointSet, x: Floats) -> Floats:
    """Fit a line or plane to the 0/1 outcomes and evaluate it at positions `x`."""
    outcomes = points.class_indices.astype(float)
    standardized = _standardize_positions(points, points.x)
    slopes = np.linalg.lstsq(standardized, outcomes - outcomes.mean(), rcond=1e-9)[0]
    return np.asarray(outcomes.mean() + _standardize_positions(points, x) @ slopes)


def compute_neighbor_votes(points: PointSet, k: int, x: Floats) -> Floats:
    """Return each class's fraction of the `k` nearest points, shape (classes, positions)."""
    tree = KDTree(_standardize_positions(points, points.x), balanced_tree=False)
    nearest = tree.query(_standardize_positions(points, x), min(k, len(points)))[1].reshape(x.shape[1], -1)
    votes = points.class_indices[nearest]
    return np.stack([(votes == class_index).mean(axis=1) for class_index in range(len(points.classes))])


def compute_cutoffs(points: PointSet, threshold: float) -> list[FeatureCutoff]:
    """Return the value at which a model of each feature alone reaches `threshold`."""
    swapped = replace(points, xy=points.xy[::-1], axes=(points.axes[1], points.axes[0]))
    return [_compute_cutoff(replace(oriented, feature_count=1), threshold) for oriented in (points, swapped)]


def _compute_cutoff(points: PointSet, threshold: float) -> FeatureCutoff:
    solution = fit_points(points, PlaygroundModel())
    if solution.curve is None:
        raise InputError(solution.error_message)
    intercept, slope = solution.curve.compute_axis_coefficients()[0].tolist()
    gap = solution.curve.compute_cutoff_score(threshold) - intercept
    return FeatureCutoff(gap / slope if slope else np.inf if gap > 0 else -np.inf, slope >= 0)
