"""Fit a model to each imputed table, and pool the fits."""

from dataclasses import replace

from logitgui.analysis.cases import Cases
from logitgui.analysis.imputation import Imputation
from logitgui.analysis.outcome import Outcome
from logitgui.analysis.predictors import build_design_matrix
from logitgui.analysis.spec import ModelSpec
from logitgui.core.messages import InputError, SuggestedFix
from logitgui.core.parallel import single_blas_thread
from logitgui.core.progress import iterate_with_progress
from logitgui.data.design import Design
from logitgui.data.table import Table
from logitgui.stats.inference.pooling import PooledVariance, pool_models
from logitgui.stats.model import FittedModel
from logitgui.stats.options import FitMethod
from logitgui.stats.solver.training_data import TrainingData


@single_blas_thread
def fit_pooled_model(
    table: Table, imputation: Imputation, design: Design, cases: Cases, spec: ModelSpec, outcome: Outcome
) -> tuple[FittedModel, PooledVariance]:
    """Pool the fits of `design` to each imputation of `table`. If one needs Firth's method, all use it.

    Raise SeparationError as a single fit does, or InputError if the fits differ in their aliased columns.
    """

    def fit_imputation(index: int, fit_spec: ModelSpec) -> FittedModel:
        matrix = build_design_matrix(design, imputation.complete_table(table, index), cases.rows)
        data = TrainingData(matrix, cases.y, cases.weights, len(outcome.classes))
        return outcome.family.fit_model(data, fit_spec, None, None)

    models = [fit_imputation(index, spec) for index in iterate_with_progress(range(imputation.count))]
    if any(model.method is FitMethod.FIRTH for model in models):
        firth_spec = replace(spec, method=FitMethod.FIRTH)
        models = [
            model if model.method is FitMethod.FIRTH else fit_imputation(index, firth_spec)
            for index, model in enumerate(models)
        ]
    if len({model.aliased for model in models}) > 1:
        raise InputError(
            "Some terms can be estimated in only some imputations, so the fits cannot be pooled. Merge rare "
            "levels, or remove an interaction.",
            SuggestedFix("Use complete rows", replace(spec, imputation_count=None)),
        )
    return pool_models(models, cases.case_count)
