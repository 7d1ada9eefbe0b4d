"""The loss that the solver minimized, exposed for gradient descent and random search."""

from functools import cached_property

import numpy as np

from logitgui.analysis.playground.curve import PolynomialClassifier, PolynomialDesign
from logitgui.analysis.playground.solution import Solution, build_training_data
from logitgui.core.arrays import Floats
from logitgui.stats.options import FitMethod
from logitgui.stats.solver.basis import Basis
from logitgui.stats.solver.likelihood import FirthObjective, build_likelihood
from logitgui.stats.solver.newton import InitialState, Objective, maximize_objective
from logitgui.stats.solver.penalty import ElasticNetStep, RidgeStep, build_penalty_rule, drop_constant_columns
from logitgui.stats.solver.step_rules import StepRule


class LossSurface:
    """The mean loss per point, including any penalty, as a function of the solver's parameters.

    `scaled` and `unscaled` are the matrices that convert coefficients of the standardized terms, and
    coefficients in axis units, to parameters.
    """

    def __init__(self, solution: Solution) -> None:
        assert solution.curve
        self.solution = solution
        self.best = best = solution.curve
        model_fit, training_data = solution.fit, build_training_data(solution.training, best.terms)
        self._point_count = len(solution.training)
        varying, column_sd = drop_constant_columns(training_data.rows)
        rows = varying if model_fit.penalty else training_data.independent_rows
        model = build_likelihood(rows, best.link, all_classes=model_fit.penalty is not None)
        self._objective: Objective = FirthObjective(model) if model_fit.method is FitMethod.FIRTH else model
        self._step_rule = (
            build_penalty_rule(model_fit.penalty, rows, column_sd) if model_fit.penalty else StepRule()
        )
        self._basis = rows.basis
        self._equation_count = len(model.column_max_abs) // rows.basis.size
        self.optimum = model_fit.optimum.parameters
        self.min_loss = self.compute_loss(self.optimum)

    @cached_property
    def scaled(self) -> Floats:
        design = PolynomialDesign(self.best.terms, self.solution.training.x)
        columns = np.empty(design.shape[::-1])
        design.write_rows(slice(None), columns)
        varies = np.ptp(columns, axis=1) > 0
        standard = Basis(columns.mean(axis=1), np.where(varies, columns.std(axis=1), np.inf))
        return self._repeat_per_equation(standard.compute_change_of_basis(self._basis))

    @cached_property
    def unscaled(self) -> Floats:
        terms = self.best.terms
        identity_basis = Basis(np.zeros(len(self._basis.center)))
        with np.errstate(all="ignore"):
            return self._repeat_per_equation(
                identity_basis.compute_change_of_basis(self._basis)
                @ terms.to_axis_units().compute_conversion_matrix(terms)
            )

    def _repeat_per_equation(self, matrix: Floats) -> Floats:
        return np.kron(np.eye(self._equation_count), matrix).astype(float)

    def draw_random_parameters(self, seed: int, draw_count: int, score_sd: float) -> Floats:
        """Draw `draw_count` rows of parameters whose scores vary by about `score_sd` over the points."""
        draws = np.random.default_rng(seed).normal(size=(draw_count, self.scaled.shape[1]))
        return np.asarray(draws * score_sd / np.sqrt(len(self.best.terms.products)) @ self.scaled.T)

    @np.errstate(all="ignore")
    def build_curve(self, parameters: Floats) -> PolynomialClassifier:
        coef = parameters.reshape(self._equation_count, -1) @ self._basis.coefficient_matrix.T
        if self._equation_count == len(self.best.classes):
            coef = coef[1:] - coef[0]
        return PolynomialClassifier(self.best.terms, coef, self.best.link, self.best.classes)

    def compute_loss(self, parameters: Floats) -> float:
        return self.compute_loss_and_gradient(parameters)[0]

    @np.errstate(all="ignore")
    def compute_loss_and_gradient(self, parameters: Floats) -> tuple[float, Floats]:
        """Return the loss and its gradient. The gradient omits the L1 term, which `l1_weights` gives."""
        value, gradient, _ = self._objective(parameters, False)
        if isinstance(self._step_rule, RidgeStep):
            gradient = gradient - self._step_rule.ridge * parameters
        loss = self._step_rule.compute_penalty(parameters) - value
        return loss / self._point_count, -gradient / self._point_count

    @property
    def l1_weights(self) -> Floats:
        """The loss added per unit of each parameter's absolute value."""
        if isinstance(self._step_rule, ElasticNetStep):
            return self._step_rule.lasso / self._point_count
        return np.zeros_like(self.optimum)

    def compute_hessian(self) -> Floats:
        """Return the Hessian of the loss at the optimum, with zeros for parameters that the lasso drops."""
        hessian = self._objective(self.optimum, True).negative_hessian
        assert hessian is not None
        if isinstance(self._step_rule, RidgeStep):
            hessian = hessian + np.diag(self._step_rule.ridge)
        is_free = (self.optimum != 0) | (self.l1_weights == 0)
        return np.asarray(hessian * np.outer(is_free, is_free) / self._point_count)

    def take_newton_step(self, parameters: Floats) -> Floats:
        """Return the parameters after one solver step from `parameters`."""
        start = InitialState(parameters)
        return maximize_objective(self._objective, start, self._step_rule, max_iterations=1).parameters
