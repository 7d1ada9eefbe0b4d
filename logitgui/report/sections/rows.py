"""The rows of the model's columns, for a report that may contain them."""

from logitgui.report.sections.section import Chapter, Section
lazy from logitgui.report.document.data import build_raw_rows_table

SECTION = Section(
    name="rows",
    compute_result=lambda context: build_raw_rows_table(context.analysis),
    build_blocks=lambda table, context: [table],
    chapter=Chapter.ROWS,
    is_relevant=lambda context: context.request.include_rows,
)
