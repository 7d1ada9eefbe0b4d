"""Holdout splits and folds that never divide a group. `groups` holds a non-negative code for each row."""

from collections.abc import Iterator

import numpy as np

from logitgui.core.arrays import Floats, Ints
from logitgui.core.messages import InputError
from logitgui.core.progress import check_cancelled
from logitgui.stats import splits
from logitgui.stats.splits import SplitWeights


def split_groups(
    y: Ints, weights: Floats | None, groups: Ints | None, test_size: float, seed: int, stratify: bool
) -> SplitWeights:
    """Hold out the fraction `test_size` of the groups, or of the cases if `groups` is None."""
    if groups is None:
        return splits.split_train_test(y, weights, test_size, seed, stratify)
    class_totals = _sum_classes_by_group(y, weights, groups)
    is_used = class_totals.any(axis=0)
    if np.ceil(is_used.sum() * test_size) >= is_used.sum():
        raise InputError(
            f"A split keeps each group whole, and {is_used.sum():,} is too few to hold out {test_size:g}."
        )
    rarest_classes = (class_totals > 0).argmax(axis=0)
    split = splits.split_train_test(rarest_classes, is_used.astype(float), test_size, seed, stratify)
    return _build_split_weights(split.test[groups], weights)


def get_max_group_fold_count(y: Ints, weights: Floats | None, groups: Ints | None) -> int:
    """Return the number of groups that hold the rarest class, or of its cases if `groups` is None."""
    if groups is None:
        return splits.get_max_fold_count(y, weights)
    return int(np.count_nonzero(_sum_classes_by_group(y, weights, groups)[0]))


def iterate_group_folds(
    y: Ints, weights: Floats | None, groups: Ints | None, fold_count: int, seed: int
) -> Iterator[SplitWeights]:
    """Yield `fold_count` folds with similar class fractions. If `groups` is None, cases are split singly."""
    if groups is None:
        yield from splits.iterate_folds(y, weights, fold_count, seed)
        return
    class_totals, generator = _sum_classes_by_group(y, weights, groups), np.random.default_rng(seed)
    used = generator.permutation(np.flatnonzero(class_totals.any(axis=0)))
    fractions = class_totals[:, used] / class_totals[:, used].sum(axis=0)
    ordered = used[np.lexsort(-fractions[::-1])]
    # Each batch of `fold_count` similar groups gives one group to every fold.
    batches = np.tile(np.arange(fold_count), (-(-len(used) // fold_count), 1))
    group_folds = np.full(class_totals.shape[1], -1)
    group_folds[ordered] = generator.permuted(batches, axis=1).ravel()[: len(used)]
    row_folds = group_folds[groups]
    for fold in range(fold_count):
        check_cancelled()
        yield _build_split_weights((row_folds == fold).astype(float), weights)


def draw_group_weights(groups: Ints, generator: np.random.Generator) -> Floats:
    """Return each row's multiplicity in one bootstrap resample of whole groups."""
    used = np.flatnonzero(np.bincount(groups))
    counts = np.bincount(generator.choice(used, len(used)), minlength=used[-1] + 1)
    return counts[groups].astype(float)


def _sum_classes_by_group(y: Ints, weights: Floats | None, groups: Ints) -> Floats:
    """Return weights with shape (observed classes, groups), starting with the class in the fewest groups."""
    shape = int(y.max()) + 1, int(groups.max()) + 1
    totals = np.bincount(y.astype(np.intp) * shape[1] + groups, weights, shape[0] * shape[1]).reshape(shape)
    group_counts = np.count_nonzero(totals, axis=1)
    order = np.argsort(group_counts, kind="stable")
    return totals[order[group_counts[order] > 0]].astype(float)


def _build_split_weights(is_test: Floats, weights: Floats | None) -> SplitWeights:
    scale = 1.0 if weights is None else weights
    return SplitWeights((1 - is_test) * scale, is_test * scale)
