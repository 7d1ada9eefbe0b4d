"""Export the current model. Fitting, report building and writing run off the UI thread."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from logitgui.project.fit import FitState
from logitgui.project.lesson_edits import get_lesson
from logitgui.report.document.blocks import Report
from logitgui.report.exports.export import Export
from logitgui.ui.exports.drawing import UiThreadInvoker
from logitgui.ui.exports.preview import ExportPreviewDialog
from logitgui.ui.exports.runner import get_export_runner
from logitgui.ui.exports.targets import ExportTarget
from logitgui.ui.exports.writing import write_report
from logitgui.ui.tasks import TaskChannel
from logitgui.ui.widgets.dialogs import FileTypes, prompt_save_path
from logitgui.ui.workspace import Workspace
lazy from logitgui.analysis.analysis import Analysis
lazy from logitgui.ui.exports.contents import build_export, build_fit_report
lazy from logitgui.ui.lessons.report import LessonReportBuilder, build_playground_report

_REPORT_FILE_TYPES = {"Web page": (".html",), "PDF document": (".pdf",)}


def _save_model(export: Export, path: Path) -> str:
    """Write `export` to `path` and return the status message."""
    export.save_file(path)
    status_suffix = f" and, beside it, the data in {export.data.name}" if export.data else ""
    return f"Saved {path.name}{status_suffix}."


class Exporter(QObject):
    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        super().__init__(window)
        self._window, self._workspace = window, workspace
        self._invoker = UiThreadInvoker(self)
        self._runner = get_export_runner(workspace)
        self._prepare_channel = TaskChannel(workspace.scheduler)

    def export_report(self, *, include_rows: bool) -> None:
        self._prompt_and_save_report("report", _REPORT_FILE_TYPES, include_rows)

    def export_lesson_report(self) -> None:
        project = self._workspace.document.project

        def start_export(path: Path) -> None:
            self._start_report_export(LessonReportBuilder(self._invoker, project).build_report, path)

        name = f"{get_lesson(project).title or 'Lesson'} report"
        prompt_save_path(self._window, "Export report", name, _REPORT_FILE_TYPES, start_export)

    def export_playground_report(self, tabs: QWidget) -> None:
        def start_export(path: Path) -> None:
            report = build_playground_report(tabs)
            self._start_report_export(lambda: report, path)

        prompt_save_path(self._window, "Export report", "Playground report", _REPORT_FILE_TYPES, start_export)

    def _start_report_export(self, build_report: Callable[[], Report], path: Path) -> None:
        self._runner.start_export(
            path,
            _REPORT_FILE_TYPES,
            lambda path: write_report(build_report(), path, self._invoker.invoke_blocking),
        )

    def export_results(self) -> None:
        self._prompt_and_save_report("results", {"Workbook": (".xlsx",)}, include_rows=False)

    def export_model(self, target: ExportTarget) -> None:
        task = partial(self._build_export, self._workspace.fit.state, target)
        self._prepare_channel.submit_task(
            "Preparing the export", task, partial(self._show_preview, target), self._runner.show_error
        )

    def _get_analysis(self, state: FitState) -> Analysis:
        assert state.dataset is not None  # The menu is disabled without a dataset.
        return self._workspace.analyses.get_analysis(state.dataset, state.spec)

    def _build_export(self, state: FitState, target: ExportTarget) -> Export:
        return build_export(self._get_analysis(state), state, target)

    def _prompt_and_save_report(self, description: str, file_types: FileTypes, include_rows: bool) -> None:
        state = self._workspace.fit.state

        def write_file(path: Path) -> None:
            report = build_fit_report(self._get_analysis(state), state, include_rows)
            write_report(report, path, self._invoker.invoke_blocking)

        self._prompt_and_save(description, file_types, write_file)

    def _show_preview(self, target: ExportTarget, export: Export) -> None:
        preview = ExportPreviewDialog(self._window, target, export)
        write = partial(_save_model, export)
        preview.accepted.connect(lambda: self._prompt_and_save("model", {target: (export.suffix,)}, write))
        preview.open()

    def _prompt_and_save(
        self, description: str, file_types: FileTypes, write: Callable[[Path], object]
    ) -> None:
        dataset = self._workspace.fit.state.dataset
        assert dataset is not None  # The menu is disabled without a dataset.
        start_export = partial(self._runner.start_export, file_types=file_types, write=write)
        file_stem = f"{Path(dataset.name).stem} {description}"
        prompt_save_path(self._window, f"Export {description}", file_stem, file_types, start_export)
