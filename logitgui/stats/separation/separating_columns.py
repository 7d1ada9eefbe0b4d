"""Identify the columns that separate the classes."""

from dataclasses import dataclass, replace

import numpy as np

from logitgui.core.arrays import Floats, Ints
from logitgui.stats.separation.detection import SeparatingDirection
from logitgui.stats.solver.blocks import Block
from logitgui.stats.solver.maximum_likelihood import find_separating_direction
from logitgui.stats.solver.rank import select_independent_columns
from logitgui.stats.solver.rows import BlockedRows

_SUBSET_SIZES = 1, 2, 3, 5, 10
_WEAK_STRENGTH_RATIO = 0.2


@dataclass(frozen=True)
class Separation:
    complete: bool  # Every row is predicted perfectly, and not only some.
    columns: tuple[int, ...]  # Zero-based indices of the separating predictors.


def find_separating_columns(
    rows: BlockedRows, separating: SeparatingDirection, nuisance_count: int = 0
) -> Separation:
    """Return the columns that `separating` uses, or a small subset of them that separates as many rows.

    The last `nuisance_count` columns are treated like the intercept: always kept and never returned.
    """
    source_rows = rows.source or rows
    width = source_rows.basis.size - nuisance_count
    if (
        separating.complete
        and rows.class_count == 2
        and not nuisance_count
        and (single_columns := _find_single_separators(source_rows, rows.basis.indices))
    ):
        return Separation(True, single_columns)
    slopes = rows.basis.to_centered(separating.direction.reshape(-1, rows.basis.size))[:, :width]
    if len(nonzero := np.flatnonzero(slopes[:, 1:].any(axis=0))) == 1:
        return Separation(separating.complete, (int(nonzero[0]),))
    column_sizes, _ = (source_rows.warm_start_subsample or source_rows).compute_nonzero_stats()
    strength = (np.abs(slopes).max(axis=0) * column_sizes[:width])[1:]
    used = np.argsort(-strength)[: np.count_nonzero(strength > 1e-7 * strength.max())]
    for count in (count for count in _SUBSET_SIZES if count < len(used)):
        # With many rows the direction is well determined, so unneeded columns are clearly weak.
        if (
            rows.warm_start_subsample
            and strength[used[count]] > _WEAK_STRENGTH_RATIO * strength[used[count - 1]]
        ):
            continue
        retained = np.concatenate(([0], np.sort(used[:count]) + 1, width + np.arange(nuisance_count)))
        subset_result = find_separating_direction(
            select_independent_columns(source_rows.with_basis(replace(source_rows.basis, retained=retained)))
        )
        if subset_result and subset_result.tie_count <= separating.tie_count:
            used = used[:count]
            break
    return Separation(separating.complete, tuple(sorted(used.tolist())))


def _find_single_separators(rows: BlockedRows, retained: Ints) -> tuple[int, ...]:
    """Return the `retained` predictors on which the ranges of the two classes do not overlap."""

    def compute_extremes(block: Block) -> list[Floats]:
        block = block.drop_zero_weights()
        return [
            (sign * block.x).max(axis=1, where=block.y == code, initial=-np.inf)
            for code in (0, 1)
            for sign in (1, -1)
        ]

    extremes = np.max(rows.map_blocks(compute_extremes), axis=0)
    high, minus_low, event_high, minus_event_low = extremes[:, retained]
    return tuple((retained[(high < -minus_event_low) | (event_high < -minus_low)] - 1).tolist())
