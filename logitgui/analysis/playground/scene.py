"""Evaluate a curve on the Playground's points."""

from dataclasses import dataclass

import numpy as np

from logitgui.analysis.playground.curve import PolynomialClassifier
from logitgui.analysis.playground.solution import Solution
from logitgui.core.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class ClassificationScore:
    losses: Floats  # Of each point.
    confusion: Ints  # Actual x predicted.

    @property
    def log_loss(self) -> float:
        return float(self.losses.mean())

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / len(self.losses))


@dataclass(frozen=True, eq=False)
class CurveEvaluation:
    curve: PolynomialClassifier
    z: Floats  # Of every point, held out or not.
    is_misclassified: Bools
    train: ClassificationScore
    test: ClassificationScore | None


@dataclass(frozen=True, eq=False)
class Scene:
    """A solution with the evaluation of its optimal curve or of a trial curve."""

    solution: Solution
    threshold: float
    evaluation: CurveEvaluation | None  # None without a curve.

    @property
    def curve(self) -> PolynomialClassifier | None:
        return self.evaluation.curve if self.evaluation else None

    @property
    def is_optimal(self) -> bool:
        return self.curve is self.solution.curve


def build_scene(solution: Solution, threshold: float, trial: PolynomialClassifier | None = None) -> Scene:
    curve = trial or solution.curve
    return Scene(solution, threshold, _evaluate_curve(solution, curve, threshold) if curve else None)


def _evaluate_curve(solution: Solution, curve: PolynomialClassifier, threshold: float) -> CurveEvaluation:
    points, class_count = solution.points, len(curve.classes)
    z = curve.compute_scores(points.x)
    # A manual curve also models classes that have no points.
    actual = points.class_indices if curve.classes == points.classes else points.y
    losses, predicted = curve.compute_losses(z, actual), curve.predict_classes(z, threshold)
    cells = actual * class_count + predicted

    def score_subset(subset: Bools | slice) -> ClassificationScore:
        counts = np.bincount(cells[subset], minlength=class_count**2)
        return ClassificationScore(losses[subset], counts.reshape(class_count, class_count))

    if solution.training is points:
        return CurveEvaluation(curve, z, actual != predicted, score_subset(slice(None)), None)
    is_test = points.compute_test_mask(solution.model.test_fraction)
    return CurveEvaluation(curve, z, actual != predicted, score_subset(~is_test), score_subset(is_test))
