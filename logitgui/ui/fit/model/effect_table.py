"""The effect table with its forest plot inside the rows."""

import math
from functools import partial
from pathlib import Path

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QHeaderView, QMenu, QStyledItemDelegate, QStyleOptionViewItem

from logitgui.ui.exports.runner import get_export_runner
from logitgui.ui.overrides import guard_overrides
from logitgui.ui.plots.row_forest import EffectFigure, RowForest
from logitgui.ui.theme import get_current_theme
from logitgui.ui.widgets.background import run_in_background
from logitgui.ui.widgets.clipboard import copy_image
from logitgui.ui.widgets.dialogs import prompt_save_path
from logitgui.ui.widgets.factories import create_flat_button
from logitgui.ui.widgets.tables import ModelIndex, TableView
lazy from logitgui.ui.plots.export import IMAGE_FILE_TYPES, encode_png, write_image
lazy from logitgui.ui.plots.svg import render_painted_svg

_MAX_PIXEL_RATIO, _MAX_PIXEL_COUNT = 3, 4e7


class _AxisHeader(QHeaderView):
    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.forest: RowForest | None = None
        self.setSectionsClickable(True)
        self.setTextElideMode(Qt.TextElideMode.ElideNone)

    def paintSection(self, painter: QPainter, rect: QRect, logical_index: int) -> None:
        painter.save()
        super().paintSection(painter, rect, logical_index)
        painter.restore()
        if self.forest and self.forest.content.table.headings[logical_index].is_plot:
            self.forest.paint_axis(painter, QRectF(rect), get_current_theme())


class _ForestDelegate(QStyledItemDelegate):
    forest: RowForest | None = None

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        super().paint(painter, option, index)
        if self.forest:
            painter.save()
            row = self.forest.content.rows[index.row()]
            self.forest.paint_row(painter, QRectF(option.rect), row, get_current_theme())
            painter.restore()


def _render_image(figure: EffectFigure) -> QImage:
    """Render `figure` at print resolution, or at less if a very long table would exhaust memory."""
    size = figure.size
    ratio = min(_MAX_PIXEL_RATIO, math.sqrt(_MAX_PIXEL_COUNT / (size.width() * size.height())))
    image = QImage(size * ratio, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        painter.scale(ratio, ratio)
        figure.paint_figure(painter)
    image.setDotsPerMeterX(round(ratio * 96 / 0.0254))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image


class EffectTableView(TableView):
    def __init__(self) -> None:
        super().__init__()
        self._header, self._delegate = _AxisHeader(), _ForestDelegate(self)
        self._plain_delegate = QStyledItemDelegate(self)
        guard_overrides(self._delegate, {"paint": None})
        self.grid.setHorizontalHeader(self._header)
        export_button, menu = create_flat_button("Export", "Copy or save the table as a figure"), QMenu(self)
        menu.addAction("Copy picture", self._copy_figure)
        menu.addAction("Save as PNG or SVG…", self._prompt_save)
        export_button.setMenu(menu)
        self.heading_row.addWidget(export_button)

    @property
    def forest(self) -> RowForest:
        assert self._delegate.forest is not None
        return self._delegate.forest

    def show_forest(self, forest: RowForest) -> None:
        self._header.forest = self._delegate.forest = forest
        self.show_table(forest.content.table)
        for column, heading in enumerate(self.table.headings):
            self.grid.setItemDelegateForColumn(
                column, self._delegate if heading.is_plot else self._plain_delegate
            )
        self._header.viewport().update()

    def _copy_figure(self) -> None:
        figure = EffectFigure(self.forest, self.font())

        def encode_figure() -> tuple[QImage, bytes]:
            return (image := _render_image(figure)), encode_png(image)

        run_in_background(
            self, "Copying the picture", encode_figure, lambda result: copy_image(self, *result)
        )

    def _prompt_save(self) -> None:
        prompt_save_path(self, "Save picture", self.table.title, IMAGE_FILE_TYPES, self._save_figure)

    def _save_figure(self, path: Path) -> None:
        figure, title = EffectFigure(self.forest, self.font()), self.table.title

        def encode_figure() -> bytes:
            if path.suffix.lower() == ".svg":
                return render_painted_svg(figure.paint_figure, figure.size, title)
            return encode_png(_render_image(figure))

        runner = get_export_runner(self.window())
        runner.start_export(path, IMAGE_FILE_TYPES, partial(write_image, encode_figure))
