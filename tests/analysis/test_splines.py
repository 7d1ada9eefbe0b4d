"""Restricted cubic splines, against R's `splines::ns`."""

import json
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.margins import compute_average_effects
from logitgui.analysis.request import ResultRequest
from logitgui.analysis.resampling import iterate_case_folds
from logitgui.analysis.spec import ModelSpec
from logitgui.analysis.spline_effects import compute_spline_effects
from logitgui.analysis.validation import run_cross_validation
from logitgui.cli import main
from logitgui.core.messages import InputError
from logitgui.data.coding import CodingKind, ColumnCoding
from logitgui.data.table import NumericColumn
from logitgui.data.terms.spline import SplineEncoder
from logitgui.report.assembly import build_report
from logitgui.report.content import TextTable
from logitgui.report.document.blocks import PlotRow
from logitgui.stats.options import FitMethod, Link
from tests.tables import generate_bent_patients, to_dataset

FRAME = generate_bent_patients()
DATASET = to_dataset(FRAME)
R_PREAMBLE = """
library(splines)
d <- read.csv(file("stdin"), stringsAsFactors = TRUE)
percentiles <- list(c(.1, .5, .9), c(.05, .35, .65, .95), c(.05, .275, .5, .725, .95))
get_knots <- function(x, count) quantile(x, percentiles[[count - 2]], names = FALSE)
s <- function(x) ns(x, knots = k[-c(1, length(k))], Boundary.knots = range(k))
fit <- function(formula, rows = d, link = "logit") glm(formula, binomial(link), rows, epsilon = 1e-14)
emit <- function(...) cat(sprintf("%.17g", c(...)), "\\n")
"""


def run_r(code, frame=FRAME):
    """Return the numbers of each `emit` call in `code`."""
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    command = ["Rscript", "--vanilla", "--default-packages=stats,utils", "-e", R_PREAMBLE + code]
    process = subprocess.run(command, input=frame.to_csv(index=False), capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return [np.array(line.split(), float) for line in process.stdout.splitlines()]


def build_spec(knot_count=4, reference=None, outcome="ill", predictors=("age", "smoke"), **settings):
    coding = ColumnCoding("age", CodingKind.SPLINE, reference, knot_count=knot_count)
    return ModelSpec(outcome, predictors=predictors, codings=(coding,), **settings)


def format_r_vector(values):
    return f"c({', '.join(map(repr, values.tolist()))})"


@pytest.mark.parametrize(
    ("knot_count", "link", "reference"),
    [(3, Link.LOGIT, None), (4, Link.PROBIT, "41.5"), (5, Link.CLOGLOG, None)],
)
def test_weighted_curve_tests_and_marginal_effect_match_r(knot_count, link, reference):
    analysis = run_analysis(DATASET, build_spec(knot_count, reference, link=link, weights="count"))
    (effect,) = compute_spline_effects(analysis)
    knots, changes, errors, statistics, slope = run_r(f"""
        d <- d[rep(seq_len(nrow(d)), d$count), ]; k <- get_knots(d$age, {knot_count})
        formulas <- list(ill ~ s(age) + smoke, ill ~ smoke, ill ~ age + smoke)
        models <- lapply(formulas, fit, d, "{link}"); m <- models[[1]]; columns <- 2:{knot_count}
        x <- sweep(s({format_r_vector(effect.values[::9])}), 2, s({reference or "median(d$age)"}))
        emit(k); emit(x %*% coef(m)[columns]); emit(sqrt(rowSums(x %*% vcov(m)[columns, columns] * x)))
        emit(sapply(models[-1], deviance) - deviance(m))
        p <- function(step) mean(predict(m, transform(d, age = age + step), "response"))
        emit((p(1e-4) - p(-1e-4)) / 2e-4)""")
    assert effect.encoder.knots == approx(knots)
    expected = [changes, changes - 1.959963985 * errors, changes + 1.959963985 * errors]
    assert effect.curves[0].estimates[:, ::9] == approx(np.array(expected), abs=1e-5)
    assert [effect.term_test.chi_square, effect.nonlinear_test.chi_square] == approx(statistics, rel=1e-6)
    assert (effect.term_test.df, effect.nonlinear_test.df) == (knot_count - 1, knot_count - 2)
    assert compute_average_effects(analysis).effects[0].estimate == approx(slope[0], rel=1e-5)


def test_interactions_match_r():
    interactions = ("age", "ward"), ("dose", "age")
    analysis = run_analysis(DATASET, build_spec(3, predictors=("age",), interactions=interactions))
    (effect,) = compute_spline_effects(analysis)
    *curves, statistics, slope, west = run_r(f"""
        k <- get_knots(d$age, 3); m <- fit(ill ~ s(age) * (ward + dose))
        z <- function(age, ward, dose = mean(d$dose)) predict(m, data.frame(age, ward, dose))
        ages <- {format_r_vector(effect.values[::9])}
        for (ward in levels(d$ward)) emit(z(ages, ward) - z(median(d$age), ward))
        emit(c(deviance(fit(ill ~ ward + dose)), deviance(fit(ill ~ age * (ward + dose)))) - deviance(m))
        p <- function(step) mean(predict(m, transform(d, age = age + step), "response"))
        emit((p(1e-4) - p(-1e-4)) / 2e-4); emit(z(median(d$age), "west") - z(median(d$age), "east"))""")
    assert [curve.group for curve in effect.curves] == ["east", "north", "west"]
    assert np.array([curve.estimates[0, ::9] for curve in effect.curves]) == approx(
        np.array(curves), abs=1e-6
    )
    assert [effect.term_test.chi_square, effect.nonlinear_test.chi_square] == approx(statistics)
    assert compute_average_effects(analysis).effects[0].estimate == approx(slope[0], rel=1e-5)
    names = [column.name for column in analysis.design.columns]
    assert analysis.fit.coef[1 + names.index("ward[west]")] == approx(west[0])


def test_multinomial_curves_match_r():
    (effect,) = compute_spline_effects(run_analysis(DATASET, build_spec(outcome="ward")))
    expected = run_r(f"""
        k <- get_knots(d$age, 4)
        m <- nnet::multinom(ward ~ s(age) + smoke, d, trace = FALSE, reltol = 1e-15, maxit = 1000)
        x <- sweep(s({format_r_vector(effect.values[::9])}), 2, s(median(d$age)))
        for (class in 1:2) emit(x %*% coef(m)[class, 2:4])""")
    assert np.array([curve.estimates[0, ::9] for curve in effect.curves]) == approx(
        np.array(expected), abs=1e-4
    )


def test_an_ordinal_curve_matches_r():
    frame = FRAME.assign(grade=FRAME.ill + (FRAME.dose > 3))
    (effect,) = compute_spline_effects(
        run_analysis(to_dataset(frame), build_spec(outcome="grade", ordinal=True))
    )
    code = f"""
        k <- get_knots(d$age, 4)
        fit <- function(formula) MASS::polr(formula, d, Hess = TRUE, control = list(reltol = 1e-14))
        m <- fit(factor(grade) ~ s(age) + smoke)
        x <- sweep(s({format_r_vector(effect.values[::9])}), 2, s(median(d$age)))
        emit(x %*% coef(m)[1:3]); emit(sqrt(rowSums(x %*% vcov(m)[1:3, 1:3] * x)))
        emit(deviance(fit(factor(grade) ~ age + smoke)) - deviance(m))"""
    changes, errors, statistic = run_r(code, frame)
    (curve,) = effect.curves
    assert curve.estimates[::2, ::9] == approx(np.array([changes, changes + 1.959964 * errors]), abs=1e-3)
    assert effect.nonlinear_test.chi_square == approx(statistic[0], rel=1e-5)


def test_each_fold_has_its_own_knots():
    analysis = run_analysis(DATASET, build_spec())
    folds = np.argmax([fold.test for fold in iterate_case_folds(analysis.cases, 3, analysis.spec)], axis=0)
    code = """for (fold in 0:2) {
        training <- d[d$fold != fold, ]; k <- get_knots(training$age, 4)
        emit(predict(fit(ill ~ s(age) + smoke, training), d[d$fold == fold, ], "response"))
    }"""
    expected = np.concatenate(run_r(code, FRAME.assign(fold=folds)))
    assert run_cross_validation(analysis, 3).probabilities[:, 1] == approx(expected, abs=1e-7)


def test_knots_ignore_the_test_rows():
    analysis = run_analysis(DATASET, build_spec(3, test_size=0.4))
    expected = np.quantile(FRAME.age.to_numpy()[analysis.cases.rows], [0.1, 0.5, 0.9])
    assert analysis.design.variables[0].knots == approx(expected)
    assert expected != approx(np.quantile(FRAME.age, [0.1, 0.5, 0.9]))


def test_an_outlier_stays_on_the_linear_tail():
    encoder = SplineEncoder.from_column(
        NumericColumn("age", np.arange(11.0)), build_spec(3).codings[0], slice(None), None
    )
    # With knots 1, 5 and 9 the slope of the tail is 3 (8^2 - 2 x 4^2) / 8^2 = 1.5.
    assert np.diff(encoder.encode_values(np.array([1e9, 1e9 + 2]))[1]) == approx([3])


@pytest.mark.parametrize(
    ("values", "expected_knot_count"),
    [([1, 2], None), ([1, 2, 3], 3), ([0] * 30 + [*range(1, 11)], None), ([0] * 16 + [*range(1, 25)], 3)],
)
def test_too_few_distinct_values_suggest_a_coding_that_fits(values, expected_knot_count):
    dataset = to_dataset(FRAME.assign(age=np.resize(values, len(FRAME))))
    with pytest.raises(InputError, match="too few distinct values") as error:
        run_analysis(dataset, build_spec())
    fixed_spec = error.value.fixes[0].settings
    assert run_analysis(dataset, fixed_spec).spec.get_coding("age").knot_count == expected_knot_count


@pytest.mark.parametrize("reference", ["old", "nan", "500"])
def test_an_invalid_reference_suggests_the_median(reference):
    with pytest.raises(InputError, match="reference value") as error:
        run_analysis(DATASET, build_spec(reference=reference))
    assert error.value.fixes[0].settings == build_spec()


def test_a_date_has_a_date_as_its_reference():
    column = NumericColumn("age", np.arange(100.0), is_date=True)
    coding = build_spec(reference="1970-01-31").codings[0]
    assert SplineEncoder.from_column(column, coding, slice(None), None).origin == 30


@pytest.mark.parametrize(
    "spec",
    [
        build_spec(predictors=("age",)),
        build_spec(interactions=(("age", "smoke"),), predictors=("age", "smoke", "dose"), degree=2),
        build_spec(method=FitMethod.FIRTH),
        build_spec(method=FitMethod.LASSO),
        build_spec(outcome="ward"),
        build_spec(outcome="count", ordinal=True),
    ],
    ids=["alone", "interaction and degree", "Firth", "lasso", "multinomial", "ordinal"],
)
def test_a_report_has_the_curve_and_no_basis_odds_ratio(spec):
    request = ResultRequest(compared_models=(("Linear", replace(spec, codings=())),))
    blocks = build_report(run_analysis(DATASET, spec), request).blocks
    charts = [chart for block in blocks if isinstance(block, PlotRow) for chart in block.charts]
    assert any(chart.title.startswith("Odds ratio against age") for chart in charts)
    assert not [name for chart in charts for name in chart.y.names if "spline(age)[" in name]
    (table,) = (
        block for block in blocks if isinstance(block, TextTable) and "spline(age)[" in str(block.rows)
    )
    ratio_index = [heading.text for heading in table.headings].index("Odds ratio")
    assert {row[ratio_index] for row in table.rows if "spline(age)[" in str(row)} == {""}
    assert not [block for block in blocks if "times the odds" in str(block) and "spline(" in str(block)]


@pytest.fixture
def run_command(tmp_path, capsys):
    def run_command(flags):
        FRAME.to_csv(path := tmp_path / "data.csv", index=False)
        exit_code = main(
            ["fit", str(path), "--outcome", "ill", "--predictors", "age", "ward", *flags.split()]
        )
        return exit_code, capsys.readouterr()

    return run_command


def test_the_command_prints_the_curve(run_command):
    assert "Odds ratio against age = 45" in run_command("--spline age 3 --reference age 45")[1].out
    content = json.loads(run_command("--spline age 3 --reference age 45 --json")[1].out)
    assert [entry["term"] for entry in content["coefficients"] if "odds_ratio" in entry] == [
        "ward[north]",
        "ward[west]",
    ]
    (spline,) = content["splines"]
    odds_ratios = pd.Series(spline["curves"][0]["odds_ratio"], spline["values"])
    assert (spline["reference"], odds_ratios[45], spline["nonlinear_test"]["df"]) == (45, 1, 1)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--spline age 6", "3, 4 or 5"),
        ("--spline age many", "3, 4 or 5"),
        ("--spline ward 3", "categorical"),
        ("--spline age 3 --log age", "--log"),
        ("--spline height 3", "height"),
    ],
)
def test_the_command_rejects_an_invalid_spline(run_command, flags, expected):
    exit_code, output = run_command(flags)
    assert (exit_code, expected in output.err) == (2, True)
