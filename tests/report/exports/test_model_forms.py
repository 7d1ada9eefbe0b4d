"""Score rows with the exported formula and JSON, by their own rules, and compare with the model."""

import json
import math
import re
import shutil
import subprocess
from collections import defaultdict

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.formula import Tokenizer
from openpyxl.formula.translate import Translator
from scipy.special import ndtr, softmax

from logitgui.analysis.analysis import compute_fitted_probabilities, run_analysis
from logitgui.core.messages import InputError
from logitgui.report.exports.excel import export_excel_formula
from logitgui.report.exports.model_file import export_model_json
from tests.report.exports.cases import (
    MODELS,
    SPECIAL_CHARACTER_NAMES,
    build_ill_spec,
    build_special_character_frame,
    build_study_frame,
    fit_colliding_codes,
    parametrize_models,
)
from tests.tables import generate_patients, to_dataset

INVERSE_LINKS = {
    "logit": lambda z: 1 / (1 + np.exp(-z)),
    "probit": ndtr,
    "cloglog": lambda z: -np.expm1(-np.exp(z)),
}
FUNCTIONS = {
    "IF": lambda test, then, otherwise: then if test else otherwise,
    "ISNUMBER": lambda cell: not isinstance(cell, str),
    "ISTEXT": lambda cell: isinstance(cell, str),
    "EXACT": lambda first, second: first == second,
    "NA": lambda: math.nan,
    "CHAR": chr,
    "MIN": min,
    "MAX": max,
    "EXP": np.exp,
    "LN": np.log,
    "NORMSDIST": ndtr,
    "SUMPRODUCT": sum,
}


def evaluate_formula(formula, cells):
    """Evaluate a one-row spreadsheet `formula`. `cells` holds the columns to its left."""

    def translate_token(token):
        if token.subtype == "TEXT":
            return repr(token.value[1:-1].replace('""', '"'))
        if token.subtype == "RANGE":
            first, *last = (ord(item) - ord("A") for item in re.findall("[A-Z]", token.value))
            return f"array(cells[{first}:{last[0] + 1}])" if last else f"cells[{first}]"
        return {"^": "**", "=": "==", "&": "+"}.get(token.value, token.value)

    code = "".join(map(translate_token, Tokenizer(formula).items))
    code = re.sub(r"(cells\[\d+\])\+''", r"str(\1)", code)  # Concatenation converts a number to text.
    return eval(code, {**FUNCTIONS, "array": np.array, "cells": cells})


def predict_with_formula(analysis, inputs):
    cells = list(inputs)
    for formula in export_excel_formula(analysis).sheet[1][len(cells) :]:
        cells.append(evaluate_formula(formula.text, cells))
    return cells[-1] if analysis.outcome.has_event else cells[-len(analysis.outcome.classes) :]


def get_reported_probabilities(analysis):
    p = compute_fitted_probabilities(analysis)
    return p[:, 1] if analysis.outcome.event else p


def get_input_rows(analysis, frame):
    return frame.iloc[analysis.cases.rows][list(analysis.spec.predictors)].to_numpy(object).tolist()


@parametrize_models
def test_the_formula_gives_the_fitted_probabilities(spec):
    analysis = run_analysis(to_dataset(build_study_frame()), spec)
    actual = [
        predict_with_formula(analysis, inputs) for inputs in get_input_rows(analysis, build_study_frame())[:6]
    ]
    assert np.array(actual) == pytest.approx(get_reported_probabilities(analysis)[:6], abs=1e-7)


def test_the_formula_keeps_odd_levels_apart_and_refuses_unknown_ones():
    frame = generate_patients().assign(ward=np.resize(["AA", "Aa", 'a"\n\t', "x" * 300], 300))
    analysis = run_analysis(to_dataset(frame), build_ill_spec("ward", "age"))
    actual = [predict_with_formula(analysis, inputs) for inputs in get_input_rows(analysis, frame)[:4]]
    assert actual == pytest.approx(get_reported_probabilities(analysis)[:4])
    assert math.isnan(predict_with_formula(analysis, ["aa", 50]))
    assert [line.count("\t") for line in export_excel_formula(analysis).text.splitlines()] == [2, 2]


def test_the_formula_and_the_json_distinguish_codes_with_equal_values(tmp_path):
    analysis = fit_colliding_codes(tmp_path)
    actual = [predict_with_formula(analysis, [code]) for code in ("1.1", "1.10", "2")]
    assert actual == pytest.approx([0.25, 0.5, 0.75])
    assert math.isnan(predict_with_formula(analysis, [1.1]))
    coefficients = json.loads(export_model_json(analysis, 0.5).text)["coefficients"]
    assert [entry["factors"][0]["equals"] for entry in coefficients[1:]] == ["1.10", "2"]


def test_a_formula_too_long_for_excel_is_refused():
    frame = generate_patients(3000).assign(
        ward=np.resize([f"ward number {index}" for index in range(150)], 3000)
    )
    with pytest.raises(InputError, match="Excel allows 8,192"):
        export_excel_formula(run_analysis(to_dataset(frame), build_ill_spec(method=MODELS["ridge"].method)))


def test_only_the_model_is_a_formula_in_the_workbook(tmp_path):
    frame = build_special_character_frame().rename(columns={"age <65": "=A1"})
    export_excel_formula(
        run_analysis(to_dataset(frame), build_ill_spec("=A1", SPECIAL_CHARACTER_NAMES["ward"]))
    ).save_file(tmp_path / "model.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "model.xlsx").active
    assert [[cell.data_type for cell in row] for row in sheet] == [["s", "s", "s"], ["n", "s", "f"]]


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_a_real_spreadsheet_evaluates_the_formulas(tmp_path):
    analyses = [
        run_analysis(to_dataset(build_study_frame()), MODELS[name])
        for name in ("coded", "Firth probit", "softmax", "ordinal", "splines")
    ]
    for number, analysis in enumerate(analyses):
        export_excel_formula(analysis).save_file(tmp_path / f"{number}.xlsx")
        book = openpyxl.load_workbook(tmp_path / f"{number}.xlsx")
        formulas = [cell for cell in book.active[2] if cell.data_type == "f"]
        for row, inputs in enumerate(
            [*get_input_rows(analysis, build_study_frame())[:5], [None] * len(analysis.spec.predictors)]
        ):
            moved = (Translator(cell.value, "A2").translate_formula(f"A{row + 3}") for cell in formulas)
            book.active.append([*inputs, *moved])
        book.save(tmp_path / f"{number}.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "csv", *tmp_path.glob("*.xlsx")]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    for number, analysis in enumerate(analyses):
        class_count = len(analysis.fit.response.reported_classes)
        actual = pd.read_csv(tmp_path / f"{number}.csv").iloc[:, -class_count:].to_numpy().squeeze()
        assert actual[1:6] == pytest.approx(get_reported_probabilities(analysis)[:5], abs=1e-9)
        assert np.isnan(actual[6]).all()


@parametrize_models
def test_the_json_is_enough_to_score_rows(spec):
    analysis = run_analysis(to_dataset(build_study_frame()), spec)
    model = json.loads(export_model_json(analysis, 0.3).text, parse_constant=pytest.fail)
    rows = build_study_frame().iloc[analysis.cases.rows]

    def evaluate_component(column, equals=None, log=False, origin=0, power=1, cubes=(), offset=0):
        if cubes:
            return sum(cube["weight"] * (rows[column] - cube["knot"]).clip(0) ** 3 for cube in cubes) - offset
        return (
            ((np.log(rows[column]) if log else rows[column]) - origin) ** power
            if equals is None
            else rows[column] == equals
        )

    z = defaultdict(lambda: np.zeros(len(rows)), {name: np.zeros(len(rows)) for name in model["classes"]})
    for item in model["coefficients"]:
        product = math.prod(evaluate_component(**component).to_numpy() for component in item["factors"])
        z[item.get("class", model["event"])] += item["estimate"] * product
    inverse_link = INVERSE_LINKS[model["link"]]
    if model["family"] == "ordinal":
        cumulative = [inverse_link(item["estimate"] - z[None]) for item in model["cutpoints"]]
        actual = np.diff(cumulative, axis=0, prepend=0, append=1).T
    else:
        actual = inverse_link(z[model["event"]]) if model["event"] else softmax([*z.values()], axis=0).T
    assert actual == pytest.approx(get_reported_probabilities(analysis), abs=1e-7)
    assert model["threshold"] == (0.3 if model["event"] else None)
