"""Logistic regression by point and click."""

__version__ = "0.2.0"
