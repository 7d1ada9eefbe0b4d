"""Sandwich errors and grouped resampling. Literals are from R 4.2: sandwich::vcovCL and survey::svyglm."""

import numpy as np
import pytest
import statsmodels.api as sm

from logitgui.analysis.comparison import compare_models
from logitgui.analysis.performance import assess_performance
from logitgui.analysis.resampling import iterate_case_folds
from logitgui.analysis.spec import IntervalMethod
from logitgui.analysis.summary import compute_estimates, compute_fit_statistics, compute_term_tests
from logitgui.core.messages import InputError
from logitgui.data.conditions import ComparisonOperator, Condition
from logitgui.stats.options import FitMethod, Link
from tests.design_data import generate_survey
from tests.tables import fit_frame

FRAME = generate_survey().assign(n=lambda frame: frame["count"] + 1)
SURVEY = {"sampling_weights": "wt", "survey_strata": "region", "cluster": "site"}


def fit_design(frame=FRAME, outcome="ill", predictors=("age", "smoke"), **settings):
    return fit_frame(frame, outcome, predictors=predictors, **settings)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"cluster": "clinic"}, [0.6652348309, 0.01278612153, 0.2822489748]),
        ({"robust": True}, [0.7001382507, 0.01348643485, 0.2458907126]),
        ({"cluster": "clinic", "link": Link.PROBIT}, [0.3971864521, 0.0077223441, 0.1717075249]),
        ({"robust": True, "weights": "count"}, [0.4780239459, 0.00941606551, 0.1738921216]),  # Expanded rows.
        ({"robust": True, "outcome": "grade", "trials": "n"}, [0.3707505055, 0.007533965498, 0.157169398]),
        (
            {"cluster": "clinic", "outcome": "grade", "ordinal": True},
            [0.5786726158, 0.5902329169, 0.01174384306, 0.222022639],  # With clm's exact Hessian.
        ),
    ],
)
def test_sandwich_errors_match_r(settings, expected):
    analysis = fit_design(**settings)
    assert analysis.fit.std_error == pytest.approx(expected, rel=1e-6)
    assert np.isnan(compute_fit_statistics(analysis).aic)


def test_multinomial_cluster_errors_match_statsmodels():
    result = sm.MNLogit(FRAME.grade, sm.add_constant(FRAME[["age", "smoke"]])).fit(disp=False)
    parameters = result.params.to_numpy().ravel("F")
    totals = np.eye(36)[FRAME.clinic].T @ result.model.score_obs(parameters)
    bread = np.linalg.inv(result.model.hessian(parameters))
    expected = np.sqrt(np.diag(bread @ totals.T @ totals @ bread) * 36 / 35)
    analysis = fit_design(FRAME.astype({"grade": str}), "grade", cluster="clinic")
    assert analysis.fit.std_error.ravel() == pytest.approx(expected)


def test_survey_subpopulation_matches_svyglm():
    filters = (Condition("dose", ComparisonOperator.GREATER, 3.5),)
    analysis = fit_design(predictors=("age", "ward"), filters=filters, **SURVEY)
    age = compute_estimates(analysis).coefficients[1]
    assert (age.estimate, age.std_error, age.p_value, age.low, age.high) == pytest.approx(
        (0.06016677795, 0.02419428529, 0.019366979307, 0.01052420506, 0.1098093508)
    )
    ward_test = list(compute_term_tests(analysis).values())[1]
    assert (ward_test.chi_square / 2, ward_test.p_value) == pytest.approx((1.304021869, 0.287991508))


def test_separation_does_not_shrink_cluster_errors():
    frame = FRAME.assign(smoke=FRAME.smoke * FRAME.ill * (FRAME.index < 40))
    clustered, independent = fit_design(frame, cluster="clinic").fit, fit_design(frame).fit
    assert clustered.method is FitMethod.FIRTH
    assert (clustered.std_error >= independent.std_error * (1 - 1e-9)).all()


@pytest.mark.parametrize(
    ("settings", "column"),
    [({"cluster": "clinic"}, "clinic"), (SURVEY, "clinic"), ({"sampling_weights": "wt"}, "row")],
)
def test_folds_and_splits_keep_groups_whole(settings, column):
    groups = FRAME.assign(row=FRAME.index)[column].to_numpy()
    analysis = fit_design(**settings, test_size=0.25)
    assert set(groups[analysis.cases.rows]).isdisjoint(groups[analysis.held_out.rows])
    groups, folds = groups[analysis.cases.rows], list(iterate_case_folds(analysis.cases, 5, analysis.spec))
    assert all(set(groups[train > 0]).isdisjoint(groups[test > 0]) for train, test in folds)
    assert (sum(test > 0 for _, test in folds) == 1).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"weights": "count", "sampling_weights": "wt"}, "Frequency weights.*sampling weights"),
        ({"survey_strata": "region"}, "strata need sampling weights"),
        ({"robust": True, "method": FitMethod.RIDGE}, "Robust.*ridge"),
        ({"cluster": "clinic", "intervals": IntervalMethod.PROFILE}, "Profile.*cluster-robust"),
        ({"cluster": "wt", "sampling_weights": "wt"}, "both the cluster and the sampling weights"),
        (SURVEY | {"frame": FRAME[(FRAME.region != "b") | (FRAME.site == 3)]}, "stratum region = b"),
    ],
)
def test_invalid_design_is_refused_by_name(settings, message):
    with pytest.raises(InputError, match=message):
        fit_design(**settings)


def test_nested_survey_models_get_the_wald_test():
    filters = (Condition("dose", ComparisonOperator.GREATER, 3.5),)
    analysis = fit_design(predictors=("age", "ward"), filters=filters, **SURVEY)
    comparison = compare_models(analysis, "age only", analysis.spec.without_predictor("ward"))
    assert comparison.nested_test.test.p_value == pytest.approx(0.287991508)


def test_copies_within_a_cluster_do_not_narrow_the_auc_interval():
    single = assess_performance(fit_design(), None).main
    copied = assess_performance(
        fit_design(FRAME.assign(id=FRAME.index).iloc[[*range(300)] * 4], cluster="id"), None
    )
    assert copied.main.auc == pytest.approx(single.auc, rel=1e-3)
    assert copied.main.hosmer_lemeshow is None
