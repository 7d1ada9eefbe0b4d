from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.performance import assess_performance, compute_break_even_threshold
from logitgui.analysis.spec import ModelSpec
from logitgui.analysis.validation import (
    PredictionSource,
    compute_evaluation_predictions,
    run_cross_validation,
)
from logitgui.core.messages import InputError
from logitgui.stats.metrics.thresholds import Payoffs
from logitgui.stats.options import FitMethod, Link
from logitgui.stats.splits import iterate_folds
from tests.tables import generate_patients, to_dataset

NUMERIC_PREDICTORS = ("age", "dose", "smoke")
SPEC = ModelSpec("ill", predictors=NUMERIC_PREDICTORS)


def fit_frame(frame, spec=SPEC, **changes):
    return run_analysis(to_dataset(frame), replace(spec, **changes))


def predict_by_fold(analysis, x, predict):
    y = analysis.cases.y
    tests = [fold.test > 0 for fold in iterate_folds(y, None, 10, analysis.spec.seed)]
    return np.concatenate([predict(x[~test], y[~test], x[test]) for test in tests])


@pytest.mark.parametrize(("link", "rows"), [*((link, 300) for link in Link), (Link.LOGIT, 70_000)])
def test_each_fold_is_predicted_by_a_fit_to_the_others(link, rows):
    link_names = {Link.LOGIT: "Logit", Link.PROBIT: "Probit", Link.CLOGLOG: "CLogLog"}
    family = sm.families.Binomial(getattr(sm.families.links, link_names[link])())
    frame = generate_patients(rows)
    analysis = fit_frame(frame, link=link, seed=3)
    x = sm.add_constant(frame[list(NUMERIC_PREDICTORS)].to_numpy())
    expected = predict_by_fold(analysis, x, lambda x, y, new: sm.GLM(y, x, family).fit(tol=1e-9).predict(new))
    assert np.abs(run_cross_validation(analysis, 10).probabilities[:, 1] - expected).max() < 1e-5


def test_a_penalty_is_scaled_by_each_folds_training_rows():
    frame = generate_patients()
    frame.loc[0, "age"] = 400
    analysis = fit_frame(frame, method=FitMethod.RIDGE, c=0.02)
    reference = make_pipeline(StandardScaler(), LogisticRegression(alpha=1 / 0.02, tol=1e-10))
    x = frame[list(NUMERIC_PREDICTORS)].to_numpy()
    expected = predict_by_fold(analysis, x, lambda x, y, new: reference.fit(x, y).predict_proba(new)[:, 1])
    assert run_cross_validation(analysis, 10).probabilities[:, 1] == approx(expected, abs=1e-6)


def test_c_is_chosen_again_without_the_fold():
    frame = generate_patients(120)
    first = np.flatnonzero(next(iterate_folds(frame.ill.to_numpy(), None, 3, 0)).test)
    edited = frame.copy()
    edited.loc[first[1:], "age"] = 50 + 40 * (frame.ill[first[1:]] - 0.5)
    before, after = (fit_frame(item, method=FitMethod.LASSO, c=None) for item in (frame, edited))
    assert before.fit.penalty != after.fit.penalty
    assert run_cross_validation(after, 3).probabilities[0] == approx(
        run_cross_validation(before, 3).probabilities[0]
    )


def test_editing_a_test_row_changes_no_coefficient():
    frame, settings = generate_patients(), {"method": FitMethod.RIDGE, "c": None, "test_size": 0.3}
    before = fit_frame(frame.copy(), **settings)
    frame.loc[before.held_out.rows, "age"] *= 9
    after = fit_frame(frame, **settings)
    assert after.fit.coef.tolist() == before.fit.coef.tolist()
    assert assess_performance(after, 10).main.predictions.source is PredictionSource.TEST
    assert assess_performance(after, 10).main.brier != assess_performance(before, 10).main.brier


def test_softmax_metrics_match_scikit_learn():
    frame = generate_patients()
    analysis = fit_frame(frame, outcome="ward")
    reference = LogisticRegression(alpha=0, solver="newton-cholesky", tol=1e-10)
    p = predict_by_fold(
        analysis,
        frame[list(NUMERIC_PREDICTORS)].to_numpy(),
        lambda x, y, new: reference.fit(x, y).predict_proba(new),
    )
    actual = assess_performance(analysis, 10, "west").main
    y = actual.predictions.y
    assert actual.predictions.probabilities == approx(p, abs=1e-5)
    folds = list(zip(np.split(y, 10), np.split(p, 10), strict=True))
    assert actual.overall_auc.value == approx(
        np.mean([metrics.roc_auc_score(*fold, multi_class="ovr") for fold in folds])
    )
    assert actual.auc.value == approx(np.mean([metrics.roc_auc_score(y == 2, p[:, 2]) for y, p in folds]))
    assert actual.brier == approx(metrics.brier_score_loss(y, p))
    assert (
        actual.compute_confusion(0.9).counts.tolist()
        == metrics.confusion_matrix(y, p.argmax(axis=1)).tolist()
    )


def collect_metrics(performance):
    counts = performance.compute_confusion(0.4).counts.ravel()
    test = performance.hosmer_lemeshow
    return [
        *performance.auc,
        performance.brier,
        performance.log_loss,
        performance.calibration_slope,
        performance.calibration_in_the_large,
        performance.observed_expected_ratio,
        *((test.chi_square, test.df) if test else ()),
        *counts,
    ]


@pytest.mark.parametrize(("fold_count", "test_size"), [(10, None), (None, None), (10, 0.3)])
def test_weighted_and_grouped_rows_give_what_their_cases_would(fold_count, test_size):
    grouped = pd.DataFrame({"x": np.arange(8.0), "hits": [1, 0, 3, 4, 6, 9, 7, 11], "tries": 12})
    weighted = pd.concat([grouped.assign(y=1, n=grouped.hits), grouped.assign(y=0, n=12 - grouped.hits)])
    weighted = weighted.sort_values("x", kind="stable").reset_index(drop=True)
    spec = ModelSpec("y", predictors=("x",), test_size=test_size)
    expected = collect_metrics(
        assess_performance(fit_frame(weighted.loc[weighted.index.repeat(weighted.n)], spec), fold_count).main
    )
    for analysis in (
        fit_frame(weighted, spec, weights="n"),
        fit_frame(grouped, spec, outcome="hits", trials="tries"),
    ):
        assert collect_metrics(assess_performance(analysis, fold_count).main) == approx(expected, abs=1e-6)


def test_a_separated_fold_uses_firth_even_when_maximum_likelihood_is_demanded():
    frame = pd.DataFrame({"x": np.arange(24.0), "y": [0] * 11 + [1, 0] + [1] * 11})
    actual = compute_evaluation_predictions(
        fit_frame(frame, ModelSpec("y", predictors=("x",), method=FitMethod.ML)), 10
    )
    assert actual.source is PredictionSource.CROSS_VALIDATION
    assert actual.notices[0].kind == "folds" and "separated in 2 folds" in actual.notices[0].text
    assert 0 < actual.probabilities.min() < actual.probabilities.max() < 1


def test_a_fold_that_lacks_a_level_still_predicts_its_rows():
    frame = generate_patients()
    fold_rows = np.flatnonzero(next(iterate_folds(frame.ill.to_numpy(), None, 10, 0)).test)
    frame.loc[fold_rows, "ward"] = "south"
    actual = compute_evaluation_predictions(fit_frame(frame, predictors=("age", "ward")), 10)
    assert np.isfinite(actual.probabilities[:, 1]).sum() == 300
    (notice,) = actual.notices
    assert notice.kind == "folds" and "1 fold" in notice.text and "level" in notice.text


@pytest.mark.parametrize(
    ("events", "source", "expected_kind", "expected_text"),
    [
        (3, PredictionSource.CROSS_VALIDATION, "folds", "3 folds"),
        (1, PredictionSource.TRAINING, "not-validated", "ill = 1"),
    ],
)
def test_fold_count_is_limited_by_the_event_count(events, source, expected_kind, expected_text):
    frame = generate_patients(40).assign(ill=1 * (np.arange(40) < events))
    actual = compute_evaluation_predictions(fit_frame(frame), 10)
    assert actual.source is source
    assert actual.notices[0].kind == expected_kind and expected_text in actual.notices[0].text


def test_comparison_models_use_the_same_split_and_incomparable_ones_are_reported():
    frame = generate_patients()
    frame["incomplete"] = frame.dose.where(frame.index > 9)
    analysis = fit_frame(frame, test_size=0.25, seed=4)
    comparison_specs = {
        "same": SPEC,
        "age": replace(SPEC, predictors=("age",)),
        "incomplete": replace(SPEC, predictors=("incomplete",)),
        "well": replace(SPEC, event="0"),
        "absent": replace(SPEC, predictors=("weight",)),
    }
    assessment = assess_performance(analysis, 10, comparison_specs=comparison_specs.items())
    test = frame.iloc[analysis.held_out.rows]
    assert [name for name, _ in assessment.comparisons] == ["age", "incomplete"]
    assert assessment.comparisons[0][1].auc.value == approx(metrics.roc_auc_score(test.ill, test.age))
    assert [item.kind for item in assessment.notices] == ["other-rows", "not-overlaid", "not-overlaid"]


def test_a_comparison_model_is_evaluated_only_on_the_rows_of_the_current_model():
    frame = generate_patients()
    frame.loc[:9, "dose"] = np.nan
    assessment = assess_performance(
        fit_frame(frame), 10, comparison_specs=[("age", replace(SPEC, predictors=("age",)))]
    )
    assert (assessment.comparisons[0][1].predictions.case_count, assessment.notices) == (290, ())


def test_break_even_requires_a_gain_from_correct_predictions():
    assert compute_break_even_threshold(Payoffs(1, -19, 0, 0)) == approx(0.95)
    with pytest.raises(InputError, match="no break-even"):
        compute_break_even_threshold(Payoffs(-1, 1, 0, 0))


def generate_noise(seed, row_count=60, predictor_count=1):
    generator = np.random.default_rng(seed)
    frame = pd.DataFrame(generator.normal(size=(row_count, predictor_count))).add_prefix("x")
    return frame.assign(y=1 * (generator.random(row_count) < 0.4))


def test_cross_validated_auc_of_noise_is_centered_and_its_interval_covers_one_half():
    aucs = np.array(
        [
            assess_performance(fit_frame(generate_noise(seed), ModelSpec("y")), 10).main.auc
            for seed in range(60)
        ]
    )
    assert aucs[:, 0].mean() == approx(0.5, abs=0.04)  # The pooled AUC averages 0.40.
    assert ((aucs[:, 1] < 0.5) & (aucs[:, 2] > 0.5)).mean() > 0.88


@pytest.mark.parametrize(
    ("fold_count", "test_size", "expected"), [(10, None, None), (None, None, 8), (10, 0.3, 10)]
)
def test_hosmer_lemeshow_is_withheld_under_cross_validation(fold_count, test_size, expected):
    performance = assess_performance(fit_frame(generate_patients(), test_size=test_size), fold_count).main
    assert (performance.hosmer_lemeshow and performance.hosmer_lemeshow.df) == expected


def test_calibration_in_the_large_is_the_intercept_with_an_offset():
    performance = assess_performance(fit_frame(generate_patients(), test_size=0.3, stratify=False), None).main
    y, p = performance.predictions.y, performance.predictions.probabilities[:, 1]
    expected = sm.GLM(y, np.ones(len(y)), sm.families.Binomial(), offset=np.log(p / (1 - p))).fit()
    assert performance.calibration_in_the_large == approx(expected.params[0], abs=1e-7)
    assert performance.observed_expected_ratio == approx(y.sum() / p.sum())


@pytest.mark.parametrize("test_size", [None, 0.4])
def test_a_log_loss_above_the_base_rate_is_flagged(test_size):
    overfitted = fit_frame(generate_noise(0, predictor_count=8), ModelSpec("y"), test_size=test_size)
    assert assess_performance(overfitted, 10).notices[0].kind == "worse-than-base-rate"
    assert not assess_performance(fit_frame(generate_patients(), test_size=test_size), 10).notices


@pytest.mark.parametrize("ordinal", [False, True])
def test_the_base_rate_notice_suggests_a_penalty_only_if_the_family_supports_one(ordinal):
    frame = generate_noise(0, predictor_count=8).assign(y=np.resize(["low", "medium", "high"], 60))
    notices = assess_performance(fit_frame(frame, ModelSpec("y", ordinal=ordinal)), 5).notices
    (text,) = (notice.text for notice in notices if notice.kind == "worse-than-base-rate")
    assert ("penalty" in text) is not ordinal


def test_a_cross_validated_threshold_is_selected_without_the_fold_that_it_classifies():
    performance = assess_performance(fit_frame(generate_patients()), 10).main
    y, p = performance.predictions.y, performance.predictions.probabilities[:, 1]
    fold = np.arange(300) // 30
    predicted = p >= np.array([p[fold != index].mean() for index in range(10)])[fold]
    actual = performance.cross_validate_threshold(lambda rest: rest.predictions.probabilities[:, 1].mean())
    assert actual.counts.tolist() == metrics.confusion_matrix(y, predicted).tolist()
