"""Reversible escaping of delimited text that a spreadsheet would evaluate as a formula."""

import re

# Leading apostrophes are part of the match, so that `'=1` and `=1` escape to different texts.
_FORMULA = re.compile(r"'*(?![+-][\d.,]*%?\Z)\s*[=+\-@]")


def escape_formula(text: str) -> str:
    """Return `text` with a leading apostrophe if a spreadsheet would evaluate it as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unescape_formula(text: str) -> str:
    """Return `text` without the apostrophe that `escape_formula` adds. Any other apostrophe is kept."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
