import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from logitgui.analysis.playground.baselines import (
    compute_cutoffs,
    compute_neighbor_votes,
    predict_least_squares,
)
from logitgui.analysis.playground.presets import Preset
from tests.point_sets import generate_preset

QUERY_POSITIONS = np.random.default_rng(0).uniform(-4, 4, (2, 50))


def test_least_squares_predicts_outside_zero_to_one():
    points = generate_preset(Preset.OVERLAPPING)
    predictions = predict_least_squares(points, QUERY_POSITIONS)
    np.testing.assert_allclose(
        predictions, LinearRegression().fit(points.x.T, points.y).predict(QUERY_POSITIONS.T)
    )
    assert predictions.min() < 0 and predictions.max() > 1


@pytest.mark.parametrize("k", [1, 7])
def test_neighbours_vote_on_standardised_features(k):
    points = generate_preset(Preset.THREE_CLASSES)
    reference = make_pipeline(StandardScaler(), KNeighborsClassifier(k)).fit(points.x.T, points.y)
    np.testing.assert_allclose(
        compute_neighbor_votes(points, k, QUERY_POSITIONS).T, reference.predict_proba(QUERY_POSITIONS.T)
    )


def test_each_cut_off_is_that_of_its_feature_alone():
    points = generate_preset(Preset.SLEEP, 2)
    for cutoff, values in zip(compute_cutoffs(points, 0.7), points.x, strict=True):
        intercept, slope = sm.Logit(points.y, sm.add_constant(values)).fit(disp=0).params
        assert cutoff.value == pytest.approx((np.log(0.7 / 0.3) - intercept) / slope)
        assert not cutoff.is_lower_bound
