"""Convert a column to numbers or dates, and report ambiguities."""

from dataclasses import dataclass, field, replace
from shlex import join

import numpy as np

from logitgui.core.arrays import Floats, Ints
from logitgui.core.formatting import format_count, format_exact, format_list, quote_name
from logitgui.data.dataset import DECIMAL_MARKS, ReadAlternative, ReadDiagnostic, ReadOptions
from logitgui.data.parsing.cells import Cells
from logitgui.data.parsing.dates import FIRST_SHORT_YEAR, ParsedDates, has_short_year
from logitgui.data.parsing.labels import build_not_missing_alternative
from logitgui.data.parsing.numerals import EITHER_MARK, ParsedNumbers, infer_decimal_mark
from logitgui.data.parsing.short_years import shift_centuries, suggest_first_year
from logitgui.data.parsing.spellings import ZERO_OR_MISSING, normalize_text
from logitgui.data.parsing.text_index import remap_codes
from logitgui.data.parsing.type_inference import find_invalid_codes
from logitgui.data.table import CategoricalColumn, Column, NumericColumn

_MAX_REPORTED_CELLS = 4


@dataclass(frozen=True, eq=False)
class FileConventions:
    """Conventions inferred from the whole file, for columns that are ambiguous on their own."""

    options: ReadOptions
    separator: str | None
    decimal: str | None
    day_first: bool | None
    row_numbers: Ints
    training_percent_columns: tuple[str, ...]  # Written with % signs.


@dataclass(eq=False)
class QuantityConverter:
    """Converts one column, collecting diagnostics and the cells that failed to parse."""

    name: str
    cells: Cells
    conventions: FileConventions
    training_column: Column | None
    diagnostics: list[ReadDiagnostic] = field(default_factory=list)
    unreadable: CategoricalColumn | None = None
    is_percent: bool = False

    def convert_numbers(self, parsed: ParsedNumbers) -> NumericColumn:
        values, decimals, verbatim = self.cells.numbers, self.cells.decimals, None
        if values is None or self.cells.texts:
            units = self._choose_units(parsed)
            self.is_percent = units == {"%"}
            mark = self._choose_decimal_mark(parsed)
            text_values = parsed.compute_values(mark, units)
            decimals, digits = parsed.infer_format(mark, text_values, None if values is None else decimals)
            if digits and self.name not in self.conventions.options.as_numbers:
                verbatim = self._select_texts(digits)
            row_values = self._expand_to_cells(text_values, "a number")
            values = row_values if values is None else np.where(self.cells.codes < 0, values, row_values)
        if isinstance(self.training_column, NumericColumn):
            rescaled = self._to_training_scale(values, self.training_column.values)
            if rescaled is not values:
                return NumericColumn(self.name, rescaled)
        return NumericColumn(self.name, values, decimals=decimals, verbatim=verbatim)

    def _select_texts(self, texts: dict[int, str]) -> CategoricalColumn:
        """Return a column with `texts[code]` in each cell whose code is a key, and missing elsewhere."""
        indices = np.full(len(self.cells.texts), -1)
        indices[list(texts)] = np.arange(len(texts))
        return CategoricalColumn(self.name, remap_codes(self.cells.codes, indices), tuple(texts.values()))

    def convert_dates(self, dates: ParsedDates) -> NumericColumn:
        candidates = (self.conventions.options.day_first, dates.day_first, self.conventions.day_first)
        day_first = next((order for order in candidates if order is not None), None)
        if day_first is None and dates.ambiguous.any():
            self._report_ambiguous_order(self.cells.texts[int(dates.ambiguous.argmax())].strip())
        days = dates.get_values(day_first is not False)
        if dates.readable.any() and has_short_year(self.cells.texts[int(dates.readable.argmax())]):
            days = self._choose_century(days)
        return NumericColumn(self.name, self._expand_to_cells(days, "a date"), is_date=True)

    def _choose_century(self, days: Floats) -> Floats:
        options, subject = self.conventions.options, f"{quote_name(self.name)} has two-digit years"
        first_year = dict(options.first_years).get(self.name)
        if first_year is None and self.training_column is None and (suggested := suggest_first_year(days)):
            alternatives = [
                ReadAlternative(
                    f"{year} to {year + 99}",
                    replace(options, first_years=(*options.first_years, (self.name, year))),
                    join(["--first-year", self.name, str(year)]),
                )
                for year in (suggested, FIRST_SHORT_YEAR)
            ]
            text = f"{subject} that could lie in either of two centuries. Choose their range."
            self._add_diagnostic("century", text, *alternatives, is_blocking=True)
            return days
        first_year = first_year or FIRST_SHORT_YEAR
        self._add_diagnostic(
            "short-years", f"{subject}, which were read as {first_year} to {first_year + 99}."
        )
        return days if first_year == FIRST_SHORT_YEAR else shift_centuries(days, self.cells.texts, first_year)

    def _add_diagnostic(
        self, kind: str, text: str, *alternatives: ReadAlternative, is_blocking: bool = False
    ) -> None:
        self.diagnostics.append(ReadDiagnostic(kind, text, alternatives, self.name, is_blocking))

    def _build_text_alternative(self) -> ReadAlternative:
        options = self.conventions.options.with_type(self.name, text=True)
        return ReadAlternative("Read the column as categories", options, join(["--as-text", self.name]))

    def _choose_decimal_mark(self, parsed: ParsedNumbers) -> str:
        conventions, column_mark = self.conventions, infer_decimal_mark([parsed.marks])
        if conventions.options.decimal:
            return conventions.options.decimal
        example = parsed.find_example(lambda pattern: pattern.is_ambiguous)
        if example is None:
            return "," if parsed.marks[","] > parsed.marks["."] else "."
        # A single typo must not outweigh the rest of the file.
        has_enough_votes = 4 * parsed.marks[column_mark or ""] >= parsed.ambiguous_count
        if column_mark and (conventions.decimal is None or has_enough_votes):
            return column_mark
        if conventions.decimal and not (conventions.decimal == conventions.separator == ","):
            return conventions.decimal
        return self._guess_decimal_mark(parsed, example)

    def _guess_decimal_mark(self, parsed: ParsedNumbers, example: str) -> str:
        """Choose the mark by the separator's convention, if no cell distinguishes 1,234 from 1.234."""
        separator, has_comma = self.conventions.separator, "," in example
        mark = self.conventions.decimal or ("," if separator == ";" and has_comma else ".")
        all_marked = parsed.ambiguous_count == parsed.marks[EITHER_MARK]
        is_clear = separator == "," or (has_comma if separator == ";" else all_marked and not has_comma)
        if is_clear and mark == "." and not has_comma:
            return mark
        parsed_example, units = ParsedNumbers([example], np.ones(1, int)), set(parsed.units)
        value_by_mark = {
            candidate: format_exact(parsed_example.compute_values(candidate, units)[0]) for candidate in ".,"
        }
        alternatives = [
            ReadAlternative(
                f"It is {value_by_mark[candidate]}",
                replace(self.conventions.options, decimal=candidate),
                f"--decimal {mark_name}",
            )
            for mark_name, candidate in DECIMAL_MARKS.items()
            if not (is_clear and candidate == mark)
        ]
        interpretation = (
            f"was read as {value_by_mark[mark]}"
            if is_clear
            else f"could be {' or '.join(value_by_mark.values())}"
        )
        text = (
            f"In {quote_name(self.name)}, {quote_name(example)} {interpretation}. "
            "The column does not show its decimal mark."
        )
        self._add_diagnostic("decimal-mark", text, *alternatives, is_blocking=not is_clear)
        return mark

    def _choose_units(self, parsed: ParsedNumbers) -> set[str]:
        """Return the units that the column may have. Dollars among euros, or 0.5 among 50%, are invalid."""
        units = parsed.units.copy()
        numbers = self.cells.numbers
        numeric_count = 0 if numbers is None else int(np.count_nonzero(~np.isnan(numbers)))
        unitless_count = units.pop("", 0) + numeric_count
        unit = max(units, key=lambda unit: units[unit], default="")
        if unit == "%":
            return {""} if unitless_count > units[unit] or numeric_count else {"%"}
        if parsed.find_example(lambda pattern: pattern.is_measure and pattern.unit == unit):
            if unitless_count > units[unit]:
                return {""}
            text = f"{quote_name(self.name)} was read as numbers, without the unit {quote_name(unit)}."
            self._add_diagnostic("unit-removed", text, self._build_text_alternative())
        return {"", unit}

    def _to_training_scale(self, values: Floats, training: Floats) -> Floats:
        """Rescale percentages to match `training`: a workbook stores 12% as 0.12 and a text file as 12."""
        were_percent = self.name in self.conventions.training_percent_columns
        were_fractions = not (np.abs(training) > 1).any()
        are_fractions = self.conventions.separator is None and not (np.abs(values) > 1).any()
        if self.is_percent and were_fractions and not were_percent:
            text = f"In {quote_name(self.name)}, 12% was read as 0.12, as in the model's data."
            self._add_diagnostic("rescaled", text)
            return values / 100
        if were_percent and are_fractions and not (were_fractions or self.is_percent):
            text = f"In {quote_name(self.name)}, 0.12 was read as 12%, as in the model's data."
            self._add_diagnostic("rescaled", text)
            return values * 100
        return values

    def _report_ambiguous_order(self, example: str) -> None:
        options = self.conventions.options
        self._add_diagnostic(
            "date-order",
            f"In {quote_name(self.name)}, dates such as {quote_name(example)} "
            "could be day first or month first.",
            ReadAlternative("Day first", replace(options, day_first=True), "--dates day-first"),
            ReadAlternative("Month first", replace(options, day_first=False), "--dates month-first"),
            is_blocking=True,
        )

    def _expand_to_cells(self, values: Floats, expected: str) -> Floats:
        """Expand `values` from one per distinct text to one per cell."""
        cells, failed = self.cells, np.isnan(values)
        if invalid_codes := find_invalid_codes(~failed, cells):
            self.unreadable = self._select_texts(
                {code: normalize_text(cells.texts[code]) for code in invalid_codes}
            )
            self._report_invalid_cells(self.unreadable, expected)
        for token in sorted({normalize_text(cells.texts[code]) for code in np.flatnonzero(failed).tolist()}):
            if token.casefold() in ZERO_OR_MISSING:
                text = f"In {quote_name(self.name)}, {quote_name(token)} was read as missing, not as zero."
                self._add_diagnostic(
                    "read-as-missing",
                    text,
                    build_not_missing_alternative(self.name, token, self.conventions.options),
                )
        cell_values: Floats = np.concatenate((values, [np.nan])).take(cells.codes)
        return cell_values

    def _report_invalid_cells(self, invalid: CategoricalColumn, expected: str) -> None:
        rows = np.flatnonzero(~invalid.missing)
        # Prefer distinct texts as examples.
        first_rows = np.sort(rows[np.unique(invalid.codes[rows], return_index=True)[1]])
        reported_rows = rows if len(rows) <= _MAX_REPORTED_CELLS else first_rows[:_MAX_REPORTED_CELLS]
        descriptions = [
            f"{quote_name(invalid.get_text(int(row))[:40])} in row {self.conventions.row_numbers[row]:,}"
            for row in reported_rows
        ]
        suffix = f", and {len(rows) - len(reported_rows):,} more" if len(rows) > len(reported_rows) else ""
        cells = format_count(len(rows), "cell that is", "cells that are")
        location = f"{format_list(descriptions)} of the file{suffix}"
        text = f"{quote_name(self.name)} has {cells} not {expected} like the rest: {location}."
        options, as_text = self.conventions.options, self._build_text_alternative()
        if self.training_column is not None:
            self._add_diagnostic("stray-words", text)
        elif self.name in options.as_numbers:
            self._add_diagnostic("stray-words", f"{text} Such cells count as missing.", as_text)
        else:
            numeric_options = options.with_type(self.name, text=False)
            flag = join(["--as-numbers", self.name])
            as_missing = ReadAlternative("Count them as missing", numeric_options, flag)
            self._add_diagnostic("stray-words", text, as_missing, as_text, is_blocking=True)
