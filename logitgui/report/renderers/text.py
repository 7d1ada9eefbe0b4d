"""Blocks as plain text for a terminal."""

from collections.abc import Iterable

from logitgui.report.content import TextTable
from logitgui.report.document.blocks import Block, MetricGroup, Paragraph, PlotRow


def _render_table(table: TextTable) -> str:
    columns = []
    for index, heading in enumerate(table.headings):
        texts = [heading.text, *(str(row[index]) for row in table.rows)]
        justify, width = str.rjust if heading.numeric else str.ljust, max(map(len, texts))
        columns.append([justify(text, width) for text in texts])
    lines = ("  ".join(row).rstrip() for row in zip(*columns, strict=True))
    return "\n".join(filter(None, (table.title, *lines, table.note)))


def _render_block(block: Block) -> str:
    match block:
        case Paragraph(text):
            return text
        case MetricGroup(metrics):
            return "\n".join(f"{metric.label}: {metric.text}" for metric in metrics)
        case TextTable():
            return _render_table(block)
        case PlotRow():
            return ""


def render_text(blocks: Iterable[Block]) -> str:
    """Return `blocks` separated by blank lines. Plots are omitted."""
    return "\n\n".join(filter(None, map(_render_block, blocks)))
