"""Invented data whose predictors are missing at random, depending on the outcome."""

import numpy as np
import pandas as pd

from tests.tables import fit_frame


def generate_incomplete_frame(row_count=400, seed=3):
    generator = np.random.default_rng(seed)
    age = generator.normal(size=row_count)
    dose = 0.6 * age + generator.normal(size=row_count)
    ward = np.digitize(age + generator.logistic(size=row_count), [-0.7, 0.7])
    latent = 0.8 * dose - 0.5 * age + 0.7 * (ward == 1) + generator.logistic(size=row_count)
    frame = pd.DataFrame({"age": age, "dose": dose, "ward": np.array(list("abc"))[ward]}).round(6)
    return frame.assign(
        y=(latent > 0).astype(int),
        grade=np.array(["low", "medium", "high"])[np.digitize(latent, [-0.6, 0.9])],
        dose=frame.dose.mask(generator.random(row_count) < np.where((latent > 0) & (age > 0), 0.6, 0.1)),
        ward=frame.ward.mask(generator.random(row_count) < 0.15),
    )


def fit_imputed(frame, outcome="y", **settings):
    defaults = {"predictors": ("age", "dose", "ward"), "imputation_count": 5}
    return fit_frame(frame, outcome, **defaults | settings)
