"""The contracts of `SECTIONS` and `RENDERERS`."""

import json
import shlex
from argparse import ArgumentParser
from dataclasses import replace

import pytest

from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.capabilities import PENALIZED_REASONS, Capability
from logitgui.analysis.request import ResultRequest
from logitgui.analysis.validation_plan import ValidationPlan
from logitgui.cli import main, results
from logitgui.report import assembly
from logitgui.report.content import ColumnHeading, TextTable
from logitgui.report.document.blocks import MetricGroup, Paragraph, PlotRow, Report, ReportSection
from logitgui.report.exports.command import export_command
from logitgui.report.renderers import RENDERERS
from logitgui.report.renderers.json import format_json
from logitgui.report.renderers.text import render_text
from logitgui.report.sections import SECTIONS
from logitgui.report.sections.section import Chapter, Medium, Section, SectionContext, SectionFlag
from tests.report.exports.cases import MODELS, build_ill_spec, build_study_frame
from tests.tables import generate_patients, to_dataset

ROW_COUNT_SECTION = Section(
    name="row_count",
    compute_result=lambda context: context.analysis.cases.row_count,
    build_blocks=lambda row_count, context: [Paragraph(f"Counted {row_count}")],
    build_json=lambda row_count, context: {"counted": row_count},
    chapter=Chapter.MODEL,
    flags=(SectionFlag("--count-rows", "count the rows"),),
    required_capabilities=(Capability.LIKELIHOOD_RATIO,),
)


@pytest.fixture(scope="module", params=["coded", "elastic net", "weighted softmax"])
def analysis(request):
    return run_analysis(to_dataset(build_study_frame()), MODELS[request.param])


@pytest.mark.parametrize("section", SECTIONS, ids=lambda section: section.name)
def test_a_section_builds_output_for_each_of_its_media(section, analysis, tmp_path):
    build_study_frame().to_csv(tmp_path / "new.csv", index=False)
    request = ResultRequest(
        compared_models=(("Other", replace(analysis.spec, filters=(), degree=1, seed=99, level=0.9)),),
        prediction_path=tmp_path / "new.csv",
        validation=ValidationPlan(to_dataset(build_study_frame()) if section.name == "validation" else None),
        include_rows=True,
        flagged_sections=frozenset({section.name}),
    )
    declared_media = {
        Medium.TERMINAL: section.flags or section.is_printed_by_default,
        Medium.REPORT: section.chapter,
        Medium.WINDOW: section.view,
    }
    assert any(declared_media.values())
    assert not section.view or section.chapter in (Chapter.MODEL, Chapter.EFFECTS)
    assert [other.name for other in SECTIONS].count(section.name) == 1
    for medium in filter(declared_media.get, Medium):
        output = section.evaluate_result(SectionContext(analysis, request, medium))
        blocks = output.build_blocks()
        assert all(isinstance(block, Paragraph | MetricGroup | TextTable | PlotRow) for block in blocks)
        assert blocks or medium is Medium.REPORT
        if medium is Medium.TERMINAL:
            assert render_text(blocks)
            assert json.loads(format_json(output.build_json())) or output.unavailable_reason


@pytest.mark.parametrize("suffix", RENDERERS)
def test_a_renderer_writes_one_file(suffix, tmp_path):
    table = TextTable("Table", [ColumnHeading("Heading")], [["cell"]])
    report = Report("Title", "Byline", [ReportSection("Chapter", [Paragraph("Text"), table])])
    RENDERERS[suffix](report, tmp_path / f"report{suffix}", lambda *_: b"<svg/>")
    assert [(path.name, path.stat().st_size > 0) for path in tmp_path.iterdir()] == [
        (f"report{suffix}", True)
    ]


@pytest.fixture
def run_fit(monkeypatch, tmp_path, capsys):
    """Register `ROW_COUNT_SECTION`, and return a function from flags to the printed text."""
    for module in (assembly, results):
        monkeypatch.setattr(module, "SECTIONS", (*SECTIONS, ROW_COUNT_SECTION))
    generate_patients().to_csv(tmp_path / "data.csv", index=False)

    def run_fit(*flags):
        assert main(["fit", str(tmp_path / "data.csv"), "--outcome", "ill", *flags]) == 0
        return capsys.readouterr().out

    return run_fit


def test_a_registered_section_reaches_text_json_and_reports(run_fit):
    assert "Counted" not in run_fit()
    assert "Counted 300" in run_fit("--count-rows")
    assert json.loads(run_fit("--count-rows", "--json"))["counted"] == 300
    analysis = run_analysis(to_dataset(generate_patients()), build_ill_spec("age"))
    assert Paragraph("Counted 300") in assembly.build_report(analysis, ResultRequest()).blocks


def test_an_unavailable_section_gives_its_reason(run_fit):
    reason = PENALIZED_REASONS[Capability.LIKELIHOOD_RATIO]
    flags = "--count-rows", "--method", "ridge", "--c", "1"
    assert reason in run_fit(*flags)
    content = json.loads(run_fit(*flags, "--json"))
    assert content["unavailable"] == {"row_count": reason}
    assert "counted" not in content


@pytest.mark.parametrize("expected", [ResultRequest(), ResultRequest(threshold=1e-5, fold_count=3)])
def test_exported_flags_reproduce_the_request(expected):
    analysis = run_analysis(to_dataset(generate_patients()), build_ill_spec("age"))
    results.add_result_flags(parser := ArgumentParser())
    flags, _ = parser.parse_known_args(shlex.split(export_command(analysis, expected).text))
    actual = results.apply_result_flags(ResultRequest(), flags, analysis)
    assert replace(actual, flagged_sections=frozenset()) == expected
