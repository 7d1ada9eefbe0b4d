"""Crude estimates: each predictor alone, on the rows of the full model."""

from dataclasses import dataclass, replace

from logitgui.analysis.analysis import Analysis, cache_per_analysis
from logitgui.analysis.cases import select_usable_rows
from logitgui.analysis.contrasts import Contrast, compute_contrasts
from logitgui.analysis.refit import refit_analysis
from logitgui.analysis.summary import Coefficient, compute_estimates
from logitgui.core.formatting import format_list, quote_name
from logitgui.core.messages import InputError, Notice
from logitgui.core.progress import check_cancelled
from logitgui.stats.options import FitMethod


@dataclass(frozen=True)
class CrudeEstimates:
    """The slopes of the one-predictor models. `name` and `column` refer to the full model's design."""

    coefficients: tuple[Coefficient, ...]
    contrasts: tuple[Contrast, ...]
    notices: tuple[Notice, ...]


@cache_per_analysis
def compute_crude_estimates(analysis: Analysis) -> CrudeEstimates:
    """Fit one model per predictor, with its coding and powers and the study design, but with no penalty.

    A predictor whose model cannot be fitted has a notice in place of estimates.
    """
    spec, design = analysis.spec, analysis.design
    rows, _ = select_usable_rows(analysis.dataset.table, spec)
    method = FitMethod.AUTO if spec.method.is_penalized else spec.method
    column_indices = {column.components: index for index, column in enumerate(design.columns)}

    def map_slopes[T: Coefficient](entries: tuple[T, ...], crude: Analysis, variable: int) -> list[T]:
        slopes = []
        for entry in entries:
            if entry.column is not None:
                components = crude.design.columns[entry.column].components
                column = column_indices[tuple(replace(item, variable=variable) for item in components)]
                slopes.append(replace(entry, name=design.columns[column].name, column=column))
        return slopes

    coefficients: list[Coefficient] = []
    contrasts: list[Contrast] = []
    notices, separated_names = [], []
    for index, variable in enumerate(design.variables):
        check_cancelled()
        crude_spec = replace(spec, predictors=(variable.name,), interactions=(), method=method)
        try:
            crude = refit_analysis(analysis, spec=crude_spec, allowed_rows=rows, reuse_imputation=True)
            contrasts += map_slopes(compute_contrasts(crude), crude, index)
        except InputError as error:
            text = f"{quote_name(variable.display_name)} has no crude estimate. {error}"
            notices.append(Notice("crude-failed", text))
            continue
        coefficients += map_slopes(compute_estimates(crude).coefficients, crude, index)
        if crude.fit.separation:
            separated_names.append(variable.display_name)
    if separated_names:
        text = f"Separation: the crude estimates of {format_list(separated_names)} are bias-reduced."
        notices.append(Notice("crude-separation", text))
    return CrudeEstimates(tuple(coefficients), tuple(contrasts), tuple(notices))
