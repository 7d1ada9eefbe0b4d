"""Python script fragments that fit `y` on `X` with `weights`. None contains user text."""

from collections.abc import Sequence

from logitgui.analysis.families.family import FitCode
from logitgui.stats.options import Link, Penalty

# The derivative of the log of each link's slope. Above z = 4, the cloglog slope is negligible.
LOG_SLOPE_DERIVATIVES = {
    Link.LOGIT: "-np.tanh(z / 2)",
    Link.PROBIT: "-z",
    Link.CLOGLOG: "1 - np.exp(z.clip(max=4))",
}

INVERSE_LINK = """\
def curve(z):
    # The probability and its slope, kept clear of 0 and 1.
    z = z.clip(-300, 300)
    return link.inverse(z).clip(1e-15, 1 - 1e-15), link.inverse_deriv(z).clip(1e-15)"""

GLM = """\
model = sm.GLM(y, X, sm.families.Binomial(link), freq_weights=weights)
result = model.fit(tol=1e-12, rtol=1e-9, tol_criterion="params", maxiter=200, wls_method="qr")
coefficients, log_likelihood = result.params, result.llf
print(result.summary(alpha=1 - level))"""

ORTHOGONAL_GLM = """\
# These columns are so nearly dependent that statsmodels needs them made orthogonal: X = QR.
q, r = np.linalg.qr(X)
model = sm.GLM(y, q, sm.families.Binomial(link), freq_weights=weights)
result = model.fit(tol=1e-12, rtol=1e-9, tol_criterion="params", maxiter=200)
estimates = result.t_test(np.linalg.inv(r)).summary_frame(X.columns, alpha=1 - level)
coefficients, log_likelihood = estimates["coef"], result.llf
print(estimates.to_string())"""

FIRTH = """\
# statsmodels has no Firth fit. This climbs the log-likelihood plus half the log-determinant of the
# information. logitgui's profile-likelihood intervals are not repeated here.
def firth(beta):
    z = X.to_numpy() @ beta
    p, slope = curve(z)
    variance = p * (1 - p)
    q, r = np.linalg.qr(X.to_numpy() * (np.sqrt(weights / variance) * slope)[:, None])
    bend = log_slope_change(z) - slope * (0.5 - p) / variance
    score = X.to_numpy().T @ (weights * (y - p) * slope / variance + (q**2).sum(axis=1) * bend)
    likelihood = weights @ np.log(np.where(y == 1, p, 1 - p))
    root = np.linalg.inv(r)
    return likelihood + np.log(abs(r.diagonal())).sum(), root @ (root.T @ score), root, likelihood

beta = np.array(start)
for _ in range(5000):
    height, step, root, log_likelihood = firth(beta)
    std_errors = np.linalg.norm(root, axis=1)
    while (abs(step) > 1e-10 * std_errors).any() and not firth(beta + step)[0] > height:
        step /= 2
    if (abs(step) <= 1e-10 * std_errors).all():
        break
    beta += step
coefficients = pd.Series(beta, X.columns)
print(pd.DataFrame({"estimate": coefficients, "std_error": std_errors}).to_string())"""

DISPERSION = """\
# Scale the errors by Pearson's dispersion, as R's quasibinomial does. These replace the errors above.
events, others = np.split(weights, 2)
trials = events + others
rows, events, trials = X.to_numpy()[: len(trials)][trials > 0], events[trials > 0], trials[trials > 0]
z = rows @ coefficients.to_numpy()
p = link.inverse(z).clip(1e-15, 1 - 1e-15)
dispersion = ((events - trials * p) ** 2 / (trials * p * (1 - p))).sum() / residual_df
r = np.linalg.qr(rows * (np.sqrt(trials / (p * (1 - p))) * link.inverse_deriv(z))[:, None], mode="r")
std_errors = np.sqrt(dispersion) * np.linalg.norm(np.linalg.inv(r), axis=1)
print("Scaled for a dispersion of", dispersion)
scaled = pd.DataFrame({"estimate": coefficients, "std_error": std_errors, "t": coefficients / std_errors})
print(scaled.to_string())"""

SOFTMAX = """\
result = sm.MNLogit(y, X).fit(maxiter=200, disp=False)
coefficients, log_likelihood = result.params.set_axis(classes[1:], axis=1), result.llf
print(result.summary(alpha=1 - level, yname_list=classes[1:]))"""

SCIKIT_LEARN = """\
# The columns are standardised for the fit. The coefficients are then put back in the data's own units.
scaler = StandardScaler().fit(X.to_numpy()[:, 1:], sample_weight=weights)
standardised = scaler.transform(X.to_numpy()[:, 1:])
model = LogisticRegression(alpha=1 / C, solver="newton-cholesky", tol=1e-12, max_iter=1000)
model.fit(standardised, y, sample_weight=weights)
slopes = model.coef_ / scaler.scale_
estimates = np.column_stack([model.intercept_ - slopes @ scaler.mean_, slopes])
if len(classes) > 2:
    estimates = estimates[1:] - estimates[0]  # Against the first class.
coefficients = pd.DataFrame(estimates.T, X.columns, classes[1:])
log_likelihood = weights @ np.log(model.predict_proba(standardised)[np.arange(len(y)), y])
print(coefficients.to_string())"""

BINARY_LOSS = """\
def losses(z):
    # Each row's log-loss, and its derivative by z.
    p, slope = curve(z)
    return -np.log(np.where(y[:, None] == 1, p, 1 - p))[:, 0], (p - y[:, None]) * slope / (p * (1 - p))

scores = 1"""

SOFTMAX_LOSS = """\
def losses(z):
    # Each row's log-loss, and its derivative by each class's z.
    logs = scipy.special.log_softmax(z, axis=1)
    return -logs[np.arange(len(y)), y], np.exp(logs) - np.eye(len(classes))[y]

scores = len(classes)"""

MINIMIZE = """\
# The objective of scikit-learn's LogisticRegression(alpha=1 / C, l1_ratio) on standardised columns.
# That class has only the logit link, and its L1 solver often stops short, so SciPy minimises it here.
# Writing b as one non-negative part less another makes it smooth.
centre = np.r_[0, np.average(X.iloc[:, 1:], axis=0, weights=weights)]
spread = np.sqrt(np.average((X - centre) ** 2, axis=0, weights=weights))
Z = (X.to_numpy() - centre) / spread
charge = np.r_[0, np.full(X.shape[1] - 1, 1 / C)][:, None]

def objective(parts):
    plus, minus = parts.reshape(2, -1, scores)
    b = plus - minus
    loss, slope = losses(Z @ b)
    penalty = charge * ((1 - l1_ratio) / 2 * b**2 + l1_ratio * (plus + minus))
    smooth = Z.T @ (weights[:, None] * slope) + charge * (1 - l1_ratio) * b
    return weights @ loss + penalty.sum(), (np.stack([smooth, -smooth]) + charge * l1_ratio).ravel()

b = np.zeros((X.shape[1], scores))
for _ in range(20):  # L-BFGS-B can stall, and a fresh start frees it.
    found = scipy.optimize.minimize(
        objective, np.stack([b, -b]).clip(0).ravel(), jac=True, bounds=scipy.optimize.Bounds(0),
        method="L-BFGS-B", options=dict(ftol=0, gtol=1e-12, maxcor=30),
    )
    b = np.subtract(*found.x.reshape(2, -1, scores))
log_likelihood = -weights @ losses(Z @ b)[0]

# Back in the data's own units.
estimates = b / spread[:, None]
estimates[0] -= centre @ estimates
if scores > 1:
    estimates = estimates[:, 1:] - estimates[:, :1]  # Against the first class.
coefficients = pd.DataFrame(estimates, X.columns, classes[1:])
print(coefficients.to_string())"""


def build_statsmodels_fit(*blocks: str, imports: str = "import statsmodels.api as sm") -> FitCode:
    return FitCode(blocks, "pandas and statsmodels", imports)


def build_penalized_fit(losses: Sequence[str], link: Link, penalty: Penalty) -> FitCode:
    """Return scikit-learn's fit for logit ridge, or else minimize the loss that `losses` define."""
    strength = f"C = {float(penalty.c)}".replace("inf", "np.inf")
    if link is Link.LOGIT and not penalty.l1_ratio:
        imports = (
            "from sklearn.linear_model import LogisticRegression\n"
            "from sklearn.preprocessing import StandardScaler"
        )
        return FitCode([strength, SCIKIT_LEARN], "pandas and scikit-learn 1.10 or later", imports)
    strength += f"\nl1_ratio = {penalty.l1_ratio}"
    return build_statsmodels_fit(
        *losses, strength, MINIMIZE, imports="import scipy\nimport statsmodels.api as sm"
    )
