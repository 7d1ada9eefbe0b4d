"""Find the cells that pandas alters when it converts them: 1.10, 007, 12E3 and +4915112345678.

Only the bytes of a block are scanned, so no string is created for a cell that a float reproduces.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logitgui.core.arrays import Bools, Ints
from logitgui.core.formatting import format_lossless
from logitgui.core.progress import iterate_chunks
from logitgui.data.formats.records import Dialect
from logitgui.data.parsing.cells import Cells
from logitgui.data.parsing.text_index import encode_texts
from logitgui.data.table import MAX_DECIMALS

type Bytes = NDArray[np.uint8]

SCAN_BYTES = 1 << 18  # The masks of one step stay in the cache.
_LINE_FEED, _QUOTE, _PLUS, _MINUS, _ZERO = b'\n"+-0'
_MIN_PHONE_DIGITS = 8


class PaddedCells(NamedTuple):
    """The cells of one column whose fraction ends in a zero."""

    rows: Ints
    decimals: Bytes  # The count of digits after each cell's decimal mark.


class LostDigits(NamedTuple):
    padded: dict[int, PaddedCells]  # Keyed by column index.
    code_columns: set[int]  # The indices of columns with a cell that only its text reproduces.


def find_lost_digits(
    text: bytes, dialect: Dialect, mark: str, shape: tuple[int, int], exponent_letters: bytes = b"Ee"
) -> LostDigits | None:
    """Return the altered cells of `text`, or None if its cells do not form `shape`."""
    chars = np.frombuffer(text if text.endswith(b"\n") else text + b"\n", np.uint8)
    zeros = _find_outer_zeros(chars, ord(dialect.delimiter), ord(mark))
    is_leading = _is_digit(chars, zeros + 1)
    offsets, decimals = _select_fractions(chars, zeros[~is_leading], ord(mark))
    code_offsets = _find_codes(text, chars, zeros[is_leading], exponent_letters)
    if not (len(offsets) or len(code_offsets)):
        return LostDigits({}, set())
    row_count, column_count = shape
    cell_indices = _compute_cell_indices(
        chars, np.concatenate((offsets, code_offsets)), dialect, row_count * column_count
    )
    if cell_indices is None:
        return None
    rows = cell_indices // column_count
    all_columns = (cell_indices - rows * column_count).astype(np.uint16)  # NumPy sorts 16 bits by radix.
    columns, code_columns = np.split(all_columns, [len(offsets)])
    groups = enumerate(np.split(np.argsort(columns, kind="stable"), np.cumsum(np.bincount(columns))[:-1]))
    padded = {index: PaddedCells(rows[group], decimals[group]) for index, group in groups if len(group)}
    return LostDigits(padded, set(np.flatnonzero(np.bincount(code_columns)).tolist()))


def _is_digit(chars: Bytes, offsets: Ints) -> Bools:
    return chars.take(offsets, mode="clip") - _ZERO < 10


def _find_outer_zeros(chars: Bytes, delimiter: int, mark: int) -> Ints:
    """Return the offset of each zero at one end of a longer word, other than directly before `mark`."""
    steps = [np.flatnonzero(chars[:1] == _ZERO)]
    for start in range(0, len(chars) - 2, SCAN_BYTES):
        step = chars[start : start + SCAN_BYTES + 2]
        is_boundary = step <= _MINUS  # Includes white space, quotes, commas and signs.
        if delimiter > _MINUS:
            is_boundary |= step == delimiter
        if mark <= _MINUS:
            is_boundary &= step != mark
        is_outer = is_boundary[:-2] != is_boundary[2:]
        is_outer &= step[1:-1] == _ZERO
        is_outer &= step[2:] != mark
        steps.append(is_outer.nonzero()[0] + (start + 1))
    return np.concatenate(steps)


def _select_fractions(chars: Bytes, offsets: Ints, mark: int) -> tuple[Ints, Bytes]:
    """Return those `offsets` of final zeros that end a fraction, and each fraction's digit count."""
    counts, is_digit = np.zeros(len(offsets), np.uint8), np.ones(len(offsets), bool)
    for count in range(1, MAX_DECIMALS + 1):
        counts += is_digit.view(np.uint8)
        is_digit &= _is_digit(chars, offsets - count)
        if not is_digit.any():
            break
    fractions = np.flatnonzero(chars.take(offsets - counts, mode="clip") == mark)
    return offsets[fractions], counts[fractions]


def _find_codes(text: bytes, chars: Bytes, leading_zeros: Ints, exponent_letters: bytes) -> Ints:
    """Return an offset in each cell that may be a code. A false positive costs only time."""
    is_exponent = chars.take(leading_zeros - 2, mode="clip") | 0x20 == ord("e")
    is_exponent &= _is_digit(chars, leading_zeros - 3) & np.isin(chars[leading_zeros - 1], (_PLUS, _MINUS))
    matches = [leading_zeros[~is_exponent]]  # Not those of 1e-05.
    for letter in exponent_letters:
        if letter in text:
            offsets = np.flatnonzero(chars == letter)
            matches.append(offsets[_is_digit(chars, offsets - 1) & _is_digit(chars, offsets + 1)])
    if _PLUS in text:
        offsets = np.flatnonzero(chars == _PLUS)
        for digit_count in range(1, _MIN_PHONE_DIGITS + 1):
            offsets = offsets[_is_digit(chars, offsets + digit_count)]
        matches.append(offsets)
    return np.concatenate(matches)


def _compute_cell_indices(chars: Bytes, offsets: Ints, dialect: Dialect, cell_count: int) -> Ints | None:
    """Return the row-major index of the cell at each of `offsets`. None unless there are `cell_count`."""
    delimiter = ord(dialect.delimiter)
    words = np.zeros(len(chars) // 64 + 1, "<u8")  # One bit per byte, set where a cell ends.
    bits = words.view(np.uint8)[: -(-len(chars) // 8)]
    for start in range(0, len(chars), SCAN_BYTES):
        step = chars[start : start + SCAN_BYTES]
        ends_cell = (step == delimiter) | (step == _LINE_FEED)
        bits[start // 8 : (start + SCAN_BYTES) // 8] = np.packbits(ends_cell, bitorder="little")
    if dialect.delimiter == " ":  # A run of spaces is one separator, and none at the start of a line.
        is_padding = (chars == delimiter) & (np.roll(chars, 1) <= delimiter)
        bits &= ~np.packbits(is_padding, bitorder="little")
    if np.bitwise_count(words).sum() > cell_count:
        bits &= ~np.packbits(np.logical_xor.accumulate(chars == _QUOTE), bitorder="little")
    totals = np.cumsum(np.bitwise_count(words), dtype=np.int32)
    if totals[-1] != cell_count:
        return None
    word_indices = offsets >> 6
    later_ends = np.bitwise_count(words[word_indices] >> (offsets & 63).view(np.uint64))
    cell_indices: Ints = totals[word_indices] - later_ends
    return cell_indices


def restore_trailing_zeros(cells: Cells, chunks: Sequence[PaddedCells], mark: str) -> Cells:
    """Return `cells` with the padding that all numbers share as `decimals`, and any longer one as text."""
    cells = replace(cells, decimal_mark=mark)
    if cells.numbers is None or not chunks:
        return cells
    numbers = cells.numbers
    rows, decimals = map(np.concatenate, zip(*chunks, strict=True))
    shared_decimals = int(decimals.min())
    with np.errstate(over="ignore"):
        steps = np.array_split(numbers, len(numbers) * numbers.itemsize // SCAN_BYTES + 1)
        is_shorter = np.concatenate([np.round(step, shared_decimals - 1) == step for step in steps])
    is_shorter[rows] = False
    if is_shorter.any():
        shared_decimals = 0
    is_longer = decimals > shared_decimals
    if not is_longer.any():
        return replace(cells, decimals=shared_decimals)
    rows, decimals = rows[is_longer], decimals[is_longer]
    texts = (
        format_lossless(numbers[rows[index]], decimals[index]).replace(".", mark)
        for chunk in iterate_chunks(range(len(rows)))
        for index in chunk
    )
    code_by_text = {"": -1} | {text: code for code, text in enumerate(cells.texts)}
    codes = cells.codes.copy()
    codes[rows] = encode_texts(texts, code_by_text)
    numbers[rows] = np.nan
    return replace(cells, codes=codes, texts=list(code_by_text)[1:], decimals=shared_decimals)
