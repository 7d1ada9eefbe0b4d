"""Small seeded tables: a DataFrame for the reference libraries and a Dataset for logitgui."""

import numpy as np
import pandas as pd

from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.spec import ModelSpec
from logitgui.data.dataset import Dataset
from logitgui.data.table import CategoricalColumn, NumericColumn, Table

PAIN_LEVELS = ("none", "mild", "moderate", "severe")


def to_dataset(frame):
    def convert_column(name):
        if pd.api.types.is_numeric_dtype(frame[name]):
            return NumericColumn(name, frame[name].to_numpy(dtype=float))
        codes, levels = pd.factorize(frame[name], sort=True)
        return CategoricalColumn(name, codes.astype(np.int32), tuple(levels))

    return Dataset(Table(tuple(map(convert_column, frame.columns))), "made")


def generate_patients(row_count=300, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": rng.normal(50, 10, row_count).round(1),
            "dose": rng.lognormal(1, 0.5, row_count).round(2),
            "smoke": rng.integers(0, 2, row_count),
            "ward": rng.choice(["east", "north", "west"], row_count),
        }
    )
    z = 0.06 * (frame.age - 50) + frame.smoke - 0.8 * (frame.ward == "west") - 0.2 * frame.dose
    frame["ill"] = (rng.random(row_count) < 1 / (1 + np.exp(-z))).astype(int)
    return frame


def fit_frame(frame=None, outcome="ill", **settings):
    """Return the analysis of `frame`, by default `generate_patients()`. `settings` are ModelSpec fields."""
    dataset = to_dataset(generate_patients() if frame is None else frame)
    return run_analysis(dataset, ModelSpec(outcome, **settings))


def generate_bent_patients():
    """Return patients with frequency weights, whose risk is lowest in middle age."""
    frame, rng = generate_patients(400), np.random.default_rng(2)
    z = 0.012 * (frame.age - 48) ** 2 + 0.7 * frame.smoke - 1.5
    return frame.assign(ill=rng.binomial(1, 1 / (1 + np.exp(-z))), count=rng.integers(0, 4, len(frame)))


def generate_graded_patients(row_count=300, seed=0):
    """Return patients whose outcome `pain` (none, mild, moderate, severe) has proportional odds."""
    frame = generate_patients(row_count, seed).drop(columns="ill")
    z = 0.06 * (frame.age - 50) + frame.smoke - 0.8 * (frame.ward == "west")
    latent = z + np.random.default_rng(seed + 1).logistic(size=row_count)
    return frame.assign(pain=np.array(PAIN_LEVELS)[np.digitize(latent, [-1, 0.3, 1.5])])
