"""The report for the linearity check."""

from collections.abc import Sequence
from dataclasses import replace

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.checks.linearity import (
    NonlinearityResult,
    check_linearity,
    compute_partial_residual_curve,
)
from logitgui.analysis.checks.status import CheckStatus
from logitgui.analysis.spec import MAX_DEGREE
from logitgui.core.formatting import format_count, format_fixed, format_list, format_p_phrase, format_p_value
from logitgui.core.messages import SuggestedFix
from logitgui.data.coding import CodingKind
from logitgui.data.terms.spline import suggest_spline_coding
from logitgui.report.chart import Axis, Chart, ColorRole, ErrorBars, Line, Mark, Points
from logitgui.report.checks.check import CheckReport
from logitgui.report.content import ColumnHeading, TextTable, build_number_cell
from logitgui.report.effect_figures import build_predictor_axis
from logitgui.report.ratios import format_confidence_level, has_odds_ratios
from logitgui.stats.links import compute_critical_z

NAME = "Linearity"

_MENTION_P_VALUE = 0.05  # Readers treat a smaller p as significant, whatever the status.


def describe_check(analysis: Analysis) -> CheckReport:
    results = check_linearity(analysis)
    flagged = [result for result in results if result.status is not CheckStatus.GOOD]
    scale = "the log-odds" if has_odds_ratios(analysis) else f"the {analysis.fit.link} scale"
    form = "a straight line" if analysis.spec.degree == 1 else f"a curve of degree {analysis.spec.degree}"
    if not all(result.variable.is_linear for result in flagged or results):
        form = "the fitted shape"
    chart, table = build_partial_residual_chart(analysis, results[0]), _build_table(analysis, results)
    if not flagged and (p_value := results[0].lack_of_fit.test.p_value) < _MENTION_P_VALUE:
        adjusted_p_value = results[0].adjusted_p_value
        reason = (
            f"chance alone can give that among so many tests (adjusted {format_p_phrase(adjusted_p_value)})"
            if adjusted_p_value >= _MENTION_P_VALUE
            else "the bend is too slight to matter"
        )
        verdict = (
            f"On {scale}, {results[0].variable.label} bends somewhat from {form} "
            f"({format_p_phrase(p_value)}), but {reason}."
        )
        return CheckReport(NAME, CheckStatus.GOOD, verdict, chart, table, is_borderline=True)
    if not flagged:
        names = format_list([result.variable.label for result in results], 4)
        return CheckReport(
            NAME, CheckStatus.GOOD, f"On {scale}, no clear departure from {form} in {names}.", chart, table
        )
    verdict = (
        f"On {scale}, the data bend away from {form} in "
        f"{format_list([result.variable.label for result in flagged], 4)} "
        f"({format_p_phrase(flagged[0].lack_of_fit.test.p_value)}"
        f"{f' for {flagged[0].variable.label}' * (len(flagged) > 1)})."
    )
    advice = "Try a spline or a logarithm, and compare. A missing interaction can also look like a bend."
    return CheckReport(
        NAME, flagged[0].status, verdict, chart, table, advice, _suggest_fixes(analysis, flagged[0])
    )


def _suggest_fixes(analysis: Analysis, nonlinearity: NonlinearityResult) -> list[SuggestedFix]:
    spec, variable, fixes = analysis.spec, nonlinearity.variable, []
    if coding := suggest_spline_coding(variable):
        label = (
            f"Use a spline for {variable.display_name}"
            if variable.is_linear
            else f"Use {coding.knot_count} knots"
        )
        fixes.append(
            SuggestedFix(
                label, spec.with_coding(variable.name, kind=coding.kind, knot_count=coding.knot_count)
            )
        )
    if variable.summary.low > 0 and not variable.log_transformed and not variable.column.is_date:
        log_spec = spec.with_coding_kind(variable.name, CodingKind.LOGARITHM)
        fixes.append(SuggestedFix(f"Use log({variable.display_name})", log_spec))
    if (degree := spec.degree + 1) <= MAX_DEGREE and variable.is_linear:
        fixes.append(SuggestedFix(f"Use degree {degree}", replace(spec, degree=degree)))
    return fixes


def build_partial_residual_chart(analysis: Analysis, nonlinearity: NonlinearityResult) -> Chart:
    curve, outcome = compute_partial_residual_curve(analysis, nonlinearity), analysis.outcome
    margin = compute_critical_z(analysis.spec.level) * curve.std_error
    marks: list[Mark] = [
        Line(curve.grid, curve.modeled, label="Model"),
        ErrorBars(curve.means, curve.observed - margin, curve.observed + margin, ColorRole.MUTED),
        Points(
            curve.means,
            curve.observed,
            ColorRole.FOREGROUND,
            f"Data, with {format_confidence_level(analysis)} intervals",
        ),
    ]
    scale = "Log-odds of" if has_odds_ratios(analysis) else "z for"
    y = Axis(f"{scale} {analysis.family.describe_equation(outcome, nonlinearity.outcome_class)}")
    return Chart(
        f"Shape in {nonlinearity.variable.display_name}",
        build_predictor_axis(nonlinearity.variable),
        y,
        marks,
    )


def _build_table(analysis: Analysis, results: Sequence[NonlinearityResult]) -> TextTable:
    headings = [
        ColumnHeading("Predictor", numeric=False),
        ColumnHeading(
            "Bend", "The typical distance of the data from the model's shape, in log-odds, beyond chance."
        ),
        ColumnHeading("Chi-square", "The score test of letting the slope change at three points."),
        ColumnHeading("df", "Degrees of freedom: the changes of slope that are tested."),
        ColumnHeading("p", "How often data with the model's shape would bend at least this much."),
    ]
    headings.append(ColumnHeading("Adjusted p", "p times the number of tests. The verdict uses this."))
    rows = [
        (
            result.variable.label,
            build_number_cell(result.lack_of_fit.size, format_fixed),
            build_number_cell(result.lack_of_fit.test.chi_square, format_fixed),
            build_number_cell(result.lack_of_fit.test.df, format_count),
            build_number_cell(result.lack_of_fit.test.p_value, format_p_value),
            build_number_cell(result.adjusted_p_value, format_p_value),
        )
        for result in results
    ]
    notes = [
        "The verdict allows for the number of tests, and ignores a bend too slight to matter.",
        "Each row is for the class that bends most." * (len(analysis.fit.slope_classes) > 1),
        "From the model without the penalty." * bool(analysis.fit.penalty),
    ]
    marked = frozenset(index for index, result in enumerate(results) if result.status is not CheckStatus.GOOD)
    return TextTable("Bend in each predictor", headings, rows, " ".join(filter(None, notes)), marked)
