"""Decide separation of ordered classes exactly, by reduction to the binary problem.

The likelihood increases without bound along a direction in which every row's z stays between the cutpoints
of its class, and strictly so for some. These are the constraints of a binary model with one intercept for
each cutpoint, in which a row is an event at the cutpoint below it and a non-event at the one above.
"""

import numpy as np

from logitgui.stats.fitting import SeparationError
from logitgui.stats.solver.basis import Basis
from logitgui.stats.solver.blocks import Block
from logitgui.stats.solver.maximum_likelihood import find_separating_direction
from logitgui.stats.solver.rank import select_independent_columns
from logitgui.stats.solver.rows import BlockedRows


def check_overlap(rows: BlockedRows) -> None:
    """Raise SeparationError if `rows` are separated. `rows` must be in their unreduced basis."""
    binary_rows = select_independent_columns(_build_binary_rows(rows))
    if separating := find_separating_direction(binary_rows):
        raise SeparationError(binary_rows, separating, rows.class_count - 2)


def _build_binary_rows(rows: BlockedRows) -> BlockedRows:
    """Return the binary problem: the columns of `rows`, then indicators of the later cutpoints."""
    last_class = rows.class_count - 1

    def expand_block(block: Block) -> Block:
        is_active = block.row_weights > 0
        below, above = (
            np.flatnonzero(is_active & (block.y < last_class)),
            np.flatnonzero(is_active & (block.y > 0)),
        )
        cutpoint = np.concatenate((block.y[below], block.y[above] - 1))
        x = np.vstack(
            (block.x.take(np.append(below, above), axis=1), cutpoint == np.arange(1, last_class)[:, None])
        )
        return Block(x, np.repeat(np.array([0, 1], np.int8), (len(below), len(above))), None)

    blocks = [block for block in rows.map_blocks(expand_block) if len(block.y)]
    padding, scale = (0, last_class - 1), rows.basis.scale
    basis = Basis(
        np.pad(rows.basis.center, padding),
        None if scale is None else np.pad(scale, padding, constant_values=1),
    )
    class_weights = np.sum([np.bincount(block.y, minlength=2) for block in blocks], axis=0, dtype=float)
    return BlockedRows(blocks, basis, np.pad(rows.column_max_abs, padding, constant_values=1), class_weights)
