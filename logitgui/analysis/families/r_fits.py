"""R script fragments that fit `y` on `X` with `weights`. None contains user text."""

from logitgui.analysis.families.family import FitCode
from logitgui.stats.options import Link, Penalty

REQUIREMENTS = "R, and no packages"
# The derivative of the log of each link's slope. Above z = 4, the cloglog slope is negligible.
LOG_SLOPE_DERIVATIVES = {Link.LOGIT: "-tanh(z / 2)", Link.PROBIT: "-z", Link.CLOGLOG: "1 - exp(pmin(z, 4))"}

GLM = """\
model <- glm(
  y ~ 1 + X[, -1], family, weights = weights, mustart = (y + 0.5) / 2,
  control = glm.control(epsilon = epsilon, maxit = 200)
)
names(model$coefficients) <- colnames(X)
coefficients <- coef(model)
log_likelihood <- -deviance(model) / 2
print(summary(model))
if (family$link == "logit") print(exp(cbind("odds ratio" = coefficients, confint.default(model))))"""

FIRTH = """\
# Firth's fit, as in the packages logistf and brglm2: climb the log-likelihood plus half the
# log-determinant of the information. logitgui's profile-likelihood intervals are not repeated here.
firth <- function(beta) {
  z <- drop(X %*% beta)
  p <- family$linkinv(z)
  slope <- family$mu.eta(z)
  variance <- p * (1 - p)
  parts <- qr(X * sqrt(weights / variance) * slope, tol = 0)
  leverage <- rowSums(qr.Q(parts)^2)
  bend <- log_slope_change(z) - slope * (0.5 - p) / variance
  score <- crossprod(X, weights * (y - p) * slope / variance + leverage * bend)
  likelihood <- sum(weights * log(ifelse(y == 1, p, 1 - p)))
  root <- backsolve(qr.R(parts), diag(ncol(X)))
  list(
    height = likelihood + sum(log(abs(diag(qr.R(parts))))), likelihood = likelihood,
    step = drop(root %*% crossprod(root, score)), std_errors = sqrt(rowSums(root^2))
  )
}

coefficients <- setNames(start, colnames(X))
for (round in 1:5000) {
  here <- firth(coefficients)
  step <- here$step
  is_tiny <- function(step) all(abs(step) <= 1e-10 * here$std_errors)
  while (!is_tiny(step) && !isTRUE(firth(coefficients + step)$height > here$height)) step <- step / 2
  if (is_tiny(step)) break
  coefficients <- coefficients + step
}
log_likelihood <- here$likelihood
print(cbind(estimate = coefficients, std_error = here$std_errors))"""

DISPERSION = """\
# Scale the errors by Pearson's dispersion, as quasibinomial does. These replace the errors above.
row <- seq_len(nrow(X) / 2)
z <- drop(X[row, , drop = FALSE] %*% coefficients)
p <- family$linkinv(z)
trials <- weights[row] + weights[-row]
dispersion <- sum(((weights[row] - trials * p)^2 / (trials * p * (1 - p)))[trials > 0]) / residual_df
root <- qr.R(qr(X[row, , drop = FALSE] * sqrt(trials / (p * (1 - p))) * family$mu.eta(z), tol = 0))
std_errors <- sqrt(dispersion * diag(chol2inv(root)))
cat("Scaled for a dispersion of", dispersion, "\\n")
print(cbind(coefficients, std_errors, p = 2 * pt(-abs(coefficients / std_errors), residual_df)))"""

BINARY_LOSS = """\
# Each row's log-loss, and its derivative by z.
losses <- function(z) {
  p <- family$linkinv(z)
  list(value = -log(ifelse(y == 1, p, 1 - p)), slope = (p - y) * family$mu.eta(z) / (p * (1 - p)))
}
scores <- 1"""

SOFTMAX_LOSS = """\
# Each row's log-loss, and its derivative by each class's z.
observed <- outer(y, seq_along(classes) - 1, "==")
losses <- function(z) {
  z <- z - z[cbind(seq_along(y), max.col(z, "first"))]
  total <- rowSums(exp(z))
  list(value = log(total) - rowSums(z * observed), slope = exp(z) / total - observed)
}
scores <- length(classes)"""

MINIMIZE = """\
# Minimise the log-losses + ((1 - l1_ratio) / 2 |b|^2 + l1_ratio |b|_1) / C on standardised columns.
# Writing b as one non-negative part less another makes that smooth.
centre <- c(0, colSums(weights * X[, -1, drop = FALSE]) / sum(weights))
spread <- sqrt(colSums(weights * sweep(X, 2, centre)^2) / sum(weights))
Z <- scale(X, centre, spread)
charge <- c(0, rep(1 / C, ncol(X) - 1))
size <- ncol(X) * scores
joined <- function(parts) matrix(parts[1:size] - parts[-(1:size)], ncol(X))
objective <- function(parts) {
  b <- joined(parts)
  penalty <- sum(charge * b^2) * (1 - l1_ratio) / 2 + sum(charge * parts) * l1_ratio
  sum(weights * losses(Z %*% b)$value) + penalty
}
gradient <- function(parts) {
  b <- joined(parts)
  smooth <- crossprod(Z, weights * losses(Z %*% b)$slope) + charge * b * (1 - l1_ratio)
  c(smooth, -smooth) + charge * l1_ratio
}
b <- joined(optim(
  numeric(2 * size), objective, gradient,
  method = "L-BFGS-B", lower = 0, control = list(factr = 0, maxit = 1e5, lmm = 30)
)$par)
log_likelihood <- -sum(weights * losses(Z %*% b)$value)

# Back in the data's own units.
coefficients <- b / spread
coefficients[1, ] <- coefficients[1, ] - colSums(coefficients * centre)
if (scores > 1) coefficients <- coefficients[, -1] - coefficients[, 1]  # Against the first class.
dimnames(coefficients) <- list(colnames(X), classes[-1])
print(coefficients)"""


def build_penalized_fit(losses: str, penalty: Penalty) -> FitCode:
    """Return code that minimizes `penalty` plus the loss that the fragment `losses` defines."""
    strength = f"C <- {float(penalty.c)}\nl1_ratio <- {penalty.l1_ratio}".replace("inf", "Inf")
    return FitCode([losses, strength, MINIMIZE], REQUIREMENTS)
