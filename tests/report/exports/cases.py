"""Models of every kind, and files of every kind, for the exports to reproduce."""

import numpy as np
import pytest

from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.spec import ModelSpec
from logitgui.data.coding import CodingKind, ColumnCoding
from logitgui.data.conditions import ComparisonOperator, Condition
from logitgui.data.reading import read_file
from logitgui.stats.options import FitMethod, Link
from tests.codings import build_codings
from tests.tables import generate_patients

DEFAULT_PREDICTORS = ("age", "dose", "smoke", "ward")
SPECIAL_CHARACTER_NAMES = {
    "age": "age <65",
    "dose": 'R&D <b>"x"\\n',
    "smoke": "it's $HOME `id`",
    "ward": "größe\n# 病",
}
SPECIAL_CHARACTER_LEVELS = {"east": "=1+1", "north": 'a"b\\', "west": "é, 'w'; 😀"}


def build_study_frame():
    frame = generate_patients(240)
    rng = np.random.default_rng(1)
    frame["count"] = rng.integers(0, 4, len(frame))
    frame["tries"] = rng.integers(0, 6, len(frame))
    frame["hits"] = rng.binomial(frame.tries, 0.3 + 0.3 * frame.smoke)
    frame["grade"] = rng.choice([-1, 2.5, 7], len(frame))
    frame["months"] = frame.age * 12
    frame["stamp"] = 1.7e9 + 10 * frame.age
    frame["sure"] = frame.ill * (frame.age > 55)
    frame.loc[::17, "dose"] = np.nan
    return frame


def build_special_character_frame():
    return (
        generate_patients(120)
        .replace({"ward": SPECIAL_CHARACTER_LEVELS})
        .rename(columns=SPECIAL_CHARACTER_NAMES)
    )


def build_ill_spec(*predictors, **settings):
    return ModelSpec("ill", predictors=predictors or DEFAULT_PREDICTORS, **settings)


MODELS = {
    "plain": build_ill_spec(),
    "coded": build_ill_spec(
        "age",
        "dose",
        "ward",
        "grade",
        event="0",
        codings=build_codings(
            categorical=("grade",), references=(("ward", "west"), ("grade", "2.5")), log_transformed=("dose",)
        ),
        interactions=(("ward", "grade"), ("ward", "age")),
        degree=2,
    ),
    "splines": build_ill_spec(
        codings=(
            ColumnCoding("age", CodingKind.SPLINE, "45", knot_count=5),
            ColumnCoding("dose", CodingKind.SPLINE, knot_count=3),
        ),
        interactions=(("dose", "ward"),),
        test_size=0.2,
    ),
    "ordinal spline": ModelSpec(
        "grade",
        ordinal=True,
        predictors=("age", "ill"),
        codings=(ColumnCoding("age", CodingKind.SPLINE, knot_count=3),),
    ),
    "softmax of a spline": ModelSpec(
        "ward", predictors=("stamp", "ill"), codings=(ColumnCoding("stamp", CodingKind.SPLINE, knot_count=4),)
    ),
    "filtered": ModelSpec(
        "dose",
        event_rule=Condition("dose", ComparisonOperator.GREATER_EQUAL, 2.5),
        predictors=("age", "ward"),
        filters=(
            Condition("grade", ComparisonOperator.NOT_EQUAL, -1),
            Condition("ward", ComparisonOperator.EQUAL, levels=("north", "west")),
        ),
    ),
    "one against the rest": ModelSpec("ward", "north", predictors=("age", "ill"), link=Link.PROBIT),
    "redundant": build_ill_spec("age", "months", "smoke", degree=2, link=Link.CLOGLOG),
    "time stamp": build_ill_spec("stamp", "dose", link=Link.PROBIT),
    "powers of a time stamp": build_ill_spec("stamp", "smoke", degree=3),
    "softmax of a time stamp": ModelSpec("ward", predictors=("stamp", "ill")),
    "weights": build_ill_spec(weights="count"),
    "trials": ModelSpec("hits", predictors=DEFAULT_PREDICTORS, trials="tries", weights="count"),
    "held out": build_ill_spec(test_size=0.3, seed=4),
    "held-out trials": ModelSpec(
        "hits", predictors=DEFAULT_PREDICTORS, trials="tries", test_size=0.25, stratify=False
    ),
    "separated": build_ill_spec("age", "sure"),
    "Firth cloglog": build_ill_spec(method=FitMethod.FIRTH, link=Link.CLOGLOG, weights="count"),
    "Firth probit": ModelSpec(
        "hits", predictors=DEFAULT_PREDICTORS, trials="tries", method=FitMethod.FIRTH, link=Link.PROBIT
    ),
    "ridge": build_ill_spec(method=FitMethod.RIDGE, c=0.05, weights="count"),
    "lasso": build_ill_spec(method=FitMethod.LASSO, c=None, seed=3),
    "elastic net": ModelSpec(
        "hits", predictors=DEFAULT_PREDICTORS, trials="tries", method=FitMethod.ELASTIC_NET, c=0.1
    ),
    "probit lasso": build_ill_spec(method=FitMethod.LASSO, c=0.2, link=Link.PROBIT),
    "nothing left": build_ill_spec(method=FitMethod.LASSO, c=0.001),
    "softmax": ModelSpec(
        "ward", predictors=("age", "ill"), codings=build_codings(references=(("ward", "north"),))
    ),
    "ordered levels": ModelSpec("ward", predictors=("age", "grade"))
    .with_coding("ward", level_order=("west", "north"))
    .with_coding("grade", kind=CodingKind.CATEGORICAL, level_order=("2.5",)),
    "weighted softmax": ModelSpec(
        "grade", predictors=DEFAULT_PREDICTORS, codings=build_codings(categorical=("grade",)), weights="count"
    ),
    "ordinal": ModelSpec(
        "tries", ordinal=True, predictors=("age", "months", "ward", "hits"), weights="count"
    ),
    "ordinal probit of a time stamp": ModelSpec(
        "grade", ordinal=True, predictors=("stamp", "ill"), link=Link.PROBIT
    ),
    "ordinal cloglog in a set order": ModelSpec(
        "ward",
        ordinal=True,
        predictors=("age", "ill"),
        codings=(ColumnCoding("ward", level_order=("west", "east", "north")),),
        link=Link.CLOGLOG,
        test_size=0.2,
    ),
    "penalised softmax": ModelSpec("ward", predictors=("age", "ill"), method=FitMethod.ELASTIC_NET, c=0.5),
}
parametrize_models = pytest.mark.parametrize("spec", MODELS.values(), ids=MODELS)


def fit_from_file(directory, spec, frame=None, **csv):
    path = directory / "my study.csv"
    (build_study_frame() if frame is None else frame).to_csv(path, index=False, **csv)
    return run_analysis(read_file(path), spec)


def get_finite_coefficients(analysis):
    """Return the coefficients class by class, without the aliased columns."""
    return analysis.fit.coef[np.isfinite(analysis.fit.coef)]


def fit_colliding_codes(directory, **settings):
    """Fit the codes 1.1, 1.10 and 2, whose event rates are 25%, 50% and 75%."""
    codes = enumerate(("1.1", "1.10", "2"))
    rows = [f"{code},{int(row % 4 <= index)}" for index, code in codes for row in range(40)]
    (path := directory / "codes.csv").write_text("\n".join(["code,y", *rows]))
    spec = ModelSpec("y", predictors=("code",), codings=build_codings(categorical=("code",)), **settings)
    return run_analysis(read_file(path), spec)
