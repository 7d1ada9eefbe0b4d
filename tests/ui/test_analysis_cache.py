from dataclasses import replace

import pytest

from logitgui.analysis import analysis as analysis_module
from logitgui.analysis.comparison import compare_models
from logitgui.analysis.refit import get_side_fit
from logitgui.analysis.spec import ModelSpec
from logitgui.project.fit import FitState
from logitgui.ui.analysis_cache import MAX_CACHED_ANALYSES, AnalysisCache
from tests.tables import generate_patients, to_dataset

DATASET = to_dataset(generate_patients(100))
SPEC = ModelSpec("ill", predictors=("age", "ward"))


@pytest.fixture
def fitted_specs(monkeypatch):
    """The spec of every model fitted, in order."""
    specs, fit_training_data = [], analysis_module.fit_training_data

    def record_fit(data, spec, family, start):
        specs.append(spec)
        return fit_training_data(data, spec, family, start)

    monkeypatch.setattr(analysis_module, "fit_training_data", record_fit)
    return specs


def test_undo_and_exports_reuse_the_fit(app, fitted_specs, tmp_path):
    app.workspace.fit.set_state("Open", FitState(DATASET, SPEC))
    app.open_page("Fit")
    app.workspace.fit.edit_fields("Change", spec=replace(SPEC, degree=2))
    app.wait_until_idle()
    app.press_keys("Ctrl+Z")
    app.trigger_menu("File", "Export results…")
    app.select_file(tmp_path / "results.xlsx")
    assert (tmp_path / "results.xlsx").exists()
    assert [spec.degree for spec in fitted_specs] == [1, 2]


def test_side_fits_are_cached_and_evict_nothing(fitted_specs):
    cache = AnalysisCache()
    side_specs = [replace(SPEC, seed=seed + 1) for seed in range(MAX_CACHED_ANALYSES + 1)]
    for spec in side_specs * 2:
        get_side_fit(cache.get_analysis(DATASET, SPEC), spec)
    assert fitted_specs == [SPEC, *side_specs]


def test_a_pinned_model_is_not_refitted_when_the_current_model_changes(fitted_specs):
    cache = AnalysisCache()
    specs = [replace(SPEC, level=0.9 + index / 100) for index in range(MAX_CACHED_ANALYSES + 2)]
    for spec in specs:
        compare_models(cache.get_analysis(DATASET, spec), "Pinned", specs[0])
    assert fitted_specs == specs
