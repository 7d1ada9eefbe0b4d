"""Contours of a classifier within a viewport, as (2, vertices) arrays with NaN between segments."""

import contourpy
import numpy as np

from logitgui.analysis.playground.curve import (
    PolynomialClassifier,
    compute_one_vs_rest_log_odds,
    prepend_reference_score,
)
from logitgui.analysis.playground.viewport import Viewport
from logitgui.core.arrays import Floats

EMPTY_LINE: Floats = np.empty((2, 0))

# Scores are smooth even where probabilities jump, so this grid is accurate to a pixel.
GRID_PIXELS = 4

_FINITE_DIFFERENCE_STEP = 0.01
_FINITE_DIFFERENCE_OFFSETS = _FINITE_DIFFERENCE_STEP * np.array([[0, 0], [1, 0], [0, 1]])[:, :, None]


def compute_contour(xs: Floats, ys: Floats, values: Floats, levels: list[float]) -> Floats:
    # `contour_generator` would do the same, but it imports numpy.ma, which slows the start.
    x, y = np.meshgrid(xs, ys)
    lines = contourpy.SerialContourGenerator(
        x,
        y,
        values,
        ~np.isfinite(values),
        corner_mask=False,
        line_type=contourpy.LineType.ChunkCombinedNan,
        fill_type=contourpy.FillType.OuterOffset,
        quad_as_tri=False,
        z_interp=contourpy.ZInterp.Linear,
    ).multi_lines(levels)
    return join_lines([np.asarray(line[0][0]).T for line in lines if line[0][0] is not None])


def join_lines(lines: list[Floats]) -> Floats:
    gap = np.full((2, 1), np.nan)
    return np.concatenate([EMPTY_LINE, *(part for line in lines for part in (gap, line))], axis=1)[:, 1:]


def compute_class_margins(scores: Floats) -> Floats:
    """Return each class's score minus the highest score of the other classes."""
    return np.stack([row - np.delete(scores, index, axis=0).max(axis=0) for index, row in enumerate(scores)])


def compute_class_boundaries(xs: Floats, ys: Floats, scores: Floats) -> Floats:
    """Return the lines where the highest score changes class. The last class adds no line of its own."""
    margins = compute_class_margins(scores)[:-1]
    return join_lines([compute_contour(xs, ys, margin, [0.0]) for margin in margins])


def compute_decision_boundary(
    curve: PolynomialClassifier, view: Viewport, threshold: float, step: float = GRID_PIXELS
) -> Floats:
    """Return the lines where the predicted class changes, over two features."""
    xs, ys = view.sample_x(step), view.sample_y(step)
    if not curve.is_binary:
        return compute_class_boundaries(xs, ys, prepend_reference_score(curve.compute_grid_scores(xs, ys)))
    return compute_probability_contours(curve, view, threshold, step)


def compute_probability_contours(
    curve: PolynomialClassifier, view: Viewport, level: float, step: float = GRID_PIXELS
) -> Floats:
    """Return the lines where the event, or any softmax class, has probability `level`."""
    is_straight = curve.is_binary and curve.terms.degree == 1
    xs, ys = view.sample_x(np.inf if is_straight else step), view.sample_y(np.inf if is_straight else step)
    z, cutoff = curve.compute_grid_scores(xs, ys), curve.compute_cutoff_score(level)
    if curve.is_binary:
        line = compute_contour(xs, ys, z[0], [cutoff])
        return line if is_straight else _refine_contour(curve, view, line, cutoff)
    log_odds = (compute_one_vs_rest_log_odds(z, index) for index in range(len(curve.classes)))
    return join_lines([compute_contour(xs, ys, values, [cutoff]) for values in log_odds])


@np.errstate(all="ignore")
def _refine_contour(curve: PolynomialClassifier, view: Viewport, line: Floats, cutoff: float) -> Floats:
    """Move each vertex onto `cutoff` by one Newton step, for steep fits that need sub-pixel accuracy."""
    pixels = view.to_pixels(line)
    probes = np.concatenate([pixels + offset for offset in _FINITE_DIFFERENCE_OFFSETS], axis=1)
    scores, *offset_scores = curve.compute_scores(view.to_positions(probes)).reshape(3, -1)
    gradient = (offset_scores - scores) / _FINITE_DIFFERENCE_STEP
    step = gradient * (cutoff - scores) / (gradient**2).sum(axis=0)
    return view.to_positions(pixels + np.where(np.hypot(*step) < GRID_PIXELS / 2, step, 0))


def find_class_transitions(curve: PolynomialClassifier, view: Viewport, threshold: float) -> Floats:
    """Return the values of the single feature at which the predicted class changes."""
    xs = view.sample_x(1)
    predicted = curve.predict_classes(curve.compute_scores(xs[None]), threshold)
    (before,) = np.nonzero(np.diff(predicted))
    scores = prepend_reference_score(curve.compute_scores(xs[None]))
    if curve.is_binary:
        scores[0] = curve.compute_cutoff_score(threshold)
    old, new = predicted[before], predicted[before + 1]
    first, second = (scores[old, index] - scores[new, index] for index in (before, before + 1))
    return np.asarray(xs[before] + (xs[1] - xs[0]) * first / (first - second))
