import pytest

from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.request import ResultRequest
from logitgui.analysis.spec import ModelSpec
from logitgui.data.dataset import collect_read_notices
from logitgui.data.reading import read_file
from logitgui.report.assembly import build_report
from logitgui.report.exports.command import export_command
from logitgui.report.exports.excel import export_excel_formula
from logitgui.report.exports.model_file import export_model_json
from logitgui.report.exports.python_script import PythonScript
from logitgui.report.exports.r_script import RScript
from logitgui.report.renderers.html import render_html

HEADER = "name,age,sick"
ROWS = [f"p{i},{20 + i},{int(i % 5 < 2)}" for i in range(40)]
LAYOUTS = {
    "titles": (["Zelda's patients", "Seen by Zelda", HEADER, *ROWS], "Rows 1 and 2 "),
    "footnotes": ([HEADER, *ROWS, "", "* Zelda withdrew", "Source: Zelda"], "Rows 43 and 44 "),
    "sums": ([HEADER, *ROWS, "Zelda,1580,16"], "Row 42 "),
}


@pytest.mark.parametrize(("lines", "expected_rows"), LAYOUTS.values(), ids=LAYOUTS)
def test_exports_give_row_numbers_and_no_cells(tmp_path, lines, expected_rows):
    (tmp_path / "trial.csv").write_text("\n".join(lines))
    dataset = read_file(tmp_path / "trial.csv")
    analysis = run_analysis(dataset, ModelSpec("sick", predictors=("age",)))
    report = render_html(build_report(analysis, ResultRequest()), lambda *_: b"<svg/>")
    scripts = [script(analysis).build_export() for script in (PythonScript, RScript)]
    exports = [
        export_model_json(analysis, 0.5),
        export_command(analysis),
        export_excel_formula(analysis),
        *scripts,
    ]
    assert expected_rows in report
    for text in (report, *(export.text for export in exports)):
        assert "Zelda" not in text
    assert "Zelda" in collect_read_notices(dataset, (), include_excerpts=True)[0].text
