"""The model checks: each one's verdict, chart, table and JSON."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from itertools import batched

from logitgui.analysis.analysis import Analysis
from logitgui.report.document.blocks import Block, Paragraph, PlotRow
from logitgui.report.renderers.json import Json
from logitgui.report.sections.section import Chapter, Medium, Section, SectionContext, SectionFlag
lazy from logitgui.analysis.checks.collinearity import check_collinearity
lazy from logitgui.analysis.checks.events import check_events_per_term
lazy from logitgui.analysis.checks.influence import check_influence
lazy from logitgui.analysis.checks.linearity import check_linearity
lazy from logitgui.analysis.checks.proportional_odds import check_proportional_odds
lazy from logitgui.analysis.checks.residuals import check_residuals
lazy from logitgui.analysis.checks.status import CheckStatus
lazy from logitgui.report.checks import CHECKS, CheckReport, build_verdicts_table, influence, run_all_checks
lazy from logitgui.report.document.downsampling import downsample_chart


def build_blocks(checks: Sequence[CheckReport], context: SectionContext) -> Iterator[Block]:
    if context.medium is Medium.TERMINAL:
        for check in checks:
            yield Paragraph(f"{check.name}: {check.status_name}\n{check.verdict} {check.advice}".strip())
            yield from [check.table] if check.table else []
        return
    yield replace(build_verdicts_table(checks), title="Verdicts")
    charts = [downsample_chart(check.chart) for check in checks if check.chart]
    yield from (PlotRow([chart]) for chart in charts if chart.y.names)
    yield from map(PlotRow, batched((chart for chart in charts if not chart.y.names), 2, strict=False))
    for check in checks:
        # The influence table lists individual rows with their outcomes.
        if check.table and (context.request.include_rows or check.name != influence.NAME):
            yield check.table


def _build_collinearity_json(analysis: Analysis) -> Json:
    return {"predictors": [asdict(entry) for entry in check_collinearity(analysis).inflations]}


def _build_linearity_json(analysis: Analysis) -> Json:
    results = check_linearity(analysis)
    return {
        "predictors": [
            {
                "name": result.variable.name,
                "bend": result.lack_of_fit.size,
                **result.lack_of_fit.test._asdict(),
            }
            for result in results
        ]
    }


def _build_residuals_json(analysis: Analysis) -> Json:
    result = check_residuals(analysis)
    arrays = {
        name: getattr(result.bins, name).tolist() for name in ("cases", "predicted", "residual", "std_error")
    }
    return {
        "class": analysis.outcome.classes[result.outcome_class],
        **result.bins.lack_of_fit.test._asdict(),
        **arrays,
    }


def _build_influence_json(analysis: Analysis) -> Json:
    result = check_influence(analysis)
    rows = [
        {
            "row": int(result.rows[index]) + 1,
            "class": analysis.outcome.classes[result.y[index]],
            "leverage": result.leverage[index],
            "cooks_distance": result.cooks_distance[index],
            "influential": bool(result.is_flagged[index]),
        }
        for index in range(min(influence.MAX_LISTED_ROWS, len(result.rows)))
    ]
    return {"rows": rows}


def _build_events_json(analysis: Analysis) -> Json:
    result = check_events_per_term(analysis)
    return {"terms": result.term_count, "per_term": result.ratio}


def _build_proportional_odds_json(analysis: Analysis) -> Json:
    result = check_proportional_odds(analysis)
    terms = [
        {"term": term.name, "departure": size, **test._asdict()}
        for term, (test, size) in result.terms.items()
    ]
    return {"departure": result.overall.size, **result.overall.test._asdict(), "terms": terms}


# In the order of `CHECKS`.
_CHECK_SERIALIZERS: dict[str, Callable[[Analysis], Json]] = {
    "collinearity": _build_collinearity_json,
    "linearity": _build_linearity_json,
    "binned_residuals": _build_residuals_json,
    "influence": _build_influence_json,
    "events_per_term": _build_events_json,
    "proportional_odds": _build_proportional_odds_json,
}


def build_json(checks: Sequence[CheckReport], context: SectionContext) -> Json:
    by_name = {check.name: check for check in checks}
    content = {
        key: {"status": check.status, "verdict": check.verdict}
        | ({} if check.status is CheckStatus.NOT_CHECKED else serialize_check(context.analysis))
        for (key, serialize_check), name in zip(_CHECK_SERIALIZERS.items(), CHECKS, strict=True)
        if (check := by_name.get(name))
    }
    return {"checks": content}


SECTION = Section(
    name="checks",
    compute_result=lambda context: run_all_checks(context.analysis),
    build_blocks=build_blocks,
    build_json=build_json,
    chapter=Chapter.CHECKS,
    flags=(SectionFlag("--checks", "add collinearity, linearity, residuals, influence, events per term"),),
)
