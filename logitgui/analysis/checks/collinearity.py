"""Collinearity diagnostic based on generalized variance inflation factors."""

from dataclasses import dataclass

from logitgui.analysis.analysis import Analysis, cache_per_analysis
from logitgui.analysis.checks.status import (
    CheckNotApplicableError,
    CheckStatus,
    grade_statistic,
    refit_unpenalized,
)
from logitgui.analysis.summary import compute_gvif

VIF_CAUTION_THRESHOLD, VIF_PROBLEM_THRESHOLD = 5, 10


@dataclass(frozen=True)
class VarianceInflation:
    name: str
    gvif: float
    df: int

    @property
    def adjusted_gvif(self) -> float:
        """GVIF^(1/df): the ordinary VIF for one column, and comparable with it for several."""
        return float(self.gvif ** (1 / self.df))


@dataclass(frozen=True)
class Collinearity:
    inflations: tuple[VarianceInflation, ...]  # In descending order of adjusted GVIF.
    redundant: tuple[str, ...]  # Columns that the others determine exactly.
    status: CheckStatus


@cache_per_analysis
def check_collinearity(analysis: Analysis) -> Collinearity:
    """Compute the GVIF of main effects only: powers and interactions are collinear by construction."""
    if len(analysis.design.variables) < 2:
        raise CheckNotApplicableError("With one predictor there is nothing for it to overlap.")
    main_effects = refit_unpenalized(analysis, include_products=False)
    aliased = main_effects.fit.aliased
    inflations = sorted(
        (
            VarianceInflation(term.name, gvif, len(set(term.columns).difference(aliased)))
            for term, gvif in compute_gvif(main_effects).items()
        ),
        key=lambda entry: -entry.adjusted_gvif,
    )
    if not inflations:
        raise CheckNotApplicableError("No predictor varies in the rows used.")
    status = grade_statistic(inflations[0].adjusted_gvif, VIF_CAUTION_THRESHOLD, VIF_PROBLEM_THRESHOLD)
    if aliased and status is CheckStatus.GOOD:
        status = CheckStatus.CAUTION
    redundant = tuple(main_effects.design.columns[column].name for column in aliased)
    return Collinearity(tuple(inflations), redundant, status)
