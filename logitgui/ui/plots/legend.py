"""A plot's legend as rich text. It breaks its own lines, since Qt would do so at any hyphen or ellipsis."""

from collections.abc import Sequence
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetricsF

from logitgui.report.chart import MAX_LEGEND_ENTRY_LENGTH, MarkColor
from logitgui.ui.plots.axes import elide_middle
from logitgui.ui.theme import Theme

type LegendEntry = tuple[str, MarkColor, str]  # glyph, colour, label

_SEPARATOR = "\u00a0\u00a0\u00a0 "


def build_legend_html(
    entries: Sequence[LegendEntry],
    color_theme: Theme,
    metrics: QFontMetricsF,
    line_width: float,
    used_width: float = 0,
) -> str:
    """Return `entries` as HTML lines of `line_width` pixels. A title takes `used_width` of the first."""
    html, separator_width = "", metrics.horizontalAdvance(_SEPARATOR)
    for glyph, color, label in entries:
        glyph_width = metrics.horizontalAdvance(f"{glyph} ")
        text = metrics.elidedText(
            elide_middle(label, MAX_LEGEND_ENTRY_LENGTH),
            Qt.TextElideMode.ElideMiddle,
            line_width - glyph_width,
        )
        width = glyph_width + metrics.horizontalAdvance(text)
        if used_width and used_width + separator_width + width > line_width:
            html, used_width = f"{html}<br>", 0
        elif used_width:
            html, used_width = html + _SEPARATOR, used_width + separator_width
        used_width += width
        html += (
            f'<span style="color:{color_theme.get_color(color).name()}">{glyph}</span>&nbsp;'
            f'<span style="color:{color_theme.muted}">{escape(text).replace(" ", "&nbsp;")}</span>'
        )
    return html
