import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from logitgui.core.messages import InputError
from logitgui.stats.fitting import fit_model
from logitgui.stats.options import Link, Penalty
from logitgui.stats.solver.path import compute_penalty_path, select_c
from logitgui.stats.solver.training_data import TrainingData
from logitgui.stats.splits import iterate_folds
from tests.stats.arrays import generate_data


def fit_scikit_learn(x, y, c, l1_ratio):
    solver = "saga" if l1_ratio else "newton-cholesky"
    model = LogisticRegression(
        alpha=1 / c, l1_ratio=l1_ratio, solver=solver, tol=1e-9, max_iter=50_000, random_state=0
    )
    return make_pipeline(StandardScaler(), model).fit(x, y)


@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
@pytest.mark.parametrize(
    ("row_count", "column_count", "class_count"), [(120, 6, 2), (120, 6, 3), (30, 130, 2), (30, 110, 3)]
)
def test_agrees_with_scikit_learn(l1_ratio, row_count, column_count, class_count):
    x, y = generate_data(row_count, column_count, class_count)
    x = x * np.linspace(1, 900, column_count) + 50
    actual = fit_model(TrainingData(x, y, class_count=class_count), penalty=Penalty(0.3, l1_ratio))
    reference = fit_scikit_learn(x, y, 0.3, l1_ratio)
    slopes = reference[1].coef_[0] if class_count == 2 else reference[1].coef_[1:] - reference[1].coef_[0]
    assert_allclose(actual.coef[..., 1:] * x.std(axis=0), slopes, atol=1e-5)
    assert ((actual.coef[..., 1:] == 0) == (slopes == 0)).all()
    assert actual.log_likelihood == pytest.approx(
        -log_loss(y, reference.predict_proba(x), normalize=False), rel=1e-4
    )
    assert np.isnan(actual.std_error).all()


def test_tall_data_agree_too():
    x, y = generate_data(20_000)
    expected = fit_scikit_learn(x, y, 0.001, 0).predict_proba(x)
    assert_allclose(
        fit_model(TrainingData(x, y), penalty=Penalty(0.001)).predict_probabilities(x), expected, atol=1e-7
    )


def test_ridge_splits_a_repeated_column_equally_and_zeroes_a_constant():
    x, y = generate_data()
    actual = fit_model(
        TrainingData(np.column_stack((x, x[:, 0], np.full(len(y), 0.1))), y), penalty=Penalty(1)
    )
    assert actual.aliased == ()
    assert actual.coef[4] == pytest.approx(actual.coef[1])
    assert actual.coef[5] == 0


@pytest.mark.parametrize("link", Link)
def test_weights_are_repeated_rows_and_weight_zero_has_no_influence(link):
    x, y = generate_data(60)
    counts, penalty = np.resize([2, 0, 1], 60), Penalty(0.5, 0.5)
    repeated = fit_model(TrainingData(x.repeat(counts, axis=0), y.repeat(counts)), link, penalty=penalty)
    x[counts == 0] = 1e9
    assert_allclose(
        fit_model(TrainingData(x, y, counts), link, penalty=penalty).coef, repeated.coef, atol=1e-8
    )


@pytest.mark.parametrize(
    "penalty", [*map(Penalty, [0, np.inf, np.nan, 5e-324]), Penalty(5e-324, 1), Penalty(1, 1.5)]
)
def test_an_invalid_penalty_is_rejected(penalty):
    with pytest.raises(InputError, match="C must be"):
        fit_model(TrainingData(*generate_data()), penalty=penalty)


@pytest.mark.parametrize("l1_ratio", [0, 1])
@pytest.mark.parametrize(
    ("row_count", "column_count", "class_count"), [(150, 4, 2), (150, 4, 3), (30, 110, 2), (9000, 12, 2)]
)
def test_the_path_starts_at_zero_slopes_and_matches_single_fits(
    l1_ratio, row_count, column_count, class_count
):
    x, y = generate_data(row_count, column_count, class_count)
    data = TrainingData(x, y, class_count=class_count)
    path = compute_penalty_path(data, Link.LOGIT, l1_ratio)
    assert np.abs(path.standardized[0]).max() < (1e-9 if l1_ratio else 0.01)
    for index in (3, 15, -1):
        single = fit_model(data, penalty=Penalty(path.c[index], l1_ratio))
        assert_allclose(path.coef[index], single.coef, atol=2e-3)
    assert_allclose(path.standardized[..., 1:], path.coef[..., 1:] * x.std(axis=0))


def test_cross_validation_standardizes_folds_by_their_training_rows():
    x, y = generate_data(60, 8)
    candidates = np.array([0.003, 0.1, 30])
    selection = select_c(TrainingData(x, y), Link.LOGIT, 0, seed=3, candidates=candidates)
    losses = np.zeros(3)
    for split_weights in iterate_folds(y, None, selection.fold_count, seed=3):
        train, test = split_weights.train > 0, split_weights.test > 0
        models = [fit_scikit_learn(x[train], y[train], c, 0) for c in candidates]
        losses += [log_loss(y[test], model.predict_proba(x[test]), normalize=False) for model in models]
    assert_allclose(selection.loss, losses / 60, rtol=1e-3)
    assert selection.c == candidates[losses.argmin()]


def test_cross_validation_needs_two_rows_per_class():
    with pytest.raises(InputError, match="two rows of each class"):
        select_c(TrainingData(generate_data(9)[0], np.arange(9) == 0), Link.LOGIT, 1)
