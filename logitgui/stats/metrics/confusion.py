"""Confusion matrices and their rates. A rate with a zero denominator is NaN."""

from dataclasses import dataclass

import numpy as np

from logitgui.core.arrays import Floats, Ints


def divide_quietly(numerator: Floats | float, denominator: Floats | float) -> Floats:
    """Divide without warnings, giving NaN or infinity for a zero `denominator`."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.divide(numerator, denominator))


@dataclass(frozen=True, eq=False)
class ConfusionMatrix:
    """A confusion matrix. Rates have one entry per class, one-vs-rest."""

    counts: Floats  # Actual x predicted.

    @classmethod
    def from_classes(
        cls, actual: Ints, predicted: Ints, weights: Floats | None, class_count: int
    ) -> ConfusionMatrix:
        cells = np.bincount(actual.astype(np.intp) * class_count + predicted, weights, class_count**2)
        return cls(cells.reshape(class_count, class_count).astype(float))

    @property
    def total(self) -> float:
        return float(self.counts.sum())

    @property
    def support(self) -> Floats:
        return np.asarray(self.counts.sum(axis=1))

    @property
    def precision(self) -> Floats:
        return divide_quietly(self.counts.diagonal(), self.counts.sum(axis=0))

    @property
    def recall(self) -> Floats:
        return divide_quietly(self.counts.diagonal(), self.support)

    @property
    def specificity(self) -> Floats:
        false_positives = self.counts.sum(axis=0) - self.counts.diagonal()
        return 1 - divide_quietly(false_positives, self.support.sum() - self.support)

    @property
    def f1(self) -> Floats:
        return divide_quietly(2 * self.counts.diagonal(), self.counts.sum(axis=0) + self.support)

    @property
    def accuracy(self) -> float:
        return float(self.counts.trace() / self.total)

    @property
    def baseline(self) -> float:
        """The accuracy of always predicting the most frequent class."""
        return float(self.support.max() / self.total)


def predict_classes(probabilities: Floats, threshold: float) -> Ints:
    """Return each row's most probable class or, of two classes, 1 if its probability reaches `threshold`."""
    if probabilities.shape[1] == 2:
        return (probabilities[:, 1] >= threshold).astype(np.int8)
    return np.asarray(probabilities.argmax(axis=1))
