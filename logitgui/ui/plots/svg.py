"""A plot as SVG."""

import os
import re
from collections.abc import Callable, Sequence
from functools import partial

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QPoint, QRect, QSize
from PySide6.QtGui import QPainter
from PySide6.QtSvg import QSvgGenerator

from logitgui.core.progress import iterate_with_progress
from logitgui.ui.plots.export import ExportPainter, paint_plot

type PaintStep = Callable[[QPainter], None]

_SUBSTITUTIONS = (
    (rb"[\x00-\x08\x0b\x0c\x0e-\x1f]", b" "),  # XML allows none of these, and a name may hold one.
    # Each text names its own font.
    (rb'(<g [^>]*")\s+font-family="[^"]*"(?:\s+font-\w+="[^"]*")*\s*', rb"\1 "),
    (rb"<g [^>]*>\s*</g>\s*", b""),  # Qt opens a group at each change of pen, used or not.
    (rb'(<text [^>]*font-family="[^"]*)"', rb'\1, Verdana, sans-serif"'),  # Fallback fonts.
)


class _SvgBuffer(QSvgGenerator):
    def __init__(self) -> None:
        super().__init__(QSvgGenerator.SvgVersion.Svg11)  # The default version cannot clip.
        self._buffer = QBuffer()
        self.setOutputDevice(self._buffer)

    def get_content(self) -> bytes:
        content = bytes(self._buffer.data().data())
        for pattern, replacement in _SUBSTITUTIONS:
            content = re.sub(pattern, replacement, content)
        return content


class SvgPainter(ExportPainter):
    def __init__(self, drawing: _SvgBuffer) -> None:
        super().__init__(drawing)
        self.deferred_steps: dict[str, Sequence[PaintStep]] = {}

    def defer_steps(self, steps: Sequence[PaintStep]) -> None:
        """Insert a placeholder for slow `steps`, which must be safe to run later on any thread."""
        placeholder = os.urandom(16).hex()  # Random, so that it cannot match user text.
        self.deferred_steps[placeholder] = steps
        self.drawText(0, 0, placeholder)


def begin_svg(plot: pg.PlotWidget) -> Callable[[], bytes]:
    """Draw `plot` now, and return a thread-safe callable that runs the slow steps and returns the SVG."""
    drawing = _SvgBuffer()
    drawing.setResolution(plot.logicalDpiX())
    drawing.setSize(plot.viewport().size())
    drawing.setViewBox(plot.viewport().rect())
    drawing.setTitle(plot.accessibleName())
    paint_plot(plot, painter := SvgPainter(drawing))
    return partial(_fill_placeholders, drawing.get_content(), painter.deferred_steps)


def render_svg(plot: pg.PlotWidget) -> bytes:
    return begin_svg(plot)()


def render_painted_svg(paint: PaintStep, size: QSize, title: str) -> bytes:
    """Return what `paint` draws on a canvas of `size` pixels."""
    drawing = _SvgBuffer()
    drawing.setResolution(96)
    drawing.setSize(size)
    drawing.setViewBox(QRect(QPoint(), size))
    drawing.setTitle(title)
    with QPainter(drawing) as painter:
        paint(painter)
    return drawing.get_content()


def _fill_placeholders(remainder: bytes, deferred_steps: dict[str, Sequence[PaintStep]]) -> bytes:
    parts = []
    for name, steps in deferred_steps.items():
        before, remainder = re.split(rb"<text [^>]*>%s</text>" % name.encode(), remainder)
        parts += [before, *map(_render_step, iterate_with_progress(steps))]
    return b"".join([*parts, remainder])


def _render_step(step: PaintStep) -> bytes:
    drawing = _SvgBuffer()
    with QPainter(drawing) as painter:
        step(painter)
    return drawing.get_content().partition(b"</defs>")[2].rpartition(b"</svg>")[0]
