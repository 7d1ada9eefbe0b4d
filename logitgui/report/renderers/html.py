"""A report as one HTML file, which needs no other file, no script and no network."""

from base64 import b64encode
from collections.abc import Callable
from html import escape
from pathlib import Path

from logitgui.core.files import write_atomically
from logitgui.core.paths import RESOURCES
from logitgui.core.progress import iterate_with_progress
from logitgui.report.chart import Chart
from logitgui.report.content import TextTable
from logitgui.report.document.blocks import Block, MetricGroup, Paragraph, ParagraphStyle, PlotRow, Report
from logitgui.report.tables import render_html_table

type DrawSvg = Callable[[Chart, tuple[int, int]], bytes]  # From a chart and its size in pixels.

_TAGS = {ParagraphStyle.TITLE: "h1", ParagraphStyle.HEADING: "h2", ParagraphStyle.SUBHEADING: "h3"}


def _render_image(chart: Chart, size: tuple[int, int], draw_svg: DrawSvg) -> str:
    description = ". ".join(filter(None, (chart.title, chart.y.label, chart.x.label)))
    source = f"data:image/svg+xml;base64,{b64encode(draw_svg(chart, size)).decode()}"
    return f'<img alt="{escape(description)}" width="{size[0]}" height="{size[1]}" src="{source}">'


def _render_block(block: Block, draw_svg: DrawSvg) -> str:
    match block:
        case Paragraph(text, style):
            tag = _TAGS.get(style, "p")
            return f'<{tag} class="{style}">{escape(text)}</{tag}>'
        case MetricGroup(metrics):
            items = (
                f'<div title="{escape(metric.tooltip)}">'
                f"<b>{escape(metric.text)}</b>{escape(metric.label)}</div>"
                for metric in metrics
            )
            return f'<div class="figures">{"".join(items)}</div>'
        case TextTable():
            note = f'<p class="note">{escape(block.note)}</p>' if block.note else ""
            return (
                f'<h4>{escape(block.title)}</h4>\n<div class="table">{render_html_table(block)}</div>{note}'
            )
        case PlotRow(charts):
            images = "".join(_render_image(chart, block.chart_size, draw_svg) for chart in charts)
            return f"<figure>{images}</figure>"


def render_html(report: Report, draw_svg: DrawSvg) -> str:
    style = (RESOURCES / "report.css").read_text(encoding="utf-8")
    body = "\n".join(_render_block(block, draw_svg) for block in iterate_with_progress(report.blocks))
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(report.title)}</title>\n<style>\n{style}</style>\n</head>\n"
        f"<body>\n<main>\n{body}\n</main>\n</body>\n</html>\n"
    )


def write_html(report: Report, path: Path, draw_svg: DrawSvg) -> None:
    content = render_html(report, draw_svg).encode(errors="replace")
    with write_atomically(path) as file:
        file.write(content)
