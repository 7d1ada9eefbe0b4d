"""Two classes, with the event last: yes or no, a rule, one level against the rest, or events in trials."""

from collections.abc import Sequence

import numpy as np

from logitgui.analysis.capabilities import Capability
from logitgui.analysis.cases import Cases, read_frequencies
from logitgui.analysis.default_event import find_default_event
from logitgui.analysis.dispersion import is_dispersion_scaled
from logitgui.analysis.families import python_fits, r_fits
from logitgui.analysis.families.family import (
    EXCEL_LINK_FORMULAS,
    LINK_FORMULAS,
    Family,
    FitCode,
    is_ill_conditioned,
)
from logitgui.analysis.outcome import (
    Outcome,
    find_level,
    find_reference,
    read_observed_levels,
)
from logitgui.analysis.spec import ModelSpec
from logitgui.core.arrays import Floats, Ints
from logitgui.core.formatting import format_count, quote_name
from logitgui.core.messages import InputError
from logitgui.data.table import Table
from logitgui.stats.model import FittedModel
from logitgui.stats.options import LINK_NAMES, FitMethod, Link

_STATSMODELS_LINKS = {Link.LOGIT: "Logit", Link.PROBIT: "Probit", Link.CLOGLOG: "CLogLog"}
_FIRTH_START_COMMENT = "# Firth's objective can have several maxima. Start near the highest."


class BinaryFamily(Family):
    name = "binary"
    capabilities = frozenset(
        {
            Capability.EVENT,
            Capability.INTERVALS,
            Capability.LIKELIHOOD_RATIO,
            Capability.INFLUENCE,
            Capability.OTHER_LINKS,
            Capability.FIRTH,
            Capability.PENALTY,
            Capability.OFFSET,
        }
    )

    def encode_outcome(
        self, table: Table, spec: ModelSpec, rows: Ints, weights: Floats | None
    ) -> tuple[Outcome, Cases] | None:
        name = spec.outcome
        if spec.trials is not None:
            classes = (f"not {name}", name)
            return Outcome(self, name, classes, classes), _expand_trials(
                table, name, spec.trials, rows, weights
            )
        if spec.event_rule is not None:
            rule = spec.event_rule.format_description(table)
            y = spec.event_rule.compute_mask(table)[rows].astype(np.int8)
            return Outcome(self, name, ("no", "yes"), (f"not ({rule})", rule)), Cases(rows, y, weights)
        column = read_observed_levels(table, spec, rows)
        levels = column.levels
        if spec.event is None and len(levels) > 2:
            return None
        reference = find_reference(name, levels, spec)
        if spec.event is not None:
            event = find_level(name, levels, spec.event)
        else:
            event = find_default_event(table[name], levels, spec) if reference is None else 1 - reference
        if len(levels) == 2:
            other, other_phrase = levels[1 - event], f"{name} = {levels[1 - event]}"
        else:
            other, other_phrase = f"not {levels[event]}", f"{name} ≠ {levels[event]}"
        outcome = Outcome(
            self, name, (other, levels[event]), (other_phrase, f"{name} = {levels[event]}"), levels
        )
        return outcome, Cases(rows, (column.codes == event).astype(np.int8), weights)

    def get_recoding_reason(self, link: Link) -> str:
        reason = "The complementary log-log link is asymmetric, so models of opposite events are not nested."
        return reason if link is Link.CLOGLOG else ""

    def format_model_name(self, outcome: Outcome, link: Link) -> str:
        return f"{LINK_NAMES[link]} model of {outcome.event_phrase}"

    def describe_method(self, outcome: Outcome, spec: ModelSpec, predictors: str) -> str:
        event = outcome.event_phrase + ("" if spec.trials is None else f" out of {spec.trials}")
        kind = "logistic" if spec.link is Link.LOGIT else LINK_NAMES[spec.link].lower()
        return f"The probability of {event} was modelled by {kind} regression on {predictors}."

    def describe_classes(self, outcome: Outcome) -> str:
        return f"The cases with {outcome.event_phrase}."

    def describe_slope_target(self, outcome: Outcome, outcome_class: int) -> str:
        return outcome.event_phrase

    def describe_equation(self, outcome: Outcome, outcome_class: int, baseline_class: int = 0) -> str:
        return outcome.event_phrase

    def format_probability_formulas(self, outcome: Outcome, link: Link) -> list[str]:
        return [f"P({outcome.event_phrase}) = {LINK_FORMULAS[link].format(z='z')}"]

    def build_excel_formulas(
        self, outcome: Outcome, link: Link, equations: Sequence[str], guard: str, cells: Sequence[str]
    ) -> dict[str, str]:
        probability = EXCEL_LINK_FORMULAS[link].format(z=equations[0])
        return {f"P({outcome.event_phrase})": f"=IF({guard},{probability},NA())"}

    def build_r_fit(self, model: FittedModel) -> FitCode:
        return _append_dispersion_code(self._build_r_estimation(model), model, "<-", r_fits.DISPERSION)

    def build_python_fit(self, model: FittedModel, level: float, *, is_weighted: bool) -> FitCode:
        code = self._build_python_estimation(model, level)
        return _append_dispersion_code(code, model, "=", python_fits.DISPERSION)

    def _build_r_estimation(self, model: FittedModel) -> FitCode:
        family = f'family <- binomial("{model.link}")'
        if model.method is FitMethod.FIRTH:
            derivative = f"log_slope_change <- function(z) {r_fits.LOG_SLOPE_DERIVATIVES[model.link]}"
            start = f"{_FIRTH_START_COMMENT}\nstart <- c({_format_firth_start(model)})"
            return FitCode([f"{family}\n{derivative}", start, r_fits.FIRTH], r_fits.REQUIREMENTS)
        if model.penalty:
            return r_fits.build_penalized_fit(f"{family}\n{r_fits.BINARY_LOSS}", model.penalty)
        # In an ill-conditioned fit, rounding would never get under the tighter tolerance.
        epsilon = "1e-9" if is_ill_conditioned(model) else "1e-13"
        return FitCode([f"{family}\nepsilon <- {epsilon}\n{r_fits.GLM}"], r_fits.REQUIREMENTS)

    def _build_python_estimation(self, model: FittedModel, level: float) -> FitCode:
        link = f"link = sm.families.links.{_STATSMODELS_LINKS[model.link]}()"
        if model.method is FitMethod.FIRTH:
            derivative = (
                f"def log_slope_change(z):\n    return {python_fits.LOG_SLOPE_DERIVATIVES[model.link]}"
            )
            start = f"{_FIRTH_START_COMMENT}\nstart = [{_format_firth_start(model)}]"
            return python_fits.build_statsmodels_fit(
                link, python_fits.INVERSE_LINK, derivative, start, python_fits.FIRTH
            )
        if model.penalty:
            losses = link, python_fits.INVERSE_LINK, python_fits.BINARY_LOSS
            return python_fits.build_penalized_fit(losses, model.link, model.penalty)
        glm = python_fits.ORTHOGONAL_GLM if is_ill_conditioned(model) else python_fits.GLM
        return python_fits.build_statsmodels_fit(f"{link}\nlevel = {level!r}\n{glm}")


def _append_dispersion_code(code: FitCode, model: FittedModel, assignment: str, fragment: str) -> FitCode:
    if not is_dispersion_scaled(model):
        return code
    return code._replace(blocks=[*code.blocks, f"residual_df {assignment} {model.residual_df}\n{fragment}"])


def _format_firth_start(model: FittedModel) -> str:
    """Return 0.95 times the non-aliased coefficients, so that the script still has to find the maximum."""
    return ", ".join(map(repr, (0.95 * model.coef[~np.isnan(model.coef)]).tolist()))


def _expand_trials(table: Table, name: str, trials_name: str, rows: Ints, weights: Floats | None) -> Cases:
    """Return two weighted cases for each row: its events, and its other trials."""
    events = read_frequencies(table, name, "events", rows)
    non_events = read_frequencies(table, trials_name, "trials", rows) - events
    if (exceeds_trials := non_events < 0).any():
        raise InputError(
            f"The events in {quote_name(name)} exceed the trials in {quote_name(trials_name)} in "
            f"{format_count(int(exceeds_trials.sum()), 'row')}, first in data row "
            f"{rows[exceeds_trials.argmax()] + 1:,}. Check that the two columns are not swapped."
        )
    counts = np.column_stack([events, non_events]) * (1 if weights is None else weights[:, None])
    cases = Cases(np.repeat(rows, 2), np.tile(np.array([1, 0], dtype=np.int8), len(rows)))
    return cases.with_weights(counts.ravel())
