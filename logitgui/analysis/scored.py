"""A table with prediction columns appended, for display or export."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.prediction import Predictions, build_row_notes, predict_rows
from logitgui.core.files import check_not_source_file
from logitgui.core.formatting import format_exact
from logitgui.data.dataset import Dataset
from logitgui.data.identifiers import is_serial_number
from logitgui.data.table import CategoricalColumn, Column, NumericColumn, Table
from logitgui.data.transforms.pipeline import replay_steps
from logitgui.data.usable import IDENTIFIER, get_unusable_reason
from logitgui.data.writing import write_table
from logitgui.stats.metrics.confusion import predict_classes


@dataclass(frozen=True, eq=False)
class ScoredTable:
    analysis: Analysis
    cases: Dataset
    predictions: Predictions
    notes: CategoricalColumn

    @property
    def unscored_count(self) -> int:
        return int(np.count_nonzero(~self.predictions.reasons.missing))

    @property
    def extrapolated_count(self) -> int:
        """The number of rows that were scored by extrapolation."""
        return int(np.count_nonzero(~self.notes.missing)) - self.unscored_count

    @property
    def identifier(self) -> Column | None:
        """The first column outside the model that identifies the rows, if there is one."""
        used = {*(self.analysis.spec.predictors or ()), *self.analysis.spec.roles}
        others = (column for column in self.cases.table.columns if column.name not in used)
        return next(
            (
                column
                for column in others
                if get_unusable_reason(column) == IDENTIFIER or is_serial_number(column)
            ),
            None,
        )

    def predict_classes(self, threshold: float) -> CategoricalColumn:
        outcome, predictions = self.analysis.outcome, self.predictions
        codes = np.where(predictions.reasons.missing, predict_classes(predictions.probability, threshold), -1)
        return CategoricalColumn(f"predicted {outcome.name}", codes, outcome.classes)

    def _iterate_probability_columns(self) -> Iterator[NumericColumn]:
        """Yield the probability of the event or of each class, with confidence limits unless penalized."""
        outcome, predictions = self.analysis.outcome, self.predictions
        level = f"{format_exact(100 * self.analysis.spec.level)}% CI"
        values_by_suffix = {"": predictions.probability}
        if self.analysis.has_capability(Capability.INTERVALS):
            values_by_suffix |= {f" {level} low": predictions.low, f" {level} high": predictions.high}
        for code in self.analysis.fit.response.reported_classes:
            for suffix, values in values_by_suffix.items():
                yield NumericColumn(f"P({outcome.phrases[code]}){suffix}", values[:, code])

    def _build_prediction_columns(self, threshold: float) -> list[Column]:
        """Return the prediction columns, with a numeric suffix on any name that the table already has."""
        predicted = self.predict_classes(threshold)
        added: list[Column] = [*self._iterate_probability_columns(), predicted, self.notes]
        used_names = set(self.cases.table.names)
        for index, column in enumerate(added):
            name, suffix = column.name, 1
            while name in used_names:
                suffix += 1
                name = f"{column.name} {suffix}"
            used_names.add(name)
            added[index] = replace(column, name=name)
        return added

    def _preserve_codes(self, column: Column) -> Column:
        """Convert cells such as 1.10 among 1.9 to text, unless the model uses the column as a number."""
        spec = self.analysis.spec
        is_used = column.name in (*(spec.predictors or ()), *spec.roles)
        if isinstance(column, CategoricalColumn) or (is_used and column.name not in spec.categorical):
            return column
        is_code = column.verbatim or (is_used and _has_rounded_levels(column))
        return column.convert_to_text() if is_code else column

    def to_table(self, threshold: float) -> Table:
        unparsed = {column.name: column for column in self.cases.unreadable}
        source = self.cases.unprepared_table  # Saving keeps the values that a step replaced.
        input_columns = [
            _restore_unparsed_text(self._preserve_codes(column), unparsed.get(column.name))
            for column in (
                source[item.name] if item.name in source else item for item in self.cases.table.columns
            )
        ]
        return Table((*input_columns, *self._build_prediction_columns(threshold)))

    def save_table(self, path: Path, threshold: float) -> None:
        check_not_source_file(path, self.cases.path, *self.analysis.dataset.source_paths)
        write_table(self.to_table(threshold), path)


def score_dataset(analysis: Analysis, cases: Dataset) -> ScoredTable:
    cases = replay_steps(cases, analysis.dataset)  # The steps may have changed since `cases` was read.
    predictions = predict_rows(analysis, cases)
    return ScoredTable(analysis, cases, predictions, build_row_notes(analysis, predictions))


def _has_rounded_levels(column: NumericColumn) -> bool:
    """Whether a workbook, whose numeric cells get 16 significant digits, would change a level's value."""
    values = column.values[column.find_level_rows()].tolist()
    return not column.is_date and any(float(f"{value:.16g}") != value for value in values)


def _restore_unparsed_text(column: Column, unparsed: CategoricalColumn | None) -> Column:
    """Restore the `unparsed` cells of a numeric `column`, so that saving loses nothing."""
    if unparsed is None:
        return column
    labels = column.convert_to_text() if isinstance(column, NumericColumn) else column
    codes = np.where(unparsed.missing, labels.codes, unparsed.codes.astype(np.int32) + len(labels.levels))
    return CategoricalColumn(column.name, codes, (*labels.levels, *unparsed.levels))
