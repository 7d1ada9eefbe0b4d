"""Synthetic tables in common real-world shapes."""

from pathlib import Path

import numpy as np
lazy import pandas as pd  # A window under test must start without it.

SHAPES = ("plain", "wide", "sorted", "rare events", "many levels", "separated", "weighted", "identifiers")


def generate_table(row_count: int, shape: str = "plain", seed: int = 11) -> pd.DataFrame:
    """Return outcome `y`, two categorical columns and 18 numeric ones (198 if `shape` is "wide")."""
    generator = np.random.default_rng(seed)
    column_count = 198 if shape == "wide" else 18
    x = generator.normal(size=(row_count, column_count))
    level_count = 150 if shape == "many levels" else 6
    region, plan = generator.integers(0, level_count, row_count), generator.integers(0, 3, row_count)
    z = x @ generator.normal(size=column_count) / np.sqrt(column_count) + np.sin(region) / 2 + plan / 3
    y = generator.logistic(size=row_count) < z - (6.5 if shape == "rare events" else 0.5)
    frame = pd.DataFrame((x * generator.uniform(1, 50, column_count) + 100).round(3)).add_prefix("x")
    frame["region"] = np.array([f"region {index}" for index in range(level_count)])[region]
    frame["plan"] = np.array(["basic", "family", "plus"])[plan]
    frame["y"] = (y & (region != 1) if shape == "separated" else y).astype(int)
    if shape == "weighted":
        frame["n"] = generator.integers(1, 20, row_count)
    if shape == "identifiers":
        frame["id"] = [f"C{number:08}" for number in generator.permutation(row_count)]
    return frame.sort_values("y") if shape == "sorted" else frame


def generate_csv(directory: Path, row_count: int, shape: str = "plain") -> Path:
    path = directory / f"{shape}-{row_count}.csv"
    generate_table(row_count, shape).to_csv(path, index=False)
    return path
