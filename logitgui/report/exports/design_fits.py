"""Script fragments for sandwich errors and surveys. None contains user text.

Each uses `X`, `y`, `weights` and `offset`, and these, with one entry for each row of `X`: `unit`, its
independent unit; `copies`, the identical units that it stands for; and in a survey `stratum`. A survey also
has `sampled`, with the unit and stratum of every sampled row, whether or not it is in `X`.
"""

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.families.binary import BinaryFamily
from logitgui.analysis.families.family import FitCode
from logitgui.stats.options import FitMethod

_R_GLM = """\
cases <- data.frame(y, weights, offset, unit, copies)
cases$x <- X[, -1, drop = FALSE]
cases <- cases[weights > 0, ]
model <- glm(
  y ~ x + offset(offset), family, cases, weights = weights, mustart = (y + 0.5) / 2,
  control = glm.control(epsilon = 1e-12, maxit = 200)
)"""
_R_VCOV_CL = 'covariance <- sandwich::vcovCL(model, cluster = cases$unit, type = "HC0")'
_R_FREQUENCY_SANDWICH = """\
# vcovCL would take a weighted row for one unit, and not for several identical ones.
scores <- rowsum(sandwich::estfun(model) / sqrt(cases$copies), cases$unit)
unit_count <- sum(cases$copies[!duplicated(cases$unit)])
covariance <- vcov(model) %*% crossprod(scores) %*% vcov(model) * unit_count / (unit_count - 1)"""
_R_SVYGLM = """\
cases <- data.frame(y, weights, offset, unit, stratum)
cases$x <- X[, -1, drop = FALSE]
# Units without a row to fit stay in the design, so that the rows used are a subpopulation of it.
sampled <- unique(sampled)
placeholders <- cases[rep(1, nrow(sampled)), ]
placeholders[c("unit", "stratum", "weights")] <- list(sampled$unit, sampled$stratum, 0)
design <- survey::svydesign(
  ~unit, strata = ~stratum, weights = ~weights, data = rbind(cases, placeholders), nest = TRUE
)
model <- survey::svyglm(
  y ~ x + offset(offset), subset(design, weights > 0), family = quasibinomial(family$link),
  mustart = (y + 0.5) / 2, control = glm.control(epsilon = 1e-12, maxit = 200)
)
covariance <- vcov(model)"""
_R_SUMMARY = """\
coefficients <- setNames(coef(model), colnames(X))
std_errors <- sqrt(diag(covariance))
p_values <- 2 * pt(-abs(coefficients / std_errors), residual_df)
log_likelihood <- sum(weights[weights > 0] * dbinom(y[weights > 0], 1, fitted(model), log = TRUE))
print(cbind(estimate = coefficients, std_error = std_errors, p_value = p_values))"""

_PYTHON_GLM = """\
# The fit is on orthogonal columns, X = QR, which keeps nearly dependent ones accurate.
y, weights = np.asarray(y), np.asarray(weights, dtype=float)
q, r = np.linalg.qr(X)
model = sm.GLM(y, q, sm.families.Binomial(link), offset=offset, freq_weights=weights)
result = model.fit(tol=1e-12, rtol=1e-9, tol_criterion="params", maxiter=200)
coefficients, log_likelihood = pd.Series(np.linalg.solve(r, result.params), X.columns), result.llf
# Each row's contribution to the error of the coefficients.
influence = pd.DataFrame(np.linalg.solve(r, result.cov_params() @ model.score_obs(result.params).T).T)"""
_PYTHON_SANDWICH = """\
totals = influence.div(np.sqrt(copies), axis=0).groupby(unit).sum()
unit_count = pd.Series(copies).groupby(unit).first().sum()
covariance = totals.T @ totals * unit_count / (unit_count - 1)"""
_PYTHON_LINEARIZATION = """\
# Units without a row to fit stay in the design, so that the rows used are a subpopulation of it.
totals = influence.groupby([stratum, unit]).sum()
totals = totals.reindex(pd.MultiIndex.from_frame(sampled.drop_duplicates()), fill_value=0)
by_stratum = totals.groupby(level=0)
unit_counts = by_stratum[0].transform("size")
centered = totals - by_stratum.transform("mean")
covariance = centered.T @ centered.mul(unit_counts / (unit_counts - 1).clip(lower=1), axis=0)"""
_PYTHON_SUMMARY = """\
std_errors = np.sqrt(np.diag(covariance))
p_values = 2 * scipy.stats.t.sf(abs(coefficients / std_errors), residual_df)
print(pd.DataFrame({"estimate": coefficients, "std_error": std_errors, "p_value": p_values}).to_string())"""
_STATSMODELS_LINKS = {"logit": "Logit", "probit": "Probit", "cloglog": "CLogLog"}


def has_design_code(analysis: Analysis) -> bool:
    """Return whether the scripts fit `analysis` with these fragments."""
    is_supported = type(analysis.family) is BinaryFamily and analysis.fit.method is FitMethod.ML
    return is_supported and bool(analysis.spec.sandwich_name or analysis.spec.offset)


def format_omission_warning(analysis: Analysis) -> str:
    """Return a warning if `analysis` has sandwich errors that the scripts do not compute, or else ""."""
    if has_design_code(analysis) or not analysis.spec.sandwich_name or analysis.fit.penalty:
        return ""
    return (
        "This script repeats only the estimates. Ignore any standard errors that it prints: it computes "
        f"{analysis.spec.sandwich_name} only for two classes fitted by maximum likelihood."
    )


def _add_offset(analysis: Analysis, fit_code: FitCode, predictor_code: str) -> FitCode:
    """Add the offset of `analysis`, if any, to `predictor_code`, the expression for z in Firth's fit."""
    if analysis.spec.offset is None:
        return fit_code
    blocks = [block.replace(predictor_code, f"{predictor_code} + offset") for block in fit_code.blocks]
    return fit_code._replace(blocks=blocks)


def build_r_design_fit(analysis: Analysis, fit_code: FitCode) -> FitCode:
    """Return the R fit for the design of `analysis`, or `fit_code` with a warning if there is none."""
    if not has_design_code(analysis):
        warning = format_omission_warning(analysis)
        fit_code = _add_offset(analysis, fit_code, "X %*% beta")
        return fit_code._replace(blocks=[*fit_code.blocks, *([f'cat("{warning}\\n")'] if warning else [])])
    spec, model = analysis.spec, analysis.fit
    settings = f'family <- binomial("{model.link}")\nresidual_df <- {model.residual_df:.0f}'.replace(
        "inf", "Inf"
    )
    if spec.sampling_weights:
        return FitCode([settings, _R_SVYGLM, _R_SUMMARY], "R, and its package survey")
    if not spec.sandwich_name:
        return FitCode([settings, _R_GLM, "covariance <- vcov(model)", _R_SUMMARY], fit_code.requirements)
    sandwich = _R_FREQUENCY_SANDWICH if spec.weights and not spec.cluster else _R_VCOV_CL
    return FitCode([settings, _R_GLM, sandwich, _R_SUMMARY], "R, and its package sandwich")


def build_python_design_fit(analysis: Analysis, fit_code: FitCode) -> FitCode:
    """Return the Python fit for the design of `analysis`, or `fit_code` with a warning if there is none."""
    if not has_design_code(analysis):
        warning = format_omission_warning(analysis)
        fit_code = _add_offset(analysis, fit_code, "X.to_numpy() @ beta")
        return fit_code._replace(blocks=[*fit_code.blocks, *([f'print("{warning}")'] if warning else [])])
    model = analysis.fit
    residual_df = f"{model.residual_df:.0f}".replace("inf", "np.inf")
    settings = f"link = sm.families.links.{_STATSMODELS_LINKS[model.link]}()\nresidual_df = {residual_df}"
    covariance = _PYTHON_LINEARIZATION if analysis.spec.sampling_weights else _PYTHON_SANDWICH
    if not analysis.spec.sandwich_name:
        covariance = "covariance = np.linalg.solve(r, np.linalg.solve(r, result.cov_params()).T)"
    return FitCode(
        [settings, _PYTHON_GLM, covariance, _PYTHON_SUMMARY],
        "pandas and statsmodels",
        "import scipy\nimport statsmodels.api as sm",
    )
