"""The model's formulas with one point's numbers, each point's likelihood, and one descent step."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from logitgui.analysis.playground.curve import PolynomialClassifier, prepend_reference_score
from logitgui.analysis.playground.descent import GradientDescent
from logitgui.analysis.playground.scene import Scene
from logitgui.core.arrays import Floats
from logitgui.core.formatting import MINUS, format_count, format_fixed, format_number
from logitgui.report.content import Cell, ColumnHeading, TextTable, build_number_cell
from logitgui.report.formula import Formula, Fraction, Power, Subscript, Variable
from logitgui.report.playground.equation import format_probability_label, format_term_names
from logitgui.report.playground.text import format_coordinate, get_loss_name
from logitgui.stats.options import FitMethod, Link

MAX_TABLE_ROWS = 200

_MAX_TERMS = 3  # Longer sums and vectors end in an ellipsis.
_MAX_STEP_COEFFICIENTS = 16
_B, _E, _I, _J, _K, _L, _N, _P, _X, _Y, _Z = map(Variable, "beijkLnpxyz")
_B_J, _X_J, _P_K, _Z_K = Subscript(_B, _J), Subscript(_X, _J), Subscript(_P, _K), Subscript(_Z, _K)
_POINT_GRADIENT = Fraction("∂ℓ", ("∂", _B_J))
_MEAN_GRADIENT = Fraction(("∂", _L), ("∂", _B_J))

type Formulas = dict[str, Formula]  # By caption.


@dataclass(frozen=True, eq=False)
class _PointValues:
    """One point's numbers. Arrays over classes are indexed like `curve.classes`."""

    terms: Floats  # In axis units, starting with the intercept's 1.
    coefficients: Floats  # Of `class_index`.
    scores: Floats
    probabilities: Floats
    actual_index: int
    class_index: int  # The event; for softmax, the point's class unless that is the reference.
    loss: float


def build_point_formulas(scene: Scene | None, index: int | None) -> Formulas:
    """Return the formulas of the curve of `scene`, followed by the numbers of point `index` unless None."""
    curve = scene.curve if scene else None
    symbolic = _build_symbolic_formulas(curve)
    if scene is None or curve is None or index is None:
        return symbolic
    numeric = _build_numeric_formulas(curve, _compute_point_values(scene, curve, index))
    return {
        caption: (formula, " = ", values)
        for (caption, formula), values in zip(symbolic.items(), numeric, strict=False)
    }


def describe_point(scene: Scene, index: int) -> str:
    """Return the coordinates and class of point `index`, and what p, y and k mean. `scene` has a curve."""
    points, curve = scene.solution.points, scene.curve
    assert curve
    position = ", ".join(
        f"{axis.name} = {format_coordinate(axis, value)}"
        for axis, value in zip(points.axes, points.x[:, index].tolist(), strict=False)
    )
    label = int(points.y[index])
    event = curve.classes[max(1, curve.classes.index(label))]
    symbols = (
        f"y = {int(label == event)}, p is {format_probability_label(points, event)}"
        if curve.is_binary
        else f"k is {points.class_names[event]}"
    )
    return f"Point {index + 1:,} is {points.class_names[label]}, at {position}; {symbols}"


def _build_symbolic_formulas(curve: PolynomialClassifier | None) -> Formulas:
    softmax = _P_K, " = ", Fraction(Power(_E, _Z_K), (Subscript("∑", _I), " ", Power(_E, Subscript(_Z, _I))))
    linear_sum = " = ", Subscript("∑", _J), " ", _B_J, _X_J
    if curve and not curve.is_binary:
        return {
            "Score": (_Z_K, *linear_sum),
            "Softmax": softmax,
            "Logit": ("ln ", Fraction(_P_K, Subscript(_P, "first"))),
            "Loss": ("ℓ = −ln ", Subscript(_P, "own")),
            "Gradient": (_POINT_GRADIENT, " = (", _P_K, " − ", Subscript(_Y, _K), ") ", _X_J),
        }
    loss = "ℓ = −", _Y, " ln ", _P, " − (1 − ", _Y, ") ln(1 − ", _P, ")"
    if curve and curve.link is Link.PROBIT:
        slope = Fraction(("φ(", _Z, ")(", _P, " − ", _Y, ")"), (_P, "(1 − ", _P, ")"))
        return {
            "Score": (_Z, *linear_sum),
            "Sigmoid": (_P, " = Φ(", _Z, ")"),
            "Probit": (Power("Φ", "−1"), "(", _P, ")"),
            "Loss": loss,
            "Gradient": (_POINT_GRADIENT, " = ", slope, " ", _X_J),
        }
    return {
        "Score": (_Z, *linear_sum),
        "Sigmoid": (_P, " = ", Fraction("1", ("1 + ", Power(_E, (MINUS, _Z))))),
        "Logit": ("ln ", Fraction(_P, ("1 − ", _P))),
        "Loss": loss,
        "Gradient": (_POINT_GRADIENT, " = (", _P, " − ", _Y, ") ", _X_J),
        "Softmax": softmax,
    }


@np.errstate(all="ignore")
def _compute_point_values(scene: Scene, curve: PolynomialClassifier, index: int) -> _PointValues:
    points = scene.solution.points
    x, actual_index = points.x[:, [index]], curve.classes.index(int(points.y[index]))
    z, class_index = curve.compute_scores(x), max(1, actual_index)
    return _PointValues(
        np.prod(x**curve.terms.powers, axis=0),
        curve.compute_axis_coefficients()[class_index - 1],
        prepend_reference_score(z)[:, 0],
        curve.compute_probabilities(z)[:, 0],
        actual_index,
        class_index,
        float(curve.compute_losses(z, np.array([actual_index]))[0]),
    )


def _format_factor(value: float, digits: int = 3) -> str:
    return f"({format_number(value, digits)})" if value < 0 else format_number(value, digits)


def _format_vector(values: Floats) -> str:
    items = [*map(format_number, values[:_MAX_TERMS].tolist()), *["…"] * (len(values) > _MAX_TERMS)]
    return f"({', '.join(items)})"


def _format_score_sum(point: _PointValues) -> str:
    products = [
        f"{MINUS if coefficient < 0 else '+'} {format_number(abs(coefficient))}×{_format_factor(term)}"
        for coefficient, term in zip(point.coefficients[1:_MAX_TERMS], point.terms[1:], strict=False)
    ]
    ellipsis = ["+ …"] * (len(point.terms) > _MAX_TERMS)
    return " ".join((format_number(point.coefficients[0]), *products, *ellipsis))


def _build_numeric_formulas(curve: PolynomialClassifier, point: _PointValues) -> list[Formula]:
    """Return the right-hand sides for `_build_symbolic_formulas`, in the same order."""
    z, p = float(point.scores[point.class_index]), float(point.probabilities[point.class_index])
    z_text, p_text, y = format_number(z), format_number(p), int(point.actual_index == point.class_index)
    # The complement is summed, since 1 - p rounds to 0 for a confident prediction.
    residual = -float(np.delete(point.probabilities, point.class_index).sum()) if y else p
    score = f"{_format_score_sum(point)} = {z_text}"
    loss = f"−ln {format_number(point.probabilities[point.actual_index])} = {format_number(point.loss)}"
    if curve.link is Link.PROBIT:
        # φ(z) / P(own class), in logarithms to stay finite in the tails.
        ratio = np.exp(point.loss - z * z / 2) / np.sqrt(2 * np.pi) if abs(z) < 1e4 else abs(z * residual)
        gradient = _format_vector((-ratio if y else ratio) * point.terms)
        return [score, f"Φ({z_text}) = {p_text}", z_text, loss, gradient]
    gradient = f"{format_number(residual)} × {_format_vector(point.terms)}"
    logit = "ln ", Fraction(p_text, format_number(point.probabilities[0])), f" = {z_text}"
    exponentials = [part for value in point.scores for part in (" + ", Power(_E, format_number(value)))]
    softmax = Fraction(Power(_E, z_text), tuple(exponentials[1:])), f" = {p_text}"
    if not curve.is_binary:
        return [score, softmax, logit, loss, gradient]
    sigmoid = Fraction("1", ("1 + ", Power(_E, format_number(-z)))), f" = {p_text}"
    return [score, sigmoid, logit, loss, gradient, softmax]


def list_table_points(scene: Scene) -> list[int]:
    """Return the point index of each row of the likelihood table: the first MAX_TABLE_ROWS fitted points."""
    is_test = scene.solution.points.compute_test_mask(scene.solution.model.test_fraction)
    return [int(index) for index in np.flatnonzero(~is_test)[:MAX_TABLE_ROWS]]


def build_likelihood_table(scene: Scene | None) -> TextTable:
    """Tabulate each fitted point's z, p and log-likelihood under the curve of `scene`, and their sum."""
    title = "Each point's ln-likelihood"
    if not (scene and scene.evaluation and len(scene.solution.points)):
        return TextTable(title, (), (), "The table appears once there are points and a curve.")
    points, curve, losses = scene.solution.points, scene.evaluation.curve, scene.evaluation.train.losses
    indices = list_table_points(scene)
    z, labels = scene.evaluation.z[:, indices], points.y[indices]
    selection = 1 if curve.is_binary else np.searchsorted(curve.classes, labels), np.arange(len(indices))
    p_name = format_probability_label(points, curve.classes[1]) if curve.is_binary else "P(own class)"

    def build_cells(values: Floats) -> list[Cell]:
        return [build_number_cell(value, _format_table_number) for value in values.tolist()]

    columns: list[tuple[ColumnHeading, Sequence[Cell]]] = [
        (ColumnHeading("Point", numeric=False), [str(index + 1) for index in indices]),
        (ColumnHeading("Class", numeric=False), [points.class_names[label] for label in labels]),
        *(
            (
                ColumnHeading(axis.name),
                [build_number_cell(x, partial(format_coordinate, axis)) for x in values],
            )
            for axis, values in zip(points.axes, points.x[:, indices], strict=False)
        ),
        (
            ColumnHeading("z", "The score; with more than two classes, that of the point's own class."),
            build_cells(prepend_reference_score(z)[selection]),
        ),
        (ColumnHeading(f"p = {p_name}"), build_cells(curve.compute_probabilities(z)[selection])),
        (
            ColumnHeading("ln-likelihood", "The logarithm of the probability given to the point's class."),
            build_cells(-losses[: len(indices)]),
        ),
    ]
    total = build_number_cell(-losses.sum(), _format_table_number)
    rows = [*zip(*(cells for _, cells in columns), strict=True), ("Sum", *[""] * (len(columns) - 2), total)]
    return TextTable(
        f"{title}: the sum over {format_count(len(losses), 'fitted point')} is {total}",
        [heading for heading, _ in columns],
        rows,
        f"The first {MAX_TABLE_ROWS} are listed." if len(losses) > MAX_TABLE_ROWS else "",
        frozenset({len(indices)}),
    )


def _format_table_number(value: float) -> str:
    return format_fixed(value, 3) if abs(value) < 1e9 else format_number(value)


def build_step_formulas(descent: GradientDescent, step_count: int) -> tuple[str, Formulas]:
    """Return a caption and the arithmetic of the step that follows `step_count` steps of `descent`."""
    path, surface, rate = descent.compute_path(step_count), descent.loss_surface, descent.settings.rate
    update, solution, curve = descent.compute_update(path.parameters[-1]), surface.solution, surface.best
    names = [name or "Intercept" for name in format_term_names(curve, solution.points)]
    if not curve.is_binary:  # A penalized softmax has coefficients for the first class too.
        labels = curve.classes[-(len(update.before) // len(names)) :]
        names = [f"{solution.points.class_names[label]}: {name}" for label in labels for name in names]
    formulas: Formulas = {"Rule": (_B_J, " ← ", _B_J, " − ", Variable("η"), " ", _MEAN_GRADIENT)}
    summand: Formula = _POINT_GRADIENT
    if curve.link is Link.LOGIT:
        summand = "(", Subscript(_P, _I), " − ", Subscript(_Y, _I), ") ", Subscript(_X, (_I, _J))
    penalty = "" if solution.fit.method is FitMethod.ML else " + the penalty's slope"
    formulas["Gradient"] = (
        _MEAN_GRADIENT,
        " = ",
        Fraction("1", _N),
        " ",
        Subscript("∑", _I),
        " ",
        summand,
        penalty,
    )
    loss_before, loss_after = format_number(path.losses[-1], 4), format_number(update.loss, 4)
    formulas["Loss"] = _L, f": {loss_before} → {loss_after}"
    for index, name in enumerate(names[:_MAX_STEP_COEFFICIENTS]):
        before, gradient, after = update.before[index], update.gradient[index], update.after[index]
        text = f" ← {format_number(before, 4)} − {format_number(rate)} × {_format_factor(gradient, 4)}"
        if surface.l1_weights.any():
            text += f" − {_format_factor(round(before - rate * gradient - after, 12), 4)} (lasso)"
        caption = f"{name} " if name in formulas else name  # An axis can be named like another caption.
        formulas[caption] = Subscript(_B, str(index)), f"{text} = {format_number(after, 4)}"
    units = "scaled" if descent.settings.scaled else "unscaled"
    caption = (
        f"Step {len(path.losses):,} of Watch it learn, on {units} terms; L is the {get_loss_name(solution)}"
    )
    if len(names) > _MAX_STEP_COEFFICIENTS:
        caption += f"; {_MAX_STEP_COEFFICIENTS} of {len(names)} coefficients"
    return caption, formulas
