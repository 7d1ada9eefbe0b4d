"""The option table: one row for each model setting.

The table drives the command's flags, the exported command, validation, reconciliation after a reload, the
columns of a copy for sharing, and the window's form rows. A new setting needs a `ModelSpec` field and a row.
"""

from logitgui.analysis.option_types import (
    Bounds,
    CodingKindOption,
    ColumnOption,
    EventRuleOption,
    FamilyOption,
    FiltersOption,
    Flag,
    FormRow,
    FormSection,
    GroupColumnOption,
    InteractionsOption,
    LevelOrderOption,
    Option,
    OutcomeOption,
    PredictorsOption,
    ReferenceOption,
    Requirement,
    SplineOption,
    SwitchOption,
    WeightsOption,
)
from logitgui.analysis.spec import MAX_DEGREE, DispersionMethod, IntervalMethod, ModelSpec
from logitgui.data.coding import CodingKind
from logitgui.data.table import Table
from logitgui.stats.options import FitMethod, Link

# Flags are applied in table order, so a row follows the rows whose values it reads or overrides.
MODEL_OPTIONS = (
    OutcomeOption("outcome", "--outcome", "the column to predict; required, unless a project has one"),
    FamilyOption(
        "ordinal",
        "--ordinal",
        "model the outcome as ordered classes; --order sets their order",
        requirement=Requirement(
            lambda spec: spec.is_ordinal == spec.ordinal, "does not go with --event, --event-if or --trials"
        ),
    ),
    Option(
        "event",
        "--event",
        "the outcome's level to predict (default: the yes-like one, else the last)",
        metavar="LEVEL",
    ),
    EventRuleOption("event_rule", "--event-if", "make the outcome yes or no, as in '>=' 140"),
    PredictorsOption("predictors", "--predictors", "default: every other usable column"),
    CodingKindOption(CodingKind.CATEGORICAL, "--categorical", "columns of numbers to treat as categories"),
    SplineOption("knot_count", "--spline", "fit a restricted cubic spline with 3, 4 or 5 knots"),
    ReferenceOption(
        "reference", "--reference", "a level (default: the first) or a spline's value (the median)"
    ),
    LevelOrderOption("level_order", "--order", "put these levels first; the others keep their order"),
    CodingKindOption(CodingKind.LOGARITHM, "--log", "predictors to replace by their natural logarithm"),
    InteractionsOption("interactions", "--interaction", "add the product of two predictors"),
    Option(
        "degree",
        "--degree",
        "polynomial degree of the numeric predictors",
        metavar="N",
        value_type=int,
        bounds=Bounds("The degree", 1, MAX_DEGREE),
        row=FormRow(
            FormSection.TERMS,
            "Degree",
            "Adds every power and product of the numeric predictors up to this degree.",
        ),
    ),
    FiltersOption("filters", "--filter", "use only these rows"),
    ColumnOption(
        "sampling_weights",
        "--sampling-weights",
        "a survey's weights",
        row=FormRow(
            FormSection.DESIGN, "Sampling weights", "How many of the population each row represents."
        ),
    ),
    GroupColumnOption(
        "survey_strata",
        "--survey-strata",
        "a survey's strata",
        row=FormRow(
            FormSection.DESIGN, "Strata", "The parts of the population that were sampled separately."
        ),
    ),
    GroupColumnOption(
        "cluster",
        "--cluster",
        "the subject or site of each row; in a survey, its sampling unit",
        row=FormRow(FormSection.DESIGN, "Cluster", "The subject, site or primary sampling unit of each row."),
    ),
    GroupColumnOption(
        "random_intercept",
        "--random-intercept",
        "give each subject or site in this column its own intercept",
        row=FormRow(FormSection.DESIGN, "Random intercept", "The subject or site of each row."),
    ),
    GroupColumnOption(
        "matched_by",
        "--matched-by",
        "the matched set of each row, for conditional logistic regression",
        row=FormRow(FormSection.DESIGN, "Matched by", "The column that identifies each row's matched set."),
    ),
    WeightsOption(
        "weights",
        "--weights",
        "frequency weights",
        row=FormRow(FormSection.DESIGN, "Weights", "A column that says how many cases each row stands for."),
    ),
    SwitchOption(
        "weights_are_counts",
        "--weights-are-counts",
        "take --weights as frequencies even if they are fractional or look like a survey's",
        requirement=Requirement(lambda spec: spec.weights is not None, "needs --weights"),
    ),
    ColumnOption(
        "trials",
        "--trials",
        "the outcome counts events out of this many trials",
        row=FormRow(
            FormSection.DESIGN, "Trials", "A column of trials, when the outcome counts the events in them."
        ),
    ),
    SwitchOption(
        "robust",
        "--robust",
        "sandwich standard errors, with each row as a cluster",
        row=FormRow(
            FormSection.DESIGN,
            "Robust standard errors",
            "Sandwich errors, which do not rely on the model's variance.",
        ),
    ),
    ColumnOption(
        "offset",
        "--offset",
        "a column to add to z, with its coefficient fixed at 1",
        row=FormRow(
            FormSection.DESIGN, "Offset", "A column that is added to z, with its coefficient fixed at 1."
        ),
    ),
)
FIT_OPTIONS = (
    Option(
        "link",
        "--link",
        "default: logit",
        value_type=Link,
        row=FormRow(FormSection.METHOD, "Link", "The curve that turns z into a probability."),
    ),
    Option(
        "method",
        "--method",
        "auto: ml, or firth under separation",
        value_type=FitMethod,
        row=FormRow(
            FormSection.METHOD,
            "Method",
            "Automatic is maximum likelihood, or Firth's bias-reduced fit where the classes are separated.",
        ),
    ),
    Option(
        "c",
        "--c",
        "the penalty's C, or cv to choose it by cross-validation",
        value_type=float,
        none_argument="cv",
        bounds=Bounds("C", 0, is_exclusive=True),
        requirement=Requirement(
            lambda spec: spec.method.is_penalized, "needs a penalty: add --method ridge, lasso or elastic-net"
        ),
        row=FormRow(FormSection.METHOD, "C", "A smaller C shrinks the coefficients more."),
    ),
    Option(
        "l1_ratio",
        "--l1-ratio",
        "elastic net: 0 is ridge, 1 is lasso",
        metavar="R",
        value_type=float,
        bounds=Bounds("The L1 ratio", 0, 1),
        requirement=Requirement(
            lambda spec: spec.method is FitMethod.ELASTIC_NET,
            "needs --method elastic-net",
            is_tolerated=lambda spec: spec.method.is_penalized and spec.l1_ratio == spec.effective_l1_ratio,
        ),
        row=FormRow(FormSection.METHOD, "L1 ratio", "0 is ridge and 1 is lasso."),
    ),
    Option(
        "intervals",
        "--intervals",
        "auto: wald, or profile for firth",
        value_type=IntervalMethod,
        requirement=Requirement(
            lambda spec: not spec.method.is_penalized,
            "profile needs an unpenalised --method: penalised estimates have no ordinary intervals",
            is_tolerated=lambda spec: spec.intervals is not IntervalMethod.PROFILE,
        ),
        row=FormRow(
            FormSection.METHOD,
            "Intervals",
            "Automatic is Wald, or profile likelihood for Firth's fit. Profile is better in small samples.",
        ),
    ),
    Option(
        "dispersion",
        "--dispersion",
        "scale the errors of events out of trials; auto: if Pearson's test gives p < 0.001",
        value_type=DispersionMethod,
        requirement=Requirement(
            lambda spec: spec.can_scale_dispersion,
            "pearson needs --trials, without a penalty, robust errors or groups",
            is_tolerated=lambda spec: spec.dispersion is not DispersionMethod.PEARSON,
        ),
        row=FormRow(
            FormSection.METHOD,
            "Dispersion",
            "Automatic widens the errors if the rows vary clearly more than independent trials would.",
        ),
    ),
    Option(
        "imputation_count",
        "--impute",
        "impute missing predictors N times and pool the fits; none leaves those rows out",
        metavar="N",
        value_type=int,
        none_argument="none",
        bounds=Bounds("The number of imputations", 2, 1000),
        row=FormRow(
            FormSection.METHOD,
            "Missing values",
            "Multiple imputation keeps the rows with a missing predictor, and allows for the uncertainty.",
        ),
    ),
    Option(
        "level",
        "--level",
        "confidence level (default: 0.95)",
        value_type=float,
        bounds=Bounds("The confidence level", 0, 1, is_exclusive=True),
        row=FormRow(FormSection.METHOD, "Confidence", "The level of every interval."),
    ),
    Option(
        "test_size",
        "--test-size",
        "the share of rows to hold out of the fit",
        metavar="F",
        value_type=float,
        bounds=Bounds("The test size", 0, 1, is_exclusive=True),
        row=FormRow(FormSection.SPLIT, "Test share", "The share held out of the fit."),
    ),
    Option(
        "seed",
        "--seed",
        "for the split and for cross-validation",
        metavar="N",
        value_type=int,
        bounds=Bounds("The seed", 0, 2**32 - 1),
        row=FormRow(FormSection.SPLIT, "Seed", "The same seed gives the same folds or split."),
    ),
    SwitchOption(
        "stratify",
        "--no-stratify",
        "split without regard to the outcome",
        requirement=Requirement(
            lambda spec: spec.test_size is not None, "needs --test-size", is_tolerated=lambda _: True
        ),
        row=FormRow(FormSection.SPLIT, "Stratify", "Keep each class's share the same in both parts."),
    ),
)
OPTIONS: tuple[Option, ...] = (*MODEL_OPTIONS, *FIT_OPTIONS)


def list_named_columns(spec: ModelSpec) -> list[str]:
    """Return the columns that the settings of `spec` make the model read, except default predictors."""
    return [name for option in OPTIONS for name in option.list_columns(spec)]


def validate_options(spec: ModelSpec, table: Table) -> None:
    """Raise InputError if `spec` names a column that `table` lacks, or has a number out of range."""
    for name in (*list_named_columns(spec), *(coding.column for coding in spec.codings)):
        table[name]  # Raises InputError for an unknown name.
    for option in OPTIONS:
        if option.bounds and option.is_applicable(spec) and (value := option.get_value(spec)) is not None:
            option.bounds.check_value(value)


def format_changed_flags(spec: ModelSpec, base: ModelSpec) -> dict[Option, list[Flag]]:
    """Return the flags of each applicable setting of `spec` that differs from `base`."""
    return {
        option: option.format_flags(spec)
        for option in OPTIONS
        if option.is_applicable(spec) and option.get_value(spec) != option.get_value(base)
    }
