"""The text that names a study design: in the methods paragraph, and under tables."""

import math
from collections.abc import Iterator

import numpy as np

from logitgui.analysis.analysis import Analysis
from logitgui.core.formatting import format_count
from logitgui.report.content import Metric
from logitgui.stats.options import FitMethod


def count_groups(analysis: Analysis) -> int:
    """Return the number of groups in the training cases, or of rows if the design has no groups."""
    cases = analysis.cases
    return cases.row_count if cases.groups is None else int(np.count_nonzero(np.bincount(cases.groups)))


def build_design_metrics(analysis: Analysis) -> list[Metric]:
    if (name := analysis.spec.cluster) is None:
        return []
    tooltip = f"The values of {analysis.table.get_display_name(name)} in those rows."
    return [Metric("Clusters", format_count(count_groups(analysis)), tooltip)]


def format_error_note(analysis: Analysis) -> str:
    """Return a phrase that follows "Wald intervals" and names adjusted errors, or "" without them."""
    spec, df = analysis.spec, analysis.fit.residual_df
    if analysis.is_pooled:
        return f", pooled over {spec.imputation_count:,} imputations"
    if not (spec.sandwich_name and analysis.fit.adjustment):
        return ""
    get_label = analysis.table.get_display_name
    clusters = f" by {get_label(spec.cluster)}" if spec.cluster and not spec.sampling_weights else ""
    degrees = f" and t on {format_count(round(df), 'degree')} of freedom" if math.isfinite(df) else ""
    return f", with {spec.sandwich_name}{clusters}{degrees}"


def describe_study_design(analysis: Analysis) -> Iterator[str]:
    """Yield the sentences of the methods paragraph on the survey, the clusters and the standard errors."""
    spec, model = analysis.spec, analysis.fit
    get_label = analysis.table.get_display_name
    if spec.offset:
        yield f"The model includes {get_label(spec.offset)} as an offset, with its coefficient fixed at 1."
    if spec.sampling_weights:
        strata = f", stratified by {get_label(spec.survey_strata)}" if spec.survey_strata else ""
        units = f"the values of {get_label(spec.cluster)}" if spec.cluster else "the rows"
        yield (
            f"The data were analysed as a survey with the sampling weights "
            f"{get_label(spec.sampling_weights)}{strata}, and with {units} as primary sampling units."
        )
    if not (spec.sandwich_name and model.adjustment):
        return
    if spec.sampling_weights:
        yield (
            "Standard errors were estimated by Taylor linearisation for sampling with replacement, and Wald "
            f"tests used {format_count(round(model.residual_df), 'degree')} of freedom."
        )
        if analysis.cases.row_count < analysis.exclusions.total_count:
            yield "The rows used were treated as a subpopulation of the whole design."
    elif spec.cluster:
        yield (
            f"Standard errors are cluster-robust (HC0 sandwich, multiplied by G/(G − 1)) for the G = "
            f"{count_groups(analysis):,} clusters in {get_label(spec.cluster)}, so effects are "
            "population averages."
        )
    else:
        yield "Standard errors are robust (HC0 sandwich, multiplied by n/(n − 1))."
    if model.method is FitMethod.FIRTH:
        yield "With Firth's method, no variance was allowed to fall below the model-based one."
