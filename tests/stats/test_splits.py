import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import train_test_split

from logitgui.core.messages import InputError
from logitgui.stats.splits import get_max_fold_count, iterate_folds, split_train_test


@pytest.mark.parametrize(("row_count", "test_size", "seed"), [(10, 0.2, 42), (101, 0.33, 0), (7, 0.5, 5)])
def test_an_unstratified_split_is_scikit_learns(row_count, test_size, seed):
    _, expected = train_test_split(np.arange(row_count), test_size=test_size, random_state=seed)
    split_weights = split_train_test(np.arange(row_count) % 2, None, test_size, seed, stratify=False)
    assert np.flatnonzero(split_weights.test).tolist() == sorted(expected)


def test_a_stratified_split_keeps_proportions_and_trains_on_every_class():
    y = np.repeat([0, 1, 2], [69, 30, 1])
    assert np.bincount(y, split_train_test(y, None, 0.6).test).tolist() == [42, 18, 0]


@pytest.mark.parametrize("seed", range(5))
def test_weighted_rows_split_like_repeated_rows(seed):
    generator = np.random.default_rng(seed)
    y, counts = generator.integers(2, size=20), generator.integers(6, size=20)

    def build_splits(y, weights):
        return [
            split_train_test(y, weights, 0.3, seed),
            split_train_test(y, weights, 0.3, seed, False),
            *iterate_folds(y, weights, 4, seed),
        ]

    for weighted, repeated in zip(
        build_splits(y, counts.astype(float)), build_splits(y.repeat(counts), None), strict=True
    ):
        assert_allclose(weighted.test, np.bincount(np.arange(20).repeat(counts), repeated.test, 20))


@pytest.mark.parametrize("weights", [np.ones(40), np.linspace(0, 2.7, 40), np.resize([1e9, 1], 40)])
def test_every_case_is_tested_once_in_even_folds(weights):
    y = np.arange(40) % 2
    splits = list(iterate_folds(y, weights, 5, seed=1))
    assert_allclose(sum(split_weights.test for split_weights in splits), weights)
    for split_weights in splits:
        assert_allclose(split_weights.train + split_weights.test, weights)
        assert_allclose(np.bincount(y, split_weights.test), np.bincount(y, weights) / 5, rtol=0.3)


def test_the_rarest_class_limits_the_folds():
    assert get_max_fold_count(np.array([0, 0, 1, 1]), np.array([50.0, 1, 3, 0])) == 3


@pytest.mark.parametrize(
    ("test_size", "seed", "cause"), [(1, 0, "between"), (0.9, 0, "too few"), (0.5, -1, "seed")]
)
def test_an_impossible_split_is_refused(test_size, seed, cause):
    with pytest.raises(InputError, match=cause):
        split_train_test(np.arange(4) % 2, None, test_size, seed)
