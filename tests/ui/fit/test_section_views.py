"""A registered section appears on its page without any code in `ui`."""

import pytest
from PySide6.QtWidgets import QPushButton

from logitgui.report.chart import Axis, Chart, Line
from logitgui.report.content import ColumnHeading, TextTable
from logitgui.report.document.blocks import Paragraph, PlotRow
from logitgui.report.sections import SECTIONS
from logitgui.report.sections.section import Chapter, Section, SectionView
from logitgui.ui.fit import section_view
from logitgui.ui.plots.chart_view import ChartView
from tests.tables import generate_patients


def build_blocks(row_count, context):
    yield Paragraph(f"Counted {row_count} <rows>")
    yield PlotRow([Chart("Diagonal", Axis("x"), Axis("y"), [Line([0, 1], [0, 1])])])
    yield Paragraph("Caption text")
    yield TextTable("Counts", [ColumnHeading("Unit"), ColumnHeading("Count")], [["rows", str(row_count)]])


@pytest.fixture(params=[Chapter.MODEL, Chapter.EFFECTS])
def chapter(request, monkeypatch):
    section = Section(
        name="row_count",
        compute_result=lambda context: context.analysis.cases.row_count,
        build_blocks=build_blocks,
        chapter=request.param,
        view=SectionView("Row count", "Counting"),
        get_unavailable_reason=lambda analysis: "Not with a penalty." if analysis.fit.penalty else "",
        is_relevant=lambda context: context.analysis.spec.outcome == "ill",
    )
    monkeypatch.setattr(section_view, "SECTIONS", (*SECTIONS, section))
    return request.param


def test_a_section_is_a_view_while_it_applies(chapter, app, tmp_path):
    generate_patients().to_csv(tmp_path / "patients.csv", index=False)
    app.window.loader.load_file(tmp_path / "patients.csv")
    app.wait_until_idle()
    app.select_option("Outcome", "ill")
    app.open_page(chapter.value)
    app.click_button("View: Row count")
    button = app.find_widget("View: Row count", QPushButton)
    assert "Counted 300 <rows>" in app.get_text()
    assert "Caption text" in app.get_text()
    assert list(app.get_table("Counts")) == ["rows"]
    assert app.find_widget("Diagonal", ChartView).isVisible()

    app.click_button("Method and intervals")
    app.select_option("Method", "Ridge")
    assert (button.isEnabled(), button.isChecked()) == (False, False)
    assert "Not with a penalty." in button.toolTip()
    assert "Counted" not in app.get_text()

    app.select_option("Outcome", "smoke")
    assert not button.isVisible()
