"""A checkable list of predictors, with search and multiple selection for hundreds of columns."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from logitgui.analysis.default_predictors import find_skipped_columns
from logitgui.analysis.spec import ModelSpec
from logitgui.core.formatting import format_count
from logitgui.data.coding import CodingKind
from logitgui.data.table import CategoricalColumn, Column, Table
from logitgui.data.terms import get_encoder_class
from logitgui.ui.fit.analysis_controller import AnalysisController
from logitgui.ui.fit.settings.coding_menu import create_coding_menu
from logitgui.ui.tasks import TaskChannel
from logitgui.ui.theme import SPACING_SMALL
from logitgui.ui.widgets.factories import (
    TextLabel,
    create_column,
    create_flat_button,
    create_row,
    format_tooltip,
)

_CHECKED, _UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked
_NAME_ROLE = Qt.ItemDataRole.UserRole
_MIN_VISIBLE_ROWS, _MAX_UNSCROLLED_ROWS = 6, 14


def _describe_column_type(column: Column, spec: ModelSpec) -> str:
    if isinstance(column, CategoricalColumn):
        return format_count(len(column.levels), "level")
    coding = spec.get_coding(column.name)
    is_plain_date = column.is_date and coding.kind is CodingKind.AUTOMATIC
    return "date" if is_plain_date else get_encoder_class(column, coding).type_name


class _PredictorTree(QTreeWidget):
    """Takes the sidebar's free height, and shrinks when a section expands."""

    def sizeHint(self) -> QSize:
        """Show a short list in full, so that it needs no scroll bar inside the sidebar's."""
        item_count = self.topLevelItemCount()  # Includes the hidden item of the outcome.
        row_count = item_count - 1 if item_count <= _MAX_UNSCROLLED_ROWS else _MIN_VISIBLE_ROWS
        row_height = self.sizeHintForIndex(self.model().index(0, 0)).height()
        return QSize(100, max(row_count, 1) * row_height + SPACING_SMALL)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()


class PredictorList(QWidget):
    def __init__(self, controller: AnalysisController) -> None:
        super().__init__()
        self._controller = controller
        self._table: Table | None = None
        self._unusable: dict[str, str] = {}
        self._skip_inputs: object = None  # What `_unusable` is computed from.
        self._channel = TaskChannel(controller.workspace.scheduler)
        self._items: dict[str, QTreeWidgetItem] = {}

        self._title = TextLabel("Predictors", "heading")
        all_button = create_flat_button("All", "Tick every usable column shown")
        none_button = create_flat_button("None", "Untick every column shown")
        all_button.clicked.connect(
            lambda: self._set_checked(self._get_visible_names() - self._unusable.keys(), True)
        )
        none_button.clicked.connect(lambda: self._set_checked(self._get_visible_names(), False))
        self._search = QLineEdit(placeholderText="Search columns", clearButtonEnabled=True)
        self._search.setAcceptDrops(False)
        self._search.setAccessibleName("Search columns")
        self._search.textChanged.connect(self._apply_search_filter)
        self.tree = _PredictorTree()
        self.tree.setAccessibleName("Predictors")
        self.tree.setColumnCount(2)
        self.tree.setHeaderHidden(True)
        self.tree.setRootIsDecorated(False)
        self.tree.setUniformRowHeights(True)
        self.tree.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.tree.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.tree.header().setStretchLastSection(False)
        self.tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.tree.setColumnWidth(1, self.fontMetrics().horizontalAdvance("000 levels ▾   "))
        self.tree.itemChanged.connect(self._on_item_changed)
        self.tree.itemClicked.connect(self._on_item_clicked)
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.tree.customContextMenuRequested.connect(
            lambda position: self._show_coding_menu(self.tree.itemAt(position))
        )
        title_row = create_row((self._title, 1), all_button, none_button, gap=0)
        self.setLayout(create_column(title_row, self._search, (self.tree, 1), gap=SPACING_SMALL))
        controller.changed.connect(self._update_from_project)
        self._update_from_project()

    def _get_visible_names(self) -> set[str]:
        return {name for name, item in self._items.items() if not item.isHidden()}

    def _get_selected_names(self) -> set[str]:
        usable = (name for name in self._items if name not in self._unusable)
        return set(self._controller.spec.state.resolve_predictors(usable))

    def _set_checked(self, names: set[str], checked: bool) -> None:
        selected = self._get_selected_names() | names if checked else self._get_selected_names() - names
        spec = self._controller.spec.state
        interactions = tuple(pair for pair in spec.interactions if selected.issuperset(pair))
        ordered = tuple(name for name in self._items if name in selected)
        spec = replace(spec, predictors=ordered, interactions=interactions)
        self._controller.spec.set_state("Change predictors", spec)

    def _on_item_changed(self, item: QTreeWidgetItem) -> None:
        items = self.tree.selectedItems() if item.isSelected() else [item]
        names = {selected_item.data(0, _NAME_ROLE) for selected_item in items} & self._get_visible_names()
        self._set_checked(names, item.checkState(0) == _CHECKED)

    def _on_item_clicked(self, item: QTreeWidgetItem, column_index: int) -> None:
        if column_index == 1:
            self._show_coding_menu(item)

    def _show_coding_menu(self, item: QTreeWidgetItem | None) -> None:
        if item and self._table:
            corner = self.tree.viewport().mapToGlobal(self.tree.visualItemRect(item).bottomRight())
            create_coding_menu(self._controller, self._table[item.data(0, _NAME_ROLE)], self).popup(corner)

    def _apply_search_filter(self) -> None:
        query, roles = self._search.text().strip().casefold(), self._controller.spec.state.roles
        for name, item in self._items.items():
            item.setHidden(name in roles or query not in f"{name}\n{item.text(0)}".casefold())

    def _show_table(self, table: Table) -> None:
        self._table, self._unusable = table, {}
        self._search.clear()
        self.tree.clear()
        self._items = {
            name: QTreeWidgetItem(self.tree, [label]) for name, label in table.column_labels.items()
        }
        for name, item in self._items.items():
            item.setData(0, _NAME_ROLE, name)
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.tree.setEnabled(False)

    def _find_skipped_columns(self, table: Table, spec: ModelSpec) -> None:
        if (inputs := (table, spec.roles, spec.filters)) == self._skip_inputs:
            return
        self._skip_inputs = inputs
        self._channel.submit_task(
            "",
            lambda: find_skipped_columns(table, spec),
            self._set_unusable_reasons,
            lambda _: self._set_unusable_reasons({}),
        )

    def _set_unusable_reasons(self, reasons: dict[str, str]) -> None:
        self._unusable = reasons
        self.tree.setEnabled(True)
        self._update_from_project()

    def _update_from_project(self) -> None:
        dataset, spec = self._controller.workspace.fit.state.dataset, self._controller.spec.state
        if dataset is None:
            return
        with QSignalBlocker(self.tree):
            if dataset.table is not self._table:
                self._show_table(dataset.table)
            self._find_skipped_columns(dataset.table, spec)
            selected = self._get_selected_names()
            for name, item in self._items.items():
                reason = self._unusable.get(name)
                item.setCheckState(0, _CHECKED if name in selected else _UNCHECKED)
                is_skipped = reason and name not in selected
                kind = "skipped" if is_skipped else _describe_column_type(dataset.table[name], spec)
                item.setText(1, f"{kind} ▾")
                title = dataset.table[name].qualified_name
                item.setToolTip(0, format_tooltip(f"{title}: it is {reason}." if reason else title))
                tooltip = f"It is {reason}." if reason else "Click to change its type or reference level."
                item.setToolTip(1, format_tooltip(tooltip))
        self._title.setText(f"Predictors ({len(selected):,})")
        self._apply_search_filter()
        self.tree.updateGeometry()
