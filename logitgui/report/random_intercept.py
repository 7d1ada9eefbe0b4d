"""A random intercept as text, a table and a plot of the groups' effects."""

from collections.abc import Callable

import numpy as np

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.group_effects import (
    get_group_column,
    get_group_label,
    get_mixed_fit,
    index_group_labels,
)
from logitgui.core.formatting import format_count, format_fixed, format_p_value, format_percent
from logitgui.report.chart import Axis, Chart, ColorRole, ErrorBars, Points, ReferenceLine
from logitgui.report.content import ColumnHeading, TextTable, build_number_cell
from logitgui.report.forest import shorten_term_label
from logitgui.report.ratios import format_confidence_level
from logitgui.report.renderers.json import Json
from logitgui.stats.links import compute_critical_z

_MAX_NAMED_GROUPS, _MAX_PLOTTED_GROUPS = 20, 200
_MAX_LABEL_LENGTH = 24


def format_variance_headline(analysis: Analysis) -> str:
    model = get_mixed_fit(analysis)
    groups = f"{len(model.effects.codes):,} groups of {get_group_label(analysis)}"
    if not model.sd:
        return f"The {groups} differ no more than chance explains: the SD of their intercepts is 0."
    return (
        f"The intercepts of the {groups} have an SD of {format_fixed(model.sd)} in log-odds, which is "
        f"{format_percent(model.icc, 0)} of the unexplained variance."
    )


def build_variance_table(analysis: Analysis) -> TextTable:
    model, name = get_mixed_fit(analysis), get_group_label(analysis)
    test = model.variance_test
    entries: list[tuple[str, float, Callable[[float], str], str]] = [
        ("Groups", len(model.effects.codes), format_count, f"The values of {name} in the rows used."),
        ("SD", model.sd, _format_estimate, "The standard deviation of the groups' intercepts, in log-odds."),
        ("ICC", model.icc, _format_estimate, "The groups' share of the variance: SD² / (SD² + π²/3)."),
        ("Chi-square", test.chi_square, format_fixed, "How much the deviance rises if the SD is 0."),
        ("p", test.p_value, format_p_value, "How often groups that do not differ would give such a rise."),
    ]
    return TextTable(
        f"Random intercept for {name}",
        [ColumnHeading("Measure", numeric=False), ColumnHeading("Value")],
        [(label, build_number_cell(value, formatter)) for label, value, formatter, _ in entries],
        "The test is a likelihood-ratio test of SD = 0, with p halved because an SD cannot be negative. "
        f"The model's odds ratios compare rows within the same {name}; averaged over groups they are "
        "nearer to 1.",
        row_tooltips={index: tooltip for index, (*_, tooltip) in enumerate(entries)},
    )


def _format_estimate(value: float) -> str:
    return format_fixed(value, 3)


def build_group_chart(analysis: Analysis, *, include_labels: bool) -> Chart:
    """Plot the groups' intercepts from highest to lowest; of many groups, evenly spaced ranks."""
    effects, name = get_mixed_fit(analysis).effects, get_group_label(analysis)
    count = len(effects.codes)
    ranks = np.linspace(0, count - 1, min(count, _MAX_PLOTTED_GROUPS)).round().astype(np.intp)
    indices = np.argsort(-effects.estimates, kind="stable")[ranks]
    estimates = effects.estimates[indices]
    margins = compute_critical_z(analysis.spec.level) * effects.std_errors[indices]
    if include_labels and count <= _MAX_NAMED_GROUPS:
        column = analysis.table[get_group_column(analysis)]
        labels = {
            index: column.get_level_label(level) for level, index in index_group_labels(analysis).items()
        }
        names = [shorten_term_label(labels[index], _MAX_LABEL_LENGTH) for index in indices.tolist()]
        positions, y = ranks.tolist(), Axis.from_names(names, name)
    else:
        subset = f" ({len(ranks)} of {count:,} shown)" if len(ranks) < count else ""
        positions, y = (ranks + 1).tolist(), Axis(f"Rank of {name}{subset}", limits=(count + 1, 0))
    return Chart(
        "Group effects",
        Axis(f"Intercept in log-odds, with {format_confidence_level(analysis)} interval"),
        y,
        [
            ReferenceLine(0, vertical=True),
            ErrorBars(positions, estimates - margins, estimates + margins, ColorRole.MUTED, vertical=False),
            Points(estimates, positions, size=8 if count <= _MAX_NAMED_GROUPS else 5),
        ],
    )


def build_variance_json(analysis: Analysis) -> Json:
    model = get_mixed_fit(analysis)
    estimates, std_errors = model.effects.estimates.tolist(), model.effects.std_errors.tolist()
    return {
        "column": get_group_column(analysis),
        "sd": model.sd,
        "icc": model.icc,
        "group_count": len(estimates),
        "test": model.variance_test._asdict(),
        "groups": [
            {"group": label, "estimate": estimates[index], "std_error": std_errors[index]}
            for label, index in index_group_labels(analysis).items()
        ],
    }
