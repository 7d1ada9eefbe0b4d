"""The fit statistics, the row counts and the test of each term."""

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.summary import compute_gvif, compute_model_test, compute_term_tests
from logitgui.core.formatting import format_count
from logitgui.report.document.blocks import Block, Paragraph
from logitgui.report.model import build_fit_statistics_table, build_row_counts_table, build_tests_table
from logitgui.report.renderers.json import Json
from logitgui.report.sections.section import (
    Chapter,
    Medium,
    Section,
    SectionContext,
    SectionFlag,
    SectionView,
    get_analysis,
)

_NAME = "fit_statistics"
_MAX_TESTED_TERMS = 100  # In a report. Each term needs another fit.


def build_blocks(analysis: Analysis, context: SectionContext) -> list[Block]:
    statistics, row_counts = build_fit_statistics_table(analysis), build_row_counts_table(analysis)
    if context.medium is Medium.WINDOW:
        return [build_tests_table(analysis), statistics, row_counts]
    if context.medium is Medium.TERMINAL:
        has_tests = _NAME in context.request.flagged_sections
        return [statistics, row_counts, *([build_tests_table(analysis)] if has_tests else [])]
    if (term_count := len(analysis.design.terms)) > _MAX_TESTED_TERMS:
        text = f"Tests of the terms are left out, since the model has {format_count(term_count, 'term')}."
        return [Paragraph(text), statistics]
    return [statistics] if analysis.fit.penalty else [build_tests_table(analysis), statistics]


def build_json(analysis: Analysis, context: SectionContext) -> Json:
    """Serialize the tests if --term-tests is given. `build_model_json` includes the fit statistics."""
    if _NAME not in context.request.flagged_sections:
        return {}
    overall_test, gvifs = compute_model_test(analysis), compute_gvif(analysis)
    return {
        "model_test": overall_test and overall_test._asdict(),
        "term_tests": [
            {"term": term.name, **test._asdict(), "gvif": gvifs[term]}
            for term, test in compute_term_tests(analysis).items()
        ],
    }


SECTION = Section(
    name=_NAME,
    compute_result=get_analysis,
    build_blocks=build_blocks,
    build_json=build_json,
    chapter=Chapter.MODEL,
    view=SectionView("Tests and fit", "Testing each term", (2, 1, 1)),
    is_printed_by_default=True,
    flags=(SectionFlag("--term-tests", "add a test and GVIF for each term"),),
)
