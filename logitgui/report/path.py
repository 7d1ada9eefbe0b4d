"""Charts of a penalized fit's coefficients and held-out loss against C."""

import numpy as np

from logitgui.analysis.analysis import Analysis, cache_per_analysis
from logitgui.core.formatting import format_count, format_number
from logitgui.report.chart import (
    MAX_LEGEND_ENTRY_LENGTH,
    Axis,
    Band,
    Chart,
    ColorRole,
    Line,
    Mark,
    ReferenceLine,
    Scale,
)
from logitgui.report.forest import shorten_term_label
from logitgui.stats.solver.path import compute_penalty_path

_COLOR_COUNT = 8
_MAX_LABELED = 2 * _COLOR_COUNT  # Each color is used twice: solid, then dashed.
_MAX_PLOTTED = 60
_C_AXIS = Axis("C (a weaker penalty to the right)", Scale.LOG)


def _build_current_c_marks(analysis: Analysis) -> list[Mark]:
    if not (penalty := analysis.fit.penalty):
        return []
    label = f"C = {format_number(penalty.c)}"
    return [ReferenceLine(penalty.c, vertical=True, color=ColorRole.FOREGROUND, label=label)]


@cache_per_analysis
def build_path_chart(analysis: Analysis) -> Chart:
    """Plot the coefficient path, coloring and labeling the largest coefficients."""
    path = compute_penalty_path(
        analysis.build_training_data(), analysis.fit.link, analysis.spec.effective_l1_ratio
    )
    slopes = path.standardized[..., 1:].reshape(len(path.c), -1).T
    labels = [analysis.family.get_slope_label(analysis.outcome, code) for code in analysis.fit.slope_classes]
    names = [(label and f"{label}: ") + column.name for label in labels for column in analysis.design.columns]
    # Rank by the fraction of the total at each C, so that a term that enters early ranks high.
    fractions = np.abs(slopes) / np.abs(slopes).sum(axis=0).clip(np.finfo(float).tiny)
    order = np.argsort(-fractions.sum(axis=1), kind="stable")[:_MAX_PLOTTED]
    labeled = [
        Line(
            path.c,
            slopes[index],
            rank % _COLOR_COUNT,
            shorten_term_label(names[index], MAX_LEGEND_ENTRY_LENGTH),
            dashed=rank >= _COLOR_COUNT,
        )
        for rank, index in enumerate(order[:_MAX_LABELED])
    ]
    unlabeled = [
        Line(path.c, slopes[index], ColorRole.MUTED, width=1, opacity=0.4) for index in order[_MAX_LABELED:]
    ]
    legend_entry = (
        [Line([], [], ColorRole.MUTED, format_count(len(unlabeled), "lesser term"))] if unlabeled else []
    )
    marks = [ReferenceLine(0), *unlabeled, *labeled, *legend_entry, *_build_current_c_marks(analysis)]
    return Chart("Coefficient path", _C_AXIS, Axis("Coefficient per SD"), marks)


def build_penalty_selection_chart(analysis: Analysis) -> Chart | None:
    """Plot held-out loss against C, or return None if C was not selected by cross-validation."""
    selection = analysis.penalty_selection
    if selection is None:
        return None
    c, loss, error = selection.candidates, selection.loss, selection.loss_error
    band = Band(c, loss - error, loss + error, label="± 1 SE")
    marks = [band, Line(c, loss), *_build_current_c_marks(analysis)]
    return Chart(f"{selection.fold_count}-fold cross-validation", _C_AXIS, Axis("Held-out log-loss"), marks)
