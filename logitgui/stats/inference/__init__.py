"""Intervals, tests, marginal effects, influence and lack-of-fit diagnostics for a fitted model."""
