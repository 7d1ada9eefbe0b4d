"""A list of a column's levels that the user reorders by dragging or with the keyboard."""

from collections.abc import Sequence

from PySide6.QtCore import QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QListWidget, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from logitgui.ui.theme import SPACING
from logitgui.ui.widgets.tables import ModelIndex

_MAX_VISIBLE_ROWS = 8
_OFFSET_BY_KEY: dict[int, int] = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}
_LEVEL, _COUNT = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1


class _CountDelegate(QStyledItemDelegate):
    """Draws a level's row count at the right of its label."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        super().initStyleOption(option, index)
        metrics = option.fontMetrics
        width = option.rect.width() - metrics.horizontalAdvance(index.data(_COUNT) or "") - 3 * SPACING
        option.text = metrics.elidedText(option.text, Qt.TextElideMode.ElideRight, width)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        super().paint(painter, option, index)
        is_selected, palette = option.state & QStyle.StateFlag.State_Selected, option.palette
        painter.setPen((palette.highlightedText() if is_selected else palette.placeholderText()).color())
        alignment = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        painter.drawText(option.rect.adjusted(0, 0, -SPACING, 0), alignment, index.data(_COUNT) or "")


class LevelOrderList(QListWidget):
    """Emits `edited` with all levels in their new order, once per drag or key press."""

    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Ordered levels")
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setStyleSheet("QListView::item { padding: 2px 3px; }")
        self.viewport().setCursor(Qt.CursorShape.OpenHandCursor)
        self.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.setItemDelegate(_CountDelegate(self))
        self.is_movable = True
        self._shown_levels: tuple[str, ...] = ()
        self._is_dragging = False

    @property
    def selected_levels(self) -> tuple[str, ...]:
        return tuple(item.data(_LEVEL) for item in map(self.item, range(self.count())) if item.isSelected())

    def show_levels(self, entries: Sequence[tuple[str, str, int]]) -> None:
        """Show each (level, label, row count)."""
        levels = tuple(level for level, _, _ in entries)
        if levels != self._shown_levels:  # Otherwise the selection stays, and so does a drag in progress.
            self._shown_levels = levels
            self.clear()
            self.addItems(levels)
            for row, level in enumerate(levels):
                self.item(row).setData(_LEVEL, level)
        details = {level: (label, size) for level, label, size in entries}
        for item in map(self.item, range(self.count())):
            label, size = details[item.data(_LEVEL)]
            item.setText(label)
            item.setData(_COUNT, f"{size:,}")
        row_count = min(_MAX_VISIBLE_ROWS, len(levels))
        self.setFixedHeight(row_count * self.sizeHintForRow(0) + 2 * self.frameWidth())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.AltModifier and event.key() in _OFFSET_BY_KEY:
            self._move_current_item(self.currentRow() + _OFFSET_BY_KEY[event.key()])
            self._emit_order()
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._is_dragging = event.button() == Qt.MouseButton.LeftButton and not event.modifiers()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._is_dragging:
            content_y = event.position().y() + self.verticalScrollBar().value()
            self._move_current_item(int(content_y // self.sizeHintForRow(0)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self._is_dragging = False
        self._emit_order()

    def _move_current_item(self, row: int) -> None:
        row, current_row = min(max(row, 0), self.count() - 1), self.currentRow()
        if self.is_movable and current_row not in (-1, row):
            self.insertItem(row, self.takeItem(current_row))
            self.setCurrentRow(row, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _emit_order(self) -> None:
        levels = tuple(self.item(row).data(_LEVEL) for row in range(self.count()))
        if levels != self._shown_levels:
            self._shown_levels = levels
            self.edited.emit(levels)
