"""Predict each row from a model that is fitted to strictly earlier rows."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from logitgui.analysis.analysis import Analysis, cache_per_analysis
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.prediction import OVERFLOW_MESSAGE, predict_rows
from logitgui.analysis.refit import has_fixed_span, refit_analysis
from logitgui.core.arrays import Floats, Ints
from logitgui.core.formatting import format_count, quote_name
from logitgui.core.messages import InputError
from logitgui.core.progress import check_cancelled
from logitgui.data.dataset import Dataset
from logitgui.data.design import DesignMatrix
from logitgui.data.table import NumericColumn, Table
from logitgui.stats.solver.prefix_refit import PrefixRefitter


@dataclass(frozen=True, eq=False)
class WalkForward:
    """The rows after the initial training period, in time order."""

    rows: Ints  # Indices into the table.
    times: Floats
    y: Ints
    probabilities: Floats  # Shape (rows, classes); NaN in a row that could not be predicted.
    failure_counts: dict[str, int]  # The rows without a prediction, by reason.
    training_only_count: int
    missing_time_count: int


@cache_per_analysis
def run_walk_forward(analysis: Analysis, time_name: str, min_training_rows: int) -> WalkForward:
    """Refit `analysis` at each distinct value of column `time_name` that has `min_training_rows` before it.

    `analysis` must have no test set. Raise InputError if no time qualifies.
    """
    if reason := analysis.get_unsupported_reason(Capability.PROBABILITIES):
        raise InputError(f"A back-test needs probabilities. {reason}")
    if analysis.spec.trials is not None:
        raise InputError("A back-test needs one outcome in each row, not events out of trials.")
    column = analysis.dataset.table[time_name]
    if not isinstance(column, NumericColumn):
        raise InputError(f"{quote_name(time_name)} holds text. The time must be dates or numbers.")
    times = column.values[analysis.cases.rows]
    order = np.argsort(times, kind="stable")[: np.count_nonzero(~np.isnan(times))]
    starts = np.unique(times[order], return_index=True)[1]
    boundaries = [*starts[starts >= min_training_rows].tolist(), len(order)]
    if len(boundaries) == 1:
        raise InputError(
            f"No value of {quote_name(time_name)} has {format_count(min_training_rows, 'earlier row')} to "
            f"train on: the most is {starts.max(initial=0):,}. Lower the minimum number of training rows."
        )
    predictor = _SequentialPredictor(analysis, order)
    blocks = []
    for start, stop in pairwise(boundaries):
        check_cancelled((start - boundaries[0]) / (len(order) - boundaries[0]))
        blocks.append(predictor.predict_span(start, stop))
    tested = order[boundaries[0] :]
    return WalkForward(
        analysis.cases.rows[tested],
        times[tested],
        analysis.cases.y[tested],
        np.concatenate(blocks),
        dict(predictor.failure_counts),
        boundaries[0],
        len(times) - len(order),
    )


class _SequentialPredictor:
    """Predicts consecutive spans of `order`, which sorts the cases of `analysis` by time."""

    def __init__(self, analysis: Analysis, order: Ints) -> None:
        self._analysis, self._order = analysis, order
        self._rows = analysis.cases.rows[order]
        self._refitter: PrefixRefitter | None = None
        self._refitter_stop = 0  # The index of the first row that the refitter's design cannot encode.
        self.failure_counts: Counter[str] = Counter()

    def predict_span(self, start: int, stop: int) -> Floats:
        """Return the probabilities of rows `start` to `stop`, from a fit to the rows before `start`."""
        if self._refitter and stop <= self._refitter_stop:
            probabilities = self._refitter.predict_next_rows(start, stop)
            if probabilities is not None:
                if overflow_count := int(np.isnan(probabilities).any(axis=1).sum()):
                    self.failure_counts[OVERFLOW_MESSAGE] += overflow_count
                return probabilities
        try:
            return self._refit_and_predict(start, stop)
        except InputError as error:
            cause = str(error).split(". ")[0].rstrip(".")
            self.failure_counts[f"the earlier rows could not be fitted ({cause})"] += stop - start
            return np.full((stop - start, len(self._analysis.outcome.classes)), np.nan)

    def _refit_and_predict(self, start: int, stop: int) -> Floats:
        analysis, training = self._analysis, self._order[:start]
        weights = np.zeros(len(analysis.cases.rows))
        weights[training] = 1 if analysis.cases.weights is None else analysis.cases.weights[training]
        refit = refit_analysis(analysis, row_weights=weights)
        names = {*(refit.spec.predictors or ()), *refit.spec.roles}
        # Any imputed values in `refit.table` were learnt from the earlier rows alone.
        table = Table(tuple(refit.table[name].take_rows(self._rows[start:stop]) for name in names))
        predictions = predict_rows(refit, Dataset(table, analysis.dataset.name))
        reasons = predictions.reasons
        self.failure_counts.update(
            reasons.levels[code].split(": “")[0] for code in reasons.codes if code >= 0
        )
        self._prepare_refitter(refit, stop)
        return predictions.probability

    def _prepare_refitter(self, refit: Analysis, min_stop: int) -> None:
        """Continue from `refit` if it is an ordinary maximum-likelihood fit that can encode further rows."""
        analysis, design, self._refitter = self._analysis, refit.design, None
        # A column that is redundant only in the early rows must enter the model later.
        has_final_rank = not refit.fit.aliased or (
            design.columns == analysis.design.columns and refit.fit.aliased == analysis.fit.aliased
        )
        if analysis.imputation or not (has_final_rank and has_fixed_span(design)):
            return
        if not refit.family.create_fold_refitter(refit.build_training_data(), refit.fit):
            return  # The family or the method has its own likelihood.
        values = [variable.read_values(analysis.table[variable.name]) for variable in design.variables]
        masks = [item.find_invalid_rows(data) for item, data in zip(design.variables, values, strict=True)]
        stop = int(np.append(np.logical_or.reduce(masks)[self._rows], True).argmax())
        if stop > min_stop:
            cases, order = analysis.cases, self._order[:stop]
            weights = None if cases.weights is None else cases.weights[order]
            matrix = DesignMatrix(design, values, self._rows[:stop])
            class_count = len(analysis.outcome.classes)
            self._refitter = PrefixRefitter(matrix, cases.y[order], weights, class_count, refit.fit)
            self._refitter_stop = stop
