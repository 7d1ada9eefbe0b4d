"""Reconcile a `ModelSpec` with a reloaded dataset whose columns may have changed."""

from dataclasses import replace

from logitgui.analysis.options import OPTIONS
from logitgui.analysis.spec import ModelSpec
from logitgui.core.formatting import format_list, quote_name
from logitgui.data.coding import CodingKind
from logitgui.data.dataset import Dataset, ReadDiagnostic
from logitgui.data.table import NumericColumn


def reconcile_spec(spec: ModelSpec, dataset: Dataset) -> tuple[ModelSpec, Dataset]:
    """Return `spec` without inapplicable settings, and `dataset` with a diagnostic that names them."""
    table = dataset.table
    dropped_columns: list[str] = []
    for option in OPTIONS:
        if stale_columns := option.find_stale_columns(spec, table):
            spec = option.without_columns(spec, stale_columns)
            dropped_columns += stale_columns
    codings = tuple(
        coding
        if isinstance(table[coding.column], NumericColumn)
        else replace(coding, kind=CodingKind.AUTOMATIC)
        for coding in spec.codings
        if coding.column in table
    )
    spec = replace(spec, codings=codings)
    if not dropped_columns:
        return spec, dataset
    names = format_list([quote_name(name) for name in dict.fromkeys(dropped_columns)])
    text = f"The model's settings for {names} were dropped, because the data no longer has such a column."
    diagnostic = ReadDiagnostic("settings-dropped", text)
    return spec, replace(dataset, diagnostics=(diagnostic, *dataset.diagnostics))
