"""Every pair of design settings either changes the fit or is refused, and each design survives saving."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx

from logitgui.analysis import analysis as analysis_module
from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.spec import ModelSpec
from logitgui.core.messages import InputError
from logitgui.project.fit import FitState
from logitgui.project.project import Project, SavedProject
from logitgui.project.storage import load_project, save_project
from logitgui.report.sections.coefficients import build_model_json
from tests.grouped_data import SMALL_GROUPS, generate_grouped_frame
from tests.project.examples import edit_manifest
from tests.tables import to_dataset

_generator = np.random.default_rng(0)
FRAME = generate_grouped_frame(SMALL_GROUPS).assign(
    matched_set=lambda frame: frame.site,
    subject=lambda frame: frame.site,
    region=lambda frame: frame.age % 3,
    frequency=lambda frame: _generator.integers(1, 4, len(frame)),
    attempts=lambda frame: _generator.integers(1, 3, len(frame)),
    weight=lambda frame: _generator.uniform(0.5, 3, len(frame)),
    prior=lambda frame: _generator.normal(size=len(frame)),
)
DATASET = to_dataset(FRAME)
PLAIN = ModelSpec("y", predictors=("dose", "smoke"))
# Each field's value, and the word that names it in an error.
SETTINGS = {
    "weights": ("frequency", "frequency weights"),
    "trials": ("attempts", "trials"),
    "robust": (True, "robust"),
    "cluster": ("site", "cluster"),
    "sampling_weights": ("weight", "sampling weights"),
    "survey_strata": ("region", "strata"),
    "offset": ("prior", "offset"),
    "matched_by": ("matched_set", "matched sets"),
    "random_intercept": ("subject", "random intercept"),
}
REFUSED_PAIRS = {
    frozenset(pair)
    for pair in (
        ("weights", "sampling_weights"),
        ("matched_by", "random_intercept"),
        *(
            (grouped, other)
            for grouped in ("matched_by", "random_intercept")
            for other in ("robust", "cluster", "sampling_weights", "offset")
        ),
    )
}


def build_spec(*fields):
    return replace(PLAIN, **{field: SETTINGS[field][0] for field in fields})


def compute_numbers(spec, dataset=DATASET):
    """Return the estimate and standard error of each slope."""
    slopes = build_model_json(run_analysis(dataset, spec))["coefficients"][-2:]
    return [slope[key] for key in ("estimate", "std_error") for slope in slopes]


@pytest.mark.parametrize("pair", list(combinations(SETTINGS, 2)), ids="+".join)
def test_a_pair_of_settings_is_applied_or_refused_before_fitting(pair, monkeypatch):
    lacks_survey = "survey_strata" in pair and "sampling_weights" not in pair
    if lacks_survey or frozenset(pair) in REFUSED_PAIRS:
        monkeypatch.setattr(analysis_module, "fit_cases", lambda *_: pytest.fail("fit_cases was called"))
        with pytest.raises(InputError) as caught:
            run_analysis(DATASET, build_spec(*pair))
        for field in ("survey_strata", "sampling_weights") if lacks_survey else pair:
            assert SETTINGS[field][1] in str(caught.value).lower()
        assert caught.value.fixes
        return
    numbers = compute_numbers(build_spec(*pair))
    for removed, retained in pair, pair[::-1]:
        if retained != "survey_strata":
            is_implied = removed == "robust" and retained in ("cluster", "sampling_weights")
            assert (compute_numbers(build_spec(retained)) == approx(numbers, rel=1e-6)) == is_implied


def save_fit(path, spec):
    save_project(path, SavedProject(Project(fit=FitState(DATASET, spec)), "Fit"))


@pytest.mark.parametrize(
    "fields",
    [(field,) for field in SETTINGS if field != "survey_strata"]
    + [("sampling_weights", "survey_strata", "cluster", "offset")],
    ids="+".join,
)
def test_a_design_reopens_to_the_same_numbers(fields, tmp_path):
    save_fit(path := tmp_path / "design.logit", spec := build_spec(*fields))
    state = load_project(path).project.fit
    assert state.spec == spec
    assert compute_numbers(state.spec, state.dataset) == compute_numbers(spec)


def test_version_1_fractional_weights_stay_frequencies(tmp_path):
    save_fit(path := tmp_path / "old.logit", replace(PLAIN, weights="weight"))

    def downgrade_manifest(manifest):
        manifest["version"] = 1
        for section in "odds", "winnings":
            manifest["content"]["project"].pop(section, None)

    edit_manifest(path, downgrade_manifest)
    x = sm.add_constant(FRAME[["dose", "smoke"]])
    expected = sm.GLM(FRAME.y, x, sm.families.Binomial(), freq_weights=FRAME.weight).fit(tol=1e-12)
    for _ in range(2):  # As migrated, then as saved in the current format.
        saved = load_project(path)
        numbers = compute_numbers(saved.project.fit.spec, saved.project.fit.dataset)
        assert numbers == approx([*expected.params[1:], *expected.bse[1:]], rel=1e-6)
        save_project(path, saved)
