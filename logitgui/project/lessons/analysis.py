"""Built-in lesson: the house example from data to a new case, then three classes by softmax."""

from dataclasses import replace

from logitgui.analysis.samples import SAMPLES
from logitgui.analysis.spec import ModelSpec
from logitgui.project.fit import FitState
from logitgui.project.lesson import LessonStep, TabStates, ViewLocation
from logitgui.project.predict import PredictState
from logitgui.stats.options import FitMethod

_HOUSE_SPEC = ModelSpec("Buys_House", "1", predictors=("Age", "Income"))
_RIDGE_SPEC = replace(_HOUSE_SPEC, method=FitMethod.RIDGE, c=1.0)
_SPLIT_SPEC = replace(_RIDGE_SPEC, test_size=0.2, stratify=False, seed=42)
_SOFTMAX_SPEC = ModelSpec("species", predictors=("bill_length_mm", "flipper_length_mm"))
_NEW_BUYER = PredictState(numbers=(("Age", 29.0), ("Income", 55.0)))
_NEW_PENGUIN = PredictState(numbers=(("bill_length_mm", 45.0), ("flipper_length_mm", 203.0)))
_COEFFICIENTS = ViewLocation("Fit", "Model", "Coefficients")
_REPORT = ViewLocation("Fit", "Performance", "Classification report")
_WHAT_IF = ViewLocation("Fit", "Predict", "What if")


def build_analysis_steps() -> list[LessonStep]:
    samples = {sample.key: sample for sample in SAMPLES}
    # A path into the installation would be wrong in a saved lesson on any other computer.
    house, penguins = (replace(samples[key].load_dataset(), path=None) for key in ("house", "penguins"))
    split_state, softmax_state = FitState(house, _SPLIT_SPEC), FitState(penguins, _SOFTMAX_SPEC)
    return [
        LessonStep(
            "Look at the data first",
            "Who buys a house? There are 10 people, each with an age, an income, and an outcome: 1 if they "
            "bought and 0 if they did not. That is few enough to check every step by hand, and far too few "
            "to believe the result.",
            TabStates(fit=FitState(house, _HOUSE_SPEC)),
            ViewLocation("Fit", "Data"),
            question="Before fitting anything: which column tells buyers from the rest better?",
        ),
        LessonStep(
            "The plain fit does not exist",
            "A straight line separates the buyers from the rest, so a steeper curve is always more likely, "
            "and none is best. The program says so, and uses Firth's method instead. The odds ratio for "
            "income is 1.27, with a very wide interval: the data give its direction, and hardly its size.",
            TabStates(fit=FitState(house, _HOUSE_SPEC)),
            _COEFFICIENTS,
        ),
        LessonStep(
            "Scale, then penalise",
            "A ridge penalty charges for large coefficients, which also gives a finite answer. A "
            "coefficient's size depends on its units, so each column is first scaled to the same spread, and "
            "the result is converted back. With C = 1, the odds ratio for income shrinks to 1.095.",
            TabStates(fit=FitState(house, _RIDGE_SPEC)),
            _COEFFICIENTS,
            question="Make C larger, under Method and intervals. What happens to that odds ratio, and why?",
        ),
        LessonStep(
            "Hold some rows out",
            "A model flatters the rows that it was fitted to. So a fifth of them are now set aside at "
            "random, and both the scaling and the fit use only the other 8. The odds ratio for income moves "
            "to 1.075.",
            TabStates(fit=split_state),
            _COEFFICIENTS,
        ),
        LessonStep(
            "The classification report",
            "On the 2 test rows, accuracy is 50.0%. Precision is the share of a class's predictions that "
            "were right, and recall the share of its members that were found. Neither test row is a buyer, "
            "so recall for buyers is undefined. A test set this small measures mostly luck.",
            TabStates(fit=split_state),
            _REPORT,
            question="Try several seeds. Which accuracies do you get?",
        ),
        LessonStep(
            "A new case",
            "For someone aged 29 with an income of 55, the log-odds add up to 2.96, and the sigmoid turns "
            "that into a probability of 95.08%. Read the notice, though: the highest income that the model "
            "has seen is 52, so this is an extrapolation.",
            TabStates(fit=replace(split_state, predict=_NEW_BUYER)),
            _WHAT_IF,
        ),
        LessonStep(
            "Three classes: softmax",
            "Now 342 penguins of 3 species. Each species gets its own straight-line score, with Adelie's "
            "fixed at zero as the reference. Each extra millimetre of bill goes with 3.85 times the odds of "
            "Chinstrap rather than Adelie, at the same flipper length.",
            TabStates(fit=softmax_state),
            _COEFFICIENTS,
        ),
        LessonStep(
            "Which classes are confused?",
            "The likeliest species is predicted, so there is no threshold. Cross-validation holds every row "
            "out once: accuracy is 95.6%, against 44.2% for always naming the commonest species. Chinstrap "
            "is the hardest to find, with a recall of 86.8%.",
            TabStates(fit=softmax_state),
            _REPORT,
        ),
        LessonStep(
            "Probabilities that add up",
            "Softmax raises e to each score, and divides by the total. A penguin with a bill of 45 mm and "
            "flippers of 203 mm lies near all three boundaries: 40.2% Adelie, 26.7% Chinstrap and 33.1% "
            "Gentoo. The likeliest class is still more likely wrong than right.",
            TabStates(fit=replace(softmax_state, predict=_NEW_PENGUIN)),
            _WHAT_IF,
            question="Which measurement must grow to make it a Gentoo, and which to make it a Chinstrap?",
        ),
    ]
