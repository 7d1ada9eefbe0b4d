"""Parse numbers in files: 1,234.5 or 1.234,5, with signs, currencies, percentages and padding."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from logitgui.core.arrays import Floats, Ints
from logitgui.core.formatting import MAX_SAFE_INTEGER
from logitgui.core.progress import iterate_chunks
from logitgui.data.table import MAX_DECIMALS

EITHER_MARK = ".,"

_DASHES = "−–‐－"
_SPACES = " \u00a0\u202f\u2009\u200b\u200e\u200f\ufeff\0\x1a"
# A column has few shapes (1,101.10 stands for 4,506.20), so each shape is examined only once.
_SHAPE = str.maketrans(
    dict.fromkeys("23456789１２３４５６７８９", "1")
    | dict.fromkeys(_DASHES, "-")
    | dict.fromkeys(_SPACES, " ")
    | {"０": "0", "．": ".", "’": "'", "％": "%"}
)
_CURRENCY = r"(?:US|[ACR])?\$|[€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|kr\.?|zł|Kč"
_MEASURE = r"[kmµ]?g|[kcm]?m|m?[lL]|lbs?|m?s|min|h|°[CF]?|mmHg|years?|yrs?|months?|days?"
_NUMBER = re.compile(
    rf" *+(?:'|(?P<formula>=\"))?(?P<lead>[-+(]?) *+(?P<currency>{_CURRENCY})? *+(?P<sign>[-+(]?) *+"
    r"(?P<value>(?P<digits>[01.,](?:[01.,' ]*[01.,])?)(?:[eE][-+]?[01]+)?)"
    rf" *+(?P<unit>%|{_CURRENCY}|(?P<measure>{_MEASURE}))?(?P<end>[-)]?)(?(formula)\") *"
)
_SIGNS = {"": 1, "+": 1, "-": -1, "()": -1}
_GRAMMAR = {
    ".": re.compile(r"(\d+|1\d{0,2}([,' ]\d{3})+|1\d?(,\d\d)+,\d{3})(\.\d*)?|\.\d+"),
    ",": re.compile(r"(\d+|1\d{0,2}([.' ]\d{3})+)(,\d+)?|,\d+"),
}
_WIDE_AND_SPACING = dict.fromkeys(_DASHES, "-") | dict.fromkeys("'’" + _SPACES) | {"．": "."}
_TO_PLAIN = {
    ".": str.maketrans(_WIDE_AND_SPACING | {",": None}),
    ",": str.maketrans(_WIDE_AND_SPACING | {".": None, "．": None, ",": "."}),
}
_ACCOUNTING_ZERO = re.compile(rf" *(({_CURRENCY}) *-|- *({_CURRENCY})) *")
_PLAIN_NUMBER = re.compile(r" *-?\d+(\.\d+)? *")
_MAX_TEXT_LENGTH = 400
_LONG_INTEGER_DIGITS = 16
# Shapes that a float does not reproduce: 007 or 01.5, a phone number, 12E3, and too many digits.
_LOSSY_SHAPE = re.compile(r"-?0\d[\d.,]*|\+\d{8,}|\d+[eE]\d+|-?\d{17,}|-?\d{16,}[.,]\d+|-?1[\d.,]{18,}")


class NumberPattern(NamedTuple):
    """The numeric properties that follow from a text's shape."""

    marks: str = ""  # The decimal marks under which it is a number.
    value: slice | None = None  # The span of the digits. None for an accounting dash (zero).
    sign: int = 1
    unit: str = ""
    is_measure: bool = False  # The unit is one such as kg, which labels also carry.
    is_ambiguous: bool = False  # Like 1,234: a different number under each mark.
    is_code: bool = False  # Like 007.
    is_open_ended: bool = False  # Like 50-, which is either a debit or an age band.
    is_long_integer: bool = False  # 16 digits or more, with no decimal mark or exponent.
    is_lossy: bool = False  # A float does not reproduce its digits, even with zero padding.
    last_separator: str = ""  # The last point or comma in it, unless it has an exponent.
    decimals: int = 0  # The digits after `last_separator`.
    has_trailing_zero: bool = False


@lru_cache(maxsize=1 << 14)
def _classify_shape(shape: str) -> NumberPattern:
    if _ACCOUNTING_ZERO.fullmatch(shape):
        return NumberPattern(EITHER_MARK)
    match = _NUMBER.fullmatch(shape)
    if not match or (sign := _SIGNS.get(match["lead"] + match["sign"] + match["end"])) is None:
        return NumberPattern()
    digits = match["digits"]
    marks = "".join(mark for mark, grammar in _GRAMMAR.items() if grammar.fullmatch(digits))
    has_mark = "." in digits or "," in digits
    if has_mark and marks == EITHER_MARK and match["value"] != digits:  # 1.234e5 has no thousands.
        marks = "." if "." in digits else ","
    is_positional = match["value"] == digits
    separator_index = max(digits.rfind("."), digits.rfind(",")) if is_positional else -1
    return NumberPattern(
        marks,
        slice(*match.span("value")),
        sign,
        match["currency"] or match["unit"] or "",
        is_measure=bool(match["measure"]),
        is_ambiguous=has_mark and marks == EITHER_MARK,
        is_code=len(digits) > 1 and digits[0] == "0" and shape.strip(" '").isdigit(),
        is_open_ended=match["end"] == "-" and not has_mark,
        is_long_integer=len(digits) >= _LONG_INTEGER_DIGITS and is_positional and not has_mark,
        is_lossy=bool(_LOSSY_SHAPE.fullmatch(shape)),
        last_separator=digits[separator_index] if separator_index >= 0 else "",
        decimals=len(digits) - separator_index - 1 if separator_index >= 0 else 0,
        has_trailing_zero=digits[-1] == "0",
    )


def classify_number(text: str) -> NumberPattern:
    """Return the pattern of `text`. Its `marks` are empty if `text` is not a number."""
    if len(text) >= _MAX_TEXT_LENGTH:
        return NumberPattern()
    return _classify_shape(text.translate(_SHAPE).strip())


def _translate_lines(lines: Sequence[str], table: Mapping[int, str | None]) -> Iterator[str]:
    """Apply `table` to `lines` in chunks, which is several times faster than one call per line."""
    return chain.from_iterable(
        "\n".join(chunk).translate(table).split("\n") for chunk in iterate_chunks(lines)
    )


def parse_plain_number(text: str) -> float | None:
    """Parse bare digits such as 007 or 1.50; return None for any other text."""
    return float(text) if _PLAIN_NUMBER.fullmatch(text) else None


def _infer_padding(
    patterns: Sequence[NumberPattern], mark: str, decimals: int | None
) -> tuple[int, list[bool]]:
    """Return `decimals`, inferred if None, and for each of `patterns` whether that padding alters it."""
    counts = [pattern.decimals if pattern.last_separator == mark else 0 for pattern in patterns]
    padded = [count * pattern.has_trailing_zero for pattern, count in zip(patterns, counts, strict=True)]
    if decimals is None:
        numeric_counts = {count for pattern, count in zip(patterns, counts, strict=True) if pattern.marks}
        decimals = min(numeric_counts, default=0)
        if decimals > MAX_DECIMALS:  # Floats in full precision, whose digits past the 17th are noise.
            return 0, [False] * len(patterns)
        if decimals not in padded:
            decimals = 0
    return decimals, [
        pattern.is_lossy or not padded_count <= decimals <= count
        for pattern, count, padded_count in zip(patterns, counts, padded, strict=True)
    ]


def infer_decimal_mark(votes: Iterable[Counter[str]]) -> str | None:
    """Return the decimal mark with over four times the other's `votes` from unambiguous cells, or None."""
    total = sum(votes, Counter[str]())
    return "." if total["."] > 4 * total[","] else "," if total[","] > 4 * total["."] else None


def _extract_digits(text: str, pattern: NumberPattern, mark: str) -> str:
    return text[pattern.value or slice(0)].translate(_TO_PLAIN[mark])


class ParsedNumbers:
    """A column's distinct texts, with their cell `counts`, parsed as numbers."""

    def __init__(self, texts: Sequence[str], counts: Ints) -> None:
        self._texts = [  # Multi-line texts are not numbers, and would break `_translate_lines`.
            "" if len(text) >= _MAX_TEXT_LENGTH or "\n" in (stripped := text.strip()) else stripped
            for text in texts
        ]
        shapes: dict[str, int] = {}
        codes = [shapes.setdefault(shape, len(shapes)) for shape in _translate_lines(self._texts, _SHAPE)]
        self._pattern_codes = np.array(codes, dtype=np.intp)
        self._patterns = [_classify_shape(shape) for shape in shapes]
        cell_counts = np.bincount(self._pattern_codes, counts).astype(int).tolist()
        is_number = np.array([bool(pattern.marks) for pattern in self._patterns], dtype=bool)
        self.readable = is_number[self._pattern_codes]
        self.marks, self.units = Counter[str](), Counter[str]()  # Cell counts.
        self.ambiguous_count = 0
        for pattern, cell_count in zip(self._patterns, cell_counts, strict=True):
            if pattern.marks:
                self.marks[pattern.marks] += cell_count
                self.units[pattern.unit] += cell_count if pattern.value else 0
                self.ambiguous_count += cell_count * pattern.is_ambiguous

    def find_example(self, predicate: Callable[[NumberPattern], bool]) -> str | None:
        """Return the first numeric text whose pattern satisfies `predicate`, or None."""
        for code, pattern in enumerate(self._patterns):
            if pattern.marks and predicate(pattern):
                return self._texts[np.argmax(self._pattern_codes == code)]
        return None

    def find_unsafe_integer(self) -> str | None:
        """Return the first integer above MAX_SAFE_INTEGER in magnitude, if there is one."""
        if not any(pattern.is_long_integer for pattern in self._patterns):
            return None
        for text, code in zip(self._texts, self._pattern_codes.tolist(), strict=True):
            pattern = self._patterns[code]
            if (
                pattern.is_long_integer
                and pattern.marks
                and int(_extract_digits(text, pattern, ".")) > MAX_SAFE_INTEGER
            ):
                return text
        return None

    def infer_format(self, mark: str, values: Floats, decimals: int | None) -> tuple[int, dict[int, str]]:
        """Return `decimals`, inferred if None, and by index the texts that padded `values` would alter."""
        decimals, is_lossy = _infer_padding(self._patterns, mark, decimals)
        is_verbatim = np.array(is_lossy, bool)[self._pattern_codes] & ~np.isnan(values)
        is_long = np.array([pattern.is_long_integer for pattern in self._patterns], bool)[self._pattern_codes]
        verbatim = {}
        for index in np.flatnonzero(is_verbatim | (is_long & (np.abs(values) > MAX_SAFE_INTEGER))).tolist():
            text, pattern = self._texts[index], self._patterns[self._pattern_codes[index]]
            sign = "-" if pattern.sign < 0 else "+" if text.startswith("+") else ""
            verbatim[index] = sign + _extract_digits(text, pattern, mark)
        return decimals, verbatim

    def compute_values(self, mark: str, units: set[str]) -> Floats:
        """Return each text's value. NaN unless it is a number with decimal `mark` and one of `units`."""
        signs = [
            pattern.sign
            if mark in pattern.marks and (pattern.unit in units or not pattern.value)
            else math.nan
            for pattern in self._patterns
        ]
        spans = [
            None if math.isnan(sign) else pattern.value
            for sign, pattern in zip(signs, self._patterns, strict=True)
        ]
        digits = [
            text[span] if (span := spans[code]) else "0"
            for text, code in zip(self._texts, self._pattern_codes.tolist(), strict=True)
        ]
        magnitudes = np.fromiter(map(float, _translate_lines(digits, _TO_PLAIN[mark])), float)
        values: Floats = np.take(signs, self._pattern_codes) * magnitudes
        values[np.isinf(values)] = math.nan
        return values
