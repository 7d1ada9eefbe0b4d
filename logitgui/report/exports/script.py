"""The base of the Python and R scripts: their structure, comments and formatting of a `ScriptPlan`."""

import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from logitgui import __version__
from logitgui.analysis.analysis import Analysis
from logitgui.analysis.families.family import FitCode
from logitgui.core.formatting import format_list
from logitgui.data.conditions import OPERATOR_SYMBOLS, ComparisonOperator, Condition, build_level_condition
from logitgui.data.table import NumericColumn
from logitgui.report.exports.design_fits import format_omission_warning
from logitgui.report.exports.export import Export, to_single_line
from logitgui.report.exports.script_plan import Product, build_script_plan
from logitgui.report.exports.source import ScriptDataSource, select_data_source
from logitgui.report.model import format_model_name

MISMATCH_WARNING = (
    "This is not the fit that logitgui showed: the data has changed, or the solver stopped short."
)

_OPERATORS = OPERATOR_SYMBOLS | {ComparisonOperator.EQUAL: "=="}


def format_comment(text: str) -> str:
    return textwrap.fill(to_single_line(text), 100, initial_indent="# ", subsequent_indent="# ")


def format_number_literal(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


class Script(ABC):
    """Generates a script block by block. The fit defines `log_likelihood`, which the last block checks."""

    suffix: str
    power_sign: str
    log_function: str

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = replace(analysis, imputation=None)  # A script reads the data without imputed values.
        self.plan = build_script_plan(self.analysis)

    @property
    @abstractmethod
    def fit_code(self) -> FitCode: ...

    @abstractmethod
    def format_string(self, text: str) -> str:
        """Return `text` as a string literal."""

    @abstractmethod
    def format_column(self, name: str) -> str: ...

    @abstractmethod
    def format_membership_test(self, condition: Condition) -> str:
        """Return code that tests a text column against the levels of `condition`."""

    @abstractmethod
    def generate_read_code(self, source: ScriptDataSource) -> list[str]:
        """Return code blocks that load the rows to fit into `data`."""

    @abstractmethod
    def generate_array_code(self) -> list[str]:
        """Return code blocks that define `X`, `y` and `weights`."""

    @abstractmethod
    def generate_sample_code(self) -> list[str]:
        """Return lines that record a survey's units in `sampled`, before incomplete rows are dropped."""

    @abstractmethod
    def generate_design_code(self) -> list[str]:
        """Return lines that apply the sampling weights and define the variables of `design_fits`."""

    @abstractmethod
    def generate_check_code(self, expected: str, tolerance: str) -> str: ...

    def build_export(self) -> Export:
        source = select_data_source(self.analysis, self.plan.inputs)
        expected = self.analysis.fit.log_likelihood
        check = self.generate_check_code(f"{expected:.10g}", f"{1e-5 * max(10, abs(expected)):.1g}")
        blocks = [
            self._format_header(source),
            *self.generate_read_code(source),
            *self.generate_array_code(),
            *filter(None, ["\n".join(self.generate_design_code())]),
            *self.fit_code.blocks,
            check,
        ]
        note = f"{self._format_data_note(source)} It needs {self.fit_code.requirements}."
        note = f"{note} {format_omission_warning(self.analysis)}".strip()
        return Export("\n\n".join(blocks) + "\n", self.suffix, note, source.copy)

    def _format_data_note(self, source: ScriptDataSource) -> str:
        if source.copy is None:
            return f"The script reads {Path(str(source.file)).name} from where it is now."
        purpose = (
            "marks the held-out rows"
            if self.analysis.held_out
            else f"holds the model's columns as logitgui read them from {self.analysis.dataset.name}"
        )
        return (
            f"The script reads {source.copy.name}, a copy of the data that is saved beside it and {purpose}."
        )

    def _format_header(self, source: ScriptDataSource) -> str:
        analysis = self.analysis
        notes = [f"{format_model_name(analysis)}.", self._format_data_note(source)]
        if dates := [
            column.name
            for column in self.plan.inputs.columns
            if isinstance(column, NumericColumn) and column.is_date
        ]:
            notes.append(f"Dates are days since 1970-01-01, in {format_list(dates)}.")
        if redundant := [analysis.design.columns[index].name for index in analysis.fit.aliased]:
            notes.append(f"Left out as redundant: {format_list(redundant, 12)}.")
        # Python looks for an encoding in the first two lines, so they hold none of the user's text.
        return "\n".join(
            [
                f"# Written by logitgui {__version__}. It needs {self.fit_code.requirements}.",
                "#",
                *map(format_comment, notes),
            ]
        )

    def format_strings(self, texts: Iterable[str]) -> str:
        return ", ".join(map(self.format_string, texts))

    def format_condition(self, condition: Condition) -> str:
        if condition.number is not None:
            other = format_number_literal(condition.number)
        elif len(condition.levels) == 1:
            other = self.format_string(condition.levels[0])
        else:
            return self.format_membership_test(condition)
        return f"{self.format_column(condition.column)} {_OPERATORS[condition.comparison]} {other}"

    def format_number(self, value: float) -> str:
        return format_number_literal(value)

    def format_level_test(self, name: str, level: str) -> str:
        return f"({self.format_condition(build_level_condition(self.plan.table[name], level))})"

    def format_product(self, product: Product) -> str:
        return " * ".join(factor.build_expression(self) for factor in product.factors)

    def format_class_codes(self) -> str:
        return " + ".join(
            f"{code} * ({self.format_condition(condition)})"
            for code, condition in enumerate(self.plan.classes, 1)
        )
