"""The immutable value that holds all user input. Results are derived from it, never stored in it."""

from dataclasses import dataclass, field

from logitgui.project.fit import FitState
from logitgui.project.lesson import Lesson, TabStates
from logitgui.project.odds import OddsState
from logitgui.project.playground import PlaygroundState
from logitgui.project.winnings import WinningsState


@dataclass(frozen=True)
class Project:
    odds: OddsState = field(default_factory=OddsState)
    winnings: WinningsState = field(default_factory=WinningsState)
    fit: FitState = field(default_factory=FitState)
    playground: PlaygroundState = field(default_factory=PlaygroundState)
    lesson: Lesson | None = None

    @property
    def is_fit_hidden(self) -> bool:
        """Whether the current lesson step hides the Playground's best fit."""
        step = self.lesson.current_step if self.lesson else None
        return step is not None and step.hides_fit and not step.is_revealed

    def list_tab_states(self) -> list[TabStates]:
        """Return the current state of the tabs, then those that lesson steps hold."""
        current = TabStates(self.odds, self.winnings, self.fit, self.playground)
        return [current, *(self.lesson.iterate_states() if self.lesson else ())]

    def list_fit_states(self) -> list[FitState]:
        return [states.fit for states in self.list_tab_states() if states.fit]


@dataclass(frozen=True)
class SavedProject:
    """The content of a project file."""

    project: Project
    tab: str = ""  # The active tab.
    name: str = ""  # Only for recovered work, which has no file to take its name from.
