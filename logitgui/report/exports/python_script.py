"""The model as a Python script: statsmodels where it has the model, and else scikit-learn."""

from functools import cached_property

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.families.family import FitCode
from logitgui.core.messages import InputError
from logitgui.data.conditions import ComparisonOperator, Condition
from logitgui.report.exports.design_fits import build_python_design_fit, has_design_code
from logitgui.report.exports.script import MISMATCH_WARNING, Script
from logitgui.report.exports.source import ScriptDataSource
from logitgui.report.exports.step_code import PYTHON_DIALECT, generate_step_code


class PythonScript(Script):
    suffix, power_sign, log_function = ".py", " ** ", "np.log"

    def __init__(self, analysis: Analysis) -> None:
        if analysis.is_pooled:
            raise InputError(
                "There is no Python script for multiple imputation, because statsmodels cannot impute "
                "categories. The R script repeats it with the package mice."
            )
        super().__init__(analysis)

    @cached_property
    def fit_code(self) -> FitCode:
        analysis, is_weighted = self.analysis, bool(self.plan.weights or self.analysis.spec.sampling_weights)
        code = analysis.family.build_python_fit(analysis.fit, analysis.spec.level, is_weighted=is_weighted)
        return build_python_design_fit(analysis, code)

    def format_string(self, text: str) -> str:
        return repr(text) if '"' in text or "'" in text else f'"{repr(text)[1:-1]}"'

    def format_column(self, name: str) -> str:
        return f"data[{self.format_string(name)}]"

    def format_membership_test(self, condition: Condition) -> str:
        sign = "~" if condition.comparison is ComparisonOperator.NOT_EQUAL else ""
        return f"{sign}{self.format_column(condition.column)}.isin([{self.format_strings(condition.levels)}])"

    def generate_read_code(self, source: ScriptDataSource) -> list[str]:
        path = (
            f"Path(__file__).with_name({self.format_string(source.copy.name)})"
            if source.copy
            else f"Path({self.format_string(str(source.file))})"
        )
        options = "".join(f"    {name}={value!r},\n" for name, value in source.build_pandas_options().items())
        lines = [
            f"data = pd.read_csv(\n    {path},\n{options})"
            + ".dropna()" * (not self.plan.reads_incomplete_rows),
            *(
                f"{self.format_column(name)} = {self.format_column(name)}.replace({replacements!r})"
                for name, replacements in source.replacements
            ),
            *generate_step_code(self, PYTHON_DIALECT),
            *(f"data = data[{self.format_condition(condition)}]" for condition in self.plan.filters),
        ]
        return [
            "import warnings\nfrom pathlib import Path",
            f"import numpy as np\nimport pandas as pd\n{self.fit_code.imports}",
            "\n".join(lines),
        ]

    def generate_array_code(self) -> list[str]:
        plan = self.plan
        columns = "".join(
            f"    {self.format_string(product.name)}: {self.format_product(product)},\n"
            for product in plan.products
        )
        weights = (
            "np.ones(len(data))" if plan.weights is None else f"{self.format_column(plan.weights)}.to_numpy()"
        )
        lines = [f"classes = [{self.format_strings(self.analysis.outcome.classes)}]", f"weights = {weights}"]
        if plan.trials:
            events, trials = map(self.format_column, plan.trials)
            lines += [
                "# Each row becomes two weighted rows: its events, and its other trials.",
                "X, y = pd.concat([X, X], ignore_index=True), np.repeat([1, 0], len(data))",
                f"weights = np.concatenate([weights * {events}, weights * ({trials} - {events})])",
            ]
        else:
            lines.append(f"y = ({self.format_class_codes()}).to_numpy()")
        if (group_name := self.analysis.spec.group_column) and not self.analysis.spec.sandwich_name:
            lines.append(f"groups = np.resize(pd.factorize({self.format_column(group_name)})[0], len(y))")
        matrix = f'X = pd.DataFrame({{\n    "(Intercept)": 1,\n{columns}}}, index=data.index).astype(float)'
        return [matrix, "\n".join(lines)]

    def generate_sample_code(self) -> list[str]:
        spec = self.analysis.spec
        if not (spec.sampling_weights and has_design_code(self.analysis)):
            return []
        names = self.format_strings(filter(None, (spec.sampling_weights, spec.survey_strata, spec.cluster)))
        unit = self.format_column(spec.cluster) if spec.cluster else "data.index"
        stratum = self.format_column(spec.survey_strata) if spec.survey_strata else "1"
        return [
            f"data = data.dropna(subset=[{names}])",
            f'sampled = pd.DataFrame({{"stratum": {stratum}, "unit": {unit}}}, index=data.index)',
        ]

    def generate_design_code(self) -> list[str]:
        spec, lines = self.analysis.spec, []
        if spec.offset or has_design_code(self.analysis):
            lines.append(
                f"offset = np.resize({self.format_column(spec.offset) if spec.offset else 0.0}, len(X))"
            )
        if spec.sampling_weights:
            lines += [
                f"weights = weights * np.resize({self.format_column(spec.sampling_weights)}, len(X))",
                f"weights = weights / weights.sum() * {self.format_number(self.analysis.cases.case_count)}",
            ]
        if not has_design_code(self.analysis):
            return lines
        if spec.sampling_weights:
            return lines + [
                f'{name} = np.resize(sampled.loc[data.index, "{name}"], len(X))'
                for name in ("unit", "stratum")
            ]
        unit = self.format_column(spec.cluster) if spec.cluster else "data.index"
        copies = self.format_column(self.plan.weights) if self.plan.weights and not spec.cluster else "1"
        return [*lines, f"unit = np.resize({unit}, len(X))", f"copies = np.resize({copies}, len(X))"]

    def generate_check_code(self, expected: str, tolerance: str) -> str:
        return (
            f"if not np.isclose(log_likelihood, {expected}, rtol=0, atol={tolerance}):\n"
            f"    warnings.warn({self.format_string(MISMATCH_WARNING)})"
        )
