"""Built-in lesson: boundaries with two features, polynomials, overfitting and separation."""

from logitgui.analysis.playground.presets import Preset, PresetConfig
from logitgui.analysis.playground.settings import BaselineSettings, PlaygroundModel
from logitgui.analysis.playground.views import PanelName
from logitgui.project.lesson import LessonStep, TabStates
from logitgui.project.lessons.playground_steps import build_preset_state, build_states
from logitgui.stats.options import FitMethod


def build_boundary_steps() -> list[LessonStep]:
    overlapping, circles, moons = (
        build_preset_state(PresetConfig(preset))
        for preset in (Preset.OVERLAPPING, Preset.CIRCLES, Preset.MOONS)
    )
    separable = build_preset_state(PresetConfig(Preset.SEPARABLE, 20))

    def build_overfitting_states(degree: int, method: FitMethod = FitMethod.ML) -> TabStates:
        model = PlaygroundModel(degree, method=method, test_fraction=0.3)
        return build_states(moons, PanelName.OVERFITTING, model=model)

    return [
        LessonStep(
            "Two features, one straight boundary",
            "With two features, z = 0.167 + 1.42 x₁ + 0.455 x₂. The boundary is where z is zero, which is a "
            "straight line, and each other probability has a line parallel to it. Walk across them, and you "
            "climb the sigmoid on the right. Drag a point: both plots follow.",
            build_states(overlapping, contours=True),
        ),
        LessonStep(
            "One model is not two cut-offs",
            "A cut-off on each feature, joined by AND, makes a corner, and classifies 73.3% of the points "
            "correctly. One model of both features reaches 82.5%, because it lets a high value of one make "
            "up for a low value of the other.",
            build_states(overlapping, PanelName.COMPARE, baseline_classifiers=BaselineSettings(cutoffs=True)),
        ),
        LessonStep(
            "When no line will do",
            "Here one class surrounds the other. The best straight boundary has an accuracy of 47.5%, and "
            "its log-loss of 0.693 is that of tossing a coin. The features say a great deal, but not in a "
            "way that this model can use.",
            build_states(circles),
            question="Which new feature, computed from x₁ and x₂, would tell the classes apart?",
        ),
        LessonStep(
            "Polynomial terms bend the boundary",
            "Degree 2 adds x₁², x₁·x₂ and x₂² as features. The method is unchanged, and z is still a "
            "weighted sum, but it is now zero along an ellipse. Accuracy rises to 93.3%.",
            build_states(circles, model=PlaygroundModel(2)),
        ),
        LessonStep(
            "Judge on points the fit has not seen",
            "More terms never fit the same points worse, so those points cannot choose the degree. Hold 30% "
            "of them out, drawn hollow. At degree 3 the log-loss is 0.038 on the fitted points, and 0.093 on "
            "the hollow ones: the shape carries over.",
            build_overfitting_states(3),
        ),
        LessonStep(
            "Overfitting",
            "At degree 8 the boundary winds around single points, and accuracy on the fitted ones is 100.0%. "
            "On the hollow ones it falls to 86.1%, and those mistakes are confident, so their loss is many "
            "times that of degree 3. The model has learned the noise.",
            build_overfitting_states(8),
        ),
        LessonStep(
            "A penalty holds it back",
            "The degree is still 8, but a ridge penalty now charges for large coefficients. The fitted loss "
            "rises to 0.182, and the held-out loss falls to 0.213. Giving up some fit has bought a model "
            "that works on new points.",
            build_overfitting_states(8, FitMethod.RIDGE),
        ),
        LessonStep(
            "Separation",
            "These points can be split without a mistake. Then a steeper sigmoid is always more likely, and "
            "no best one exists: the steepness shown is only a cap. Drag one point well into the other "
            "class, and a finite answer appears.",
            build_states(separable),
        ),
        LessonStep(
            "A finite answer for separable points",
            "A few separable points do not prove that the classes never overlap. Firth's penalty gives "
            "coefficients that are always finite, here 2.06 for x₁. Accuracy is still 100.0%, but the "
            "sigmoid now admits some doubt near the boundary.",
            build_states(separable, model=PlaygroundModel(method=FitMethod.FIRTH)),
        ),
    ]
