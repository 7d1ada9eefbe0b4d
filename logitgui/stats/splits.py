"""Holdout splits and folds, as weights. A frequency weight is split as if it were that many rows."""

import math
from collections.abc import Iterator
from typing import NamedTuple, cast

import numpy as np

from logitgui.core.arrays import Floats, Ints
from logitgui.core.messages import InputError
from logitgui.core.progress import check_cancelled

DEFAULT_FOLD_COUNT = 10
MAX_FOLD_COUNT = 100

# Up to this many cases are shuffled one by one; more than that are drawn binomially, row by row.
_MAX_SHUFFLED_CASES = 5_000_000
_MAX_CASES_PER_ROW = 1e12


class SplitWeights(NamedTuple):
    """Each row's training and test weight, which sum to its total weight."""

    train: Floats
    test: Floats


def split_train_test(
    y: Ints, weights: Floats | None, test_size: float, seed: int = 0, stratify: bool = True
) -> SplitWeights:
    """Hold out ceil(n x `test_size`) cases. Without `stratify`, they match scikit-learn's selection."""
    if not 0 < test_size < 1:
        raise InputError("The share of rows held out must lie between 0 and 1.")
    cases, generator = _count_cases(y, weights), _create_generator(seed)
    groups = _group_by_class(y, cases) if stratify else [np.flatnonzero(cases)]
    totals = np.array([cases[rows].sum() for rows in groups])
    test_count = math.ceil(totals.sum() * test_size)
    quotas = _allocate_quotas(totals, test_count)
    if test_count >= totals.sum() or not quotas.any():
        raise InputError("There are too few rows to hold out that share and fit on the rest.")
    test_cases = np.zeros(len(y))
    for rows, total, quota in zip(groups, totals, quotas, strict=True):
        if total > max(_MAX_SHUFFLED_CASES, len(rows)):
            test_cases[rows] = generator.binomial(cases[rows], quota / total)
        else:
            test_cases += np.bincount(_shuffle_cases(rows, cases, generator)[:quota], minlength=len(y))
    return _build_split_weights(test_cases, cases, weights)


def get_max_fold_count(y: Ints, weights: Floats | None) -> int:
    """Return the maximum number of folds that each test every class: the case count of the rarest class."""
    totals = np.bincount(y, _count_cases(y, weights))
    return int(totals[totals > 0].min())


def iterate_folds(y: Ints, weights: Floats | None, fold_count: int, seed: int = 0) -> Iterator[SplitWeights]:
    """Yield `fold_count` stratified folds. Each case is tested in exactly one."""
    cases, generator = _count_cases(y, weights), _create_generator(seed)
    groups = _group_by_class(y, cases)
    is_large_group = [cases[rows].sum() > max(_MAX_SHUFFLED_CASES, len(rows)) for rows in groups]
    shuffled_groups = [
        _shuffle_cases(rows, cases, generator)
        for rows, is_large in zip(groups, is_large_group, strict=True)
        if not is_large
    ]
    shuffled = np.concatenate([np.empty(0, np.intp), *shuffled_groups])
    binomial_groups = [
        (rows, cases[rows]) for rows, is_large in zip(groups, is_large_group, strict=True) if is_large
    ]
    for fold in range(fold_count):
        check_cancelled()
        test_cases = np.bincount(shuffled[fold::fold_count], minlength=len(y))
        for rows, remaining in binomial_groups:
            test_cases[rows] = generator.binomial(remaining, 1 / (fold_count - fold))
            remaining -= test_cases[rows]
        yield _build_split_weights(test_cases.astype(float), cases, weights)


def _create_generator(seed: int) -> np.random.RandomState:
    if not 0 <= seed < 2**32:
        raise InputError("The seed must be a whole number from 0 to 4,294,967,295.")
    return np.random.RandomState(seed)


def _count_cases(y: Ints, weights: Floats | None) -> Ints:
    """Return each row's case count. A positive fractional weight is rounded, to at least 1."""
    if weights is None:
        return np.ones(len(y), np.int64)
    return np.where(weights > 0, np.rint(weights).clip(1, _MAX_CASES_PER_ROW), 0).astype(np.int64)


def _group_by_class(y: Ints, cases: Ints) -> list[Ints]:
    return [np.flatnonzero((y == code) & (cases > 0)) for code in np.flatnonzero(np.bincount(y, cases))]


def _shuffle_cases(rows: Ints, cases: Ints, generator: np.random.RandomState) -> Ints:
    """Return the row index of each case, in random order."""
    return generator.permutation(np.repeat(rows, cases[rows]))


def _allocate_quotas(totals: Ints, test_count: int) -> Ints:
    """Allocate `test_count` by largest remainder, leaving each group at least one training case."""
    exact_quotas = totals * (test_count / totals.sum())
    quotas = np.minimum(exact_quotas.astype(np.int64), totals - 1)
    while quotas.sum() < test_count and (has_capacity := quotas < totals - 1).any():
        quotas[np.argmax(np.where(has_capacity, exact_quotas - quotas, -np.inf))] += 1
    return cast(Ints, quotas)


def _build_split_weights(test_cases: Floats, cases: Ints, weights: Floats | None) -> SplitWeights:
    if weights is None:
        return SplitWeights(1 - test_cases, test_cases)
    weight_per_case = weights / np.maximum(cases, 1)
    return SplitWeights((cases - test_cases) * weight_per_case, test_cases * weight_per_case)
