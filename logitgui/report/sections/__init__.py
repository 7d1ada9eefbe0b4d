"""The registry of result sections. A section module imports lazily what the default output does not need."""

from typing import Any

from logitgui.report.sections import (
    checks,
    coefficients,
    comparison,
    crude,
    dataset,
    effects,
    fit_statistics,
    imputation,
    methods,
    penalty_path,
    performance,
    predictions,
    random_intercept,
    rows,
    sentences,
    splines,
    summary,
    validation,
)
from logitgui.report.sections.section import Section

# In the order of the command's text, of a page's views, and of the sections within a report's chapter.
SECTIONS: tuple[Section[Any], ...] = (
    summary.SECTION,
    dataset.SECTION,
    methods.SECTION,
    coefficients.SECTION,
    crude.SECTION,
    random_intercept.SECTION,
    imputation.SECTION,
    sentences.SECTION,
    fit_statistics.SECTION,
    penalty_path.SECTION,
    performance.SECTION,
    validation.SECTION,
    predictions.SECTION,
    effects.SECTION,
    splines.SECTION,
    checks.SECTION,
    comparison.SECTION,
    rows.SECTION,
)
