"""Read a column that holds only a tick or a blank as Yes and No."""

import numpy as np

from logitgui.data.parsing.cells import Cells
from logitgui.data.parsing.spellings import normalize_text

TICK_LEVELS = ("No", "Yes")
_TICKS = frozenset(
    {"x", "×", "✓", "✔", "✔️", "✅", "☑", "☒", "✗", "✘", "√", "1"}
    | {"y", "yes", "true", "checked", "selected", "on", "ja", "oui", "sí", "si", "sim"}
)
_MAX_SPELLINGS = 8
_MIN_NUMERIC_TICKS = 3
_SAMPLE_SIZE = 1000


def _is_tick(text: str, name: str) -> bool:
    """A survey's checkbox column repeats the option's text, which is also the end of its name."""
    key = normalize_text(text).casefold()
    return key in _TICKS or key == name.casefold() or (len(key) > 2 and name.casefold().endswith(f" {key}"))


def find_tick(name: str, cells: Cells) -> str | None:
    """Return the tick if every cell of column `name` is a tick or blank, and both occur. Otherwise None."""
    if len(cells.texts) > _MAX_SPELLINGS or cells.declared:
        return None
    if cells.numbers is not None and (np.abs(cells.numbers[:_SAMPLE_SIZE] - 1) > 0).any():
        return None
    cells = cells.to_text()
    ticks = [text.strip() for text in cells.texts if text.strip()]
    if not ticks or not all(_is_tick(tick, name) for tick in ticks):
        return None
    blank_count = int(np.count_nonzero(cells.compute_blank_mask()))
    min_count = _MIN_NUMERIC_TICKS if ticks == ["1"] else 1
    return ticks[0] if min(blank_count, len(cells) - blank_count) >= min_count else None


def convert_ticks(name: str, cells: Cells) -> Cells:
    """Return `cells` with ticks as Yes and blanks as No. Any other text is kept."""
    cells = cells.to_text()
    no, yes = TICK_LEVELS
    texts = [yes if _is_tick(text, name) else text.strip() or no for text in (*cells.texts, "")]
    levels = list(dict.fromkeys(texts))
    codes = np.array([levels.index(text) for text in texts], np.int32).take(cells.codes)
    return Cells(codes, levels).take_rows(slice(None))
