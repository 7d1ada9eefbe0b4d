from pathlib import Path

import numpy as np
import pytest

from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.increments import PredictorIncrements
from logitgui.analysis.spec import ModelSpec
from logitgui.data.conditions import ComparisonOperator, Condition
from logitgui.data.dataset import ReadOptions
from logitgui.data.reading import read_file, read_pasted_cells
from logitgui.project.effects import EffectsState
from logitgui.project.fit import FitState, PinnedModel
from logitgui.project.predict import PredictState
from logitgui.project.project import Project, SavedProject
from logitgui.project.sharing import build_shareable_project
from logitgui.project.storage import load_project, save_project
from tests.codings import build_codings
from tests.project.examples import read_members

# Everything that must not be shared contains "secret".
CSV = "\n".join(
    [
        "Prepared by secret author",
        "secret_id,age,dose,site,secret_pay,secret_ward,sick",
        *(
            f"secret{i},{20 + i % 37},{i % 7},{'AB'[i % 2]},{i % 9}%,secret{'xyz'[i % 3]},{int(i % 5 < 2)}"
            for i in range(80)
        ),
        "Source: secret registry",
    ]
)


def save_and_load_copy(state, path):
    save_project(path, SavedProject(build_shareable_project(Project(fit=state))))
    return load_project(path).project.fit


def assert_same_coefficients(original, copy):
    specs = [[state.spec, *(model.spec for model in state.pinned)] for state in (original, copy)]
    for expected, actual in zip(*specs, strict=True):
        np.testing.assert_array_equal(
            run_analysis(copy.dataset, actual).fit.coef, run_analysis(original.dataset, expected).fit.coef
        )


@pytest.mark.parametrize("is_pasted", [False, True])
def test_the_copy_holds_only_the_columns_in_use(tmp_path, is_pasted):
    source = tmp_path / "secret" / "trial.csv"
    source.parent.mkdir()
    source.write_text(CSV)
    options = ReadOptions(as_text=("secret_ward",), not_missing=(("secret_ward", "NA"),))
    spec = ModelSpec(
        "sick",
        predictors=("age",),
        filters=(Condition("site", ComparisonOperator.EQUAL, levels=("A",)),),
        codings=build_codings(log_transformed=("secret_pay",), references=(("secret_ward", "secretx"),)),
        test_size=0.25,
    )
    state = FitState(
        read_pasted_cells(CSV, options) if is_pasted else read_file(source, options),
        spec,
        PredictorIncrements(custom=(("secret_pay", 2.0),)),
        (
            PinnedModel(
                "Dose",
                ModelSpec("sick", predictors=("dose",), codings=build_codings(categorical=("secret_pay",))),
            ),
        ),
        predict=PredictState((("age", 30.0), ("secret_pay", 1.0)), cases=read_file(source)),
        effects=EffectsState("secret_pay", "secret_ward"),
    )
    copy = save_and_load_copy(state, tmp_path / "copy.logit")
    assert copy.dataset.table.names == ("age", "dose", "site", "sick")
    assert not any(b"secret" in content for content in read_members(tmp_path / "copy.logit").values())
    assert copy.predict == PredictState((("age", 30.0),))
    assert_same_coefficients(state, copy)


def test_default_predictors_exclude_the_identifier(tmp_path):
    state = FitState(read_pasted_cells(CSV), ModelSpec("sick"))
    copy = save_and_load_copy(state, tmp_path / "copy.logit")
    assert copy.dataset.table.names == ("age", "dose", "site", "secret_pay", "secret_ward", "sick")
    assert_same_coefficients(state, copy)


def test_without_a_model_no_data_is_shared(tmp_path):
    assert save_and_load_copy(FitState(read_pasted_cells(CSV)), tmp_path / "copy.logit") == FitState()


@pytest.mark.parametrize("name", ["version-1-defaults.logit", "version-1-settings.logit"])
def test_a_copy_of_a_stored_project_gives_the_same_numbers(tmp_path, name):
    state = load_project(Path(__file__).with_name(name)).project.fit
    assert_same_coefficients(state, save_and_load_copy(state, tmp_path / "copy.logit"))
