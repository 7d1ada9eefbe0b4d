"""Rewrite ticks and other notations as plain cells before type inference, and report each rewrite."""

from dataclasses import dataclass, field
from shlex import join

from logitgui.core.formatting import format_exact, quote_name
from logitgui.data.dataset import Dataset, DetectedReadOptions, ReadAlternative, ReadDiagnostic, ReadOptions
from logitgui.data.parsing.cells import Cells
from logitgui.data.parsing.notations import (
    convert_durations,
    convert_fractions,
    convert_labelled_numbers,
    find_duration,
    find_fraction,
    has_minutes_first,
    parse_duration,
)
from logitgui.data.parsing.ticks import convert_ticks, find_tick
from logitgui.data.parsing.type_inference import is_declared_categorical
from logitgui.data.table import NumericColumn


@dataclass(eq=False)
class CellRewriter:
    """Rewrites the columns of one file. Those that `training` has are rewritten as they were there."""

    options: ReadOptions
    training: Dataset | None
    has_blank_cells: bool  # False for a format in which an empty cell is declared missing.
    diagnostics: list[ReadDiagnostic] = field(default_factory=list)
    tick_columns: list[str] = field(default_factory=list)
    duration_columns: list[str] = field(default_factory=list)
    minutes_first_columns: list[str] = field(default_factory=list)

    def rewrite_column(self, name: str, cells: Cells) -> Cells:
        if self.training and name in self.training.table:
            return self._rewrite_known_column(name, cells, self.training)
        if is_declared_categorical(name, cells, self.options):
            return cells
        as_numbers = name in self.options.as_numbers
        if self.has_blank_cells and not as_numbers and (tick := find_tick(name, cells)):
            self.tick_columns.append(name)
            self._add_diagnostic("ticks", name, f"{quote_name(tick)} was read as Yes, and a blank as No")
            return convert_ticks(name, cells)
        if duration := find_duration(cells):
            self.duration_columns.append(name)
            if is_minutes_first := has_minutes_first(cells):
                self.minutes_first_columns.append(name)
            seconds = format_exact(parse_duration(duration, is_minutes_first))
            self._add_diagnostic(
                "durations", name, f"times were read as seconds: {quote_name(duration)} is {seconds}"
            )
            return convert_durations(cells, is_minutes_first)
        if fraction := find_fraction(cells):
            if as_numbers:
                return convert_fractions(cells)
            self._report_fractions(name, fraction)
            return cells
        converted = convert_labelled_numbers(cells, is_numeric=as_numbers)
        if converted is not cells:
            value, label = next(iter(converted.value_labels.items()))
            example = f"{quote_name(label)} is {format_exact(value)}"
            self._add_diagnostic("labelled-numbers", name, f"labelled cells were read as numbers: {example}")
        return converted

    def _rewrite_known_column(self, name: str, cells: Cells, training: Dataset) -> Cells:
        detected, column = training.detected or DetectedReadOptions(), training.table[name]
        if name in detected.tick_columns:
            return convert_ticks(name, cells)
        if not isinstance(column, NumericColumn) or column.is_date:
            return cells
        if name in detected.duration_columns and any(":" in text for text in cells.texts):
            return convert_durations(cells, name in detected.minutes_first_columns)
        if name in training.options.as_numbers and find_fraction(cells):
            return convert_fractions(cells)
        return convert_labelled_numbers(cells, is_numeric=True) if column.level_labels else cells

    def _build_alternative(self, name: str, *, text: bool) -> ReadAlternative:
        label, flag = ("Read as categories", "--as-text") if text else ("Read as numbers", "--as-numbers")
        return ReadAlternative(label, self.options.with_type(name, text=text), join([flag, name]))

    def _add_diagnostic(self, kind: str, name: str, clause: str) -> None:
        alternatives = (self._build_alternative(name, text=True),)
        self.diagnostics.append(ReadDiagnostic(kind, f"In {quote_name(name)}, {clause}.", alternatives, name))

    def _report_fractions(self, name: str, example: str) -> None:
        text = f"In {quote_name(name)}, cells such as {quote_name(example)} could be fractions or categories."
        alternatives = tuple(self._build_alternative(name, text=as_text) for as_text in (False, True))
        self.diagnostics.append(ReadDiagnostic("fractions", text, alternatives, name, is_blocking=True))
