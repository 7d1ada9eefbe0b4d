"""Build a design from a `ModelSpec`: select and encode the predictors, and check the size limits."""

from dataclasses import replace

import numpy as np
lazy import psutil

from logitgui.analysis.cases import Cases
from logitgui.analysis.default_predictors import find_skipped_columns
from logitgui.analysis.outcome import apply_level_order, find_reference
from logitgui.analysis.spec import ModelSpec
from logitgui.core.arrays import Ints
from logitgui.core.formatting import format_count, format_list, quote_name
from logitgui.core.messages import InputError, Notice, SuggestedFix
from logitgui.data.coding import ColumnCoding
from logitgui.data.design import Design, DesignMatrix
from logitgui.data.polynomial import count_monomials, list_monomials
from logitgui.data.table import Column, NumericColumn, Table
from logitgui.data.terms import get_encoder_class
from logitgui.data.terms.categorical import CategoricalEncoder
from logitgui.data.terms.encoder import CodingError, TermEncoder
from logitgui.stats.options import FitMethod

MAX_LEVELS = 1000
MAX_TERMS = 2000

_MIN_IDENTIFIER_ROWS = 10
_MAX_OFFSET = 500
_MEMORY_CHECK_THRESHOLD_BYTES = 2**28


def select_predictors(table: Table, spec: ModelSpec) -> tuple[tuple[str, ...], list[Notice]]:
    """Return the predictors, and a notice of any columns that the default selection skipped."""
    reasons = find_skipped_columns(table, spec) if spec.predictors is None else {}
    selected = spec.resolve_predictors(name for name in table.names if name not in reasons)
    skipped = format_list(
        [
            f"{table.get_display_name(name)} (it is {reason})"
            for name, reason in reasons.items()
            if name not in selected
        ]
    )
    if not selected and skipped:
        raise InputError(f"There is no usable predictor. Skipped {skipped}.")
    if not selected:
        raise InputError("There is no predictor. Choose at least one column besides the outcome.")
    for name, role in spec.roles.items():
        if name in selected and name != spec.survey_strata:
            raise InputError(
                f"{quote_name(name)} is the {role}, so it cannot also be a predictor.",
                SuggestedFix(f"Leave out {name}", replace(spec, predictors=selected).without_predictor(name)),
            )
    return selected, [Notice("column-skipped", f"Skipped {skipped}.")] if skipped else []


def build_design(table: Table, spec: ModelSpec, cases: Cases, class_count: int) -> Design:
    """Build the design, with levels and ranges from `cases` only. `spec.predictors` must not be None."""
    names = spec.predictors or ()
    rows = slice(None) if _is_every_row(table, cases.rows) else cases.rows
    variables = tuple(_fit_encoder(table[name], spec, cases, rows) for name in names)
    numeric = [
        index for index, variable in enumerate(variables) if variable.numeric and variable.numeric.is_linear
    ]
    if (polynomial_terms := count_monomials(len(numeric), spec.degree)) > MAX_TERMS and spec.degree > 1:
        raise InputError(
            f"Degree {spec.degree} on {len(numeric)} numeric predictors makes {polynomial_terms:,} terms, "
            f"and the most is {MAX_TERMS:,}. Lower the degree or choose fewer predictors.",
            SuggestedFix("Use degree 1", replace(spec, degree=1)),
        )
    products: list[tuple[int, ...]] = [(index,) for index in range(len(variables))]
    products += [
        tuple(numeric[position] for position in monomial)
        for monomial in list_monomials(len(numeric), spec.degree)
    ]
    for first, second in spec.interactions:
        if first == second:
            raise InputError(
                f"An interaction needs two different columns, but names {quote_name(first)} twice."
            )
        products.append((names.index(first), names.index(second)))
    distinct: dict[tuple[int, ...], tuple[int, ...]] = {}
    for members in products:
        distinct.setdefault(tuple(sorted(members)), members)
    design = Design(variables, tuple(distinct.values()), _fit_offset_encoder(table, spec, cases))
    _check_size(design, spec, cases, class_count)
    return design


def build_design_matrix(design: Design, table: Table, rows: Ints) -> DesignMatrix:
    """Return the design matrix for `rows` of the `table` that `design` was built on."""
    values = [variable.read_values(table[variable.name]) for variable in design.inputs]
    return DesignMatrix(design, values, None if _is_every_row(table, rows) else rows)


def _is_every_row(table: Table, rows: Ints) -> bool:
    return len(rows) == table.row_count and bool(np.diff(rows).all())


def _fit_encoder(column: Column, spec: ModelSpec, cases: Cases, rows: Ints | slice) -> TermEncoder:
    coding = spec.get_coding(column.name)
    encoder_class = get_encoder_class(column, coding)
    if encoder_class is CategoricalEncoder:
        return _fit_categorical_encoder(column, spec, cases, rows)
    try:
        encoder = encoder_class.from_column(column, coding, rows, cases.weights)
    except CodingError as error:
        fallback_spec = replace(spec, codings=(*spec.codings, error.fallback))
        raise InputError(str(error), SuggestedFix(error.fix_label, fallback_spec)) from error
    # A penalty is defined on the raw powers, and does not need to tell them apart.
    if encoder.numeric and spec.degree > 1 and not spec.method.is_penalized:
        return encoder.numeric.center_for_powers(spec.degree)
    return encoder


def _fit_offset_encoder(table: Table, spec: ModelSpec, cases: Cases) -> TermEncoder | None:
    if spec.offset is None:
        return None
    column, coding = table[spec.offset], ColumnCoding(spec.offset)
    if not isinstance(column, NumericColumn) or not np.abs(column.values[cases.rows]).max() <= _MAX_OFFSET:
        raise InputError(
            f"The offset {quote_name(spec.offset)} is added to z, so it must hold numbers from "
            f"-{_MAX_OFFSET} to {_MAX_OFFSET}. For an exposure, use its logarithm.",
            SuggestedFix("Remove the offset", replace(spec, offset=None)),
        )
    return get_encoder_class(column, coding).from_column(column, coding, cases.rows, cases.weights)


def _fit_categorical_encoder(
    column: Column, spec: ModelSpec, cases: Cases, rows: Ints | slice
) -> CategoricalEncoder:
    name = column.name
    if isinstance(column, NumericColumn):  # Check the count before formatting every number as a level.
        check_level_count(name, len(np.unique(column.values[rows])), spec, cases)
    encoder = CategoricalEncoder.from_column(
        apply_level_order(column, spec), spec.get_coding(name), rows, cases.weights
    )
    check_level_count(name, len(encoder.levels), spec, cases)
    return encoder.with_reference(find_reference(name, encoder.levels, spec) or 0)


def check_level_count(name: str, level_count: int, spec: ModelSpec, cases: Cases) -> None:
    """Raise InputError if predictor `name` has too many levels, or one for each of `cases`."""
    if level_count > MAX_LEVELS:
        cause = (
            f"has {level_count:,} levels, and the most in a predictor is {MAX_LEVELS:,}. Is it an identifier?"
        )
    elif level_count == cases.case_count >= _MIN_IDENTIFIER_ROWS:
        cause = "has a different level in every row, like an identifier, so nothing can be learnt from it."
    else:
        return
    raise InputError(
        f"{quote_name(name)} {cause} Leave it out.",
        SuggestedFix(f"Leave out {name}", spec.without_predictor(name)),
    )


def _check_size(design: Design, spec: ModelSpec, cases: Cases, class_count: int) -> None:
    if not design.column_count:
        names = format_list([quote_name(variable.name) for variable in design.variables])
        raise InputError(f"There is no usable predictor: {names} never varies in the rows used.")
    widest_term_text, removal_fixes = _describe_widest_term(design, spec)
    if (term_count := design.column_count * (class_count - 1)) > MAX_TERMS:
        raise InputError(
            f"The model would have {term_count:,} terms, and the most is {MAX_TERMS:,}.{widest_term_text} "
            "Choose fewer predictors.",
            *removal_fixes,
        )
    if design.column_count >= max(cases.case_count, len(cases.rows)) and not spec.method.is_penalized:
        raise InputError(
            f"The model has more terms ({design.column_count + 1:,} with the intercept) than rows "
            f"({format_count(cases.case_count)}).{widest_term_text} Choose fewer predictors, or use a "
            f"penalty.",
            SuggestedFix("Use ridge", replace(spec, method=FitMethod.RIDGE)),
            *removal_fixes,
        )
    required_bytes = 8 * len(cases.rows) * (design.column_count + 4 * class_count)
    if required_bytes > _MEMORY_CHECK_THRESHOLD_BYTES:
        available_bytes = psutil.virtual_memory().available
        if required_bytes > available_bytes * 0.8:
            raise InputError(
                f"{len(cases.rows):,} rows by {design.column_count:,} terms need "
                f"{required_bytes / 1e9:.1f} GB of memory, "
                f"and {available_bytes / 1e9:.1f} GB is free.{widest_term_text} Choose fewer predictors "
                f"or filter the rows.",
                *removal_fixes,
            )


def _describe_widest_term(design: Design, spec: ModelSpec) -> tuple[str, list[SuggestedFix]]:
    """Describe the term with the most columns, with a fix that removes it if it is an interaction."""
    widest = max(design.terms, key=lambda term: len(term.columns))
    if len(widest.columns) == 1:
        return "", []
    sentence = f" {quote_name(widest.name)} alone makes {len(widest.columns):,}."
    match [design.variables[index].name for index in widest.variables]:
        case [first, second]:
            return sentence, [
                SuggestedFix("Remove the interaction", spec.without_interaction((first, second)))
            ]
    return sentence, []
