"""Assemble `SECTIONS` into the command's output or a report. This computes results and draws nothing."""

from collections.abc import Sequence
from datetime import date

from logitgui import __version__
from logitgui.analysis.analysis import Analysis
from logitgui.analysis.request import ResultRequest
from logitgui.core.messages import Notice
from logitgui.report.document.blocks import Block, Report, ReportSection
from logitgui.report.model import format_model_name
from logitgui.report.renderers.json import Json, build_notices_json
from logitgui.report.sections import SECTIONS
from logitgui.report.sections.section import (
    Chapter,
    Medium,
    SectionContext,
    SectionOutput,
    build_notice_blocks,
)


def evaluate_printed_sections(analysis: Analysis, request: ResultRequest) -> list[SectionOutput]:
    """Compute the sections that the command prints: the default ones and those with a flag."""
    context = SectionContext(analysis, request, Medium.TERMINAL)
    return [
        section.evaluate_result(context)
        for section in SECTIONS
        if section.name in request.flagged_sections
        or (section.is_printed_by_default and section.is_relevant(context))
    ]


def collect_output_notices(outputs: Sequence[SectionOutput]) -> list[Notice]:
    return [notice for output in outputs for notice in output.collect_notices()]


def build_results_json(outputs: Sequence[SectionOutput]) -> Json:
    """Merge the JSON of `outputs`. The key "unavailable", if present, maps section names to reasons."""
    content = {key: value for output in outputs for key, value in output.build_json().items()}
    content["notices"] = build_notices_json(collect_output_notices(outputs))
    reasons = {output.section.name: reason for output in outputs if (reason := output.unavailable_reason)}
    return content | ({"unavailable": reasons} if reasons else {})


def build_report(analysis: Analysis, request: ResultRequest) -> Report:
    """Compute every relevant section that has a chapter. Chapters without content are omitted."""
    context = SectionContext(analysis, request, Medium.REPORT)
    chapters: dict[Chapter, list[Block]] = {chapter: [] for chapter in Chapter}
    outputs = []
    for section in SECTIONS:
        if section.chapter and section.is_relevant(context):
            outputs.append(section.evaluate_result(context))
            chapters[section.chapter] += outputs[-1].build_blocks()
    chapters[Chapter.NOTICES] += build_notice_blocks(collect_output_notices(outputs))
    byline = f"{analysis.dataset.name} · {date.today()} · logitgui {__version__} · seed {analysis.spec.seed}"
    sections = [ReportSection(chapter.value, blocks) for chapter, blocks in chapters.items() if blocks]
    return Report(format_model_name(analysis), byline, sections)
