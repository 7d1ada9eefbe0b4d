"""Forecasts as a model sends them."""

from logitgui.betting.forecast import Forecast, OutcomeEstimate
from logitgui.betting.value import ProbabilityEstimate


def create_favourite_forecast(probability, *interval):
    """Return a forecast that pairs by name with the first row of the example market."""
    estimate = ProbabilityEstimate.from_model(probability, "a model", *interval)
    return Forecast((OutcomeEstimate("Favourite", "Favourite", estimate),))
