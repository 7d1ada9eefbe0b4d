"""Train/test splits and cross-validation folds over cases. None of them divides one of `Cases.groups`."""

from collections.abc import Iterator

from logitgui.analysis.cases import Cases
from logitgui.analysis.spec import ModelSpec
from logitgui.stats.group_splits import get_max_group_fold_count, iterate_group_folds, split_groups
from logitgui.stats.splits import SplitWeights


def split_cases(cases: Cases, spec: ModelSpec) -> tuple[Cases, Cases | None]:
    """Return the training cases and the test cases, which are None if `spec.test_size` is None."""
    if spec.test_size is None:
        return cases, None
    training, test = split_groups(
        cases.y, cases.weights, cases.groups, spec.test_size, spec.seed, spec.stratify
    )
    return cases.with_weights(training), cases.with_weights(test)


def limit_fold_count(cases: Cases, requested_count: int) -> int:
    """Return the largest fold count up to `requested_count` at which every fold tests every class."""
    return min(requested_count, get_max_group_fold_count(cases.y, cases.weights, cases.groups))


def iterate_case_folds(cases: Cases, fold_count: int, spec: ModelSpec) -> Iterator[SplitWeights]:
    """Yield the training and test weights of each stratified fold, aligned with `cases`."""
    return iterate_group_folds(cases.y, cases.weights, cases.groups, fold_count, spec.seed)
