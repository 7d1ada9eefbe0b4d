"""The model as a whole: its name, headline metrics, tests, fit statistics and row counts."""

import math

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.contrast_notices import build_nesting_notices
from logitgui.analysis.estimability import find_nestings
from logitgui.analysis.fit_notices import build_held_out_notices
from logitgui.analysis.summary import (
    compute_estimates,
    compute_fit_statistics,
    compute_gvif,
    compute_model_test,
    compute_term_tests,
)
from logitgui.core.formatting import format_count, format_fixed, format_number, format_p_value, format_percent
from logitgui.core.messages import Notice
from logitgui.report.content import Cell, ColumnHeading, Metric, TextTable, build_number_cell
from logitgui.report.study_design import build_design_metrics
from logitgui.stats.inference.intervals import ChiSquareTest
from logitgui.stats.options import FitMethod

METHOD_NAMES = {
    FitMethod.AUTO: "Automatic",
    FitMethod.ML: "Maximum likelihood",
    FitMethod.FIRTH: "Firth",
    FitMethod.RIDGE: "Ridge",
    FitMethod.LASSO: "Lasso",
    FitMethod.ELASTIC_NET: "Elastic net",
}

P_HEADING = ColumnHeading(
    "p", "How often data with no such effect would give a result at least this far from zero."
)

# The label and tooltip of each field of `FitStatistics`.
FIT_STATISTIC_LABELS = {
    "log_likelihood": (
        "Log-likelihood",
        "The log of the probability that the model gives to the observed outcomes.",
    ),
    "deviance": ("Deviance", "Minus twice the log-likelihood. Lower is a closer fit."),
    "null_deviance": ("Null deviance", "The deviance of a model with no predictors."),
    "aic": ("AIC", "Deviance plus 2 for each coefficient. On the same rows, lower is better."),
    "bic": ("BIC", "Like AIC, with a charge for each coefficient that grows with the rows."),
    "mcfadden": ("McFadden R²", "The share of the null deviance that the predictors remove."),
    "cox_snell": ("Cox-Snell R²", "The gain in likelihood for each row. It cannot reach 1."),
    "nagelkerke": ("Nagelkerke R²", "Cox-Snell R², stretched so that a perfect fit scores 1."),
    "tjur": ("Tjur R²", "The mean probability given to events, less that given to the other rows."),
}


def collect_notices(analysis: Analysis) -> tuple[Notice, ...]:
    return (
        build_nesting_notices(analysis)
        + analysis.notices
        + build_held_out_notices(analysis.spec, analysis.held_out)
        + compute_estimates(analysis).notices
    )


def format_model_name(analysis: Analysis) -> str:
    """Return a name such as "Logit model of low = 1, by maximum likelihood"."""
    model, outcome = analysis.fit, analysis.outcome
    method = "Firth's method" if model.method is FitMethod.FIRTH else METHOD_NAMES[model.method].lower()
    selection_text = ", chosen by cross-validation" if analysis.spec.c is None else ""
    strength = f" with C = {format_number(model.penalty.c)}{selection_text}" if model.penalty else ""
    return f"{analysis.family.format_model_name(outcome, model.link)}, by {method}{strength}"


def build_model_metrics(analysis: Analysis) -> list[Metric]:
    cases, outcome, statistics = analysis.cases, analysis.outcome, compute_fit_statistics(analysis)
    metrics = [Metric("Rows used", format_count(cases.row_count), "The rows that the model was fitted to.")]
    metrics += build_design_metrics(analysis)
    is_survey = analysis.spec.sampling_weights is not None
    if cases.weights is not None and not is_survey:
        metrics.append(
            Metric("Cases", format_count(cases.case_count), "The cases that those rows stand for.")
        )
    if analysis.has_capability(Capability.EVENT):
        events = cases.compute_class_sizes(2)[1]
        label, text = "Events", f"{format_count(events)} ({format_percent(events / cases.case_count, 0)})"
        if is_survey:
            label, text = "Events, weighted", format_percent(events / cases.case_count, 0)
    else:
        label, text = "Classes", format_count(len(outcome.classes))
    metrics.append(Metric(label, text, analysis.family.describe_classes(outcome)))
    metrics.append(
        Metric(
            FIT_STATISTIC_LABELS["nagelkerke"][0],
            format_fixed(statistics.nagelkerke, 3),
            FIT_STATISTIC_LABELS["nagelkerke"][1],
        )
    )
    if analysis.fit.penalty:
        return [
            *metrics,
            Metric(
                "Penalty C",
                format_number(analysis.fit.penalty.c),
                "A smaller C shrinks the coefficients more.",
            ),
        ]
    if math.isnan(statistics.aic):
        return metrics
    return [*metrics, Metric("AIC", format_fixed(statistics.aic, 1), FIT_STATISTIC_LABELS["aic"][1])]


def format_test_name(analysis: Analysis) -> str:
    """Return the kind of test that terms get, capitalised."""
    return "Wald" if analysis.fit.adjustment else "Likelihood-ratio"


def build_statistic_heading(analysis: Analysis) -> ColumnHeading:
    """Return the heading for `get_test_statistic`."""
    if math.isfinite(df := analysis.fit.residual_df):
        return ColumnHeading(
            "F", f"Wald's statistic over its df, on {df:,.4g} denominator degrees of freedom."
        )
    if analysis.fit.adjustment:
        return ColumnHeading("Chi-square", "Wald's statistic: how far the coefficients are from zero.")
    return ColumnHeading("Chi-square", "How much the deviance rises without the term.")


def get_test_statistic(analysis: Analysis, test: ChiSquareTest) -> float:
    """Return the F of `test` if the fit has residual degrees of freedom, and otherwise its chi-square."""
    return test.chi_square / max(test.df, 1) if math.isfinite(analysis.fit.residual_df) else test.chi_square


def build_tests_table(analysis: Analysis) -> TextTable:
    headings = [
        ColumnHeading("Term", numeric=False),
        build_statistic_heading(analysis),
        ColumnHeading("df", "Degrees of freedom: the coefficients that are tested."),
        P_HEADING,
        ColumnHeading("GVIF", "How much overlap with the other terms inflates the variance. 1 is none."),
    ]
    overall_test = compute_model_test(analysis)
    if overall_test is None:
        return TextTable(
            "Likelihood-ratio tests",
            headings,
            [],
            analysis.get_unsupported_reason(Capability.LIKELIHOOD_RATIO),
        )
    gvifs = compute_gvif(analysis)
    enclosing = {(nesting.outer,) for nesting in find_nestings(analysis)}  # They have no separate effect.
    tests = [
        ("Whole model", overall_test, math.nan),
        *(
            (term.name, test, gvifs[term])
            for term, test in compute_term_tests(analysis).items()
            if term.variables not in enclosing
        ),
    ]
    rows: list[list[Cell]] = [
        [
            name,
            build_number_cell(get_test_statistic(analysis, test), format_fixed),
            build_number_cell(test.df, format_count),
            build_number_cell(test.p_value, format_p_value),
            "" if math.isnan(gvif) else build_number_cell(gvif),
        ]
        for name, test, gvif in tests
    ]
    method_note = " Firth's penalised likelihood is used." if analysis.fit.method is FitMethod.FIRTH else ""
    if analysis.fit.adjustment:
        method_note = f" {analysis.get_unsupported_reason(Capability.LIKELIHOOD_RATIO)}"
    if analysis.is_pooled:
        method_note += " Each F has its own Barnard-Rubin denominator degrees of freedom."
    elif math.isfinite(residual_df := analysis.fit.residual_df):
        method_note += f" F has {format_count(round(residual_df))} denominator degrees of freedom."
    note = f"Type II: each term is tested after all the terms that do not contain it.{method_note}"
    return TextTable(f"{format_test_name(analysis)} tests", headings, rows, note, frozenset({0}))


def build_fit_statistics_table(analysis: Analysis) -> TextTable:
    statistics = compute_fit_statistics(analysis)
    defined = [
        (*labels, statistic)
        for field, labels in FIT_STATISTIC_LABELS.items()
        if not math.isnan(statistic := getattr(statistics, field))
    ]
    rows = [
        (name, build_number_cell(statistic, lambda x: format_fixed(x, 3 if abs(x) < 1 else 2)))
        for name, _, statistic in defined
    ]
    tooltips = {index: tooltip for index, (_, tooltip, _) in enumerate(defined)}
    grouped = "As for one row per trial. For grouped rows, R reports another deviance and AIC."
    notes = [grouped] if analysis.spec.trials else []
    if analysis.is_pooled:
        notes.append("The log-likelihood is the mean over the imputations.")
    if analysis.fit.adjustment:
        notes.append(
            f"These only describe the fit. {analysis.get_unsupported_reason(Capability.LIKELIHOOD_RATIO)}"
        )
    headings = [ColumnHeading("Measure", numeric=False), ColumnHeading("Value")]
    return TextTable("Measures of fit", headings, rows, " ".join(notes), row_tooltips=tooltips)


def build_row_counts_table(analysis: Analysis) -> TextTable:
    exclusions, used = analysis.exclusions, analysis.cases.row_count
    usable = (
        exclusions.total_count
        - exclusions.filtered_count
        - exclusions.incomplete_count
        - exclusions.zero_weight_count
    )
    reasons = {
        "Filtered out": exclusions.filtered_count,
        "With a missing value": exclusions.incomplete_count,
        **{
            f"   in {analysis.table.get_display_name(name)}": rows
            for name, rows in exclusions.missing_by_column
        },
        "With no weight or trials": exclusions.zero_weight_count,
        "Held out for testing": usable - used,
    }
    counts = [
        ("In the data", exclusions.total_count),
        *((reason, rows) for reason, rows in reasons.items() if rows),
        ("Used", used),
    ]
    rows = [(reason, build_number_cell(rows, format_count)) for reason, rows in counts]
    return TextTable(
        "Rows",
        [ColumnHeading("Rows", numeric=False), ColumnHeading("Count")],
        rows,
        bold_rows=frozenset({len(rows) - 1}),
    )
