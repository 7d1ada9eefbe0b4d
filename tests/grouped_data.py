"""Invented data in groups, for matched sets and the random intercept."""

import numpy as np
import pandas as pd


def generate_grouped_frame(sizes, sd=1.0, seed=3):
    """Return shuffled rows of `y`, `dose`, `smoke`, `site` and `age`. `age` is constant within a site."""
    generator = np.random.default_rng(seed)
    site = generator.permutation(np.repeat(np.arange(len(sizes)), sizes))
    dose, smoke = generator.normal(5, 2, len(site)).round(2), generator.integers(0, 2, len(site))
    age = generator.integers(30, 70, len(sizes))[site]
    z = 0.4 * (dose - 5) + 0.7 * smoke - 0.6 + sd * generator.normal(size=len(sizes))[site]
    y = (z + generator.logistic(size=len(site)) > 0).astype(int)
    return pd.DataFrame(
        {"y": y, "dose": dose, "smoke": smoke, "age": age, "site": [f"s{i:02}" for i in site]}
    )


SMALL_GROUPS = [2, 3, 4, 5, 6, 9] * 8
