"""Built-in lesson: likelihood, the search for the best curve, gradient descent and scaling."""

from logitgui.analysis.playground.presets import Preset, PresetConfig
from logitgui.analysis.playground.settings import DescentSettings
from logitgui.analysis.playground.views import PanelName
from logitgui.project.lesson import LessonStep, TabStates
from logitgui.project.lessons.playground_steps import build_preset_state, build_states

_START_SEED = 9  # Starts far along the unscaled loss's valley, where scaling matters most.


def build_likelihood_steps() -> list[LessonStep]:
    sleep = build_preset_state(PresetConfig(Preset.SLEEP, 40))

    def build_descent_states(
        step_count: int, rate: float, *, scaled: bool = True, newton: bool = False
    ) -> TabStates:
        settings = DescentSettings(rate, scaled, newton, _START_SEED)
        return build_states(sleep, PanelName.DESCENT, descent_step_count=step_count, learning=settings)

    return [
        LessonStep(
            "Scoring a curve",
            "A point's likelihood is the probability that the curve gives to what really happened. This flat "
            "curve gives every point an even chance. Multiplying so many fractions gives a tiny number, so "
            "we add their logarithms: −27.73. The log-loss is minus their mean, 0.693, and lower is better.",
            build_states(sleep, PanelName.MANUAL_FIT),
            hides_fit=True,
        ),
        LessonStep(
            "Try a better curve",
            "Tilting the curve raises the total to −17.25. Each red line is the probability that a point did "
            "not get. Move the two coefficients, under Fit it yourself, to make the total as high as you "
            "can. Then reveal the best fit: the maximum-likelihood curve.",
            build_states(sleep, PanelName.MANUAL_FIT, manual_coefficients=(6.0, -0.1)),
            question="What is the highest total log-likelihood that you reached?",
            hides_fit=True,
        ),
        LessonStep(
            "You were moving a straight line",
            "In log-odds the best curve is a straight line, and the coefficients that you moved are its "
            "intercept, 20.4, and its slope, −0.298. Least squares cannot find it, because a certain yes or "
            "no has infinite log-odds. So each point is dropped onto the line, and judged by its likelihood.",
            build_states(sleep, PanelName.LINKED),
        ),
        LessonStep(
            "Guessing is slow",
            "A computer could draw curves at random, and keep the best. After 20 tries its log-loss is "
            "0.450, where 0.257 is possible. Draw more: improvements soon become rare, because a guess "
            "learns nothing from the guesses before it.",
            build_states(sleep, PanelName.RANDOM_CURVES),
        ),
        LessonStep(
            "Gradient descent",
            "The loss is a bowl with one lowest point, shown here by its contours. Its gradient says which "
            "way is uphill, so take a small step the other way, and repeat. After 10 steps the log-loss is "
            "0.317. Press Step or Play, in the sidebar, to go on towards 0.257.",
            build_descent_states(10, 1.0),
        ),
        LessonStep(
            "Steps that are too long",
            "The learning rate sets the length of a step. At 200, the first step flies past the bottom, and "
            "the curve becomes a cliff. After 12 steps the log-loss is still 0.931. Press Play: whenever it "
            "nears the bottom, it overshoots again.",
            build_descent_states(12, 200.0),
            question="Which learning rate reaches the bottom in the fewest steps?",
        ),
        LessonStep(
            "Without scaling, descent crawls",
            "In beats per minute, a small change of slope moves z far more than the same change of "
            "intercept, so the bowl is a long, narrow valley. Only a tiny rate is safe across it, and that "
            "hardly moves along it. After 200 steps the log-loss is still 0.928.",
            build_descent_states(200, 0.001, scaled=False),
        ),
        LessonStep(
            "Scaling rounds the bowl",
            "Centre the heart rate and divide by its spread, and the same 200 steps from the same curve "
            "reach 0.257. The best curve is the same either way. Without a penalty, scaling changes only how "
            "quickly it is found.",
            build_descent_states(200, 1.0),
        ),
        LessonStep(
            "What the solver does",
            "Newton's method uses the bowl's curvature as well as its slope, so it needs no learning rate "
            "and no scaling. It reaches 0.257 in a few steps, while descent is still on its way. That is how "
            "the Playground refits as fast as you can drag.",
            build_descent_states(6, 1.0, newton=True),
        ),
    ]
