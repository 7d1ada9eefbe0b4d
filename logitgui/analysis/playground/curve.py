"""A polynomial linear predictor in one or two features, and its class probabilities."""

from dataclasses import dataclass
from functools import cached_property
from math import comb

import numpy as np

from logitgui.core.arrays import Floats, Ints
from logitgui.data.polynomial import list_monomials
from logitgui.stats.links import LINK_FUNCTIONS, MAX_LINEAR_PREDICTOR, compute_softmax
from logitgui.stats.options import Link
from logitgui.stats.solver.basis import split_row_spans


@dataclass(frozen=True)
class PolynomialTerms:
    """The intercept and all products up to `degree` of (feature - center) / scale."""

    degree: int
    center: tuple[float, ...]
    scale: tuple[float, ...]

    @cached_property
    def products(self) -> list[tuple[int, ...]]:
        return [(), *list_monomials(len(self.center), self.degree)]

    @cached_property
    def powers(self) -> Ints:
        """The exponent of each feature in each term, shape (features, terms)."""
        return np.array(
            [[product.count(axis) for product in self.products] for axis in range(len(self.center))]
        )

    def to_axis_units(self) -> PolynomialTerms:
        """Return the same terms of the uncentered, unscaled features."""
        return PolynomialTerms(self.degree, (0.0,) * len(self.center), (1.0,) * len(self.center))

    @np.errstate(all="ignore")
    def compute_conversion_matrix(self, other: PolynomialTerms) -> Floats:
        """Return the matrix that converts coefficients of these terms to coefficients of `other`."""
        matrix = np.ones((len(self.products),) * 2)
        orders = range(self.degree + 1)
        binomials = np.array([[comb(old, new) for old in orders] for new in orders], float)
        for axis, old in enumerate(self.powers):
            scale_ratio = other.scale[axis] / self.scale[axis]
            shift = (other.center[axis] - self.center[axis]) / self.scale[axis]
            new = old[:, None]
            matrix *= binomials[new, old] * scale_ratio**new * shift ** np.maximum(old - new, 0)
        return np.nan_to_num(matrix)


@dataclass(frozen=True, eq=False)
class PolynomialDesign:
    """The design matrix of a set of points, written block by block for the solver."""

    terms: PolynomialTerms
    x: Floats  # Features x points.

    @property
    def shape(self) -> tuple[int, int]:
        return self.x.shape[1], len(self.terms.products) - 1

    def write_rows(self, rows: slice | Ints, out: Floats) -> None:
        indices = {product: index for index, product in enumerate(self.terms.products[1:])}
        for product, index in indices.items():
            last = product[-1]
            if len(product) == 1:
                np.subtract(self.x[last, rows], self.terms.center[last], out=out[index])
                out[index] /= self.terms.scale[last]
            else:
                np.multiply(out[indices[product[:-1]]], out[last], out=out[index])


@dataclass(frozen=True, eq=False)
class PolynomialClassifier:
    """A fitted or trial model. Scores have one row per class after the first, whose score is 0."""

    terms: PolynomialTerms
    coef: Floats  # (classes - 1) x terms.
    link: Link
    classes: tuple[int, ...]  # The point set's labels that it models. If two, the second is the event.

    @property
    def is_binary(self) -> bool:
        return len(self.classes) == 2

    @property
    def feature_count(self) -> int:
        return len(self.terms.center)

    @np.errstate(all="ignore")
    def compute_axis_coefficients(self) -> Floats:
        """Return the coefficients in the axes' units."""
        conversion = self.terms.compute_conversion_matrix(self.terms.to_axis_units())
        return _clip_magnitude(self.coef @ conversion.T, np.finfo(float).max)

    @np.errstate(all="ignore")
    def compute_scores(self, x: Floats) -> Floats:
        design = PolynomialDesign(self.terms, x)
        point_count, width = design.shape
        z = np.empty((len(self.coef), point_count))
        for span in split_row_spans(point_count, 4 * width):
            block = np.empty((width, span.stop - span.start))
            design.write_rows(span, block)
            np.matmul(self.coef[:, 1:], block, out=z[:, span])
        z += self.coef[:, :1]
        return _clip_magnitude(z, MAX_LINEAR_PREDICTOR)  # Diverging descent can exceed the limit.

    @np.errstate(all="ignore")
    def compute_grid_scores(self, xs: Floats, ys: Floats) -> Floats:
        """Return scores on a grid, shape (classes - 1, ys, xs), using two small matrix products."""
        terms = self.terms
        x_powers, y_powers = (
            np.vander((values - center) / scale, terms.degree + 1, increasing=True)
            for values, center, scale in zip((xs, ys), terms.center, terms.scale, strict=True)
        )
        table = np.zeros((len(self.coef), terms.degree + 1, terms.degree + 1))
        table[:, terms.powers[1], terms.powers[0]] = self.coef
        return _clip_magnitude(y_powers @ table @ x_powers.T, MAX_LINEAR_PREDICTOR)

    def compute_probabilities(self, z: Floats) -> Floats:
        """Return each class's probability along the first axis."""
        if self.is_binary:
            # Both links are symmetric.
            return LINK_FUNCTIONS[self.link].compute_probability(np.concatenate((-z, z)))
        return compute_softmax(prepend_reference_score(z))

    def get_class_index(self, label: int) -> int:
        """Return the index of class `label`, or 1 if the model is binary or lacks that class."""
        return 1 if self.is_binary or label not in self.classes else self.classes.index(label)

    def compute_cutoff_score(self, threshold: float) -> float:
        """Return the score at which the event's probability is `threshold`."""
        return LINK_FUNCTIONS[self.link].compute_linear_predictor(threshold)

    def predict_classes(self, z: Floats, threshold: float) -> Ints:
        """Return indices into `classes`: by `threshold` if binary, else of the most probable class."""
        if self.is_binary:
            return np.asarray(z[0] >= self.compute_cutoff_score(threshold), np.int8)
        return np.asarray(prepend_reference_score(z).argmax(axis=0))

    def compute_losses(self, z: Floats, class_indices: Ints) -> Floats:
        """Return each point's negative log-likelihood."""
        if self.is_binary:
            return LINK_FUNCTIONS[self.link].compute_loss(z[0], class_indices).loss
        scores = prepend_reference_score(z)
        scores -= scores.max(axis=0)
        actual_scores = scores[class_indices, np.arange(len(class_indices))]
        return np.asarray(np.log(np.exp(scores).sum(axis=0)) - actual_scores)


def prepend_reference_score(z: Floats) -> Floats:
    """Return `z` with the reference class's score of 0 as its first row."""
    return np.concatenate((np.zeros_like(z[:1]), z))


def compute_one_vs_rest_log_odds(z: Floats, index: int) -> Floats:
    """Return the log-odds of class `index` against all other classes together."""
    scores = prepend_reference_score(z)
    others = np.delete(scores, index, axis=0)
    maximum = others.max(axis=0)
    return np.asarray(scores[index] - maximum - np.log(np.exp(others - maximum).sum(axis=0)))


def _clip_magnitude(values: Floats, limit: float) -> Floats:
    if values.size and not -limit <= values.min() <= values.max() <= limit:
        return np.nan_to_num(values).clip(-limit, limit)
    return values
