"""Print the seconds that glum takes for a task. Arguments: the task, and an .npz file of its inputs.

This runs on Python 3.14, so neither it nor its imports may import logitgui.
"""

import sys
from collections.abc import Callable

import numpy as np
from glum import GeneralizedLinearRegressor, GeneralizedLinearRegressorCV

from benchmarks.harness import find_fastest_peer
from benchmarks.peers import calibrate_peers


def prepare_fit(x: np.ndarray, y: np.ndarray, expected: np.ndarray) -> Callable[[], object]:
    """Return an unpenalised fit at the loosest tolerance that gives the `expected` coefficients."""

    def fit_model(tolerance: float) -> np.ndarray:
        model = GeneralizedLinearRegressor(family="binomial", alpha=0, gradient_tol=tolerance).fit(x, y)
        return np.append(model.intercept_, model.coef_)

    return calibrate_peers({"glum": fit_model}, expected)["glum"]


def prepare_lasso_path(
    x: np.ndarray, y: np.ndarray, alphas: np.ndarray, fold_masks: np.ndarray
) -> Callable[[], object]:
    """Return a cross-validated lasso path. `fold_masks` is folds x (training, test) x rows."""
    folds = [tuple(map(np.flatnonzero, masks)) for masks in fold_masks]
    model = GeneralizedLinearRegressorCV(family="binomial", l1_ratio=1, alphas=alphas, cv=folds)
    return lambda: model.fit(x, y)


if __name__ == "__main__":
    task, path = sys.argv[1:]
    prepare_task = {"fit": prepare_fit, "lasso_path": prepare_lasso_path}[task]
    with np.load(path) as arrays:
        _, seconds = find_fastest_peer({"glum": prepare_task(**arrays)})
    print(seconds)
