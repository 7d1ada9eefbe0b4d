"""An imputed model as an R script that uses the package mice."""

import textwrap
from functools import cached_property
from typing import override

import numpy as np

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.families.family import FitCode
from logitgui.core.messages import InputError
from logitgui.report.exports.r_script import RScript
from logitgui.report.exports.script import MISMATCH_WARNING
from logitgui.stats.imputation import ITERATION_COUNT
from logitgui.stats.options import FitMethod

_IMPUTE = """\
# mice draws other random numbers than logitgui, so the results agree only within simulation error.
variables <- setNames(incomplete[predictors], paste0("x", seq_along(predictors)))
variables[is_categorical] <- lapply(variables[is_categorical], factor)
variables[is_logged] <- lapply(variables[is_logged], log)
variables$y <- factor(y)
imputed <- mice::mice(
  variables, m = imputation_count, maxit = iteration_count, seed = seed, printFlag = FALSE,
  remove.collinear = FALSE, remove.constant = FALSE
)
complete_data <- function(index) {
  values <- mice::complete(imputed, index)
  data <- incomplete
  for (i in seq_along(predictors)) {
    data[[predictors[i]]] <- data[[predictors[i]]][match(values[[i]], variables[[i]])]
  }
  data
}"""
_POOL = """\
fits <- lapply(seq_len(imputation_count), function(index) fit_model(complete_data(index)))
estimates <- sapply(fits, `[[`, "estimates")
variances <- sapply(fits, `[[`, "variances")
pooled <- t(sapply(seq_len(nrow(estimates)), function(i) {
  result <- mice::pool.scalar(estimates[i, ], variances[i, ], n = length(y), k = nrow(estimates))
  c(estimate = result$qbar, std_error = sqrt(result$t), df = result$df, fmi = result$fmi)
}))
rownames(pooled) <- rownames(estimates)
coefficients <- pooled[, "estimate"]
std_errors <- pooled[, "std_error"]
print(cbind(pooled, p_value = 2 * pt(-abs(coefficients / std_errors), pooled[, "df"])))"""
_BINARY_FIT = """\
model <- glm(y ~ X[, -1], binomial("{link}"){options})
estimates <- setNames(coef(model), colnames(X))"""
_FIRTH_OPTIONS = ', method = brglm2::brglmFit, type = "MPL_Jeffreys", maxit = 1000'
_ORDINAL_FIT = """\
model <- ordinal::clm(factor(y) ~ X[, -1], link = "{link}")
estimates <- setNames(coef(model), c(paste0(head(classes, -1), "|", classes[-1]), colnames(X)[-1]))"""
_MULTINOMIAL_FIT = """\
model <- nnet::multinom(
  factor(y) ~ X[, -1], Hess = TRUE, trace = FALSE, maxit = 1e4, reltol = 1e-12, MaxNWts = 1e5
)
estimates <- setNames(c(t(coef(model))), paste0(rep(classes[-1], each = ncol(X)), ": ", colnames(X)))"""


class ImputationScript(RScript):
    """The script of an analysis that `is_pooled`. Raises InputError if R has no such fit."""

    @cached_property
    def _model_code(self) -> FitCode:
        analysis, model = self.analysis, self.analysis.fit
        is_firth = model.method is FitMethod.FIRTH
        if analysis.has_capability(Capability.CLASS_ORDER):
            return FitCode([_ORDINAL_FIT.format(link=model.link)], "R, and its packages mice and ordinal")
        if model.class_count == 2:
            code = _BINARY_FIT.format(link=model.link, options=_FIRTH_OPTIONS * is_firth)
            return FitCode([code], f"R, and its {'packages mice and brglm2' if is_firth else 'package mice'}")
        if is_firth:
            raise InputError(
                "There is no script for Firth's fit of several classes with multiple imputation."
            )
        return FitCode([_MULTINOMIAL_FIT], "R, and its packages mice and nnet")

    @cached_property
    @override
    def fit_code(self) -> FitCode:
        return self._model_code._replace(blocks=[_POOL])

    @override
    def generate_array_code(self) -> list[str]:
        spec, variables = self.analysis.spec, self.analysis.design.variables
        matrix_code, outcome_code = super().generate_array_code()
        categorical = self.format_strings(variable.name for variable in variables if variable.levels)
        settings = [
            "incomplete <- data",
            f"predictors <- c({self.format_strings(variable.name for variable in variables)})",
            f"is_categorical <- predictors %in% c({categorical})",
            f"is_logged <- predictors %in% c({self.format_strings(sorted(spec.log_transformed))})",
            f"imputation_count <- {spec.imputation_count}",
            f"iteration_count <- {ITERATION_COUNT}",
            f"seed <- {spec.seed % 2**31}",
        ]
        result = "list(estimates = estimates, variances = diag(vcov(model)))"
        body = textwrap.indent("\n".join([matrix_code, *self._model_code.blocks, result]), "  ")
        return [outcome_code, "\n".join(settings), _IMPUTE, f"fit_model <- function(data) {{\n{body}\n}}"]

    @override
    def generate_check_code(self, expected: str, tolerance: str) -> str:
        """Compare the coefficients, because the log-likelihood differs between imputations."""
        coef = self.analysis.fit.coef
        values = ", ".join(f"{value:.8g}" for value in coef[np.isfinite(coef)])
        return (
            f"expected <- c({values})\n"
            "tolerance <- (0.3 + 5 / sqrt(imputation_count)) * std_errors\n"
            "if (!isTRUE(all(abs(coefficients - expected) < tolerance))) {\n"
            f"  warning({self.format_string(MISMATCH_WARNING)})\n}}"
        )


def create_r_script(analysis: Analysis) -> RScript:
    return ImputationScript(analysis) if analysis.is_pooled else RScript(analysis)
