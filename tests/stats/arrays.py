"""Synthetic predictors and outcomes for the solver's tests."""

import numpy as np


def generate_data(row_count=200, column_count=3, class_count=2, seed=0):
    generator = np.random.default_rng(seed)
    x = generator.normal(size=(row_count, column_count))
    utilities = x @ generator.normal(size=(column_count, class_count)) / column_count**0.5 + generator.gumbel(
        size=(row_count, class_count)
    )
    return x, utilities.argmax(axis=1)


def generate_categorical_data(row_count, level_count, seed=0):
    """Return two numeric columns and the dummies of two categories, the first with `level_count` levels, and
    y.
    """
    x, y = generate_data(row_count, 2, seed=seed)
    generator = np.random.default_rng(seed)
    dummies = [
        generator.integers(count, size=(row_count, 1)) == np.arange(1, count) for count in (level_count, 15)
    ]
    return np.column_stack((x, *dummies)), y


def add_intercept(x):
    return np.column_stack((np.ones(len(x)), x))


def generate_ordinal_data(row_count=200, column_count=3, class_count=4, seed=0):
    """Return predictors and ordered classes that satisfy proportional odds."""
    generator = np.random.default_rng(seed)
    x = generator.normal(size=(row_count, column_count))
    latent = x @ np.linspace(1, -0.5, column_count) + generator.logistic(size=row_count)
    return x, np.searchsorted(np.linspace(-1.5, 2, class_count - 1), latent)
