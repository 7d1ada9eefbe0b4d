"""Read the PDF back with Poppler."""

import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from logitgui.report.chart import Axis, Chart, Line
from logitgui.report.content import ColumnHeading, TextTable, build_number_cell
from logitgui.report.document.blocks import Paragraph, PlotRow, Report, ReportSection
from logitgui.ui.exports.writing import write_report

pytestmark = pytest.mark.skipif(not shutil.which("pdftotext"), reason="Poppler is not installed")


@pytest.fixture
def render_pages(qapp, tmp_path):
    """Return a function that renders a PDF, checks its margins and returns the words of each page."""

    def render_and_read(*sections):
        write_report(Report("Title", "By us", sections), tmp_path / "r.pdf")
        layout = subprocess.check_output(["pdftotext", "-bbox", tmp_path / "r.pdf", "-"])
        pages = ElementTree.fromstring(layout).findall(".//{*}page")
        for word in (word for page in pages for word in page):
            assert float(word.get("xMin")) > 36 and float(word.get("xMax")) < 560, word.text
            assert float(word.get("yMin")) > 36 and float(word.get("yMax")) < 815, word.text
        return [[word.text for word in page] for page in pages]

    return render_and_read


def test_a_long_wide_table_loses_no_cell_and_repeats_its_headings(render_pages):
    headings = [
        ColumnHeading("Name", numeric=False),
        *(ColumnHeading(f"column{index}") for index in range(20)),
    ]
    rows = [
        [f"row{row}", *(build_number_cell(1000 * row + index, "{:.0f}.5".format) for index in range(20))]
        for row in range(70)
    ]
    pages = render_pages(ReportSection("Wide", [TextTable("Cells", headings, rows)]))
    assert all("Name" in page for page in pages)
    assert len(pages) > 3
    for name, *cells in rows:
        words_on_row_pages = {word for page in pages if name in page for word in page}
        assert set(map(str, cells)) <= words_on_row_pages


def test_long_and_odd_text_is_wrapped_and_stays_text(render_pages):
    table = TextTable(
        "T",
        [ColumnHeading("age <65", numeric=False), ColumnHeading("N")],
        [["W" * 200, build_number_cell(1)]],
    )
    pages = render_pages(ReportSection("R&D <b>", [table, Paragraph("word " * 3000 + "end")]))
    words = [word for page in pages for word in page]
    assert {"R&D", "<b>", "<65", "end"} <= set(words)
    assert words.count("word") == 3000
    assert "".join(word for word in words if set(word) == {"W"}) == "W" * 200


def test_plots_are_drawings_and_keep_their_heading_with_them(render_pages, tmp_path):
    chart = Chart("Curve <i>", Axis("across"), Axis("up"), [Line([0, 1], [0, 1])])
    pages = render_pages(
        *(ReportSection(f"Part{index}", [Paragraph("About it."), PlotRow([chart])]) for index in range(7))
    )
    for page in pages:
        assert sum(word.startswith("Part") for word in page) == page.count("across") == page.count("<i>") > 0
    assert len(subprocess.check_output(["pdfimages", "-list", tmp_path / "r.pdf"]).splitlines()) == 2
