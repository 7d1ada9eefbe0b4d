"""Discrimination, calibration and classification, on training, test or cross-validated rows."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.option_types import format_positional
from logitgui.analysis.request import ResultRequest
from logitgui.core.messages import InputError
from logitgui.report.document.blocks import Block, Paragraph, PlotRow
from logitgui.report.renderers.json import Json
from logitgui.report.sections.section import (
    Chapter,
    Medium,
    Section,
    SectionContext,
    SectionFlag,
)
from logitgui.stats.metrics.thresholds import DEFAULT_THRESHOLD, Payoffs
from logitgui.stats.splits import MAX_FOLD_COUNT
lazy from logitgui.analysis.performance import Assessment, Performance
lazy from logitgui.report import performance_charts as charts
lazy from logitgui.report import risk_model
lazy from logitgui.report.payoffs import build_winnings_chart, describe_winnings
lazy from logitgui.report.performance import (
    build_classification_report,
    build_confusion_table,
    build_performance_table,
    describe_calibration,
    describe_calibration_limits,
    format_performance_headline,
)


def apply_flags(request: ResultRequest, flags: Namespace, analysis: Analysis) -> ResultRequest:
    if flags.threshold is not None:
        if not 0 <= flags.threshold <= 1:
            raise InputError(f"--threshold must lie between 0 and 1, not {flags.threshold:g}.")
        if not analysis.outcome.has_event:
            raise InputError(
                "--threshold needs two classes: with more, the most probable is predicted. Name an --event."
            )
        request = replace(request, threshold=flags.threshold)
    if flags.folds is not None:
        if not 2 <= flags.folds <= MAX_FOLD_COUNT:
            raise InputError(f"--folds must be from 2 to {MAX_FOLD_COUNT}, not {flags.folds}.")
        if analysis.held_out:
            raise InputError("Give only one of --folds and --test-size.")
        request = replace(request, fold_count=flags.folds)
    return request


def export_flags(request: ResultRequest, analysis: Analysis) -> Iterator[tuple[str, ...]]:
    if request.fold_count and not analysis.held_out:
        yield "--folds", str(request.fold_count)
    if request.threshold != DEFAULT_THRESHOLD and analysis.outcome.has_event:
        yield "--threshold", format_positional(request.threshold)


def build_blocks(assessment: Assessment, context: SectionContext) -> Iterator[Block]:
    main, threshold, payoffs = assessment.main, context.request.threshold, context.request.payoffs
    if context.medium is Medium.TERMINAL:
        yield build_performance_table(assessment, threshold, brief=True)
        yield build_confusion_table(main, threshold)
        return
    yield Paragraph(format_performance_headline(main))
    yield PlotRow(
        [charts.build_roc_chart(assessment, threshold), charts.build_calibration_chart(assessment, threshold)]
    )
    yield Paragraph(f"{describe_calibration(main)} {describe_calibration_limits(main)}".strip())
    if main.outcome.has_event:
        calibration_curve = risk_model.build_smooth_calibration_chart(assessment, threshold)
        yield PlotRow([calibration_curve, risk_model.build_decision_chart(assessment, threshold)])
        yield Paragraph(risk_model.summarize_validation(assessment))
        yield Paragraph(risk_model.describe_net_benefit(main, threshold))
    yield build_performance_table(assessment, threshold)
    yield build_confusion_table(main, threshold)
    yield build_classification_report(main, threshold)
    if main.outcome.has_event:
        yield risk_model.build_gains_table(main)
    precision_recall = charts.build_precision_recall_chart(assessment, threshold)
    yield PlotRow([precision_recall, charts.build_distribution_chart(assessment, threshold)])
    if main.outcome.has_event and payoffs != Payoffs():
        yield PlotRow([build_winnings_chart(assessment, threshold, payoffs)])
        yield Paragraph(describe_winnings(assessment, threshold, payoffs))


def _build_metrics_json(performance: Performance, threshold: float) -> Json:
    auc, confusion = performance.overall_auc, performance.compute_confusion(threshold)
    specificity, sensitivity, *_ = confusion.recall.tolist()
    threshold_metrics = {"threshold": threshold, "sensitivity": sensitivity, "specificity": specificity}
    return {
        "measured_on": performance.predictions.source,
        "auc": auc.value,
        "auc_low": auc.low,
        "auc_high": auc.high,
        "brier": performance.brier,
        "log_loss": performance.log_loss,
        "accuracy": confusion.accuracy,
        "baseline_accuracy": confusion.baseline,
        **(threshold_metrics if performance.outcome.has_event else {}),
        "confusion": confusion.counts.tolist(),
    }


def build_validation_json(performance: Performance, threshold: float) -> Json:
    """Serialize the metrics of rows that were not fitted."""
    content = {"rows": performance.predictions.case_count, **_build_metrics_json(performance, threshold)}
    if not performance.outcome.has_event:
        return content
    return content | {
        "calibration_slope": performance.calibration_slope,
        "calibration_in_the_large": performance.calibration_in_the_large,
        "observed_expected_ratio": performance.observed_expected_ratio,
        "gini": 2 * performance.auc.value - 1,
        "ks": performance.ks_statistic,
        "net_benefit": performance.compute_net_benefit(threshold),
    }


def build_json(assessment: Assessment, context: SectionContext) -> Json:
    """Serialize the metrics. Those of the training rows are at the top level, like the fit statistics."""
    main, training, threshold = assessment.main, assessment.training, context.request.threshold
    content = _build_metrics_json(training or main, threshold) | {"test": None}
    if training:
        fold_count = main.predictions.fold_count
        content["cross_validation" if fold_count else "test"] = {
            **({"folds": fold_count} if fold_count else {}),
            **build_validation_json(main, threshold),
        }
    return content


SECTION = Section(
    name="performance",
    compute_result=lambda context: context.assessment,
    build_blocks=build_blocks,
    build_json=build_json,
    collect_notices=lambda assessment: assessment.notices,
    chapter=Chapter.PERFORMANCE,
    is_printed_by_default=True,
    flags=(
        SectionFlag("--folds", "also evaluate by stratified cross-validation", "N", int),
        SectionFlag("--threshold", "predict the event from this probability up (default: 0.5)", "T", float),
    ),
    apply_flags=apply_flags,
    required_capabilities=(Capability.PROBABILITIES,),
    export_flags=export_flags,
)
