"""The version-1 fixtures hold invented data and are never regenerated: every release must open them whole."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from logitgui.analysis.analysis import run_analysis
from logitgui.project import storage
from logitgui.project.project import Project
from logitgui.project.storage import load_project
from logitgui.report.renderers.json import format_json
from logitgui.report.sections.coefficients import build_model_json
from tests.project.random_projects import flatten_leaves

VERSION_1_PATH = Path(__file__).with_name("version-1.logit")
SHA256_BY_FIXTURE = {
    "version-1.logit": "652f40493fa2d418e17243a45415d363449334901b59b1d2eee4c14d5352a652",
    "version-1-defaults.logit": "9490493b281938d9204bbb198f27382dd34e99a001b35dff652e3c3e57fafafb",
    "version-1-settings.logit": "d7d2d36b6865e58d5e40dc0baaa1a55ded7a1924c02128e7f78e4c08d67247d1",
}
CURRENT_NAMES = {
    "MarketState.style": "price_format",
    "Size.runs": "run_count",
    "Size.bets": "bet_count",
    "FitState.steps": "increments",
    "Dataset.assumed": "detected",
    "Dataset.findings": "diagnostics",
    "Finding.choices": "alternatives",
    "Finding.is_question": "is_blocking",
    "Steps.per": "kind",
    "Steps.chosen": "custom",
    "PerformanceState.folds": "fold_count",
    "PerformanceState.focus": "selected_class",
    "PredictState.focus": "selected_class",
    "EffectsState.focus": "selected_class",
    "PlaygroundState.cloud": "point_set",
    "PlaygroundState.recipe": "preset_settings",
    "PlaygroundState.rivals": "baseline_classifiers",
    "PlaygroundState.by_hand": "manual_coefficients",
    "Cloud.lots": "split_keys",
    "Cloud.names": "class_names",
    "Cloud.features": "feature_count",
    "Recipe.size": "point_count",
    "Model.held_out": "test_fraction",
    "Rivals.neighbours": "neighbors",
    "Rivals.cut_offs": "cutoffs",
}
# What release 0.1.0 computed for each model: estimate, standard error and limits by term.
RELEASED_RESULTS = json.loads(VERSION_1_PATH.with_name("version-1-results.json").read_text(encoding="utf-8"))


def iterate_value_pairs(stored, value, archive, shared):
    """Yield each leaf of the file, parsed independently, with the corresponding loaded value."""
    match stored:
        case {"$shared": index}:
            yield from iterate_value_pairs(shared[index], value, archive, shared)
        case {"$number": text}:
            yield text, str(value)
        case {"$member": name} if name.endswith(".npy"):
            array = archive[name]
            yield (array.dtype, array.shape, array.tobytes()), (value.dtype, value.shape, value.tobytes())
        case {"$member": name}:
            chunks = [json.loads(line) for line in archive[name].splitlines()]
            yield [item for chunk in chunks for item in chunk], list(value)
        case {"$type": "MarketState" | "BetState" as type_name, "belief": probability, **settings}:
            yield from iterate_value_pairs(probability, value.forecast.selected_probability, archive, shared)
            yield from iterate_value_pairs({"$type": type_name, **settings}, value, archive, shared)
        case {"logged": logged, "categorical": categorical, "references": references, **settings}:
            expected = {(name, "logarithm") for name in logged} | {
                (name, "categorical") for name in categorical
            }
            yield expected, {(item.column, item.kind) for item in value.codings if item.kind != "automatic"}
            yield dict(references), {item.column: item.reference for item in value.codings if item.reference}
            yield from iterate_value_pairs(settings, value, archive, shared)
        case {"$type": type_name, **settings}:
            for name, node in settings.items():
                current_name = CURRENT_NAMES.get(f"{type_name}.{name}", name)
                yield from iterate_value_pairs(node, getattr(value, current_name), archive, shared)
        case list():
            for node, item in zip(stored, value, strict=True):
                yield from iterate_value_pairs(node, item, archive, shared)
        case _:
            yield stored, value


@pytest.mark.parametrize(("name", "expected"), SHA256_BY_FIXTURE.items())
def test_the_file_is_the_one_that_version_1_wrote(name, expected):
    assert hashlib.sha256(VERSION_1_PATH.with_name(name).read_bytes()).hexdigest() == expected


@pytest.mark.parametrize(
    ("name", "model_name"), [(name, model) for name, models in RELEASED_RESULTS.items() for model in models]
)
def test_each_model_gives_the_released_numbers(name, model_name):
    state = load_project(VERSION_1_PATH.with_name(name)).project.fit
    specs = {"current": state.spec} | {model.name: model.spec for model in state.pinned}
    actual = json.loads(format_json(build_model_json(run_analysis(state.dataset, specs[model_name]))))
    expected = RELEASED_RESULTS[name][model_name]
    for key in ("event", "classes", "rows_used"):
        assert actual[key] == expected[key]
    rows = {"|".join(filter(None, (row.get("class"), row["term"]))): row for row in actual["coefficients"]}
    assert list(rows) == list(expected["coefficients"])
    for term, row in rows.items():
        values = np.array([row[key] for key in ("estimate", "std_error", "ci_low", "ci_high")], float)
        np.testing.assert_allclose(values, np.array(expected["coefficients"][term], float), rtol=1e-5)


@pytest.mark.parametrize("name", SHA256_BY_FIXTURE)
def test_every_stored_value_comes_back(name, monkeypatch):
    monkeypatch.setattr(storage, "complete_migration", lambda saved, _: saved)  # It fills in defaults.
    path = VERSION_1_PATH.with_name(name)
    with np.load(path) as archive:
        manifest = json.loads(archive["project.json"])
        stored, opened = zip(
            *iterate_value_pairs(manifest["content"], load_project(path), archive, manifest["shared"]),
            strict=True,
        )
    assert manifest["version"] == 1
    assert len(stored) > 250
    assert opened == stored


def test_changed_defaults_are_written_into_the_models():
    state = load_project(VERSION_1_PATH.with_name("version-1-defaults.logit")).project.fit
    assert state.spec.event == "1" and "phone" in state.spec.predictors
    assert state.spec.get_coding("band").level_order == ("10-14", "15+", "5-9", "<5")
    assert state.pinned[2].spec.get_coding("risk").reference == "high"


def test_no_section_could_pass_on_its_defaults():
    stored, defaults = flatten_leaves(load_project(VERSION_1_PATH).project), flatten_leaves(Project())
    changed = {path for path in stored if stored[path] != defaults.get(path)}
    for section in (".odds.", ".winnings.", ".fit.", ".playground."):
        assert sum(path.startswith(section) for path in changed) > 20


def test_its_model_means_what_it_did():
    """A weighted probit for not defaulting, under 65, on log income and its product with age."""
    state = load_project(VERSION_1_PATH).project.fit
    table = state.dataset.table
    frame = pd.DataFrame({name: table[name].values for name in ("income", "grade", "cases")})
    frame["age"] = table["age <65"].values
    frame["region"] = [table["region"].get_text(row) or None for row in range(table.row_count)]
    frame["repaid"] = [int(table["defaulted"].get_text(row) == "no") for row in range(table.row_count)]
    frame = frame.dropna().query("age < 65")
    formula = "repaid ~ age * np.log(income) + C(grade, Treatment(2.0)) + region"
    probit = sm.families.Binomial(sm.families.links.Probit())
    expected = sm.GLM.from_formula(formula, frame, family=probit, freq_weights=frame.cases).fit(tol=1e-12)
    assert sorted(run_analysis(state.dataset, state.spec).fit.coef) == pytest.approx(
        sorted(expected.params), 1e-5
    )


@pytest.mark.parametrize(("name", "row_count"), list(zip(SHA256_BY_FIXTURE, (240, 260, 320), strict=True)))
def test_showing_every_page_of_it_changes_nothing(app, name, row_count):
    app.drop_file(VERSION_1_PATH.with_name(name))
    opened = app.project
    assert opened.fit.dataset.table.row_count == row_count
    for page in app.iterate_pages():
        assert app.project is opened, page


@pytest.mark.parametrize(
    ("name", "market_edge", "staking_edge"),
    [
        ("version-1.logit", 0.31 * 3.75 - 1, 0.62 * 1.9 - 1),
        ("version-1-settings.logit", 0.42 * 2.9 - 1, 0.42 * 2.75 - 1),
        ("version-1-defaults.logit", None, 0.7 * 290 / 190 - 1),
    ],
)
def test_each_probability_stays_paired_with_its_price(app, name, market_edge, staking_edge):
    app.drop_file(VERSION_1_PATH.with_name(name))
    for tab, page, expected in ("Odds", "Market", market_edge), ("Winnings", "Staking", staking_edge):
        app.open_page(tab)
        app.open_page(page)
        assert app.get_metrics().get("Edge") == (expected and f"{expected:+.2%}")
        assert ("example" in app.get_text()) == (market_edge is None)
