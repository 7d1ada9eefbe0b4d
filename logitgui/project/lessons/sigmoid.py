"""Built-in lesson: one feature, from a straight line to the sigmoid, its threshold and its rivals."""

from dataclasses import replace

import numpy as np

from logitgui.analysis.playground.point_set import PointSet
from logitgui.analysis.playground.presets import Preset, PresetConfig
from logitgui.analysis.playground.settings import BaselineSettings
from logitgui.analysis.playground.views import PanelName
from logitgui.project.lesson import LessonStep
from logitgui.project.lessons.playground_steps import build_preset_state, build_states


def _add_exercising_people(point_set: PointSet) -> PointSet:
    """Add 8 awake points at high heart rates, and widen the axis to show them."""
    xy = np.array([np.arange(150.0, 190.0, 5.0), np.full(8, 20.0)])
    heart_rate, breathing_rate = point_set.axes
    widened = replace(point_set, axes=(replace(heart_rate, high=195.0), breathing_rate))
    return widened.with_points(xy, np.zeros(8, np.int8))


def build_sigmoid_steps() -> list[LessonStep]:
    sleep = build_preset_state(PresetConfig(Preset.SLEEP, 40))
    line = BaselineSettings(least_squares=True)
    return [
        LessonStep(
            "A yes-or-no outcome",
            "A watch records a heart rate, and we want the probability that its wearer is asleep. These "
            "invented readings lie on two rows: asleep at the top, and awake at the bottom. Where the rows "
            "overlap, the same heart rate can mean either, so no rule will always be right.",
            build_states(sleep),
            question="At what heart rate would you call it an even chance?",
            hides_fit=True,
        ),
        LessonStep(
            "A straight line is not a probability",
            "The obvious first try is the least-squares line through the two rows. It slopes the right way, "
            "but it does not stop: at a low heart rate it promises more than certainty, and at a high one "
            "less than no chance. The S-shaped curve beside it levels off instead.",
            build_states(sleep, PanelName.COMPARE, baseline_classifiers=line),
        ),
        LessonStep(
            "The sigmoid bends the line",
            "Logistic regression keeps a straight line, but for the log-odds: z = 20.4 − 0.298 × heart rate, "
            "on the right. The sigmoid, 1 / (1 + exp(−z)), turns any z into a probability, on the left. Drag "
            "a point, and watch the line and the curve move together.",
            build_states(sleep, PanelName.LINKED),
        ),
        LessonStep(
            "From a probability to a decision",
            "To decide, choose a threshold. At 50%, the model says Asleep for a heart rate of 68.6 or less. "
            "That is the decision boundary, where z is zero. It gets 4 of the 40 points wrong, and marks "
            "them.",
            build_states(sleep),
        ),
        LessonStep(
            "The threshold is your choice",
            "If it is costly to call a waking person asleep, ask for more certainty. At 80% the boundary "
            "moves to 63.9: nobody awake is called asleep, and 4 sleepers are missed. The curve has not "
            "changed, and nor has its log-loss of 0.257.",
            build_states(sleep, threshold=0.8),
            question="Drag the threshold until no sleeper is missed. What does that cost?",
        ),
        LessonStep(
            "Easy cases mislead least squares",
            "Now some people go for a run. They are plainly awake, so they tell us nothing about the "
            "boundary, and the sigmoid's stays at 68.6. Least squares counts overshooting as an error, so "
            "its line flattens to reach them.",
            build_states(
                sleep,
                PanelName.COMPARE,
                baseline_classifiers=line,
                point_set=_add_exercising_people(sleep.point_set),
            ),
        ),
        LessonStep(
            "Nearest neighbours: no equation at all",
            "Another way to get a probability is to ask the 5 nearest points, and take the share that are "
            "asleep. The result is a staircase that roughly follows the sigmoid, with an accuracy of 90.0%. "
            "It assumes no shape, but it has no coefficient to interpret.",
            build_states(sleep, PanelName.COMPARE, baseline_classifiers=BaselineSettings(neighbors=True)),
        ),
        LessonStep(
            "A perfect score can mean nothing",
            "With 1 neighbour, accuracy is 100.0%, against 90.0% for the sigmoid. But each point's nearest "
            "neighbour is itself, so that score is only memory. Every odd reading gets a spike of its own.",
            build_states(
                sleep, PanelName.COMPARE, baseline_classifiers=BaselineSettings(neighbors=True, k=1)
            ),
            question="Which would you trust with tomorrow's readings, and why?",
        ),
    ]
