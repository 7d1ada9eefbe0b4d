import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest
import statsmodels.formula.api as smf
from pytest import approx

from logitgui.analysis import validation
from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.refit import get_side_fit, refit_analysis
from logitgui.analysis.spec import ModelSpec
from logitgui.data.transforms.pipeline import apply_steps
from logitgui.data.transforms.steps import Bins
from logitgui.stats.splits import iterate_folds
from tests.tables import generate_patients, to_dataset

FRAME = generate_patients()
SPEC = ModelSpec("ill", predictors=("age", "ward"))
AGE_SPEC = replace(SPEC, predictors=("age",))


def fit_reference(frame, formula="age + ward"):
    return smf.logit(f"ill ~ {formula}", frame).fit(disp=0)


def test_row_weights_are_frequencies():
    counts = np.random.default_rng(1).poisson(1, len(FRAME))
    refit = refit_analysis(run_analysis(to_dataset(FRAME), SPEC), row_weights=counts.astype(float))
    expected = fit_reference(FRAME.loc[FRAME.index.repeat(counts)])
    assert refit.fit.log_likelihood == approx(expected.llf)
    assert refit.fit.std_error[1] == approx(expected.bse["age"], rel=1e-5)


def test_encoders_are_learned_from_the_rows_with_positive_weight():
    analysis = run_analysis(to_dataset(FRAME), SPEC.with_coding("ward", reference="west"))
    included = FRAME.ward != "west"
    refit = refit_analysis(analysis, row_weights=included.to_numpy(float))
    assert [column.name for column in refit.design.columns] == ["age", "ward[north]"]
    assert refit.fit.coef[2] == approx(fit_reference(FRAME[included]).params["ward[T.north]"])


def test_another_spec_and_table_are_fitted_without_notices():
    frame = generate_patients(seed=2)
    frame.loc[:9, "age"] = np.nan
    analysis = run_analysis(to_dataset(FRAME), SPEC)
    refit = refit_analysis(analysis, spec=AGE_SPEC, table=to_dataset(frame).table)
    assert refit.fit.coef == approx(fit_reference(frame, "age").params.to_numpy())
    assert (refit.cases.row_count, refit.notices) == (290, ())


@pytest.mark.parametrize("has_fixed_span", [True, False])
def test_both_cross_validation_paths_match_statsmodels(monkeypatch, has_fixed_span):
    monkeypatch.setattr(validation, "has_fixed_span", lambda _: has_fixed_span)
    masks = [fold.test > 0 for fold in iterate_folds(FRAME.ill.to_numpy(), None, 3)]
    expected = np.concatenate([fit_reference(FRAME[~mask]).predict(FRAME[mask]) for mask in masks])
    actual = validation.run_cross_validation(run_analysis(to_dataset(FRAME), SPEC), 3)
    assert actual.probabilities[:, 1] == approx(expected, abs=1e-5)


def test_each_fold_learns_its_own_quantile_bins():
    expected = []
    for fold in iterate_folds(FRAME.ill.to_numpy(), None, 3):
        is_test = fold.test > 0
        frame = FRAME.assign(is_high=FRAME.dose >= FRAME.dose[~is_test].median())
        expected += list(fit_reference(frame[~is_test], "is_high").predict(frame[is_test]))
    dataset = apply_steps(to_dataset(FRAME), [Bins("dose", quantile_count=2)])
    actual = validation.run_cross_validation(run_analysis(dataset, replace(SPEC, predictors=("dose",))), 3)
    assert actual.probabilities[:, 1] == approx(expected, abs=1e-5)


def test_a_side_fit_is_shared_between_analyses_and_freed_with_them():
    dataset = to_dataset(FRAME)
    first, second = run_analysis(dataset, SPEC), run_analysis(dataset, replace(SPEC, degree=2))
    side_fit = weakref.ref(get_side_fit(first, AGE_SPEC))
    assert get_side_fit(second, AGE_SPEC, restricted_to=second.spec) is side_fit()
    del first, second
    gc.collect()
    assert side_fit() is None
