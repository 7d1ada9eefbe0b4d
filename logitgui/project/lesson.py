"""Saved state of a lesson: a list of steps, each with its text and the state of one tab."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from logitgui.core.invariants import check_invariant
from logitgui.project.fit import FitState
from logitgui.project.odds import OddsState
from logitgui.project.playground import PlaygroundState
from logitgui.project.winnings import WinningsState


@dataclass(frozen=True)
class ViewLocation:
    """A tab, its page and that page's view, by their labels. An empty or unknown label selects nothing."""

    tab: str = "Playground"
    page: str = ""
    view: str = ""


@dataclass(frozen=True)
class TabStates:
    """The project sections that a step sets. None leaves that section unchanged."""

    odds: OddsState | None = None
    winnings: WinningsState | None = None
    fit: FitState | None = None
    playground: PlaygroundState | None = None


@dataclass(frozen=True)
class LessonStep:
    title: str = ""
    text: str = ""
    states: TabStates = TabStates()
    location: ViewLocation = ViewLocation()
    question: str = ""
    hides_fit: bool = False  # The Playground's best fit, until `is_revealed`.
    answer: str = ""
    is_revealed: bool = False
    student_states: TabStates | None = None  # The edited `states` of a step with a question.

    @property
    def displayed_states(self) -> TabStates:
        return self.student_states or self.states


@dataclass(frozen=True)
class Lesson:
    title: str = ""
    steps: tuple[LessonStep, ...] = (LessonStep(),)
    step_index: int = 0

    def __post_init__(self) -> None:
        check_invariant(
            0 <= self.step_index < len(self.steps),
            f"step_index must index one of the {len(self.steps)} steps, not {self.step_index}",
        )

    @property
    def current_step(self) -> LessonStep:
        return self.steps[self.step_index]

    def with_current_step(self, step: LessonStep) -> Lesson:
        index = self.step_index
        return replace(self, steps=(*self.steps[:index], step, *self.steps[index + 1 :]))

    def iterate_states(self) -> Iterator[TabStates]:
        """Yield the saved and the student's states of every step."""
        for step in self.steps:
            yield from filter(None, (step.states, step.student_states))
