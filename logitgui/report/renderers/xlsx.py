"""A report's text and tables as a workbook, with every number at full precision."""

import math
from collections import Counter
from pathlib import Path

from logitgui.report.content import Cell, NumberCell, TextTable
from logitgui.report.document.blocks import MetricGroup, Paragraph, Report
from logitgui.report.renderers.html import DrawSvg
lazy from logitgui.data import writing


def _convert_cell(cell: Cell) -> writing.SheetCell:
    if isinstance(cell, NumberCell):
        return cell.number if math.isfinite(cell.number) else cell.text
    return cell or None


def _build_sheet(table: TextTable) -> writing.SheetRows:
    rows: list[list[writing.SheetCell]] = [[heading.text for heading in table.headings]]
    return [
        *rows,
        *(list(map(_convert_cell, row)) for row in table.rows),
        [],
        [table.title],
        [table.note or None],
    ]


def write_xlsx(report: Report, path: Path, draw_svg: DrawSvg | None = None) -> None:
    """Write the text of `report` to the first sheet and each table to its own sheet. Plots are omitted."""
    summary_rows: list[list[str]] = [["Report", report.title], ["", report.byline]]
    sheets: dict[str, writing.SheetRows] = {"Summary": summary_rows}
    name_counts: Counter[str] = Counter()
    for section in report.sections:
        for block in section.blocks:
            if isinstance(block, Paragraph):
                summary_rows.append([section.title, block.text])
            elif isinstance(block, MetricGroup):
                summary_rows += (
                    [section.title, f"{metric.label}: {metric.text}"] for metric in block.metrics
                )
            elif isinstance(block, TextTable):
                name = block.title.partition(" for ")[0].partition(" (")[0]
                name_counts[name] += 1
                sheet_name = name if name_counts[name] == 1 else f"{name} {name_counts[name]}"
                sheets[sheet_name] = _build_sheet(block)
    writing.write_workbook(path, sheets)
