"""The coefficient path of a penalized fit, and the cross-validation that selected C."""

from logitgui.analysis.capabilities import Capability
from logitgui.report.document.blocks import PlotRow
from logitgui.report.sections.section import Chapter, Medium, Section, SectionContext, SectionView
lazy from logitgui.report.chart import Chart
lazy from logitgui.report.path import build_path_chart, build_penalty_selection_chart


def compute_result(context: SectionContext) -> list[Chart]:
    """Return the charts. Only the window shows the path, which needs a fit for each C."""
    path = build_path_chart(context.analysis) if context.medium is Medium.WINDOW else None
    return [chart for chart in (path, build_penalty_selection_chart(context.analysis)) if chart]


SECTION = Section(
    name="penalty_path",
    compute_result=compute_result,
    build_blocks=lambda charts, context: [PlotRow([chart]) for chart in charts],
    chapter=Chapter.MODEL,
    view=SectionView("Penalty path", "Computing the penalty path", (3, 2)),
    required_capabilities=(Capability.PENALTY,),
    get_unavailable_reason=lambda analysis: (
        "" if analysis.fit.penalty else "For ridge, lasso and elastic net."
    ),
    is_relevant=lambda context: context.medium is Medium.WINDOW or bool(context.analysis.fit.penalty),
)
