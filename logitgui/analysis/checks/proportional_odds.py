"""Proportional-odds diagnostic: whether every cutpoint of an ordinal model has the same slopes."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from logitgui.analysis.analysis import Analysis, cache_per_analysis
from logitgui.analysis.checks.status import CheckNotApplicableError, CheckStatus, grade_lack_of_fit
from logitgui.core.arrays import Floats
from logitgui.core.messages import InputError
from logitgui.core.progress import iterate_with_progress
from logitgui.data.design import Term
from logitgui.stats.fitting import fit_model
from logitgui.stats.inference.lack_of_fit import LackOfFitResult
from logitgui.stats.ordinal.model import OrdinalFit
from logitgui.stats.ordinal.proportional_odds import compute_proportional_odds_tests
from logitgui.stats.solver.training_data import TrainingData

_SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class ProportionalOdds:
    overall: LackOfFitResult
    terms: dict[Term, LackOfFitResult]  # In ascending order of p-value.
    flagged_terms: tuple[Term, ...]
    status: CheckStatus


@cache_per_analysis
def check_proportional_odds(analysis: Analysis) -> ProportionalOdds:
    """Run a score test for the whole model and for each term. The status is the most severe of them."""
    assert isinstance(analysis.fit, OrdinalFit)
    terms = analysis.design.terms
    tests = compute_proportional_odds_tests(
        analysis.build_training_data(), analysis.fit, [term.columns for term in terms]
    )
    if tests is None:
        raise CheckNotApplicableError(
            "There are too many terms and classes to give each cutpoint its own slopes."
        )
    if not tests.overall.test.df:
        raise CheckNotApplicableError("No predictor varies in the rows used.")
    tested = [(term, result) for term, result in zip(terms, tests.groups, strict=True) if result.test.df]
    results = dict(sorted(tested, key=lambda pair: (pair[1].test.p_value, -pair[1].size)))
    statuses = {
        term: grade_lack_of_fit(result, len(results), _SIGNIFICANCE) for term, result in results.items()
    }
    status = max(
        grade_lack_of_fit(tests.overall, 1, _SIGNIFICANCE), *statuses.values(), key=list(CheckStatus).index
    )
    flagged_terms = tuple(term for term in results if statuses[term] is not CheckStatus.GOOD)
    return ProportionalOdds(tests.overall, results, flagged_terms, status)


def fit_cutpoint_slopes(analysis: Analysis) -> Floats:
    """Fit a binary model at each cutpoint. Return the slopes and their standard errors, signed as in the
    ordinal model, with shape (2, cutpoints, columns); NaN where a fit fails or a column is redundant.
    """
    cases, matrix = analysis.cases, analysis.build_matrix()
    results = np.full((2, len(analysis.outcome.classes) - 1, analysis.design.column_count), np.nan)
    for code in iterate_with_progress(range(results.shape[1])):
        with suppress(InputError):
            data = TrainingData(matrix, (cases.y <= code).astype(np.int8), cases.weights)
            model = fit_model(data, analysis.fit.link)
            results[:, code] = -model.coef[1:], model.std_error[1:]
    return results
