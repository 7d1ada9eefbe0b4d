"""The model as an R script."""

from functools import cached_property

from logitgui.analysis.families.family import FitCode
from logitgui.data.conditions import ComparisonOperator, Condition
from logitgui.report.exports.design_fits import build_r_design_fit, has_design_code
from logitgui.report.exports.script import MISMATCH_WARNING, Script
from logitgui.report.exports.source import ScriptDataSource
from logitgui.report.exports.step_code import R_DIALECT, generate_step_code

_DIRECTORY_CODE = """\
# Rscript finds the data beside this script. An R session looks in its working directory.
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
folder <- if (length(script)) dirname(gsub("~+~", " ", script[1], fixed = TRUE)) else "."\
"""


def _escape_character(character: str) -> str:
    if character in '"\\':
        return f"\\{character}"
    return character if " " <= character <= "~" else f"\\U{{{ord(character):x}}}"


class RScript(Script):
    suffix, power_sign, log_function = ".R", "^", "log"

    @cached_property
    def fit_code(self) -> FitCode:
        return build_r_design_fit(self.analysis, self.analysis.family.build_r_fit(self.analysis.fit))

    def format_string(self, text: str) -> str:
        """Return an ASCII string literal, which R reads identically in every locale."""
        return f'"{"".join(map(_escape_character, text))}"'

    def format_column(self, name: str) -> str:
        return f"data[[{self.format_string(name)}]]"

    def format_membership_test(self, condition: Condition) -> str:
        sign = "!" if condition.comparison is ComparisonOperator.NOT_EQUAL else ""
        return (
            f"{sign}({self.format_column(condition.column)} %in% c({self.format_strings(condition.levels)}))"
        )

    def generate_read_code(self, source: ScriptDataSource) -> list[str]:
        path = (
            f"file.path(folder, {self.format_string(source.copy.name)})"
            if source.copy
            else self.format_string(str(source.file))
        )
        indices = ", ".join(str(index + 1) for index in source.column_indices.values())
        lines = [
            f"lines <- readLines({path}, warn = FALSE)",
            "data <- read.csv(",
            f'  text = iconv(lines, {self.format_string(source.encoding.upper())}, "UTF-8"), '
            f"sep = {self.format_string(source.separator)}, skip = {source.skipped_row_count},",
            '  header = FALSE, flush = TRUE, colClasses = "character", na.strings = character()',
            f")[c({indices})]",
            f"names(data) <- c({self.format_strings(source.column_indices)})",
            f"missing <- c({self.format_strings(source.missing)})",
            "data[] <- lapply(data, function(cells) replace(cells, cells %in% missing, NA))"
            if self.plan.reads_incomplete_rows
            else "data <- data[!Reduce(`|`, lapply(data, `%in%`, missing)), ]",
        ]
        if numbers := [name for name in source.column_indices if name not in source.text_columns]:
            text = "data[[name]]" if source.decimal == "." else 'chartr(",", ".", data[[name]])'
            lines.append(
                f"for (name in c({self.format_strings(numbers)})) data[[name]] <- as.numeric({text})"
            )
        for name, spellings in source.replacements:
            cells = self.format_column(name)
            lines += [
                f"found <- match({cells}, c({self.format_strings(spellings)}))",
                f"{cells} <- ifelse(is.na(found), {cells}, "
                f"c({self.format_strings(spellings.values())})[found])",
            ]
        lines += generate_step_code(self, R_DIALECT)
        lines += [
            f"data <- data[which({self.format_condition(condition)}), ]" for condition in self.plan.filters
        ]
        return [*([_DIRECTORY_CODE] if source.copy else []), "\n".join(lines)]

    def generate_array_code(self) -> list[str]:
        plan = self.plan
        matrix = [
            'terms <- list("(Intercept)" = rep(1, nrow(data)))',
            *(
                f"terms[[{self.format_string(product.name)}]] <- {self.format_product(product)}"
                for product in plan.products
            ),
            "X <- sapply(terms, as.numeric)",
        ]
        weights = "rep(1, nrow(data))" if plan.weights is None else self.format_column(plan.weights)
        lines = [
            f"classes <- c({self.format_strings(self.analysis.outcome.classes)})",
            f"weights <- {weights}",
        ]
        if plan.trials:
            events, trials = map(self.format_column, plan.trials)
            lines += [
                "# Each row becomes two weighted rows: its events, and its other trials.",
                "X <- rbind(X, X)",
                "y <- rep(c(1, 0), each = nrow(data))",
                f"weights <- weights * c({events}, {trials} - {events})",
            ]
        else:
            lines.append(f"y <- {self.format_class_codes()}")
        if (group_name := self.analysis.spec.group_column) and not self.analysis.spec.sandwich_name:
            lines.append(f"groups <- factor(rep_len({self.format_column(group_name)}, length(y)))")
        return ["\n".join(matrix), "\n".join(lines)]

    def generate_sample_code(self) -> list[str]:
        spec = self.analysis.spec
        if not (spec.sampling_weights and has_design_code(self.analysis)):
            return []
        names = self.format_strings(filter(None, (spec.sampling_weights, spec.survey_strata, spec.cluster)))
        unit = self.format_column(spec.cluster) if spec.cluster else "rownames(data)"
        stratum = self.format_column(spec.survey_strata) if spec.survey_strata else "1"
        return [
            f"data <- data[complete.cases(data[c({names})]), ]",
            f"sampled <- data.frame(unit = {unit}, stratum = {stratum}, row.names = rownames(data))",
        ]

    def generate_design_code(self) -> list[str]:
        spec, lines = self.analysis.spec, []
        if spec.offset or has_design_code(self.analysis):
            lines.append(
                f"offset <- rep_len({self.format_column(spec.offset) if spec.offset else 0}, nrow(X))"
            )
        if spec.sampling_weights:
            lines += [
                f"weights <- weights * {self.format_column(spec.sampling_weights)}",
                f"weights <- weights / sum(weights) * {self.format_number(self.analysis.cases.case_count)}",
            ]
        if not has_design_code(self.analysis):
            return lines
        if spec.sampling_weights:
            return lines + [
                f'{name} <- rep_len(sampled[rownames(data), "{name}"], nrow(X))'
                for name in ("unit", "stratum")
            ]
        unit = self.format_column(spec.cluster) if spec.cluster else "seq_len(nrow(data))"
        copies = self.format_column(self.plan.weights) if self.plan.weights and not spec.cluster else "1"
        return [*lines, f"unit <- rep_len({unit}, nrow(X))", f"copies <- rep_len({copies}, nrow(X))"]

    def generate_check_code(self, expected: str, tolerance: str) -> str:
        return (
            f"if (!isTRUE(abs(log_likelihood - ({expected})) < {tolerance})) {{\n"
            f"  warning({self.format_string(MISMATCH_WARNING)})\n}}"
        )
