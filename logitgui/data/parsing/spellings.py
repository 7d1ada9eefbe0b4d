"""Missing-value tokens, and normalisation of variant spellings of a label."""

import re
import unicodedata
from collections.abc import Sequence

from logitgui.data.parsing.numerals import parse_plain_number

SHEET_ERRORS = frozenset(
    {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"}
    | {"#FIELD!", "#BUSY!", "#BLOCKED!", "#CONNECT!", "#UNKNOWN!", "#PYTHON!", "#EXTERNAL!", "#TIMEOUT!"}
    | {"#GETTING_DATA", "#ERROR!"}
    | {"#NV", "#WERT!", "#ZAHL!", "#BEZUG!", "#VALEUR!", "#N/D", "#¡DIV/0!", "#¡VALOR!"}
)
# Case-sensitive: Na is sodium, and Nan is a name.
MISSING_LABELS = (
    SHEET_ERRORS | {"NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NaT"} | {"NULL", "null", "\\N", "?", "."}
)
# These might also mean zero, so they get a diagnostic.
ZERO_OR_MISSING = frozenset({"-", "--", "---", "–", "—", "−", "none", "nil"})
_MISSING_NUMBERS = (
    {text.casefold() for text in MISSING_LABELS}
    | ZERO_OR_MISSING
    | {"", "..", "...", "n.a.", "n.a", "k.a.", "-nan", "missing", "(null)", "(blank)"}
)
_INVISIBLE = re.compile("[\0\x1a\u200b\u200e\u200f\ufeff]")
_GENOTYPE = re.compile(r"(([a-z])[/|]?\2 ?)+")


def normalize_text(text: str) -> str:
    """Return `text` in NFC, without extra whitespace or invisible characters."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


def is_missing_number(text: str) -> bool:
    """Return whether `text` means a missing value in a numeric column."""
    return normalize_text(text).casefold() in _MISSING_NUMBERS


def compute_spelling_key(label: str) -> str:
    """Return the key shared by the variant spellings of a normalised `label`."""
    key = unicodedata.normalize("NFKC", label).casefold()
    if _GENOTYPE.fullmatch(key):  # AA, Aa and aa are distinct genotypes.
        return label
    return key[:-1] if key.endswith(".") and key[-3:-1].isalpha() else key


def sort_levels(labels: Sequence[str]) -> list[str]:
    """Sort `labels` numerically if all are numbers, otherwise alphabetically, ignoring case."""
    if all(parse_plain_number(label) is not None for label in labels):
        return sorted(labels, key=lambda label: (float(label), label))
    return sorted(labels, key=lambda label: (label.casefold(), label))
