"""Three or more unordered classes, each with its own equation against the first (softmax)."""

import math
from collections.abc import Mapping, Sequence
from typing import ClassVar

from logitgui.analysis.capabilities import Capability
from logitgui.analysis.cases import Cases
from logitgui.analysis.families import python_fits, r_fits
from logitgui.analysis.families.family import Family, FitCode, is_ill_conditioned
from logitgui.analysis.outcome import Outcome, encode_classes, find_reference, read_observed_levels
from logitgui.analysis.spec import ModelSpec
from logitgui.core.arrays import Floats, Ints
from logitgui.core.messages import InputError
from logitgui.data.table import Table
from logitgui.stats.model import FittedModel
from logitgui.stats.options import FitMethod, Link, Penalty


class MultinomialFamily(Family):
    name = "multinomial"
    capabilities = frozenset(
        {
            Capability.INTERVALS,
            Capability.LIKELIHOOD_RATIO,
            Capability.INFLUENCE,
            Capability.FIRTH,
            Capability.PENALTY,
        }
    )
    unsupported_reasons: ClassVar[Mapping[Capability, str]] = {
        Capability.EVENT: "Choose one class as the event first.",
        Capability.OTHER_LINKS: "The softmax model of more than two classes has only the logit link.",
    }

    def encode_outcome(
        self, table: Table, spec: ModelSpec, rows: Ints, weights: Floats | None
    ) -> tuple[Outcome, Cases]:
        column = read_observed_levels(table, spec, rows)
        reference = column.levels[find_reference(column.name, column.levels, spec) or 0]
        outcome, y = encode_classes(self, column, sorted(column.levels, key=lambda level: level != reference))
        return outcome, Cases(rows, y, weights)

    def get_slope_label(self, outcome: Outcome, outcome_class: int) -> str:
        return outcome.class_labels[outcome_class]

    def format_model_name(self, outcome: Outcome, link: Link) -> str:
        return f"Multinomial (softmax) model of {outcome.display_name} against {outcome.class_labels[0]}"

    def describe_method(self, outcome: Outcome, spec: ModelSpec, predictors: str) -> str:
        return (
            f"The {len(outcome.classes)} classes of {outcome.display_name} were modelled by multinomial "
            f"logistic (softmax) regression on {predictors}, each against {outcome.class_labels[0]}."
        )

    def describe_classes(self, outcome: Outcome) -> str:
        return f"Each is compared with {outcome.phrases[0]}."

    def describe_slope_target(self, outcome: Outcome, outcome_class: int) -> str:
        return f"{outcome.phrases[outcome_class]} rather than {outcome.class_labels[0]}"

    def describe_equation(self, outcome: Outcome, outcome_class: int, baseline_class: int = 0) -> str:
        return f"{outcome.phrases[outcome_class]} against {outcome.class_labels[baseline_class]}"

    def format_probability_formulas(self, outcome: Outcome, link: Link) -> list[str]:
        return [f"z[{outcome.class_labels[0]}] = 0", "P(class) = exp(z[class]) / Σ exp(z)"]

    def build_excel_formulas(
        self, outcome: Outcome, link: Link, equations: Sequence[str], guard: str, cells: Sequence[str]
    ) -> dict[str, str]:
        # Each z has its own cell, so that no formula repeats them all.
        z_cells = cells[: len(outcome.classes)]
        z_range = f"{z_cells[0]}:{z_cells[-1]}"
        return {
            f"z[{name}]": f"=IF({guard},{z},NA())"
            for name, z in zip(outcome.classes, ["0", *equations], strict=True)
        } | {
            f"P({phrase})": f"=EXP({cell}-MAX({z_range}))/SUMPRODUCT(EXP({z_range}-MAX({z_range})))"
            for phrase, cell in zip(outcome.phrases, z_cells, strict=True)
        }

    def build_r_fit(self, model: FittedModel) -> FitCode:
        _reject_firth(model)
        return r_fits.build_penalized_fit(r_fits.SOFTMAX_LOSS, model.penalty or Penalty(math.inf))

    def build_python_fit(self, model: FittedModel, level: float, *, is_weighted: bool) -> FitCode:
        _reject_firth(model)
        if model.penalty or is_weighted or is_ill_conditioned(model):  # statsmodels' MNLogit handles none.
            penalty = model.penalty or Penalty(math.inf)
            return python_fits.build_penalized_fit([python_fits.SOFTMAX_LOSS], model.link, penalty)
        return python_fits.build_statsmodels_fit(f"level = {level!r}\n{python_fits.SOFTMAX}")


def _reject_firth(model: FittedModel) -> None:
    if model.method is FitMethod.FIRTH:
        raise InputError(
            "This script cannot fit Firth's method to more than two classes. "
            "Export the command, or choose one class as the event."
        )
