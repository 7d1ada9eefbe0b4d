"""Find what a sheet's values do not show: merged ranges, hidden rows and formulas without a result."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce
from typing import IO
from xml.etree import ElementTree

from logitgui.core.formatting import format_count
from logitgui.core.progress import check_cancelled
from logitgui.data.dataset import ReadDiagnostic
from logitgui.data.parsing.header_rows import MergedRange

ODS_CONTENT = "content.xml"
_CHUNK_BYTES = 1 << 20
# Each pattern starts with a literal, which is searched several times faster.
_MERGED_RANGE = re.compile(rb"""mergeCell ref=["']([A-Z]+)(\d+):([A-Z]+)(\d+)""")
_HIDDEN_ROW = re.compile(rb"""row [^>]*hidden=["'](?:1|true)""")
_FORMULA_WITHOUT_RESULT = re.compile(
    rb"""<c (?![^>]*t="str"[^>]*><f[^<]*(?:</f>)?<v)[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>"""
)
_ODS_FEATURE = re.compile(rb'-spanned="(?!1")|visibility="(?:collapse|filter)"')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


@dataclass
class SheetStructure:
    merged_ranges: list[MergedRange] = field(default_factory=list)
    hidden_row_count: int = 0
    uncalculated_count: int = 0

    def iterate_diagnostics(self) -> Iterator[ReadDiagnostic]:
        if self.hidden_row_count:
            rows = format_count(self.hidden_row_count, "hidden row")
            yield ReadDiagnostic("hidden-rows", f"The sheet has {rows}. Hidden rows are read like any other.")
        if self.uncalculated_count:
            text = (
                f"The sheet has {format_count(self.uncalculated_count, 'formula')} with no stored result, "
                "read as missing. Open and save the workbook in a spreadsheet program to calculate it."
            )
            yield ReadDiagnostic("formulas-not-calculated", text)


def read_sheet_structure(archive: zipfile.ZipFile, sheet_name: str) -> SheetStructure | None:
    """Return the structure of a sheet in an xlsx or ods `archive`, or None for any other format."""
    if ODS_CONTENT in archive.namelist():
        return _scan_ods_sheet(archive, sheet_name)
    if member := _find_xlsx_member(archive, sheet_name):
        return _scan_xlsx_sheet(archive, member)
    return None


def _find_xlsx_member(archive: zipfile.ZipFile, sheet_name: str) -> str | None:
    def find_member(suffix: str) -> str | None:
        return next((name for name in archive.namelist() if name.lower().endswith(suffix.lower())), None)

    workbook, relationships = find_member("workbook.xml"), find_member("workbook.xml.rels")
    if not (workbook and relationships):
        return None
    targets = {
        item.get("Id"): item.get("Target") for item in ElementTree.fromstring(archive.read(relationships))
    }
    for sheet in ElementTree.fromstring(archive.read(workbook)).iterfind(".//{*}sheet"):
        identifier = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        if sheet.get("name") == sheet_name and (target := targets.get(identifier)):
            return find_member(target.lstrip("./"))
    return None


def _iterate_row_chunks(file: IO[bytes]) -> Iterator[bytes]:
    """Yield the XML in chunks that split neither a cell nor a tag."""
    remainder = b""
    while chunk := file.read(_CHUNK_BYTES):
        check_cancelled()
        chunk = remainder + chunk
        end = chunk.rfind(b"</c>") + len(b"</c>") if b"</c>" in chunk else chunk.rfind(b">") + 1
        end = end or len(chunk)
        yield chunk[:end]
        remainder = chunk[end:]
    yield remainder


def _parse_column_index(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0) - 1


def _scan_xlsx_sheet(archive: zipfile.ZipFile, member: str) -> SheetStructure:
    structure = SheetStructure()
    with archive.open(member) as file:
        for chunk in _iterate_row_chunks(file):
            if b"g" in chunk:  # A single byte is found much faster, and most chunks have none.
                structure.merged_ranges += [
                    MergedRange(
                        int(top) - 1, _parse_column_index(left), int(bottom) - 1, _parse_column_index(right)
                    )
                    for left, top, right, bottom in _MERGED_RANGE.findall(chunk)
                ]
            if b"h" in chunk and b"hidden=" in chunk:
                structure.hidden_row_count += len(_HIDDEN_ROW.findall(chunk))
            if b"f" in chunk and b"<f" in chunk:
                structure.uncalculated_count += len(_FORMULA_WITHOUT_RESULT.findall(chunk))
    return structure


def _scan_ods_sheet(archive: zipfile.ZipFile, sheet_name: str) -> SheetStructure:
    structure = SheetStructure()
    with archive.open(ODS_CONTENT) as file:
        if not any(map(_ODS_FEATURE.search, _iterate_row_chunks(file))):
            return structure
        file.seek(0)
        row_index, is_selected = 0, False
        for event, element in ElementTree.iterparse(file, ("start", "end")):
            if event == "start" and element.tag == f"{_TABLE}table":
                is_selected = element.get(f"{_TABLE}name") == sheet_name
            elif event == "end" and element.tag == f"{_TABLE}table-row":
                check_cancelled()
                if is_selected:
                    row_index += _scan_ods_row(element, row_index, structure)
                element.clear()
    return structure


def _get_ods_count(element: ElementTree.Element, name: str) -> int:
    text = element.get(f"{_TABLE}number-{name}", "")
    return int(text) if text.isdecimal() else 1


def _scan_ods_row(row: ElementTree.Element, row_index: int, structure: SheetStructure) -> int:
    """Add the features of `row` to `structure`, and return the number of rows that it stands for."""
    column_index, row_count = 0, _get_ods_count(row, "rows-repeated")
    for cell in row:
        height, width = _get_ods_count(cell, "rows-spanned"), _get_ods_count(cell, "columns-spanned")
        if height * width > 1:
            last_row, last_column = row_index + height - 1, column_index + width - 1
            structure.merged_ranges.append(MergedRange(row_index, column_index, last_row, last_column))
        column_index += _get_ods_count(cell, "columns-repeated")
    if row.get(f"{_TABLE}visibility") in ("collapse", "filter") and any(map(len, row)):
        structure.hidden_row_count += row_count
    return row_count
