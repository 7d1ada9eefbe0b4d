"""The contract of every model family."""

import json
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from logitgui.analysis.analysis import compute_fitted_probabilities, run_analysis
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.checks.status import CheckStatus
from logitgui.analysis.families import FAMILIES
from logitgui.analysis.margins import compute_average_effects
from logitgui.analysis.prediction import predict_rows
from logitgui.analysis.spec import ModelSpec
from logitgui.analysis.summary import compute_estimates
from logitgui.analysis.what_if import evaluate_case
from logitgui.cli import main
from logitgui.core.messages import InputError
from logitgui.report.checks import influence, linearity, residuals, run_all_checks
from logitgui.stats.model import ParameterRole
from logitgui.stats.options import FitMethod, Link
from tests.tables import generate_graded_patients, to_dataset

FRAME = generate_graded_patients()
# Most sites have one class of pain, so that the SD of a random intercept is far from 0.
FRAME["site"] = np.where(FRAME.index % 3, FRAME.pain.rank(method="first") // 20, FRAME.index % 11)
DATASET = to_dataset(FRAME)
BASE_SPEC = ModelSpec("pain", predictors=("age", "smoke"))
SPECS = {
    "binary": replace(BASE_SPEC, event="severe"),
    "multinomial": BASE_SPEC,
    "conditional": replace(BASE_SPEC, event="severe", matched_by="site"),
    "mixed": replace(BASE_SPEC, event="severe", random_intercept="site"),
    "ordinal": replace(BASE_SPEC, ordinal=True),
}
FLAGS = {
    "binary": ["--event", "severe"],
    "multinomial": [],
    "ordinal": ["--ordinal"],
    "conditional": ["--event", "severe", "--matched-by", "site"],
    "mixed": ["--event", "severe", "--random-intercept", "site"],
}
X = FRAME[["age", "smoke"]].to_numpy()
CHANGED_X = np.add(X, [1e-3, 0]), np.add(X, [-1e-3, 0]), np.add(X * [1, 0], [0, 1]), X * [1, 0]


@pytest.fixture(params=FAMILIES, ids=lambda family: family.name)
def analysis(request):
    result = run_analysis(DATASET, SPECS[request.param.name])
    assert result.family is request.param
    return result


with_probabilities = pytest.mark.parametrize(
    "analysis",
    [family for family in FAMILIES if family.has_capability(Capability.PROBABILITIES)],
    ids=lambda family: family.name,
    indirect=True,
)


@with_probabilities
def test_probabilities_have_a_column_for_each_class_and_give_the_likelihood(analysis):
    p, y = compute_fitted_probabilities(analysis), analysis.cases.y
    assert p.shape == (len(FRAME), len(analysis.outcome.classes))
    assert p.sum(axis=1) == approx(1)
    if not analysis.has_capability(Capability.GROUP_EFFECTS):
        assert np.log(p[np.arange(len(y)), y]).sum() == approx(analysis.fit.log_likelihood)
    middle, low, high = analysis.fit.predict_interval(X)
    assert middle == approx(p)
    assert ((low < p) & (p < high)).all()


@with_probabilities
def test_a_row_that_overflows_has_all_probabilities_or_a_reason(analysis):
    rows = to_dataset(FRAME[:2].assign(age=[1e300, -1e300]))
    predictions = predict_rows(run_analysis(DATASET, replace(analysis.spec, degree=2)), rows)
    assert np.isfinite(predictions.probability).all(axis=1).tolist() == predictions.reasons.missing.tolist()


def test_every_parameter_has_a_name_and_a_role(analysis):
    coefficients, model = compute_estimates(analysis).coefficients, analysis.fit
    coefficient_count = model.degrees_of_freedom - analysis.has_capability(Capability.GROUP_EFFECTS)
    assert len({(entry.name, entry.outcome_class) for entry in coefficients}) == coefficient_count
    for entry in coefficients:
        if entry.role is ParameterRole.SLOPE:
            assert entry.name == BASE_SPEC.predictors[entry.column]
            assert entry.estimate == approx(model.equation_slopes[entry.outcome_class - 1, entry.column])


@with_probabilities
def test_marginal_effects_and_their_errors_match_finite_differences(analysis):
    for link in Link if analysis.has_capability(Capability.OTHER_LINKS) else [Link.LOGIT]:
        refit = run_analysis(DATASET, replace(analysis.spec, link=link))
        model = refit.fit

        def compute_effects(shift, model=model):
            shifted = replace(model, parameters=model.parameters + shift.reshape(model.parameters.shape))
            p = [shifted.predict_probabilities(x).mean(axis=0) for x in CHANGED_X]
            return np.array([(p[0] - p[1]) / 2e-3, p[2] - p[3]])[:, model.response.reported_classes].ravel()

        steps = 1e-3 * model.covariance_factor.T
        gradients = [(compute_effects(step) - compute_effects(-step)) / 2e-3 for step in steps]
        effects = compute_average_effects(refit).effects
        assert [effect.estimate for effect in effects] == approx(compute_effects(0 * steps[0]), abs=1e-8)
        assert [effect.std_error for effect in effects] == approx(np.linalg.norm(gradients, axis=0), rel=1e-4)


@with_probabilities
def test_what_if_contributions_are_the_change_in_z_from_the_mean_case(analysis):
    selected_class = analysis.outcome.classes[-1]
    result = evaluate_case(analysis, {"age": 70.0, "smoke": 1.0}, selected_class)
    mean_z = analysis.fit.compute_linear_predictor(X.mean(axis=0, keepdims=True))[0]
    assert result.average_z == approx(result.contrast.weights @ mean_z)
    assert result.probability == approx(analysis.fit.predict_probabilities(np.array([[70.0, 1]]))[0, -1])


@pytest.mark.parametrize(
    ("capability", "changes"),
    [
        (Capability.OTHER_LINKS, {"link": Link.PROBIT}),
        (Capability.FIRTH, {"method": FitMethod.FIRTH}),
        (Capability.PENALTY, {"method": FitMethod.RIDGE}),
    ],
)
def test_a_setting_works_or_is_refused_with_the_reason_and_a_working_fix(analysis, capability, changes):
    spec = replace(analysis.spec, **changes)
    if analysis.has_capability(capability):
        assert run_analysis(DATASET, spec).fit.log_likelihood != analysis.fit.log_likelihood
        return
    with pytest.raises(InputError, match=analysis.get_unsupported_reason(capability)) as error_info:
        run_analysis(DATASET, spec)
    assert run_analysis(DATASET, error_info.value.fixes[0].settings).family is analysis.family


def test_a_check_runs_or_shows_the_reason(analysis):
    skipped = {
        check.name: check.verdict
        for check in run_all_checks(analysis)
        if check.status is CheckStatus.NOT_CHECKED
    }
    required = {
        influence: Capability.INFLUENCE,
        linearity: Capability.RESIDUALS,
        residuals: Capability.RESIDUALS,
    }
    reasons = {check.NAME: analysis.get_unsupported_reason(item) for check, item in required.items()}
    assert skipped == {name: reason for name, reason in reasons.items() if reason}


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)
def test_the_command_writes_every_section_and_report(family, tmp_path, capsys):
    FRAME.to_csv(path := tmp_path / "pain.csv", index=False)
    flags = [
        "fit",
        str(path),
        "--outcome",
        "pain",
        *FLAGS[family.name],
        "--checks",
        "--effects",
        "--predict",
        str(path),
    ]
    assert main([*flags, "--compare-without", "age", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["family"] == family.name
    assert main([*flags, "--report", str(tmp_path / "report.xlsx")]) == 0
    assert "Coefficients for pain" in capsys.readouterr().out
