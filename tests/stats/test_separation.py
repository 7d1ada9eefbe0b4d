import numpy as np
import pytest
from scipy.optimize import linprog

from logitgui.stats import fit_logistic
from logitgui.stats.fitting import SeparationError, fit_model, is_separable
from logitgui.stats.model import Separation
from logitgui.stats.options import FitMethod, Link, Penalty
from logitgui.stats.separation.detection import SeparationConstraints
from logitgui.stats.solver.training_data import TrainingData
from tests.stats.arrays import add_intercept, generate_data


def solve_reference_program(x, y, class_count):
    """Return whether the rows are separated, and whether completely, by linear programming."""
    signs = np.eye(class_count)[:, 1:]
    rows = zip(add_intercept(x), y, strict=True)
    constraints = np.array(
        [
            np.kron(signs[observed] - signs[k], row)
            for row, observed in rows
            for k in range(class_count)
            if k != observed
        ]
    )
    weak_solution = linprog(
        -constraints.sum(axis=0), -constraints, np.zeros(len(constraints)), bounds=(-1, 1)
    )
    strict_solution = linprog(
        np.zeros(constraints.shape[1]), -constraints, -np.ones(len(constraints)), bounds=(None, None)
    )
    return -weak_solution.fun > 1e-6, strict_solution.success


@pytest.mark.parametrize("seed", range(60))
def test_detection_matches_a_linear_programme(seed):
    generator = np.random.default_rng(seed)
    class_count = generator.integers(2, 5)
    x, y = generate_data(generator.integers(5, 12 * class_count), generator.integers(1, 4), class_count, seed)
    x, y[:class_count] = x.round(seed % 2), np.arange(class_count)  # Rounding makes ties.
    separated, complete = solve_reference_program(x, y, class_count)
    data = TrainingData(x, y, class_count=class_count)
    separation = fit_model(data, Link.LOGIT if class_count > 2 else list(Link)[seed % 3]).separation
    assert (separation is not None, bool(separation and separation.complete)) == (separated, complete)
    assert is_separable(data, fit_model(data, penalty=Penalty(1e4))) == separated
    # The programme is seldom reached, so also call it directly.
    separating = SeparationConstraints(data.independent_rows).solve_feasibility(
        generator.normal(size=data.independent_rows.basis.size * (class_count - 1))
    )
    assert (separating is not None, bool(separating and separating.complete)) == (separated, complete)


@pytest.mark.parametrize("method", [FitMethod.AUTO, FitMethod.FIRTH])
@pytest.mark.parametrize("seed", range(30))
def test_detection_with_a_rare_level_matches_a_linear_programme(seed, method):
    generator = np.random.default_rng(seed)
    x, y = generate_data(generator.integers(8, 200), 2, seed=seed)
    if seed % 5 == 0:
        y = (x[:, 0] > 0).astype(int)
    level = np.zeros(len(y))
    level[:3] = generator.choice([1, 1, 1, -1], 3)
    y[:5], weights = [0, 0, seed % 2, 0, 1], np.ones(len(y))
    weights[2] = seed % 3 > 0
    x, used = np.column_stack((x, level)), weights > 0
    separation = fit_model(TrainingData(x, y, weights), method=method).separation
    expected = solve_reference_program(x[used], y[used], 2)
    assert (separation is not None, bool(separation and separation.complete)) == expected


@pytest.mark.parametrize(
    ("gap", "expected"), [(1e-9, Separation(True, (0,))), (0, Separation(False, (0,))), (-1e-9, None)]
)
def test_a_tiny_gap_decides_separation(gap, expected):
    x = np.array([[1], [2], [3], [3 + gap], [4], [5]])
    assert fit_model(TrainingData(x, np.array([0, 0, 0, 1, 1, 1]))).separation == expected


def test_decimal_ties_on_a_slanting_boundary_count_as_ties():
    x = 1000 + np.array([[0.1, 0.2], [0.2, 0.1], [0.3, 0], [0, 0.3], [0, 0], [0.1, 0.1], [0.3, 0.3]])
    assert fit_model(TrainingData(x, np.array([1, 0, 1, 0, 0, 0, 1]))).separation == Separation(False, (0, 1))


@pytest.mark.parametrize("outlier", [1e3, 1e8, 1e13])
@pytest.mark.parametrize("row_count", [40, 8000])
def test_an_outlier_is_not_separation(outlier, row_count):
    x, y = generate_data(row_count, 1)
    baseline = fit_logistic(x, y)
    with_outlier = fit_logistic(np.vstack((x, [outlier * np.sign(baseline.coef[1])])), np.append(y, 1))
    assert with_outlier.separation is None
    assert with_outlier.coef == pytest.approx(baseline.coef, abs=1e-6)


@pytest.mark.parametrize("row_count", [150, 20_000])
def test_the_columns_responsible_are_named(row_count):
    x, y = generate_data(row_count, 6)
    assert fit_model(TrainingData(x, x[:, 4] > 0.3)).separation == Separation(True, (4,))
    assert fit_model(TrainingData(x, x[:, 1] > x[:, 3])).separation == Separation(True, (1, 3))
    x[:, [2, 5]] = 0
    x[np.flatnonzero(y == 0)[:2], 2] = x[np.flatnonzero(y == 1)[-1], 5] = 1
    assert fit_model(TrainingData(x, y)).separation == Separation(False, (2, 5))


def test_one_overlapping_row_prevents_separation_unless_its_weight_is_zero():
    x, _ = generate_data(20_000, 2)
    y, weights = (x[:, 0] > 0).astype(int), np.ones(len(x))
    y[7], weights[7] = 1 - y[7], 0
    assert not is_separable(TrainingData(x, y))
    assert is_separable(TrainingData(x, y, weights))


def test_maximum_likelihood_is_refused_where_it_does_not_exist():
    with pytest.raises(SeparationError, match="no maximum-likelihood estimate") as error_info:
        fit_model(TrainingData(np.arange(4.0)[:, None], np.array([0, 0, 1, 1])), method=FitMethod.ML)
    assert error_info.value.separation == Separation(True, (0,))


def test_an_empty_cell_does_not_hide_complete_separation():
    generator = np.random.default_rng(0)
    for _ in range(150):
        x = generator.normal(size=(60, 3))
        y = (x @ generator.normal(size=(3, 4))).argmax(axis=1)
        y = np.unique(y, return_inverse=True)[1]
        x = np.column_stack((x, (y == 0) & (generator.random(60) < 0.3)))
        with pytest.raises(SeparationError) as error_info:
            fit_model(TrainingData(x, y, class_count=y.max() + 1), method=FitMethod.ML)
        assert error_info.value.complete
