import json

import pytest
import statsmodels.formula.api as smf

from logitgui.cli import main
from tests.tables import generate_patients

FRAME = generate_patients()
ALL_DIAGNOSTIC_FLAGS = ["--effects", "--checks", "--compare-without", "dose"]


@pytest.fixture
def command(tmp_path):
    FRAME.to_csv(tmp_path / "patients.csv", index=False)
    return ["fit", str(tmp_path / "patients.csv"), "--predictors", "age", "dose", "--outcome", "ill"]


def test_json_has_effects_checks_and_a_comparison(command, capsys):
    assert main([*command, *ALL_DIAGNOSTIC_FLAGS, "--json"]) == 0
    result = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    reference, smaller = (smf.logit(f"ill ~ {item}", FRAME).fit(disp=0) for item in ("age + dose", "age"))
    assert [item["estimate"] for item in result["marginal_effects"]] == pytest.approx(
        reference.get_margeff().margeff
    )
    crossing = (
        -(reference.params.Intercept + reference.params.dose * FRAME.dose.mean()) / reference.params.age
    )
    assert result["effect"]["curves"][0]["fifty_percent"][0]["value"] == pytest.approx(crossing)
    assert [item["status"] for item in result["checks"].values()] == ["good"] * 5
    assert (
        result["checks"]["influence"]["rows"][0]["row"]
        == reference.get_influence().cooks_distance[0].argmax() + 1
    )
    assert result["checks"]["events_per_term"]["per_term"] == FRAME.ill.value_counts().min() / 2
    assert result["comparison"]["test"]["chi_square"] == pytest.approx(2 * (reference.llf - smaller.llf))


@pytest.mark.parametrize("flags", ["", "--method lasso", "--outcome ward --against age --split-by dose"])
def test_tables_and_json_for_other_kinds_of_model(command, capsys, flags):
    assert main([*command, *ALL_DIAGNOSTIC_FLAGS, *flags.split()]) == 0
    text = capsys.readouterr().out
    for title in (
        "Average marginal effects",
        "Where the probability is 50%",
        "Linearity: ",
        "Fit side by side",
    ):
        assert title in text
    assert main([*command, *ALL_DIAGNOSTIC_FLAGS, *flags.split(), "--json"]) == 0
    curves = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)["effect"]["curves"]
    assert len(curves) == (9 if "ward" in flags else 1)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--against ward", "“ward” is not a predictor"),
        ("--compare-without ward", "“ward” is not a predictor"),
        ("--against age --split-by age", "needs another predictor"),
    ],
)
def test_a_wrong_name_is_refused(command, capsys, flags, cause):
    assert main([*command, *flags.split()]) == 2
    assert cause in capsys.readouterr().err
