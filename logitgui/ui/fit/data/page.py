"""The Data page: the table, its read options and the column inspector."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QMenu, QPushButton

from logitgui.analysis.columns import (
    ColumnSummary,
    SortOrder,
    select_table_rows,
    select_visible_rows,
    summarize_columns,
)
from logitgui.analysis.samples import SAMPLES
from logitgui.analysis.spec import ModelSpec
from logitgui.core.arrays import Ints
from logitgui.core.formatting import format_count
from logitgui.core.messages import InputError, Notice, SuggestedFix
from logitgui.data.conditions import Condition
from logitgui.data.dataset import DATA_SUFFIXES, Dataset, collect_read_notices
from logitgui.data.table import CategoricalColumn, Column, Table
from logitgui.data.transforms.betting_steps import MarketLogOdds
from logitgui.data.transforms.pipeline import STEP_FAILED, list_orphaned_steps
from logitgui.data.transforms.steps import BettingStep, ComputedColumn, StepReplacement
from logitgui.data.writing import write_table
from logitgui.ui.fit.analysis_controller import AnalysisController
from logitgui.ui.fit.data.betting_editors import EloEditor, MarketLogOddsEditor
from logitgui.ui.fit.data.formula_editor import FormulaEditor
from logitgui.ui.fit.data.grid import DataGrid
from logitgui.ui.fit.data.header import DataColumnHeading
from logitgui.ui.fit.data.inspector import ColumnInspector
from logitgui.ui.fit.data.read_options_panel import ReadOptionsPanel, describe_read_options
from logitgui.ui.theme import MARGIN, SPACING_SMALL
from logitgui.ui.widgets.dialogs import prompt_open_paths
from logitgui.ui.widgets.factories import TextLabel, create_button, create_row
from logitgui.ui.widgets.notices import create_error_notice
from logitgui.ui.widgets.saving import prompt_save_table
from logitgui.ui.widgets.tab import Screen

type _RowQuery = tuple[Dataset, tuple[Condition, ...], SortOrder | None]


_MAX_FILTER_BUTTONS = 3


class DataPage(Screen):
    def __init__(self, controller: AnalysisController) -> None:
        super().__init__(controller.workspace)
        self._controller = controller
        self._selected_column = ""
        self._sorting: SortOrder | None = None
        self._summaries: dict[str, ColumnSummary] = {}
        self._displayed_query: _RowQuery | None = None

        self._source_label = TextLabel(role="muted")
        self._panel = ReadOptionsPanel()
        self._panel.hide()
        self._panel.edited.connect(controller.loader.reread_data)
        self._read_options_button = create_button(
            "Change reading", self._toggle_panel, "Encoding, separator, header row and more."
        )
        self._read_options_button.setCheckable(True)
        self._reload_button = create_button(
            "Reload", controller.loader.reload_data, "Read the file as it is now, and keep the model."
        )
        save = create_button("Save as…", self._prompt_save, "Save the rows in view as CSV or a workbook.")
        self.grid = DataGrid()
        self.grid.column_selected.connect(lambda index: self._select_column(self._column_names[index]))
        self.grid.heading_clicked.connect(self._cycle_sort_order)
        self._inspector = ColumnInspector(controller)
        self._inspector.column_selected.connect(self._select_column)
        self._inspector.sorted.connect(self._set_sorting)
        self._formula_editor = FormulaEditor(controller)
        self._formula_editor.column_saved.connect(self._select_column)
        self._betting_editor: MarketLogOddsEditor | EloEditor | None = None  # Built on use.
        self._inspector.formula_selected.connect(self._edit_step)

        body = self.results.body
        buttons = self._create_add_button(), self._read_options_button, self._reload_button, save
        body.addLayout(create_row((self._source_label, 1), *buttons, gap=SPACING_SMALL))
        body.addWidget(self._panel)
        body.addWidget(self._formula_editor)
        body.addLayout(create_row((self.grid, 1), self._inspector, gap=MARGIN), 1)
        self.results.notices.fix_selected.connect(controller.apply_fix)
        controller.changed.connect(self.update_from_project)
        controller.loader.changed.connect(self._dim_while_reading)

    def _create_add_button(self) -> QPushButton:
        button = create_button("Add", lambda: None, "Add a computed column, or the rows of further files.")
        menu = QMenu(button)
        menu.addAction("Computed column…", lambda: self._open_formula_editor())
        menu.addAction("Rows from files…", self._prompt_append)
        menu.addSeparator()
        menu.addAction("Market log-odds…", lambda: self._create_editor(MarketLogOddsEditor).open_editor())
        menu.addAction("Elo rating difference…", lambda: self._create_editor(EloEditor).open_editor())
        button.setMenu(menu)
        return button

    def _edit_step(self, step: ComputedColumn | BettingStep) -> None:
        if isinstance(step, ComputedColumn):
            self._open_formula_editor(step)
        elif isinstance(step, MarketLogOdds):
            self._create_editor(MarketLogOddsEditor).open_editor(step)
        else:
            self._create_editor(EloEditor).open_editor(step)

    def _open_formula_editor(self, step: ComputedColumn | None = None) -> None:
        self._close_editors()
        self._formula_editor.open_editor(step)

    def _create_editor[E: (MarketLogOddsEditor, EloEditor)](self, editor_type: type[E]) -> E:
        self._close_editors()
        editor = editor_type(self._controller)
        editor.column_saved.connect(self._select_column)
        self.results.body.insertWidget(self.results.body.indexOf(self._formula_editor), editor)
        self._betting_editor = editor
        return editor

    def _close_editors(self) -> None:
        self._formula_editor.hide()
        if self._betting_editor:
            self._betting_editor.hide()
            self._betting_editor.deleteLater()
            self._betting_editor = None

    def _prompt_append(self) -> None:
        file_types = {"Data files": DATA_SUFFIXES}
        prompt_open_paths(self, "Add rows from files", file_types, self._controller.loader.add_files)

    @property
    def _column_names(self) -> tuple[str, ...]:
        return self.grid.cell_model.dataset.table.names

    def get_inputs(self) -> object:
        state, result = self.workspace.fit.state, self._controller.result
        error = result if isinstance(result, InputError) else None
        return state.dataset, state.spec, error, self._selected_column, self._sorting

    def refresh_view(self) -> None:
        state = self.workspace.fit.state
        dataset, filters = state.dataset, state.spec.filters
        if dataset is None:
            return
        if self._sorting and self._sorting.column not in dataset.table:
            self._sorting = None
        # Until the new rows are computed, the inspector shows a column of the old dataset.
        # After an edit of its steps it stays enabled, so that a field keeps the focus.
        shown = self.grid.cell_model.dataset
        is_edit = (
            dataset.unprepared_table is shown.unprepared_table and dataset.table.names == shown.table.names
        )
        self._inspector.setEnabled(is_edit)
        query = dataset, filters, self._sorting
        if query == self._displayed_query:
            self.results.cancel_computation()
            self._show_details(dataset)
            return
        cached_summaries = {
            column.name: self._summaries[column.name]
            for column in shown.table.columns
            if column.name in dataset.table and dataset.table[column.name] is column
        }
        changed = Table(
            tuple(column for column in dataset.table.columns if column.name not in cached_summaries)
        )
        self.results.compute_async(
            "Arranging the table",
            lambda: (
                select_visible_rows(dataset.table, filters, query[2]),
                cached_summaries | summarize_columns(changed),
            ),
            lambda result: self._show_rows(query, *result),
        )

    def _show_rows(self, query: _RowQuery, rows: Ints, summaries: dict[str, ColumnSummary]) -> None:
        dataset, self._displayed_query = query[0], query
        if dataset is not self.grid.cell_model.dataset:
            self._show_source(dataset)
        self._summaries = summaries
        self.grid.show_rows(dataset, rows)
        self.invalidate_view()
        self.update_from_project()

    def _show_source(self, dataset: Dataset) -> None:
        credit = next((sample.credit for sample in SAMPLES if sample.title == dataset.name), "")
        description = describe_read_options(dataset.detected) if dataset.detected else ""
        self._source_label.setText(credit or description)
        self._reload_button.setVisible(dataset.path is not None and not credit)
        has_read_options = dataset.detected is not None and not credit
        self._read_options_button.setVisible(has_read_options)
        self._panel.setVisible(has_read_options and self._read_options_button.isChecked())
        if dataset.detected:
            self._panel.show_options(dataset.options, dataset.detected)

    def _show_details(self, dataset: Dataset) -> None:
        spec, table = self._controller.spec.state, dataset.table
        visible_row_count = len(self.grid.cell_model.rows)
        current = self._selected_column if self._selected_column in table else table.names[0]
        rows = f"{visible_row_count:,} of " * bool(spec.filters) + format_count(table.row_count, "row")
        size = f"{dataset.name}: {rows} and {format_count(len(table.columns), 'column')}"
        self.results.show_headline(size if spec.outcome else f"{size}. Choose the outcome on the left.")
        self.results.show_notices(self._collect_notices(dataset, spec))
        headings = [self._build_heading(column, spec) for column in table.columns]
        self.grid.show_headings(headings, table.names.index(current))
        self._inspector.show_column(dataset, current, self._summaries[current], self._sorting)

    def _build_heading(self, column: Column, spec: ModelSpec) -> DataColumnHeading:
        name, summary = column.name, self._summaries[column.name]
        if isinstance(column, CategoricalColumn):
            kind = format_count(len(column.levels), "level") if summary.levels else "text"
        elif name in spec.categorical:
            kind = "categories"
        else:
            kind = "dates" if column.is_date else "log scale" if name in spec.log_transformed else "numbers"
        sorting = self._sorting
        sort_indicator = ("↓ " if sorting.descending else "↑ ") if sorting and sorting.column == name else ""
        return DataColumnHeading(name, kind, summary, sort_indicator, is_outcome=name == spec.outcome)

    def _collect_notices(self, dataset: Dataset, spec: ModelSpec) -> list[Notice]:
        """Return the model's error, then notices of active conditions, then read diagnostics."""
        read_notices = collect_read_notices(dataset, dataset.table.names, include_excerpts=True)
        result = self._controller.result
        notices = []
        if isinstance(result, InputError) and all(str(result) != item.text for item in read_notices):
            notices.append(create_error_notice(result))
        if rules := {rule.format_description(dataset.table): rule for rule in spec.filters}:
            fixes = tuple(
                SuggestedFix(
                    "Remove the filter" if len(rules) == 1 else f"Remove {description}",
                    replace(spec, filters=tuple(item for item in spec.filters if item != rule)),
                )
                for description, rule in list(rules.items())[-_MAX_FILTER_BUTTONS:]
            )
            notices.append(Notice("rows-filtered", f"Only rows where {' and '.join(rules)} are used.", fixes))
        if spec.event_rule:
            condition = spec.event_rule.format_description(dataset.table)
            text = f"The outcome is yes where {condition}, and otherwise no."
            undo = SuggestedFix("Use the column as it is", replace(spec, event_rule=None))
            notices.append(Notice("outcome-rule", text, (undo,)))
        if orphans := list_orphaned_steps(dataset):
            remaining = StepReplacement(tuple(step for step in dataset.steps if step not in orphans))
            fixes = (SuggestedFix("Remove the steps of absent columns", remaining),)
            read_notices = tuple(
                replace(item, fixes=fixes) if item.kind == STEP_FAILED else item for item in read_notices
            )
        return [*notices, *read_notices]

    def _select_column(self, name: str) -> None:
        self._selected_column = name
        self.update_from_project()

    def _set_sorting(self, sorting: SortOrder | None) -> None:
        self._sorting = sorting
        self.update_from_project()

    def _cycle_sort_order(self, column_index: int) -> None:
        name = self._selected_column = self._column_names[column_index]
        ascending, descending = SortOrder(name), SortOrder(name, descending=True)
        self._set_sorting(
            descending if self._sorting == ascending else None if self._sorting == descending else ascending
        )

    def _toggle_panel(self) -> None:
        self._panel.setVisible(self._read_options_button.isChecked())

    def _dim_while_reading(self) -> None:
        self.results.set_stale("reading", self._controller.loader.is_busy)

    def _prompt_save(self) -> None:
        dataset, rows = self.grid.cell_model.dataset, self.grid.cell_model.rows

        def write_rows(path: Path) -> None:
            write_table(select_table_rows(dataset.table, rows), path)

        file_stem = f"{Path(dataset.name).stem} table"
        prompt_save_table(self, self.workspace, "Save the table", file_stem, write_rows)
