"""The base of every plot: theme, axes, a heading with its legend, and a menu to copy or save."""

from collections.abc import Sequence
from functools import partial
from html import escape
from pathlib import Path
from typing import cast

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QRect, QRectF, Qt
from PySide6.QtGui import (
    QFocusEvent,
    QFont,
    QFontMetricsF,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QGraphicsTextItem, QGraphicsView, QMenu, QWidget

from logitgui.report.chart import Axis, ColorRole
from logitgui.ui import theme
from logitgui.ui.exports.runner import get_export_runner
from logitgui.ui.plots.axes import PlotAxis
from logitgui.ui.plots.export import IMAGE_FILE_TYPES, encode_png, render_image, write_image
from logitgui.ui.plots.legend import LegendEntry, build_legend_html
from logitgui.ui.plots.svg import begin_svg
from logitgui.ui.theme import MARGIN, SPACING, SPACING_SMALL, Theme
from logitgui.ui.widgets.background import run_in_background
from logitgui.ui.widgets.clipboard import copy_image
from logitgui.ui.widgets.dialogs import prompt_save_path
from logitgui.ui.widgets.factories import create_flat_button

# Without a rate limit, no mouse move is dropped.
pg.setConfigOptions(antialias=True, imageAxisOrder="row-major", mouseRateLimit=0)

_FOCUS_RING_WIDTH = 2


class _PrePaintFilter(QObject):
    """Calls `prepareForPaint`, which is all that pyqtgraph's `paintEvent` adds to Qt's."""

    def eventFilter(self, viewport: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint:
            cast(pg.PlotWidget, viewport.parent()).scene().prepareForPaint()
        return False


class PlotView(pg.PlotWidget):
    """The base of every plot. Add items to `view_box`, and recolour them in `on_theme_changed`."""

    has_legend_line = False  # If True, the legend has its own line, so that adjacent plots align.
    # Under a paintEvent written in Python, an exception in any item makes PySide crash the program.
    paintEvent = QGraphicsView.paintEvent

    def __init__(self, name: str, view_box: pg.ViewBox | None = None) -> None:
        self._theme: Theme | None = None  # None while being built, when Qt already sends events.
        self._has_focus_ring = False
        axes = {"bottom": PlotAxis("bottom"), "left": PlotAxis("left")}
        super().__init__(viewBox=view_box or pg.ViewBox(enableMenu=False), axisItems=axes, enableMenu=False)
        self.viewport().installEventFilter(_PrePaintFilter(self))
        self.x_axis, self.y_axis = axes.values()
        for axis in axes.values():
            axis.setZValue(-1000)  # Gridlines go behind the data.
        self.view_box = self.plotItem.vb
        self.view_box.setMouseEnabled(False, False)
        self.view_box.disableAutoRange()
        self.view_box.sigResized.connect(self._update_focus_ring)
        self.plotItem.hideButtons()
        self.plotItem.ctrlMenu.setParent(self, Qt.WindowType.Popup)  # Otherwise it outlives the plot.
        self.setAccessibleName(name)
        self.setAcceptDrops(False)  # The window handles dropped files.
        self.setMinimumSize(160, 140)

        self.title = name
        self._legend: tuple[LegendEntry, ...] = ()
        self._heading = QGraphicsTextItem(self.plotItem)
        self._heading.document().setDocumentMargin(0)
        self._heading.setPos(0, SPACING_SMALL)
        self._menu_button = create_flat_button("Export", f"Copy or save {name}")
        self._menu_button.setParent(self)
        self.menu = QMenu(self)
        self.menu.addAction("Copy picture", self.copy_to_clipboard)
        self.menu.addAction("Save as PNG or SVG…", self._prompt_save)
        self._menu_button.setMenu(self.menu)
        self._apply_theme(theme.get_current_theme())

    @property
    def theme(self) -> Theme:
        return self._theme or theme.get_current_theme()

    def set_axes(self, x: Axis, y: Axis) -> None:
        """Set the labels and the kind of ticks. The range is left to the caller."""
        self.x_axis.set_axis(x)
        self.y_axis.set_axis(y)

    def set_heading(self, title: str, legend: Sequence[LegendEntry] = ()) -> None:
        if (title, tuple(legend)) != (self.title, self._legend):
            self.title, self._legend = title, tuple(legend)
            self._update_heading()

    def on_theme_changed(self) -> None:
        """Called after the theme has changed."""

    def set_theme(self, color_theme: Theme) -> None:
        self._apply_theme(color_theme)
        self.on_theme_changed()

    def apply_print_style(self, color_theme: Theme, font: QFont) -> None:
        """Apply `color_theme` and `font`, and give the menu button's width to the heading."""
        self._menu_button.setFixedWidth(0)
        self.set_theme(color_theme)
        self._set_font(font)
        self._update_heading()

    def _set_font(self, font: QFont) -> None:
        for text in (self._heading, self.x_axis.label, self.y_axis.label):
            text.setFont(font)
        for axis in (self.x_axis, self.y_axis):
            axis.setTickFont(font)
            axis.resizeEvent()  # Centres the label.

    def copy_to_clipboard(self) -> None:
        image = render_image(self)
        run_in_background(
            self, "Copying the picture", partial(encode_png, image), partial(copy_image, self, image)
        )

    def _prompt_save(self) -> None:
        name = self.title or self.accessibleName()
        prompt_save_path(self, "Save picture", name, IMAGE_FILE_TYPES, self.save_image)

    def save_image(self, path: Path) -> None:
        encode = begin_svg(self) if path.suffix.lower() == ".svg" else partial(encode_png, render_image(self))
        get_export_runner(self.window()).start_export(path, IMAGE_FILE_TYPES, partial(write_image, encode))

    def _apply_theme(self, color_theme: Theme) -> None:
        previous_scale = self._theme.text_scale if self._theme else 1
        self._theme = color_theme
        if color_theme.text_scale != previous_scale:
            font = QFont()
            font.setPointSizeF(font.pointSizeF() * color_theme.text_scale)
            self._set_font(font)
        self.setBackground(color_theme.surface)
        self.x_axis.apply_theme(color_theme)
        self.y_axis.apply_theme(color_theme)
        self._update_heading()

    def _update_heading(self) -> None:
        self._menu_button.adjustSize()
        self._menu_button.move(self.width() - self._menu_button.width(), 0)
        available_width = self.width() if self.has_legend_line else self._menu_button.x() - SPACING
        font = self._heading.font()
        legend = partial(build_legend_html, self._legend, self.theme, QFontMetricsF(font), available_width)
        title = f'<b style="color:{self.theme.ink}">{escape(self.title)}</b>'
        if self.has_legend_line:
            margin_style = f"margin-right:{self._menu_button.sizeHint().width()}px"
            self._heading.setHtml(f'<div style="{margin_style}">{title}</div>{legend() or "&nbsp;"}')
        else:
            font.setBold(True)
            self._heading.setHtml(title + legend(QFontMetricsF(font).horizontalAdvance(self.title)))
        self._heading.setTextWidth(available_width)
        top_margin = self._heading.boundingRect().height() + MARGIN
        self.plotItem.layout.setContentsMargins(1, top_margin, MARGIN, SPACING_SMALL)

    def close(self) -> bool:
        """Close as a plain QWidget. pyqtgraph's `close` destroys the scene and can crash."""
        return QWidget.close(self)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self._theme:
            self._update_heading()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        current_theme = theme.get_current_theme()
        if event.type() == QEvent.Type.StyleChange and self._theme and self._theme is not current_theme:
            self.set_theme(current_theme)

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Show the focus ring only for keyboard navigation."""
        super().focusInEvent(event)
        has_tabbed = self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
        self._set_focus_ring(has_tabbed and event.reason() != Qt.FocusReason.MouseFocusReason)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._set_focus_ring(False)

    def _set_focus_ring(self, visible: bool) -> None:
        if visible != self._has_focus_ring:
            self._has_focus_ring = visible
            self.viewport().update()

    def _update_focus_ring(self) -> None:
        if self._has_focus_ring:
            self.viewport().update()

    def drawForeground(self, painter: QPainter, exposed: QRectF | QRect) -> None:
        """Draw the focus ring on the view rather than the scene, so that exports omit it."""
        if self._has_focus_ring:
            painter.setPen(QPen(self.theme.get_color(ColorRole.ACCENT), _FOCUS_RING_WIDTH))
            painter.drawRect(self.view_box.sceneBoundingRect().toRect().adjusted(-3, -3, 3, 3))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy_to_clipboard()
        else:
            event.ignore()
