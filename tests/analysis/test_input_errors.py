import numpy as np
import psutil
import pytest

from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.spec import ModelSpec
from logitgui.core.messages import InputError
from logitgui.data.conditions import ComparisonOperator, Condition
from logitgui.stats.options import FitMethod, Link
from tests.codings import build_codings
from tests.tables import generate_patients, to_dataset

ROWS = np.arange(300)
IDS = [f"P{index}" for index in ROWS]

# Columns to add or replace, settings, expected message text, and whether the first suggested fix works.
INVALID_INPUTS = {
    "one class": ({"ill": 1}, {}, "only one class", False),
    "a count as outcome": ({"ill": ROWS % 5}, {}, "5 different numbers", True),
    "unknown event": ({}, {"event": "maybe"}, "no level “maybe”", False),
    "unknown reference": (
        {},
        {"codings": build_codings(references=(("ward", "south"),))},
        "no level “south”",
        True,
    ),
    "misspelt column": ({}, {"predictors": ("agee",)}, "Did you mean “age”", False),
    "misspelt category": (
        {},
        {"codings": build_codings(categorical=("smok",))},
        "Did you mean “smoke”",
        False,
    ),
    "no predictor": ({}, {"predictors": ()}, "no predictor", False),
    "constant predictor": ({"ward": "east"}, {"predictors": ("ward",)}, "never varies", False),
    "outcome as predictor": ({}, {"predictors": ("age", "ill")}, "is the outcome", True),
    "identifier": ({"id": IDS}, {"predictors": ("age", "id")}, "“id” has a different level", True),
    "all incomplete": ({"dose": np.nan}, {"predictors": ("age", "dose")}, "every row has a missing", True),
    "all filtered": (
        {},
        {"filters": (Condition("age", ComparisonOperator.GREATER, 999),)},
        "No rows pass",
        True,
    ),
    "negative weight": ({"n": np.where(ROWS == 6, -2, 1)}, {"weights": "n"}, "row 7 has -2", False),
    "huge weight": ({"n": np.where(ROWS == 6, 1e300, 1)}, {"weights": "n"}, "too large", False),
    "largest float": ({"age": np.where(ROWS == 6, -1.797e308, ROWS)}, {}, "too large", False),
    "smallest floats": ({"age": ROWS * 5e-324}, {}, "below 1e-304", False),
    "text weights": ({}, {"weights": "ward"}, "holds text", False),
    "events above trials": ({"n": 0}, {"trials": "n"}, "exceed the trials", False),
    "fractional events": ({"ill": 0.5, "n": 3}, {"trials": "n"}, "not whole", False),
    "log of zero": ({}, {"codings": build_codings(log_transformed=("smoke",))}, "no logarithm", True),
    "probit softmax": ({"ill": np.resize(list("abc"), 300)}, {"link": Link.PROBIT}, "two classes", True),
    "separated ml": ({"ill": lambda f: 1 * (f.age > 50)}, {"method": FitMethod.ML}, "age predicts ill", True),
    "more terms than rows": (
        {"a": ROWS % 20, "b": ROWS % 19},
        {"codings": build_codings(categorical=("a", "b")), "interactions": (("a", "b"),)},
        "more terms",
        True,
    ),
    "too many terms": (
        {"a": ROWS % 50, "b": ROWS % 49},
        {"codings": build_codings(categorical=("a", "b")), "interactions": (("a", "b"),)},
        "the most is 2,000",
        True,
    ),
    "too high a degree": (
        {f"x{index}": ROWS % (index + 3) for index in range(30)},
        {"degree": 8},
        "Degree 8",
        True,
    ),
}


@pytest.mark.parametrize(
    ("columns", "settings", "expected_text", "has_fix"), INVALID_INPUTS.values(), ids=INVALID_INPUTS
)
def test_bad_input_names_its_cause(columns, settings, expected_text, has_fix):
    dataset = to_dataset(generate_patients().assign(**columns))
    with pytest.raises(InputError) as error_info:
        run_analysis(dataset, ModelSpec("ill", **settings))
    assert expected_text in str(error_info.value)
    if has_fix:
        assert np.isfinite(run_analysis(dataset, error_info.value.fixes[0].settings).fit.log_likelihood)


def test_a_predictor_with_too_many_levels_is_refused():
    frame = generate_patients(3000).assign(town=np.arange(3000) % 1001)
    with pytest.raises(InputError, match="“town” has 1,001 levels"):
        run_analysis(to_dataset(frame), ModelSpec("ill", codings=build_codings(categorical=("town",))))


def test_a_design_larger_than_memory_is_refused_before_it_is_built(monkeypatch):
    low_memory = psutil.virtual_memory()._replace(available=10**8)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: low_memory)
    frame = generate_patients(50_000).assign(town=np.arange(50_000) % 900)
    with pytest.raises(InputError, match="GB of memory"):
        run_analysis(to_dataset(frame), ModelSpec("ill", codings=build_codings(categorical=("town",))))
