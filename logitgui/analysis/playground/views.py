"""Which of the Playground's views are open, and how far each has been stepped."""

from dataclasses import dataclass, replace
from enum import StrEnum

from logitgui.core.invariants import check_invariant

MAX_DESCENT_STEPS = 10_000
MAX_DRAWS = 5000
INITIAL_DRAW_COUNT = 20


class PanelName(StrEnum):
    """The sidebar panels, in display order. The values are their titles."""

    LINKED = "Sigmoid and log-odds"
    OVERFITTING = "Overfitting"
    DESCENT = "Watch it learn"
    RANDOM_CURVES = "Try random curves"
    MANUAL_FIT = "Fit it yourself"
    POINTS = "Points"
    MODEL = "Model"
    COMPARE = "Compare with"
    CROSSHAIR = "Use a probability"


class FormulaPage(StrEnum):
    FORMULAS = "Formulas"
    POINTS = "Each point"
    STEP = "One step"


# The mutually exclusive panels.
TOPICS = PanelName.OVERFITTING, PanelName.DESCENT, PanelName.RANDOM_CURVES, PanelName.MANUAL_FIT


@dataclass(frozen=True)
class ViewState:
    open_panels: tuple[PanelName, ...] = ()
    show_formulas: bool = False
    formula_page: FormulaPage = FormulaPage.FORMULAS
    descent_step_count: int = 0
    draw_count: int = INITIAL_DRAW_COUNT  # Of random curves.
    draw_seed: int = 0

    def __post_init__(self) -> None:
        topic_count = len(set(self.open_panels).intersection(TOPICS))
        check_invariant(topic_count <= 1, f"open_panels must have at most one topic; got {topic_count}")
        check_invariant(
            0 <= self.descent_step_count <= MAX_DESCENT_STEPS,
            f"descent_step_count must be from 0 to {MAX_DESCENT_STEPS}; got {self.descent_step_count}",
        )
        check_invariant(
            1 <= self.draw_count <= MAX_DRAWS,
            f"draw_count must be from 1 to {MAX_DRAWS}; got {self.draw_count}",
        )
        check_invariant(self.draw_seed >= 0, f"draw_seed must not be negative; got {self.draw_seed}")

    @property
    def topic(self) -> PanelName | None:
        return next((name for name in self.open_panels if name in TOPICS), None)

    def with_panel(self, name: PanelName, is_open: bool) -> ViewState:
        """Return a copy with panel `name` open or closed. Opening a topic closes any other."""
        others = set(self.open_panels).difference(TOPICS if is_open and name in TOPICS else (name,))
        selected = others | {name} if is_open else others
        return replace(self, open_panels=tuple(panel for panel in PanelName if panel in selected))

    def shows_linked_plot(self, feature_count: int) -> bool:
        """Return whether the sigmoid (two features) or the log-odds line (one) is beside the canvas."""
        return PanelName.LINKED in self.open_panels or (feature_count == 2 and self.topic is None)
