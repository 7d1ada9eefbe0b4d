"""The list of built-in lessons. Each lesson's module is imported when it is opened."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from logitgui.project.lesson import Lesson, LessonStep
from logitgui.project.project import Project
lazy from logitgui.project.lesson_edits import open_lesson
lazy from logitgui.project.lessons.analysis import build_analysis_steps
lazy from logitgui.project.lessons.boundaries import build_boundary_steps
lazy from logitgui.project.lessons.likelihood import build_likelihood_steps
lazy from logitgui.project.lessons.odds import build_odds_steps
lazy from logitgui.project.lessons.sigmoid import build_sigmoid_steps


@dataclass(frozen=True)
class BuiltInLesson:
    title: str
    description: str
    build_steps: Callable[[], Sequence[LessonStep]]

    def build_project(self) -> Project:
        """Return a new project at the first step. It may read sample files."""
        return open_lesson(Project(), Lesson(self.title, tuple(self.build_steps())))


BUILT_IN_LESSONS = (
    BuiltInLesson(
        "Probability, odds and the fair bet",
        "Odds, log-odds and moneylines; expected winnings",
        lambda: build_odds_steps(),
    ),
    BuiltInLesson(
        "From a straight line to the sigmoid",
        "One feature and the threshold, with least squares and nearest neighbours beside it",
        lambda: build_sigmoid_steps(),
    ),
    BuiltInLesson(
        "Likelihood and gradient descent",
        "Trying curves, the line in log-odds, descent, and why scaling matters",
        lambda: build_likelihood_steps(),
    ),
    BuiltInLesson(
        "Boundaries",
        "Two features, polynomials, overfitting and separation",
        lambda: build_boundary_steps(),
    ),
    BuiltInLesson(
        "A whole analysis",
        "Scaling, a split, the classification report and a new case; then three classes",
        lambda: build_analysis_steps(),
    ),
)
