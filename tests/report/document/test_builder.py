from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import openpyxl
import pytest
import statsmodels.formula.api as smf

from logitgui import __version__
from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.increments import IncrementKind, PredictorIncrements
from logitgui.analysis.request import ResultRequest
from logitgui.analysis.spec import IntervalMethod
from logitgui.report.assembly import build_report
from logitgui.report.chart import Axis, Chart, Points
from logitgui.report.document.downsampling import downsample_chart
from logitgui.report.model import collect_notices
from logitgui.report.renderers.html import render_html
from logitgui.report.renderers.xlsx import write_xlsx
from logitgui.stats.metrics.thresholds import Payoffs
from logitgui.stats.options import FitMethod
from tests.report.exports.cases import (
    MODELS,
    SPECIAL_CHARACTER_LEVELS,
    SPECIAL_CHARACTER_NAMES,
    build_ill_spec,
    build_special_character_frame,
    build_study_frame,
    parametrize_models,
)
from tests.tables import generate_patients, to_dataset


def create_report(spec, frame=None, **options):
    dataset = replace(
        to_dataset(build_study_frame() if frame is None else frame), path="/home/secret/made.csv"
    )
    analysis = run_analysis(dataset, spec)
    return build_report(analysis, ResultRequest(**options))


class ParsedHtmlReport(HTMLParser):
    def __init__(self, report):
        super().__init__()
        self.text, self.tags, self.links = "", set(), []
        self.feed(render_html(report, lambda *_: b"<svg/>"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [link for name, link in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += f"{data}\n"


def get_methods_text(spec, **settings):
    return (
        next(item for item in create_report(spec, **settings).sections if item.title == "Methods")
        .blocks[0]
        .text
    )


@parametrize_models
def test_every_model_has_every_part_and_every_notice(spec):
    report = create_report(spec)
    titles = {section.title for section in report.sections} - {"Notices"}
    assert titles == {
        "Summary",
        "Data and exclusions",
        "Methods",
        "Model",
        "Effects",
        "Performance",
        "Checks",
    }
    page = ParsedHtmlReport(report)
    for notice in collect_notices(run_analysis(to_dataset(build_study_frame()), spec)):
        assert notice.text in page.text
    assert f"logitgui {__version__} · seed {spec.seed}" in page.text
    assert "nan" not in page.text.split()
    assert all(link.startswith("data:image/svg+xml") for link in page.links)


@pytest.mark.parametrize(
    ("spec", "expected_texts", "absent_text"),
    [
        (
            build_ill_spec(),
            ["maximum likelihood", "Wald's", "15 rows with a missing", "225 of the 240", "optimistic"],
            "Firth",
        ),
        (MODELS["separated"], ["were separated", "penalised profile likelihood"], "maximum likelihood"),
        (
            build_ill_spec(method=FitMethod.FIRTH, intervals=IntervalMethod.WALD),
            ["Firth's", "are Wald's"],
            "separated",
        ),
        (
            build_ill_spec(intervals=IntervalMethod.PROFILE, level=0.9),
            ["90% confidence", "p-values are Wald's"],
            "95%",
        ),
        (MODELS["lasso"], ["lasso penalty", "C was chosen", "seed 3"], "Wald"),
        (MODELS["elastic net"], ["C = 0.100 and L1 ratio 0.5", "hits out of tries"], "chosen"),
        (MODELS["held-out trials"], ["25% of the cases, not stratified", "held-out cases"], "optimistic"),
        (MODELS["coded"], ["ill = 0", "log(dose)", "ward = west", "degree 2", "ward × age"], "weighted"),
        (MODELS["filtered"], ["dose ≥ 2.5", "grade ≠ -1 and ward = north or west"], "held out"),
        (MODELS["redundant"], ["complementary log-log", "redundant terms were dropped: months"], "logistic"),
        (MODELS["weighted softmax"], ["3 classes of grade", "frequencies in count"], "DeLong"),
    ],
)
def test_the_methods_say_what_was_done(spec, expected_texts, absent_text):
    text = get_methods_text(spec)
    assert [item for item in expected_texts if item not in text] == []
    assert absent_text not in text


def test_the_methods_follow_the_folds_that_were_possible_and_the_choices():
    frame = generate_patients(60).assign(ill=np.arange(60) % 15 == 0)
    text = get_methods_text(
        build_ill_spec("age"),
        frame=frame,
        fold_count=10,
        threshold=0.2,
        increments=PredictorIncrements(IncrementKind.SD),
    )
    assert "stratified 4-fold" in text
    assert "of 20% up" in text
    assert "one standard deviation" in text


def test_rows_are_opt_in_and_unused_columns_and_directories_are_never_included():
    frame = generate_patients().assign(name=[f"person {index}" for index in range(300)])
    frame.loc[7, "age"] = 51.23456
    plain, full = (
        ParsedHtmlReport(create_report(build_ill_spec(), frame, include_rows=rows)).text
        for rows in (False, True)
    )
    for private in ("51.23456", "Most influential rows"):
        assert private not in plain
        assert private in full
    assert "person" not in full
    assert "secret" not in full


def test_names_stay_text():
    frame = build_special_character_frame().replace({"ill": {0: "</title>", 1: "<script>alert(1)</script>"}})
    page = ParsedHtmlReport(
        create_report(build_ill_spec(*SPECIAL_CHARACTER_NAMES.values()), frame, include_rows=True)
    )
    for text in (
        *SPECIAL_CHARACTER_NAMES.values(),
        *SPECIAL_CHARACTER_LEVELS.values(),
        "<script>alert(1)</script>",
    ):
        assert text in page.text
    assert "script" not in page.tags


def test_pinned_models_and_pay_offs_are_reported():
    pinned = ("Small", build_ill_spec("age")), ("Same", build_ill_spec()), ("Broken", build_ill_spec("gone"))
    text = ParsedHtmlReport(
        create_report(build_ill_spec(), compared_models=pinned, payoffs=Payoffs(5, -1, -2, 0))
    ).text
    assert "Against Small" in text
    assert "Against Same" not in text
    assert "“Broken” could not be compared" in text
    assert "breaks even at 12.5%" in text


def test_the_workbook_has_numbers_in_full_and_no_formulas(tmp_path):
    frame = generate_patients()
    write_xlsx(
        create_report(build_ill_spec("=age", "smoke"), frame.rename(columns={"age": "=age"})),
        tmp_path / "r.xlsx",
    )
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")
    expected = smf.logit("ill ~ age + smoke", frame).fit(disp=False)
    names, estimates, errors, z, p_values = (
        item[1:4] for item in list(zip(*book["Coefficients"].values, strict=True))[:5]
    )
    assert names == ("(Intercept)", "=age", "smoke")
    assert [*estimates, *errors, *z, *p_values] == pytest.approx(
        [*expected.params, *expected.bse, *expected.tvalues, *expected.pvalues]
    )
    assert {"Summary", "Performance", "Verdicts", "Confusion matrix"} <= set(book.sheetnames)
    assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n"}


def test_downsampling_bounds_the_point_count_and_keeps_an_outlier():
    x, y = np.random.default_rng(0).normal(size=(2, 50_000))
    y[9] = 30
    (points,) = downsample_chart(Chart("", Axis(""), Axis(""), [Points(x, y)])).marks
    assert len(points.x) < 500
    assert max(points.y) == 30
