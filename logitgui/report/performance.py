"""A model's performance as text and tables. Each states which rows it was measured on."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from logitgui.analysis.performance import Assessment, Performance
from logitgui.analysis.validation import PredictionSource
from logitgui.core.arrays import Floats
from logitgui.core.formatting import (
    UNDEFINED,
    format_count,
    format_exact,
    format_fixed,
    format_input_percent,
    format_number,
    format_p_phrase,
    format_p_value,
    format_percent,
    quote_name,
)
from logitgui.core.messages import InputError
from logitgui.report.content import Cell, ColumnHeading, Metric, TextTable, build_number_cell
from logitgui.stats.metrics.confusion import ConfusionMatrix

SOURCE_NAMES = {
    PredictionSource.CROSS_VALIDATION: "Cross-validated",
    PredictionSource.TEST: "Test rows",
    PredictionSource.TRAINING: "Training rows",
    PredictionSource.BOOTSTRAP: "Out-of-bag",
    PredictionSource.EXTERNAL: "Another file",
    PredictionSource.CONDITION: "Matching rows",
}
SOURCE_TOOLTIPS = {
    PredictionSource.CROSS_VALIDATION: "Each case is predicted by a model that was fitted without it.",
    PredictionSource.TEST: "Rows that were held out of the fit.",
    PredictionSource.TRAINING: "The rows that the model was fitted to, which flatter it.",
    PredictionSource.BOOTSTRAP: "Each case's mean prediction from the resamples that did not draw it.",
    PredictionSource.EXTERNAL: "The rows of another file, which took no part in the fit.",
    PredictionSource.CONDITION: "The rows that match the condition, predicted by a fit to the other rows.",
}
_MAX_CLASS_NAME_LENGTH = 10  # Longer names would push the counts out of a narrow confusion matrix.


def format_three_decimals(statistic: float) -> str:
    return format_fixed(statistic, 3)


class MetricDefinition(NamedTuple):
    name: str
    tooltip: str
    compute: Callable[[Performance, ConfusionMatrix], float]
    formatter: Callable[[float], str] = format_three_decimals


_AUC = MetricDefinition(
    "AUC",
    "The chance that a case of the class gets a higher probability than another case. 0.5 is guessing.",
    lambda performance, _: performance.overall_auc.value,
)
_MEAN_AUC = _AUC._replace(name="Mean AUC", tooltip=f"The mean over the classes. {_AUC.tooltip}")
_AUC_LIMITS = (
    MetricDefinition(
        "AUC, CI low", "The lower confidence limit.", lambda performance, _: performance.auc.low
    ),
    MetricDefinition(
        "AUC, CI high", "The upper confidence limit.", lambda performance, _: performance.auc.high
    ),
)
_BRIER = MetricDefinition(
    "Brier score",
    "The mean squared error of the probabilities. 0 is perfect.",
    lambda performance, _: performance.brier,
    format_number,
)
_LOG_LOSS = MetricDefinition(
    "Log-loss",
    "The mean of minus the log of the probability given to what happened. 0 is perfect.",
    lambda performance, _: performance.log_loss,
    format_number,
)
_ACCURACIES = (
    MetricDefinition(
        "Accuracy",
        "The share of cases put in the right class.",
        lambda _, matrix: matrix.accuracy,
        format_percent,
    ),
    MetricDefinition(
        "Baseline",
        "The accuracy of always naming the commonest class.",
        lambda _, matrix: matrix.baseline,
        format_percent,
    ),
)
_EVENT_RATES = (
    MetricDefinition(
        "Sensitivity",
        "The share of events that are found.",
        lambda _, matrix: matrix.recall[1],
        format_percent,
    ),
    MetricDefinition(
        "Specificity",
        "The share of other cases that are cleared.",
        lambda _, matrix: matrix.recall[0],
        format_percent,
    ),
    MetricDefinition(
        "Precision",
        "The share of predicted events that are right.",
        lambda _, matrix: matrix.precision[1],
        format_percent,
    ),
)
_PER_CLASS_METRICS = (
    MetricDefinition(
        "Average precision",
        "The area under the precision-recall curve. Guessing scores the share of events.",
        lambda performance, _: performance.average_precision,
    ),
    MetricDefinition(
        "Gini", "Twice the AUC, less 1. 0 is guessing.", lambda performance, _: 2 * performance.auc.value - 1
    ),
    MetricDefinition(
        "KS",
        "The largest gap between the two classes' distributions of probability.",
        lambda performance, _: performance.ks_statistic,
    ),
    MetricDefinition(
        "Calibration slope",
        "1 is ideal. Below 1 the probabilities are too extreme, and above 1 too timid.",
        lambda performance, _: performance.calibration_slope,
    ),
    MetricDefinition(
        "Calibration-in-the-large",
        "0 is ideal. Above 0 the probabilities are too low on average, and below 0 too high.",
        lambda performance, _: performance.calibration_in_the_large,
    ),
    MetricDefinition(
        "O/E",
        "Observed events divided by the events that the model expects. 1 is ideal.",
        lambda performance, _: performance.observed_expected_ratio,
    ),
    MetricDefinition(
        "Hosmer-Lemeshow χ²",
        "How far observed and expected events differ in up to ten groups of probability.",
        lambda performance, _: test.chi_square if (test := performance.hosmer_lemeshow) else math.nan,
        lambda value: format_fixed(value, 4 if value < 1 else 2),
    ),
    MetricDefinition(
        "Hosmer-Lemeshow df",
        "Degrees of freedom: the groups less 2, or all the groups on test rows.",
        lambda performance, _: test.df if (test := performance.hosmer_lemeshow) else math.nan,
        lambda value: format_fixed(value, 0),
    ),
    MetricDefinition(
        "Hosmer-Lemeshow p",
        "A small p says that the probabilities are off. A large one does not prove them right.",
        lambda performance, _: test.p_value if (test := performance.hosmer_lemeshow) else math.nan,
        format_p_value,
    ),
)
_CASES = MetricDefinition(
    "Cases", "The cases that these figures come from.", lambda _, matrix: matrix.total, format_count
)


def format_source_title(title: str, performance: Performance) -> str:
    return f"{title} ({SOURCE_NAMES[performance.predictions.source].lower()})"


def describe_decision_rule(performance: Performance, threshold: float) -> str:
    if not performance.outcome.has_event:
        return "Each case is put in its likeliest class."
    return (
        f"The model predicts {performance.phrase} from a probability of {format_input_percent(threshold)} up."
    )


def format_performance_headline(performance: Performance) -> str:
    predictions, auc = performance.predictions, performance.headline_auc
    cases = format_count(predictions.case_count, "row" if predictions.weights is None else "case")
    resample_count = performance.bootstrap.resample_count if performance.bootstrap else 0
    description = performance.external.description if performance.external else ""
    source_text = {
        PredictionSource.BOOTSTRAP: f"Corrected by {resample_count:,} bootstrap resamples",
        PredictionSource.EXTERNAL: f"On the {cases} {description}",
        PredictionSource.CONDITION: f"On the {cases} {description}, with a fit to the rest",
        PredictionSource.CROSS_VALIDATION: f"In {predictions.fold_count}-fold cross-validation",
        PredictionSource.TEST: f"On the {cases} held out for testing",
        PredictionSource.TRAINING: f"On the {cases} it was fitted to",
    }[predictions.source]
    if math.isnan(auc):
        quantifier = "every case" if performance.ranking.event_total else "no case"
        return f"{source_text}, the AUC is undefined: {quantifier} has {performance.phrase}."
    auc_text = "" if performance.outcome.has_event else f" (AUC {format_three_decimals(auc)})"
    condition = performance.outcome.family.describe_probabilities(performance.outcome)
    return (
        f"{source_text}, the model ranks a case with {performance.phrase} above a case without it "
        f"in {format_percent(auc, 0)} of such pairs{auc_text}. {condition}"
    ).rstrip()


def build_performance_metrics(performance: Performance, threshold: float) -> list[Metric]:
    confusion, source = performance.compute_confusion(threshold), SOURCE_NAMES[performance.predictions.source]
    has_event, auc = performance.outcome.has_event, performance.auc
    context = f"{source}; the event is {performance.phrase}." if has_event else f"{source}."

    def build_metric(definition: MetricDefinition) -> Metric:
        text = definition.formatter(definition.compute(performance, confusion))
        return Metric(definition.name, text, f"{definition.tooltip} {context}")

    if not has_event:
        class_auc = Metric(
            f"AUC, {performance.phrase}", format_three_decimals(auc.value), f"{_AUC.tooltip} {context}"
        )
        return [class_auc, *map(build_metric, (_MEAN_AUC, *_ACCURACIES, _BRIER, _LOG_LOSS))]
    low, high = map(format_three_decimals, (auc.low, auc.high))
    limits = UNDEFINED if math.isnan(auc.low) else f"{low}–{high}"
    method = (
        "It is the mean over the folds."
        if performance.predictions.fold_count
        else "The interval is DeLong's."
    )
    if performance.predictions.groups is not None:
        method += " Its variance allows for the study design."
    auc_metric = build_metric(_AUC._replace(tooltip=f"{_AUC.tooltip} {method}"))
    with_interval = replace(auc_metric, annotation=f"{format_exact(100 * performance.level)}% CI {limits}")
    if result := performance.bootstrap:
        with_interval = Metric(
            _AUC.name,
            format_three_decimals(result.corrected.auc),
            f"{_AUC.tooltip} It is corrected for optimism by the bootstrap.",
            f"corrected from {format_three_decimals(result.apparent.auc)}",
        )
    return [with_interval, *map(build_metric, (*_ACCURACIES, *_EVENT_RATES))]


def build_performance_table(assessment: Assessment, threshold: float, *, brief: bool = False) -> TextTable:
    """Tabulate a column per row set and comparison model. `brief` omits metrics that need further fits."""
    main = assessment.main
    has_event = main.outcome.has_event
    definitions = [_AUC, *_AUC_LIMITS] if has_event else [_MEAN_AUC]
    definitions += [_BRIER, _LOG_LOSS, *_ACCURACIES, *(_EVENT_RATES if has_event else ())]
    definitions += [*(() if brief else _PER_CLASS_METRICS), _CASES]
    sources = [item.predictions.source for item in assessment.current_performances]
    headings = [
        ColumnHeading("Measure", numeric=False),
        *(ColumnHeading(SOURCE_NAMES[item], SOURCE_TOOLTIPS[item]) for item in sources),
        *(
            ColumnHeading(name, format_source_title("A pinned model", performance))
            for name, performance in assessment.comparisons
        ),
    ]
    columns = [*assessment.current_performances, *(performance for _, performance in assessment.comparisons)]
    evaluations = [(performance, performance.compute_confusion(threshold)) for performance in columns]
    rows: list[list[Cell]] = [
        [item.name, *(build_number_cell(item.compute(*pair), item.formatter) for pair in evaluations)]
        for item in definitions
    ]
    note = describe_decision_rule(main, threshold)
    if brief:  # Otherwise the headline says it.
        note = f"{note} {main.outcome.family.describe_probabilities(main.outcome)}".rstrip()
    if not has_event and not brief:
        note += f" Average precision and calibration are of {main.phrase} against the rest."
    if main.predictions.fold_count and not brief:
        note += (
            " The cross-validated AUC is the mean over the folds. Hosmer-Lemeshow does not apply to folds."
        )
    if main.predictions.groups is not None and not brief:
        note += " The AUC's interval allows for the study design; Hosmer-Lemeshow cannot, and is left out."
    if assessment.comparisons:
        note += f" Pinned models: {SOURCE_NAMES[sources[0]].lower()}.{_describe_auc_differences(assessment)}"
    tooltips = {index: item.tooltip for index, item in enumerate(definitions)}
    return TextTable(
        f"Performance for {main.outcome.event_phrase}", headings, rows, note, row_tooltips=tooltips
    )


def build_confusion_table(performance: Performance, threshold: float) -> TextTable:
    outcome = performance.outcome
    names = outcome.class_labels
    note = format_source_title("The columns are the predicted class", performance) + "."
    if outcome.has_event and max(map(len, names)) > _MAX_CLASS_NAME_LENGTH:
        names, note = ("other", "event"), f"{note} The event is {performance.phrase}."
    headings = [
        ColumnHeading("Actual", f"The true class of {outcome.display_name}.", numeric=False),
        *(
            ColumnHeading(name, f"The cases for which the model predicts {phrase}.", group_label="Predicted")
            for name, phrase in zip(names, outcome.phrases, strict=True)
        ),
    ]
    rows: list[list[Cell]] = [
        [name, *(build_number_cell(cases, format_count) for cases in counts)]
        for name, counts in zip(names, performance.compute_confusion(threshold).counts, strict=True)
    ]
    return TextTable("Confusion matrix", headings, rows, note)


def build_classification_report(performance: Performance, threshold: float) -> TextTable:
    confusion = performance.compute_confusion(threshold)
    by_class = np.column_stack([confusion.precision, confusion.recall, confusion.f1, confusion.specificity])
    support = confusion.support
    present = support > 0

    def build_row(name: str, class_rates: Floats, cases: float) -> list[Cell]:
        rate_cells = (build_number_cell(rate, format_percent) for rate in class_rates)
        return [name, *rate_cells, build_number_cell(cases, format_count)]

    rows = [
        *map(build_row, performance.outcome.class_labels, by_class, support, strict=True),
        build_row("Mean", by_class.mean(axis=0), confusion.total),
        build_row("Weighted mean", np.average(by_class[present], 0, support[present]), confusion.total),
    ]
    headings = [
        ColumnHeading("Class", numeric=False),
        ColumnHeading("Precision", "Of the cases put in this class, the share that belong."),
        ColumnHeading("Recall", "Of the cases in this class, the share that are found."),
        ColumnHeading("F1", "The harmonic mean of precision and recall."),
        ColumnHeading("Specificity", "Of the other cases, the share kept out of this class."),
        ColumnHeading("Support", "The cases in this class."),
    ]
    note = (
        f"Accuracy {format_percent(confusion.accuracy)}, against {format_percent(confusion.baseline)} "
        "for always naming the commonest class."
    )
    return TextTable(format_source_title("Classification report", performance), headings, rows, note)


def describe_calibration_limits(performance: Performance) -> str:
    """Return the calibration metrics' intervals, or "" for dependent cases and under the bootstrap."""
    if performance.bootstrap or not (limits := performance.calibration_limits):
        return ""
    slope, in_the_large, ratio = (
        UNDEFINED if math.isnan(low) else f"{format_fixed(low)} to {format_fixed(high)}"
        for low, high in limits
    )
    level = format_exact(100 * performance.level)
    return f"{level}% CIs: slope {slope}, calibration-in-the-large {in_the_large}, O/E {ratio}."


def _describe_auc_differences(assessment: Assessment) -> str:
    return "".join(
        f" AUC against {quote_name(name)}: {format_fixed(test.value, 3, plus=True)}, "
        f"{format_p_phrase(test.p_value)} (DeLong's paired test)."
        for (name, _), test in zip(assessment.comparisons, assessment.auc_differences, strict=True)
        if test
    )


def describe_calibration(performance: Performance) -> str:
    if performance.bootstrap:
        corrected = performance.bootstrap.corrected
        return (
            f"Corrected calibration slope {format_fixed(corrected.calibration_slope)} (ideally 1), "
            f"calibration-in-the-large {format_fixed(corrected.calibration_in_the_large)} (ideally 0). "
            "The plots and the threshold use each case's predictions from the resamples without it."
        )
    text = (
        f"Calibration slope {format_fixed(performance.calibration_slope)} (ideally 1), "
        f"calibration-in-the-large {format_fixed(performance.calibration_in_the_large)} (ideally 0), "
        f"observed/expected events {format_fixed(performance.observed_expected_ratio)} (ideally 1)."
    )
    if not (test := performance.hosmer_lemeshow):
        return text
    return (
        f"{text} {format_source_title('Hosmer-Lemeshow', performance)} χ² {format_fixed(test.chi_square)} "
        f"on {test.df} df, {format_p_phrase(test.p_value)}."
    )


def describe_tuning(assessment: Assessment, select_threshold: Callable[[Performance], float]) -> str:
    """Say which rows `select_threshold` is applied to. With folds, add its rates on cases it did not see."""
    main = assessment.main
    if assessment.tuning is not main:
        return "Chosen on the training rows."
    text = "Chosen on the rows shown, which flatters it."
    if not main.predictions.fold_count:
        return text
    try:
        specificity, sensitivity = map(format_percent, main.cross_validate_threshold(select_threshold).recall)
    except InputError:  # The rule has no solution without one of the folds.
        return text
    return f"Chosen on these rows. On unseen folds: sensitivity {sensitivity}, specificity {specificity}."
