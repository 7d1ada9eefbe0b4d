"""The model beside each pinned model, or beside the model without some predictors."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import reduce

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.request import ResultRequest
from logitgui.analysis.spec import ModelSpec
from logitgui.analysis.summary import (
    compute_fit_statistics,
)
from logitgui.core.formatting import format_list, quote_name
from logitgui.core.messages import InputError
from logitgui.report.document.blocks import Block, MetricGroup, Paragraph, ParagraphStyle
from logitgui.report.renderers.json import Json
from logitgui.report.sections.section import (
    Chapter,
    Medium,
    Section,
    SectionContext,
    SectionFlag,
    build_notice_blocks,
    require_predictors,
)
lazy from logitgui.analysis.comparison import ModelComparison, NestedModelTest, compare_models
lazy from logitgui.report.comparison import build_comparison_view


def apply_flags(request: ResultRequest, flags: Namespace, analysis: Analysis) -> ResultRequest:
    names = flags.compare_without
    require_predictors(analysis, names)
    reduced_model = f"Without {format_list(names)}", reduce(ModelSpec.without_predictor, names, analysis.spec)
    return replace(request, compared_models=(*request.compared_models, reduced_model))


def compute_result(context: SectionContext) -> list[ModelComparison | str]:
    """Return each comparison or its error message. For the terminal, raise the InputError instead."""
    results: list[ModelComparison | str] = []
    for name, spec in context.request.compared_models:
        try:
            results.append(compare_models(context.analysis, name, spec))
        except InputError as error:
            if context.medium is Medium.TERMINAL:
                raise
            results.append(f"The pinned model {quote_name(name)} could not be compared. {error}")
    return results


def build_blocks(comparisons: Sequence[ModelComparison | str], context: SectionContext) -> Iterator[Block]:
    for comparison in comparisons:
        if isinstance(comparison, str):
            yield Paragraph(comparison, ParagraphStyle.NOTICE)
        elif comparison.pinned is not comparison.current:
            view = build_comparison_view(comparison, context.request.increments)
            if context.medium is Medium.TERMINAL:
                yield Paragraph("\n".join([view.headline, *(notice.text for notice in view.notices)]))
            else:
                yield Paragraph(f"Against {comparison.name}", ParagraphStyle.SUBHEADING)
                yield Paragraph(view.headline)
                yield from build_notice_blocks(view.notices)
                yield MetricGroup(view.metrics)
            yield from view.tables


def _build_fit_json(analysis: Analysis) -> Json:
    return {"coefficients": analysis.fit.degrees_of_freedom, **asdict(compute_fit_statistics(analysis))}


def build_json(comparisons: Sequence[ModelComparison | str], context: SectionContext) -> Json:
    (comparison,) = comparisons  # The command prints only the model of --compare-without.
    assert isinstance(comparison, ModelComparison)
    nested_test = comparison.nested_test
    return {
        "comparison": {
            "rows": comparison.current.cases.row_count,
            "model": _build_fit_json(comparison.current),
            "other": _build_fit_json(comparison.pinned),
            "test": nested_test.test._asdict() if isinstance(nested_test, NestedModelTest) else None,
        }
    }


SECTION = Section(
    name="comparison",
    compute_result=compute_result,
    build_blocks=build_blocks,
    build_json=build_json,
    chapter=Chapter.COMPARISON,
    flags=(
        SectionFlag(
            "--compare-without", "compare with the model that lacks these predictors", "COL", is_list=True
        ),
    ),
    apply_flags=apply_flags,
)
