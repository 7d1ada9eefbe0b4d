"""Upgrade the JSON manifest of an earlier format version. There is one function for each version.

A migration edits the tree in place, before it is decoded. The tree is untrusted, so a migration skips any
node of an unexpected shape and leaves the error to the decoder.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

from logitgui.project.encoding import SHARED
from logitgui.project.project import SavedProject
lazy from logitgui.project.reading_migration import preserve_reading
lazy from logitgui.project.version_1_defaults import preserve_defaults

type Record = dict[str, Any]


def iterate_records(manifest: Record, *paths: str) -> Iterator[Record]:
    """Yield each object at the dotted `paths` below the project, following lists and shared references."""
    for path in paths:
        yield from _descend_path(manifest.get("content"), ["project", *path.split(".")], manifest["shared"])


def _descend_path(node: Any, keys: list[str], shared: list[Any]) -> Iterator[Record]:
    for item in node if isinstance(node, list) else [node]:
        index = item.get(SHARED) if isinstance(item, dict) else None
        record = shared[index] if type(index) is int and 0 <= index < len(shared) else item
        if isinstance(record, dict):
            yield from _descend_path(record.get(keys[0]), keys[1:], shared) if keys else [record]


_DATASET_PATHS = "fit.dataset", "fit.predict.cases"
_SPEC_PATHS = "fit.spec", "fit.pinned.spec"
# The keys that version 2 renamed, by the paths of their objects. A parent precedes its children.
_RENAMED_KEYS = {
    ("odds.market",): {"style": "price_format"},
    ("winnings.bet.size",): {"runs": "run_count", "bets": "bet_count"},
    ("fit",): {"steps": "increments"},
    _DATASET_PATHS: {"assumed": "detected", "findings": "diagnostics"},
    tuple(f"{path}.diagnostics" for path in _DATASET_PATHS): {
        "choices": "alternatives",
        "is_question": "is_blocking",
    },
    ("fit.increments",): {"per": "kind", "chosen": "custom"},
    ("fit.performance", "fit.predict", "fit.effects"): {"folds": "fold_count", "focus": "selected_class"},
    ("playground",): {
        "cloud": "point_set",
        "recipe": "preset_settings",
        "rivals": "baseline_classifiers",
        "by_hand": "manual_coefficients",
    },
    ("playground.point_set",): {"lots": "split_keys", "names": "class_names", "features": "feature_count"},
    ("playground.preset_settings",): {"size": "point_count"},
    ("playground.model",): {"held_out": "test_fraction"},
    ("playground.baseline_classifiers",): {"neighbours": "neighbors", "cut_offs": "cutoffs"},
}


def _rename_keys(manifest: Record) -> None:
    for paths, new_keys in _RENAMED_KEYS.items():
        for record in iterate_records(manifest, *paths):
            for old_key in new_keys.keys() & record.keys():
                record[new_keys[old_key]] = record.pop(old_key)


def _pair_probabilities(manifest: Record) -> None:
    """Replace each version-1 `belief` with a `forecast` that is paired with the price it applied to."""
    example_rows = [["Favourite", "−190"], ["Underdog", "+175"]]
    example_probability = {"$type": "Belief", "value": 0.7, "source": "", "interval": None}
    market = next(iterate_records(manifest, "odds.market"), {})
    stored_rows = market.get("rows", example_rows)
    rows = {
        index: row
        for index, row in enumerate(stored_rows if isinstance(stored_rows, list) else [])
        if isinstance(row, list) and all(isinstance(cell, str) for cell in row) and "".join(row).strip()
    }
    backed = next((index for index in rows if index == market.get("backed", 0)), min(rows, default=0))
    market["example_indexes"] = [index for index, row in enumerate(example_rows) if rows.get(index) == row]

    def create_forecast(probability: Any, price_index: int) -> Record:
        name = rows[price_index][0].strip() if price_index in rows else ""
        label = name or (f"Outcome {price_index + 1}" if price_index in rows else "A bet")
        estimate = {"name": name, "label": label, "probability": probability, "price_indexes": [price_index]}
        return {"estimates": [estimate]}

    if (probability := market.pop("belief", None)) is not None:
        market["forecast"] = create_forecast(probability, backed)
    for bet in iterate_records(manifest, "winnings.bet"):
        price_index = -1 if bet.get("price") or not rows else backed  # -1 is the custom price.
        bet["forecast"] = create_forecast(bet.pop("belief", example_probability), price_index)
        (estimate,) = bet["forecast"]["estimates"]
        estimate["is_example"] = (
            estimate["probability"] == example_probability and estimate["name"] == "Favourite"
        )


def _extract_excerpts(manifest: Record) -> None:
    """Move the quoted cells of set-aside rows from a diagnostic's exported `text` to its `excerpt`."""
    for diagnostic in iterate_records(manifest, *(f"{path}.diagnostics" for path in _DATASET_PATHS)):
        match diagnostic:
            case {"kind": "rows-set-aside" | "numeric-header", "text": str(text)}:
                if parts := re.fullmatch(r"([^“]*)(?::|, starting with) (“.*”)\.", text, re.DOTALL):
                    diagnostic.update(text=f"{parts[1]}.", excerpt=parts[2])


def _merge_codings(manifest: Record) -> None:
    """Replace each spec's `logged`, `categorical` and `references` lists with one coding per column."""
    for spec in iterate_records(manifest, *_SPEC_PATHS):
        codings: dict[str, Record] = {}
        # A column in both lists was fitted as categorical, so that list comes last.
        for key, kind in ("logged", "logarithm"), ("categorical", "categorical"):
            match spec.get(key):
                case list(names) if all(isinstance(name, str) for name in names):
                    codings |= {name: {"kind": kind} for name in spec.pop(key)}
        match spec.get("references"):
            case list(pairs) if all(
                isinstance(pair, list) and list(map(type, pair)) == [str, str] for pair in pairs
            ):
                for name, level in spec.pop("references"):
                    codings.setdefault(name, {})["reference"] = level
        if codings:
            spec["codings"] = [{"column": name, **coding} for name, coding in codings.items()]


def _keep_binomial_errors(manifest: Record) -> None:
    """Turn off dispersion scaling, which version 1 lacked, in each spec with trials."""
    for spec in iterate_records(manifest, *_SPEC_PATHS):
        if spec.get("trials"):
            spec["dispersion"] = "none"


def _migrate_version_1(manifest: Record) -> None:
    """Upgrade version 1 to version 2."""
    _rename_keys(manifest)
    _pair_probabilities(manifest)
    _extract_excerpts(manifest)
    _merge_codings(manifest)
    _keep_binomial_errors(manifest)


# The entry at index i upgrades version i + 1.
MIGRATIONS: tuple[Callable[[Record], None], ...] = (_migrate_version_1,)
FORMAT_VERSION = len(MIGRATIONS) + 1


def migrate_manifest(manifest: Record) -> None:
    """Upgrade `manifest`, whose `version` is from 1 to FORMAT_VERSION, to FORMAT_VERSION."""
    for migration in MIGRATIONS[manifest["version"] - 1 :]:
        migration(manifest)


def complete_migration(saved: SavedProject, version: int) -> SavedProject:
    """Apply the migration steps that need the decoded table to `saved`, which was stored as `version`."""
    return preserve_reading(preserve_defaults(saved)) if version == 1 else saved
