"""The fitted model as JSON, with all that another program needs to score new rows."""

from dataclasses import asdict

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.summary import compute_estimates
from logitgui.data.table import NumericColumn
from logitgui.data.terms.encoder import TermEncoder
from logitgui.data.transforms.pipeline import select_steps
from logitgui.data.transforms.steps import Stage
from logitgui.report.exports.codes import get_export_column
from logitgui.report.exports.export import Export
from logitgui.report.exports.script_plan import Factor, build_products
from logitgui.report.renderers.json import Json, format_json
from logitgui.report.sections.coefficients import build_model_json
from logitgui.stats.model import ParameterRole

_NOTE = "Each coefficient multiplies its factors. Their sum is z, and the link turns z into a probability."
_CUTPOINT_NOTE = " Apply it to a cutpoint minus z, for the probability of the classes below that cutpoint."


def _build_predictor_json(analysis: Analysis, variable: TermEncoder) -> Json:
    column = analysis.table[variable.name]
    unit = {"unit": "days since 1970-01-01"} if isinstance(column, NumericColumn) and column.is_date else {}
    if (numeric := variable.numeric) is None:
        return {"column": variable.name, "levels": variable.levels, **unit}
    return {"column": variable.name, "low": numeric.summary.low, "high": numeric.summary.high, **unit}


def _build_factor_json(analysis: Analysis, factor: Factor) -> Json:
    column = get_export_column(analysis, factor.encoder.name)
    return factor.encoder.build_factor_json(factor.column_index, column, factor.power)


def export_model_json(analysis: Analysis, threshold: float) -> Export:
    content, terms = build_model_json(analysis), build_products(analysis)
    coefficients = [
        item for item in compute_estimates(analysis).coefficients if item.role is not ParameterRole.THRESHOLD
    ]
    for entry, item in zip(content["coefficients"], coefficients, strict=True):
        factors = () if item.column is None else terms[item.column].factors
        entry["factors"] = [_build_factor_json(analysis, factor) for factor in factors]
    content["predictors"] = [_build_predictor_json(analysis, item) for item in analysis.design.variables]
    steps = select_steps(analysis.dataset.steps, [item.name for item in analysis.design.inputs])
    if value_steps := [step for step in steps if step.stage is not Stage.LABEL]:
        content["steps"] = [{"kind": type(step).__name__, **asdict(step)} for step in value_steps]
    if analysis.spec.offset:
        content["offset"] = analysis.spec.offset
    content["threshold"] = threshold if analysis.outcome.has_event else None
    content["seed"] = analysis.spec.seed
    note = f"{_NOTE} {analysis.family.describe_probabilities(analysis.outcome)}".rstrip()
    note = analysis.get_unsupported_reason(Capability.PROBABILITIES) or note
    return Export(format_json(content) + "\n", ".json", note + _CUTPOINT_NOTE * ("cutpoints" in content))
