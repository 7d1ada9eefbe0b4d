"""The cases of an events-out-of-trials outcome, regrouped by table row."""

from dataclasses import dataclass

import numpy as np
lazy from scipy.special import rel_entr

from logitgui.analysis.cases import Cases, read_frequencies
from logitgui.analysis.spec import ModelSpec
from logitgui.core.arrays import Floats, Ints
from logitgui.data.table import Table


@dataclass(frozen=True, eq=False)
class TrialGroups:
    """One entry for each table row. `events` and `trials` are totals over its `replicates`."""

    starts: Ints  # The index of the row's first case.
    events: Floats
    trials: Floats
    replicates: Floats  # The row's frequency weight.

    def compute_pearson_terms(self, p: Floats) -> Floats:
        """Return the squared Pearson residual of one replicate of each row, at event probabilities `p`."""
        variance = np.maximum(self.trials * p * (1 - p), 1e-300)
        terms: Floats = (self.events - self.trials * p) ** 2 / variance / self.replicates
        return terms

    def compute_deviance(self, p: Floats) -> float:
        """Return the deviance against one free probability per row, at event probabilities `p`."""
        counts = np.array([self.events, self.trials - self.events]).clip(0)
        expected = np.maximum(self.trials * np.array([p, 1 - p]), 1e-300)
        return 2 * float(rel_entr(counts, expected).sum())


def find_trial_groups(table: Table, spec: ModelSpec, cases: Cases) -> TrialGroups | None:
    """Return `cases` grouped by table row, or None if `spec` has no trials."""
    if spec.trials is None:
        return None
    starts = np.flatnonzero(np.diff(cases.rows, prepend=-1))
    weights = np.ones(len(cases.y)) if cases.weights is None else cases.weights
    replicates = (
        np.ones(len(starts))
        if spec.weights is None
        else read_frequencies(table, spec.weights, "weights", cases.rows[starts])
    )
    return TrialGroups(
        starts, np.add.reduceat(weights * cases.y, starts), np.add.reduceat(weights, starts), replicates
    )
