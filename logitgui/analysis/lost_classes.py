"""Name the predictors whose missing values removed a class of the outcome."""

from dataclasses import replace

import numpy as np

from logitgui.analysis.cases import select_usable_rows
from logitgui.analysis.default_predictors import build_leave_out_fix
from logitgui.analysis.families import encode_outcome
from logitgui.analysis.spec import ModelSpec
from logitgui.core.arrays import Ints
from logitgui.core.formatting import format_list, quote_name
from logitgui.core.messages import InputError
from logitgui.data.table import Table


def explain_lost_class(error: InputError, table: Table, spec: ModelSpec, rows: Ints) -> InputError:
    """Return an error that names the predictors that left one class in `rows`, or `error` if none did.

    Raise InputError if the outcome is invalid even without the predictors.
    """
    outcome, cases = encode_outcome(table, spec, select_usable_rows(table, replace(spec, predictors=()))[0])
    is_lost = ~np.isin(cases.y, cases.y[np.isin(cases.rows, rows)])
    if not is_lost.any():
        return error
    lost_rows = cases.rows[is_lost]
    masks = {name: table[name].missing[lost_rows] for name in spec.predictors or ()}
    if names := [name for name, mask in masks.items() if mask.all()]:
        cause = f"{format_list([*map(quote_name, names)])} {'is' if len(names) == 1 else 'are'} blank"
    else:
        names = sorted((name for name in masks if masks[name].any()), key=lambda name: -masks[name].sum())
        cause = f"at least one of {format_list([*map(quote_name, names)])} is blank"
        names = names[:1]
    phrases = " or ".join(outcome.phrases[code] for code in np.unique(cases.y[is_lost]))
    return InputError(
        f"The outcome {quote_name(spec.outcome)} has only one class in the rows used, because {cause} in "
        f"every row with {phrases}.",
        *([build_leave_out_fix(spec, names)] if len(names) < len(masks) else []),
    )
