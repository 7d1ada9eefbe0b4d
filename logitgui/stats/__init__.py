"""Likelihoods, the solver, separation, inference and metrics: arrays in, frozen results out."""

from logitgui.stats.fitting import fit_logistic

__all__ = ["fit_logistic"]
