"""The registry of report file formats. PDF needs Qt, so `ui.exports` writes it."""

from collections.abc import Callable
from pathlib import Path

from logitgui.report.document.blocks import Report
from logitgui.report.renderers.html import DrawSvg, write_html
from logitgui.report.renderers.xlsx import write_xlsx

type Renderer = Callable[[Report, Path, DrawSvg], None]

RENDERERS: dict[str, Renderer] = {".html": write_html, ".htm": write_html, ".xlsx": write_xlsx}
