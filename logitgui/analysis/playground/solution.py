"""Fit the optimal curve to a point set. The result holds either a curve or the reason there is none."""

from dataclasses import dataclass, replace

import numpy as np

from logitgui.analysis.playground.curve import PolynomialClassifier, PolynomialDesign, PolynomialTerms
from logitgui.analysis.playground.point_set import PointSet
from logitgui.analysis.playground.settings import PlaygroundModel
from logitgui.core.arrays import Floats
from logitgui.core.messages import InputError
from logitgui.stats.fitting import SeparationError, fit_model, is_separable
from logitgui.stats.model import FittedModel
from logitgui.stats.options import FitMethod, Link, Penalty
from logitgui.stats.solver.training_data import TrainingData

# The first penalty gives about the slope of maximum likelihood when two points overlap by a pixel, so the
# plot is stable as one crosses the other. A narrow gap may need a weaker penalty to be separated.
_WEAK_RIDGE_PENALTIES = tuple(Penalty(10.0**power) for power in (3, 3.5, 4, 4.5, *range(5, 14)))
_CENTER_SAMPLE_SIZE = 500


@dataclass(frozen=True, eq=False)
class Solution:
    points: PointSet
    model: PlaygroundModel
    training: PointSet
    curve: PolynomialClassifier | None = None
    fits: tuple[
        FittedModel, ...
    ] = ()  # The last is the curve's; any before it are ridges that were too strong.
    separable: bool | None = None  # None: not known.
    is_quasi_separated: bool = False  # Only some points are separable.
    separates_training: bool = False  # The fallback ridge classifies every training point correctly.
    error_message: str = ""  # Why the requested fit failed.
    is_hidden: bool = False  # Not fitted, because a lesson step hides the best fit.

    @property
    def fit(self) -> FittedModel:
        return self.fits[-1]

    @property
    def uses_fallback_ridge(self) -> bool:
        """Whether a weak ridge fit replaces a maximum-likelihood estimate that does not exist."""
        return bool(self.fits) and self.fit.penalty is not None and self.model.penalty is None

    def compute_interval(self, x: Floats) -> tuple[Floats, Floats] | None:
        """Return the 95% limits of each class's probability, shape (classes, points); None if penalized."""
        if self.curve is None or self.fit.penalty:
            return None
        _, low, high = self.fit.predict_interval(PolynomialDesign(self.curve.terms, x))
        return low.T, high.T


def build_training_data(training: PointSet, terms: PolynomialTerms) -> TrainingData:
    return TrainingData(
        PolynomialDesign(terms, training.x), training.class_indices, class_count=len(training.classes)
    )


def build_hidden_solution(points: PointSet, model: PlaygroundModel) -> Solution:
    """Return a solution without a curve, so that no view can disclose the fit."""
    return Solution(points, model, points.select_training_points(model.test_fraction), is_hidden=True)


def fit_points(points: PointSet, model: PlaygroundModel, previous: Solution | None = None) -> Solution:
    """Fit `model` to `points`. `previous` is only a cache and a warm start."""
    if previous and not previous.is_hidden and previous.points is points and previous.model == model:
        return previous
    unfitted = Solution(points, model, points.select_training_points(model.test_fraction))
    if len(points.classes) < 2:
        return unfitted
    solver = _Solver(unfitted)
    if previous and _can_warm_start(previous, unfitted):
        try:
            return solver.fit_requested(previous)
        except InputError:
            pass  # A distant warm start can fail where a cold start succeeds.
    try:
        return solver.fit_requested(unfitted)
    except InputError as error:
        return solver.fit_fallback(str(error))


def _can_warm_start(previous: Solution, new: Solution) -> bool:
    def get_structure(solution: Solution) -> tuple[object, ...]:
        points = solution.points
        return replace(solution.model, strength=1), points.axes, points.feature_count, points.classes

    return get_structure(previous) == get_structure(new)


def _build_terms(training: PointSet, model: PlaygroundModel) -> PolynomialTerms:
    axes = training.axes[: training.feature_count]
    if model.penalty:  # A penalty acts on the terms of the equation as it is shown, as on the Fit tab.
        return PolynomialTerms(
            model.degree, (0.0,) * len(axes), tuple(max(-axis.low, axis.high) for axis in axes)
        )
    # Center on the median: powers of a feature far from zero are nearly collinear.
    subsample = np.sort(training.x[:, :: 1 + len(training) // _CENTER_SAMPLE_SIZE])
    median = (subsample[:, subsample.shape[1] // 2] + subsample[:, (subsample.shape[1] - 1) // 2]) / 2
    return PolynomialTerms(
        model.degree, tuple(median.tolist()), tuple((axis.high - axis.low) / 2 for axis in axes)
    )


class _Solver:
    def __init__(self, unfitted: Solution) -> None:
        self._unfitted = unfitted
        self._training = unfitted.training
        self._terms = _build_terms(unfitted.training, unfitted.model)
        self._training_data = build_training_data(unfitted.training, self._terms)
        self._link = unfitted.model.link if self._training_data.class_count == 2 else Link.LOGIT

    def fit_requested(self, previous: Solution) -> Solution:
        model, start = self._unfitted.model, previous.fit if previous.fits else None
        if model.penalty:
            model_fit = fit_model(self._training_data, self._link, penalty=model.penalty, start=start)
            separable = self._check_separable(model_fit)
            is_quasi_separated = bool(separable) and not self._is_completely_separated(model_fit)
            return self._build_solution((model_fit,), separable, is_quasi_separated)
        if previous.separates_training and previous.curve and self._separates_training(previous.curve):
            return self._fit_weak_ridge(previous, complete=True)
        try:
            model_fit = fit_model(self._training_data, self._link, model.method, start=start)
        except SeparationError as error:
            return self._fit_weak_ridge(previous, error.complete)
        separation = model_fit.separation
        is_quasi_separated = separation is not None and not separation.complete
        return self._build_solution((model_fit,), separation is not None, is_quasi_separated)

    def fit_fallback(self, error_message: str) -> Solution:
        """Retry with a weak ridge penalty, which nearly always converges where maximum likelihood fails."""
        if not self._unfitted.model.penalty:
            try:
                solution = self._fit_weak_ridge(self._unfitted, complete=False)
                return replace(solution, separable=None, error_message=error_message)
            except InputError:
                pass
        return replace(self._unfitted, error_message=error_message)

    def _check_separable(self, model_fit: FittedModel) -> bool | None:
        try:
            return is_separable(self._training_data, model_fit)
        except InputError:
            return None

    def _is_completely_separated(self, penalized_fit: FittedModel) -> bool:
        """Return whether the separation is complete, which the curve of `penalized_fit` may not show."""
        if self._separates_training(self._build_curve(penalized_fit)):
            return True
        try:
            fit_model(self._training_data, Link.LOGIT, FitMethod.ML, start=penalized_fit)
        except InputError as error:
            return isinstance(error, SeparationError) and error.complete
        return False

    def _fit_weak_ridge(self, previous: Solution, complete: bool) -> Solution:
        fits: list[FittedModel] = []
        for index, ridge in enumerate(_WEAK_RIDGE_PENALTIES):
            start = next(iter(previous.fits[index:] or fits[-1:]), None)
            try:
                fits.append(fit_model(self._training_data, self._link, penalty=ridge, start=start))
            except InputError:
                if not fits:
                    raise
                break
            if not complete:
                break
            if self._separates_training(self._build_curve(fits[-1])):
                return replace(self._build_solution(tuple(fits), True), separates_training=True)
        return self._build_solution(tuple(fits), True, not complete)

    def _separates_training(self, curve: PolynomialClassifier) -> bool:
        """Return whether every point's own class has probability above 0.5, which proves separability."""
        losses = curve.compute_losses(curve.compute_scores(self._training.x), self._training.class_indices)
        return bool(losses.max() < np.log(2) - 1e-9)

    def _build_curve(self, model_fit: FittedModel) -> PolynomialClassifier:
        coef = model_fit.parameters @ model_fit.basis.coefficient_matrix.T
        return PolynomialClassifier(self._terms, coef, self._link, self._training.classes)

    def _build_solution(
        self, fits: tuple[FittedModel, ...], separable: bool | None, is_quasi_separated: bool = False
    ) -> Solution:
        return replace(
            self._unfitted,
            curve=self._build_curve(fits[-1]),
            fits=fits,
            separable=separable,
            is_quasi_separated=is_quasi_separated,
        )
