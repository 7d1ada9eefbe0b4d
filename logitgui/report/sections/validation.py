"""Validation by the bootstrap, on another file, and on the rows that match a condition."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.option_types import format_comparison, parse_condition
from logitgui.analysis.request import ResultRequest
from logitgui.analysis.validation_plan import (
    EMPTY_PLAN,
    MAX_RESAMPLE_COUNT,
    MIN_RESAMPLE_COUNT,
    ValidationPlan,
)
from logitgui.core.messages import InputError
from logitgui.report.document.blocks import Block, Paragraph, PlotRow
from logitgui.report.renderers.json import Json
from logitgui.report.sections.performance import build_validation_json
from logitgui.report.sections.section import Chapter, Medium, Section, SectionContext, SectionFlag
lazy from logitgui.analysis.performance import Assessment
lazy from logitgui.analysis.validation import PredictionSource
lazy from logitgui.data.reading import read_prediction_file
lazy from logitgui.report.performance import (
    build_performance_table,
    describe_calibration_limits,
    format_performance_headline,
)
lazy from logitgui.report.risk_model import summarize_validation
lazy from logitgui.report.validation import (
    build_instability_chart,
    build_optimism_table,
    build_population_table,
)


def apply_flags(request: ResultRequest, flags: Namespace, analysis: Analysis) -> ResultRequest:
    if flags.bootstrap is not None and not MIN_RESAMPLE_COUNT <= flags.bootstrap <= MAX_RESAMPLE_COUNT:
        raise InputError(
            f"--bootstrap must be from {MIN_RESAMPLE_COUNT} to {MAX_RESAMPLE_COUNT}, not {flags.bootstrap}."
        )
    external_data = None if flags.validate is None else read_prediction_file(flags.validate, analysis.dataset)
    condition = None
    if flags.validate_where is not None:
        condition = parse_condition(analysis.table, flags.validate_where)
    return replace(request, validation=ValidationPlan(external_data, condition, flags.bootstrap))


def export_flags(request: ResultRequest, analysis: Analysis) -> Iterator[tuple[str, ...]]:
    plan = request.validation
    if plan.resample_count:
        yield "--bootstrap", str(plan.resample_count)
    if plan.external_data:
        yield "--validate", plan.external_data.path or plan.external_data.name
    if condition := plan.test_condition:
        yield "--validate-where", condition.column, *format_comparison(condition)


def compute_result(context: SectionContext) -> list[Assessment]:
    """Return one assessment for each method of the request's plan."""
    plan = context.request.validation
    plans = (
        ValidationPlan(resample_count=plan.resample_count),
        ValidationPlan(external_data=plan.external_data),
        ValidationPlan(test_condition=plan.test_condition),
    )
    return [context.get_assessment(None, item) for item in plans if item != EMPTY_PLAN]


def build_blocks(assessments: list[Assessment], context: SectionContext) -> Iterator[Block]:
    threshold, is_terminal = context.request.threshold, context.medium is Medium.TERMINAL
    for assessment in assessments:
        main = assessment.main
        is_shown_above = (
            not is_terminal and main.predictions.source is context.assessment.main.predictions.source
        )
        if not is_shown_above:
            yield Paragraph(format_performance_headline(main))
            if main.outcome.has_event:
                yield Paragraph(
                    f"{summarize_validation(assessment)} {describe_calibration_limits(main)}".strip()
                )
        if main.bootstrap:
            yield build_optimism_table(assessment, main.bootstrap)
            if not is_terminal:
                yield PlotRow([build_instability_chart(main, main.bootstrap, threshold)])
        if main.external:
            if not is_shown_above:
                yield build_performance_table(assessment, threshold)
            yield build_population_table(main.external)


def build_json(assessments: list[Assessment], context: SectionContext) -> Json:
    content: Json = {}
    for main in (assessment.main for assessment in assessments):
        if result := main.bootstrap:
            content["bootstrap"] = {
                "resamples": result.resample_count,
                "failed": result.failure_count,
                "class": main.outcome.classes[main.selected_class],
                **result.corrected._asdict(),
                "apparent": result.apparent._asdict(),
                "optimism": result.optimism._asdict(),
            }
        if main.external:
            key = "external" if main.predictions.source is PredictionSource.EXTERNAL else "matching_rows"
            content[key] = build_validation_json(main, context.request.threshold) | {
                "psi": {shift.name: shift.stability_index for shift in main.external.shifts}
            }
    return content


SECTION = Section(
    name="validation",
    compute_result=compute_result,
    build_blocks=build_blocks,
    build_json=build_json,
    collect_notices=lambda assessments: [notice for item in assessments for notice in item.notices],
    chapter=Chapter.PERFORMANCE,
    flags=(
        SectionFlag("--bootstrap", "correct the performance for optimism, with N resamples", "N", int),
        SectionFlag("--validate", "judge the fitted model on the outcomes in this file", "FILE", Path),
        SectionFlag(
            "--validate-where",
            "judge on the rows where COL OP VALUE holds, with a fit to the rest",
            "WORD",
            is_list=True,
        ),
    ),
    apply_flags=apply_flags,
    export_flags=export_flags,
    required_capabilities=(Capability.PROBABILITIES,),
    is_relevant=lambda context: context.request.validation != EMPTY_PLAN,
)
