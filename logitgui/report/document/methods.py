"""The methods paragraph. It describes the fit that was performed, which may differ from the request."""

from collections.abc import Iterator

from logitgui import __version__
from logitgui.analysis.analysis import Analysis
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.contrasts import compute_contrasts
from logitgui.analysis.increments import IncrementKind, PredictorIncrements
from logitgui.analysis.options import list_named_columns
from logitgui.analysis.performance import Performance
from logitgui.analysis.spec import IntervalMethod
from logitgui.analysis.summary import compute_estimates
from logitgui.analysis.validation import PredictionSource
from logitgui.core.formatting import format_count, format_exact, format_list, format_number
from logitgui.data.transforms.pipeline import select_steps
from logitgui.report.coefficients import has_increment_column
from logitgui.report.imputation import describe_imputation
from logitgui.report.model import METHOD_NAMES
from logitgui.report.performance import describe_decision_rule
from logitgui.report.ratios import format_confidence_level
from logitgui.report.study_design import describe_study_design
from logitgui.stats.options import FitMethod

_MAX_LISTED_NAMES = 12


def format_methods_paragraph(
    analysis: Analysis, increments: PredictorIncrements, performance: Performance | None, threshold: float
) -> str:
    return " ".join(
        [
            *_describe_preparation(analysis),
            *_describe_model(analysis),
            *_describe_rows(analysis),
            *_describe_estimation(analysis),
            *describe_study_design(analysis),
            *describe_imputation(analysis, is_validated=_is_validated(performance)),
            *_describe_increments(analysis, increments),
            *(_describe_validation(analysis, performance) if performance else ()),
            *([describe_decision_rule(performance, threshold)] if performance else ()),
            f"The analysis was done in logitgui {__version__} with random seed {analysis.spec.seed}.",
        ]
    )


def _is_validated(performance: Performance | None) -> bool:
    """Return whether `performance` comes from refits or test rows of the model's own table."""
    other_sources = PredictionSource.TRAINING, PredictionSource.EXTERNAL
    return performance is not None and performance.predictions.source not in other_sources


def _describe_preparation(analysis: Analysis) -> Iterator[str]:
    dataset = analysis.dataset
    if dataset.appended:
        names = format_list([dataset.name, *(file.name for file in dataset.appended)], _MAX_LISTED_NAMES)
        yield f"The rows of {names} were combined, with columns matched by name."
    steps = select_steps(dataset.steps, list_named_columns(analysis.spec))
    yield from filter(None, (step.describe_method(dataset.table) for step in steps))


def _describe_model(analysis: Analysis) -> Iterator[str]:
    outcome, spec, design = analysis.outcome, analysis.spec, analysis.design
    names = format_list([variable.label for variable in design.variables], _MAX_LISTED_NAMES)
    yield analysis.family.describe_method(outcome, spec, names)
    if references := [variable.describe_baseline() for variable in design.variables if variable.levels]:
        yield f"Categories were coded as indicators against {format_list(references, _MAX_LISTED_NAMES)}."
    yield from filter(None, dict.fromkeys(variable.describe_method() for variable in design.variables))
    if spec.degree > 1 and any(
        variable.numeric and variable.numeric.is_linear for variable in design.variables
    ):
        yield f"All powers and products of the numeric predictors up to degree {spec.degree} were added."
    if pairs := [" × ".join(map(analysis.table.get_display_name, pair)) for pair in spec.interactions]:
        yield (
            f"The model includes the interaction{'s' * (len(pairs) > 1)} "
            f"{format_list(pairs, _MAX_LISTED_NAMES)}."
        )
    if redundant := [design.columns[index].name for index in analysis.fit.aliased]:
        terms = format_count(len(redundant), "redundant term was", "redundant terms were")
        yield f"{terms} dropped: {format_list(redundant)}."


def _describe_rows(analysis: Analysis) -> Iterator[str]:
    spec, cases, exclusions = analysis.spec, analysis.cases, analysis.exclusions
    if spec.filters:
        conditions = " and ".join(condition.format_description(analysis.table) for condition in spec.filters)
        yield f"Only rows where {conditions} were considered."
    if exclusions.incomplete_count:
        rows = format_count(
            exclusions.incomplete_count, "row with a missing value was", "rows with a missing value were"
        )
        yield f"{rows} left out; {'outcomes were not' if analysis.imputation else 'nothing was'} imputed."
    if spec.weights is not None:
        yield f"Rows were weighted by the frequencies in {analysis.table.get_display_name(spec.weights)}."
    if spec.test_size is not None:
        units = f"groups in {spec.group_column}" if spec.group_column else "cases"
        stratification = "stratified by the outcome" if spec.stratify else "not stratified"
        yield (
            f"A random {format_exact(100 * spec.test_size)}% of the {units}, {stratification}, was held "
            f"out for testing."
        )
    case_count_text = (
        ""
        if cases.weights is None or spec.sampling_weights
        else f", which stand for {format_count(cases.case_count, 'case')}"
    )
    yield (
        f"The model was fitted to {cases.row_count:,} of the "
        f"{format_count(exclusions.total_count, 'row')}{case_count_text}."
    )


def _describe_estimation(analysis: Analysis) -> Iterator[str]:
    model, selection = analysis.fit, analysis.penalty_selection
    if model.penalty:
        l1_text = (
            f" and L1 ratio {format_exact(model.penalty.l1_ratio)}"
            if model.method is FitMethod.ELASTIC_NET
            else ""
        )
        yield (
            f"The likelihood had the {METHOD_NAMES[model.method].lower()} penalty with C = "
            f"{format_number(model.penalty.c)}{l1_text}, on standardised columns and with a free intercept."
        )
        if selection:
            yield f"C was chosen for the least log-loss in {selection.fold_count}-fold cross-validation."
        yield "Coefficients are in the data's own units and, being penalised, have no intervals or p-values."
        return
    if model.method is not FitMethod.FIRTH:
        weighting = "weighted " if analysis.spec.sampling_weights else ""
        yield f"Coefficients were estimated by {weighting}maximum likelihood."
    elif model.separation:
        yield "The classes were separated, so coefficients were estimated by Firth's penalised likelihood."
    else:
        yield "Coefficients were estimated by Firth's penalised likelihood."
    yield from filter(None, [analysis.family.describe_fit(model)])
    intervals = f"The {format_confidence_level(analysis)} confidence intervals"
    if compute_estimates(analysis).intervals is IntervalMethod.WALD:
        yield f"{intervals} and two-sided p-values of the coefficients are Wald's."
    elif model.method is FitMethod.FIRTH:
        yield f"{intervals} and p-values of the coefficients come from the penalised profile likelihood."
    else:
        yield f"{intervals} of the coefficients come from the profile likelihood; their p-values are Wald's."
    yield "No p-value is adjusted for multiple testing."


def _describe_increments(analysis: Analysis, increments: PredictorIncrements) -> Iterator[str]:
    if any(contrast.held_values for contrast in compute_contrasts(analysis)):
        yield "An effect inside a product is given at the other predictor's mean, or at its stated level."
    if has_increment_column(analysis, increments):
        increment_text = (
            "one standard deviation" if increments.kind is IncrementKind.SD else "the step shown in the table"
        )
        yield f"The odds ratio of a continuous predictor is for a rise of {increment_text}."


def _describe_validation(analysis: Analysis, performance: Performance) -> Iterator[str]:
    predictions = performance.predictions
    nested_text = ", with C chosen afresh in each fold" if analysis.penalty_selection else ""
    description = performance.external.description if performance.external else ""
    cases = format_count(predictions.case_count, "case")
    if result := performance.bootstrap:
        yield (
            f"Optimism was estimated by Harrell's bootstrap, with the whole fitting procedure repeated in "
            f"each of {result.resample_count:,} resamples, of which {result.failure_count:,} failed."
        )
    yield {
        PredictionSource.BOOTSTRAP: "Curves and classification use the mean out-of-bag predictions.",
        PredictionSource.EXTERNAL: f"Performance was measured externally, on {cases} {description}.",
        PredictionSource.CONDITION: f"Performance was measured on {cases} {description}, with the model "
        "refitted to the other rows.",
        PredictionSource.CROSS_VALIDATION: f"Performance was measured by stratified "
        f"{predictions.fold_count}-fold cross-validation{nested_text}.",
        PredictionSource.TEST: f"Performance was measured on "
        f"{format_count(predictions.case_count, 'held-out case')}.",
        PredictionSource.TRAINING: "Performance was measured on the rows that were fitted, "
        "so it is optimistic.",
    }[predictions.source]
    if predictions.groups is not None:
        if predictions.source is not PredictionSource.TRAINING and not performance.external:
            name = analysis.spec.group_column
            yield f"Rows with the same {name} were kept together." if name else "No row was divided."
        if analysis.has_capability(Capability.EVENT):
            yield "The variance of the AUC was multiplied by its design effect."
    if predictions.fold_count:
        yield "The AUC is the mean over the folds."
    elif analysis.has_capability(Capability.EVENT):
        yield "The interval of the AUC is DeLong's."
