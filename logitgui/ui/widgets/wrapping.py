"""Compute table column widths and line breaks."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtGui import QFont, QTextLayout, QTextOption

_MIN_COLUMN_WIDTH = 80
_MAX_WIDTH_WHEN_SCROLLING = 200
_MAX_LINES = 5
_BREAK_POINTS = re.compile(r"(?<=[:_])|(?=\[)")  # Where a term such as annual_income:home[rent] may break.
_ZERO_WIDTH_SPACE = "\N{ZERO WIDTH SPACE}"


class ColumnWidthHint(NamedTuple):
    """The minimum and preferred widths of a column, in pixels."""

    numeric_width: int  # Numbers never wrap.
    preferred_width: int  # Fits the text and heading too.


def distribute_widths(hints: Sequence[ColumnWidthHint], available_width: int) -> list[int]:
    """Split any surplus of `available_width` evenly, or narrow the widest text until all numbers fit."""

    def cap_widths(cap: int) -> list[int]:
        return [max(hint.numeric_width, min(hint.preferred_width, cap)) for hint in hints]

    caps = range(_MIN_COLUMN_WIDTH, max(available_width, _MIN_COLUMN_WIDTH) + 1)
    fitting_count = bisect_right(caps, available_width, key=lambda cap: sum(cap_widths(cap)))
    widths = cap_widths(caps[fitting_count - 1] if fitting_count else _MAX_WIDTH_WHEN_SCROLLING)
    return [width + max(0, available_width - sum(widths)) // len(widths) for width in widths]


@lru_cache(maxsize=1024)
def wrap_text(text: str, font: QFont, width: int) -> tuple[str, ...]:
    """Wrap `text` to `width` pixels. Beyond `_MAX_LINES`, the last line holds the remainder."""
    breakable = _BREAK_POINTS.sub(_ZERO_WIDTH_SPACE, text)
    layout = QTextLayout(breakable, font)
    option = QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    starts: list[int] = []
    layout.beginLayout()
    while len(starts) < _MAX_LINES and (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        starts.append(2 * line.textStart())
    layout.endLayout()
    units = breakable.encode("utf-16-le", "replace")  # Qt indexes UTF-16 code units of two bytes.
    ends = [*starts[1:], None]
    lines = (units[start:end].decode("utf-16-le") for start, end in zip(starts, ends, strict=True))
    return tuple(text_line.replace(_ZERO_WIDTH_SPACE, "").rstrip() for text_line in lines)
