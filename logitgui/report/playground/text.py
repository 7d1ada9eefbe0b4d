"""A scene's metrics and status message, and the model's prediction at a position, as text."""

from dataclasses import dataclass, replace

import numpy as np

from logitgui.analysis.playground.curve import PolynomialClassifier, compute_one_vs_rest_log_odds
from logitgui.analysis.playground.point_set import Feature, PointSet
from logitgui.analysis.playground.scene import ClassificationScore, Scene
from logitgui.analysis.playground.solution import Solution
from logitgui.analysis.playground.viewport import Viewport, compute_decimal_count
from logitgui.betting.formats import PriceFormat, format_price
from logitgui.betting.price import Price
from logitgui.core.arrays import Floats
from logitgui.core.formatting import (
    format_count,
    format_fixed,
    format_list,
    format_named_value,
    format_number,
    format_percent,
)
from logitgui.core.messages import SuggestedFix
from logitgui.report.content import ColumnHeading, Metric, TextTable, build_number_cell
from logitgui.report.playground.equation import format_class_name, format_probability_label
from logitgui.stats.options import FitMethod, Link

MISSING_METRIC = "–"
HIDDEN_FIT_TEXT = "The best fit is hidden until you reveal it."

_OUTLIER_DISTANCE = 10  # In multiples of the axis's initial range.
_RIDGE_DESCRIPTION = "a slight penalty on steepness (a ridge)"
_LOSS_TOOLTIP = "The mean of −ln(probability given to a point's own class): 0 is perfect, 0.693 a coin toss."


@dataclass(frozen=True)
class StatusMessage:
    text: str
    is_warning: bool = False
    fix: SuggestedFix | None = None  # Its settings are a `PlaygroundModel`.


def format_loss(loss: float) -> str:
    """Format `loss` with a decimal point always: next to 0.324, a bare 1,307 reads as 1.307."""
    if abs(loss) < 0.0005:  # Firth's penalty can take a loss below zero.
        return "< 0.001"
    return format_fixed(loss, 3 if loss < 100 else 1) if loss < 1e9 else format_number(loss)


def get_loss_name(solution: Solution) -> str:
    """Name the minimized loss, which differs from the displayed log-loss if there is a penalty."""
    return "log-loss" if solution.fit.method is FitMethod.ML else "log-loss plus penalty"


def format_min_loss(best: Scene, min_loss: float) -> str:
    """Format `min_loss`, with the corresponding log-loss if the two differ."""
    if best.solution.fit.method is FitMethod.ML or best.evaluation is None:
        return format_loss(min_loss)
    return f"{format_loss(min_loss)} (log-loss alone: {format_loss(best.evaluation.train.log_loss)})"


def build_scene_metrics(scene: Scene) -> list[Metric]:
    def format_score(score: ClassificationScore | None) -> tuple[str, str]:
        if score is None or not len(score.losses):
            return MISSING_METRIC, MISSING_METRIC
        return format_loss(score.log_loss), format_percent(score.accuracy)

    loss, accuracy = format_score(scene.evaluation.train if scene.evaluation else None)
    metrics = [
        Metric("Log-loss", loss, _LOSS_TOOLTIP),
        Metric("Accuracy", accuracy, "The share of the fitted points whose class is predicted rightly."),
    ]
    if scene.solution.model.test_fraction:
        loss, accuracy = format_score(scene.evaluation.test if scene.evaluation else None)
        metrics.append(
            Metric("Held-out loss", loss, "Log-loss on the hollow points, which the fit never saw.")
        )
        metrics.append(Metric("Held-out accuracy", accuracy, "Accuracy on the hollow points."))
    separable = {
        True: "Partly" if scene.solution.is_quasi_separated else "Yes",
        False: "No",
        None: MISSING_METRIC,
    }
    tooltip = "Whether a boundary of this degree can set the fitted classes apart. Partly: only some points."
    return [*metrics, Metric("Separable", separable[scene.solution.separable], tooltip)]


def build_scene_confusion_table(scene: Scene) -> TextTable:
    """Tabulate the training points, with a row and a column for every class, even an empty one."""
    names = scene.solution.points.class_names
    counts = np.zeros((len(names), len(names)), int)
    if evaluation := scene.evaluation:
        counts[np.ix_(evaluation.curve.classes, evaluation.curve.classes)] = evaluation.train.confusion
    return TextTable(
        "Confusion counts",
        [ColumnHeading("Actual", numeric=False), *(ColumnHeading(f"Predicted {name}") for name in names)],
        [
            [name, *(build_number_cell(cell_count, format_count) for cell_count in row)]
            for name, row in zip(names, counts, strict=True)
        ],
    )


def select_status_message(scene: Scene, topic: StatusMessage | None = None) -> StatusMessage:
    """Return the `topic` message if any, else the general one. A fallback ridge is always mentioned."""
    general = _build_general_message(scene)
    if topic and scene.solution.uses_fallback_ridge:
        return replace(general, text=f"{topic.text} The best fit is capped by {_RIDGE_DESCRIPTION}.")
    return topic or general


def _build_general_message(scene: Scene) -> StatusMessage:
    solution = scene.solution
    points, curve = solution.points, solution.curve
    if not len(points):
        return StatusMessage("There are no points yet: click the canvas to add some, or pick a preset.")
    if len(points.classes) == 1:
        only = format_class_name(points, points.classes[0])
        return StatusMessage(
            f"Every point is {only}, so there is nothing to tell apart: add some of another class."
        )
    if solution.is_hidden:
        return StatusMessage(HIDDEN_FIT_TEXT)
    if curve is None:
        return StatusMessage(solution.error_message, True)
    if solution.error_message:
        text = (
            f"Maximum likelihood did not settle on these points, so {_RIDGE_DESCRIPTION} steadies the curve."
        )
        return StatusMessage(text, True)
    return (
        _build_separation_message(solution, curve)
        or _build_degeneracy_warning(solution, curve)
        or StatusMessage(_describe_classification(scene, curve))
    )


def _build_separation_message(solution: Solution, curve: PolynomialClassifier) -> StatusMessage | None:
    if not solution.separable:
        return None
    model, term_count, point_count = solution.model, len(curve.terms.products), len(solution.training)
    cause = "The classes are separable"
    if solution.is_quasi_separated:
        cause = "Some of the points are separable from the rest"
    elif term_count > point_count and model.degree > 1:
        cause = f"With more terms ({term_count}) than points ({point_count}) the classes are separable"
    if solution.uses_fallback_ridge:
        text = f"{cause}, so the best curve is infinitely steep: this one is capped by {_RIDGE_DESCRIPTION}."
        return StatusMessage(text, True, SuggestedFix("Use Firth", replace(model, method=FitMethod.FIRTH)))
    if model.method is FitMethod.FIRTH:
        text = f"{cause}, and Firth's penalty is what keeps the curve from being infinitely steep."
        return StatusMessage(
            text, fix=SuggestedFix("Remove the penalty", replace(model, method=FitMethod.ML))
        )
    return StatusMessage(
        f"{cause}, and the {model.method} is what keeps the curve from being infinitely steep."
    )


def _build_degeneracy_warning(solution: Solution, curve: PolynomialClassifier) -> StatusMessage | None:
    training = solution.training
    lows, highs = training.x.min(axis=1), training.x.max(axis=1)
    if (lows == highs).all():
        return StatusMessage(
            "All the points are in one place, so the model is flat, at each class's share.", True
        )
    for axis, low, high in zip(training.axes, lows, highs, strict=False):
        if max(axis.low - low, high - axis.high) > _OUTLIER_DISTANCE * (axis.high - axis.low):
            return StatusMessage(
                "A point lies far from the rest: on its wrong side, it alone can flatten the curve.", True
            )
    if aliased := len(solution.fit.aliased):
        return StatusMessage(
            f"The points lie on a line or in too few places to tell all terms apart, "
            f"so {format_count(aliased, 'term')} {'is' if aliased == 1 else 'are'} left out.",
            True,
        )
    if curve.link is not solution.model.link:
        return StatusMessage(
            "Probit is for two classes, so these are fitted by softmax, which extends the logit.", True
        )
    return None


def _describe_classification(scene: Scene, curve: PolynomialClassifier) -> str:
    points = scene.solution.points
    assert scene.evaluation
    train, test = scene.evaluation.train, scene.evaluation.test
    error_text = f"{_format_error_count(train, 'fitted point' if test else 'point')} are misclassified"
    if test:
        error_text += f", and {_format_error_count(test, 'held-out point')}"
    if not curve.is_binary:
        class_list = format_list([points.class_names[label] for label in curve.classes])
        return f"Softmax predicts the likeliest of {class_list}; {error_text}."
    event = format_class_name(points, curve.classes[1])
    condition = f"where its probability is at least {format_percent(scene.threshold, 0)}"
    intercept, slope = curve.compute_axis_coefficients()[0, :2].tolist()
    if len(curve.terms.products) == 2 and slope:
        boundary = (curve.compute_cutoff_score(scene.threshold) - intercept) / slope
        position = format_coordinate(points.axes[0], boundary)
        condition = f"where {points.axes[0].name} is {position} or {'more' if slope > 0 else 'less'}"
    return f"The model predicts {event} {condition}; {error_text}."


def _format_error_count(score: ClassificationScore, noun: str) -> str:
    return f"{len(score.losses) - score.confusion.trace():,} of {format_count(len(score.losses), noun)}"


def format_coordinate(axis: Feature, coordinate: float, span: float | None = None) -> str:
    """Format `coordinate` with the precision of one pixel on an axis of length `span`."""
    if axis.is_date and abs(coordinate) < 1e6:
        return str(np.datetime64(int(np.floor(coordinate)), "D"))
    decimal_count = compute_decimal_count(span or axis.high - axis.low)
    if decimal_count < 10:
        return format_fixed(coordinate, max(0, decimal_count))
    return format_number(coordinate, 6)


def format_position(points: PointSet, position: Floats, viewport: Viewport) -> str:
    return ", ".join(
        f"{axis.name} = {format_coordinate(axis, coordinate, span)}"
        for axis, coordinate, span in zip(
            points.axes[: points.feature_count], position.tolist(), viewport.spans, strict=False
        )
    )


def format_class_probability(points: PointSet, label: int, probability: float) -> str:
    """Format as "P(B) = 31.0%" or "P(B) > 99.9%", never as certainty."""
    clipped = min(max(probability, 1e-9), 1 - 1e-9)
    return format_named_value(format_probability_label(points, label), format_percent(clipped))


def format_prediction(
    curve: PolynomialClassifier, points: PointSet, position: Floats, label: int | None = None
) -> str:
    """Format z, odds and probability at `position`, for softmax of class `label` or the most probable."""
    z = curve.compute_scores(position[: curve.feature_count, None])
    probabilities = curve.compute_probabilities(z)[:, 0].clip(1e-300)
    class_index = curve.get_class_index(curve.classes[probabilities.argmax()] if label is None else label)
    price = Price(float(probabilities[class_index]), float(np.delete(probabilities, class_index).sum()))
    score = float(compute_one_vs_rest_log_odds(z, class_index)[0])
    class_name = format_class_name(points, curve.classes[class_index])
    name = "z" if curve.is_binary else f"z ({class_name} against the rest)"
    parts = (
        f"{name} = {format_fixed(score) if abs(score) < 1e6 else format_number(score)}",
        f"odds {_format_odds(price)}",
        format_class_probability(points, curve.classes[class_index], price.probability),
    )
    return "   ".join(parts)


def _format_odds(price: Price) -> str:
    if abs(price.log_odds) < np.log(1e6):
        return format_price(price, PriceFormat.ODDS)
    return "> 1e6:1" if price.log_odds > 0 else "< 1:1e6"


def get_score_name(curve: PolynomialClassifier) -> str:
    return "z (log-odds)" if curve.link is Link.LOGIT else "z (probit)"
