"""Build the contents of Fit tab exports. Slow to import and to run, so call it on a worker thread."""

from dataclasses import replace

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.labels import remove_labels
from logitgui.project.fit import FitState
from logitgui.report.assembly import build_report
from logitgui.report.document.blocks import Report
from logitgui.report.exports.command import export_command
from logitgui.report.exports.excel import export_excel_formula
from logitgui.report.exports.export import Export
from logitgui.report.exports.imputation_script import create_r_script
from logitgui.report.exports.model_file import export_model_json
from logitgui.report.exports.python_script import PythonScript
from logitgui.ui.exports.targets import ExportTarget


def build_fit_report(analysis: Analysis, state: FitState, include_rows: bool) -> Report:
    return build_report(analysis, replace(state.build_request(), include_rows=include_rows))


def build_export(analysis: Analysis, state: FitState, target: ExportTarget) -> Export:
    analysis = remove_labels(analysis)
    match target:
        case ExportTarget.PYTHON:
            return PythonScript(analysis).build_export()
        case ExportTarget.R:
            return create_r_script(analysis).build_export()
        case ExportTarget.COMMAND:
            return export_command(analysis, state.build_request())
        case ExportTarget.EXCEL:
            return export_excel_formula(analysis)
        case ExportTarget.JSON:
            return export_model_json(analysis, state.performance.threshold)
