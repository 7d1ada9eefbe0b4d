"""The generic view of a result section, which lays its blocks out in columns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, repeat
from typing import Any, cast

from PySide6.QtWidgets import QWidget

from logitgui.report.chart import Chart
from logitgui.report.content import TextTable
from logitgui.report.document.blocks import MetricGroup, Paragraph, ParagraphStyle, PlotRow
from logitgui.report.sections import SECTIONS
from logitgui.report.sections.section import Chapter, Section, SectionContext, SectionView
from logitgui.ui.plots.chart_view import ChartView
from logitgui.ui.theme import MARGIN, SPACING_LARGE, SPACING_SMALL
from logitgui.ui.widgets.controls import SegmentedControl
from logitgui.ui.widgets.factories import TextLabel, create_column, create_row, format_tooltip
from logitgui.ui.widgets.prose import ParagraphView
from logitgui.ui.widgets.tables import TableView


@dataclass(frozen=True)
class _TextColumn:
    title: str
    paragraphs: list[str]


type _Column = TextTable | Chart | _TextColumn


@dataclass(frozen=True)
class SectionContent:
    headline: str
    columns: Sequence[_Column]
    caption: str


def build_section_content(section: Section[Any], context: SectionContext) -> SectionContent:
    """Compute `section` and group its blocks. Call it on a worker thread.

    Each table and chart is a column, as is a subheading with the paragraphs that directly follow it.
    Other text is the headline if it precedes every column, and otherwise the caption.
    """
    columns: list[_Column] = []
    headline: list[str] = []
    caption: list[str] = []
    texts = headline
    for block in section.evaluate_result(context).build_blocks():
        match block:
            case Paragraph(title, ParagraphStyle.SUBHEADING):
                columns.append(_TextColumn(title, texts := []))
            case Paragraph(text):
                texts.append(text)
            case MetricGroup(metrics):
                texts += (f"{metric.label}: {metric.text}." for metric in metrics)
            case PlotRow(charts):
                columns += charts
                texts = caption
            case TextTable():
                columns.append(block)
                texts = caption
    columns = [column for column in columns if not isinstance(column, _TextColumn) or column.paragraphs]
    return SectionContent(" ".join(headline), columns, " ".join(caption))


class SectionWidget(QWidget):
    def __init__(self, view: SectionView) -> None:
        super().__init__()
        self._view = view
        self._column_widgets: dict[object, QWidget] = {}  # Reused, because creating a plot takes a frame.
        self._row, self._caption = create_row(gap=MARGIN + SPACING_LARGE), TextLabel(role="muted")
        self.setLayout(create_column((self._row, 1), self._caption, gap=SPACING_SMALL))

    def show_content(self, content: SectionContent) -> None:
        widgets = [self._show_column(index, column) for index, column in enumerate(content.columns)]
        stretches = chain(self._view.column_stretches, repeat(1))
        for index, widget in enumerate(widgets):
            self._row.removeWidget(widget)
            self._row.insertWidget(index, widget, next(stretches))
        for widget in self._column_widgets.values():
            widget.setVisible(widget in widgets)
        self._caption.set_text(content.caption)

    def _show_column(self, index: int, column: _Column) -> QWidget:
        def get_widget[W: QWidget](key: object, factory: Callable[[], W]) -> W:
            if (index, key) not in self._column_widgets:
                self._column_widgets[index, key] = factory()
            return cast(W, self._column_widgets[index, key])

        if isinstance(column, TextTable):
            table_view = get_widget(TextTable, TableView)
            table_view.show_table(column)
            return table_view
        if isinstance(column, Chart):
            name = column.title or self._view.label
            chart_view = get_widget(Chart, partial(ChartView, name))
            chart_view.setAccessibleName(name)
            chart_view.show_chart(column)
            return chart_view
        text_view = get_widget(column.title, partial(ParagraphView, column.title))
        text_view.show_paragraphs(column.paragraphs)
        return text_view


@cache
def get_widget_factory(view: SectionView) -> Callable[[], SectionWidget]:
    """Return the same factory for each call with `view`, because `ViewStack` uses it as the key."""
    return partial(SectionWidget, view)


class ViewSelector(SegmentedControl):
    """Selects one of a page's own views or a section of `chapter` that has a view."""

    def __init__(self, page_views: Mapping[Any, str], chapter: Chapter) -> None:
        labels = {
            section: section.view.label for section in SECTIONS if section.view and section.chapter is chapter
        }
        super().__init__("View", {**page_views, **labels})
        self._default_view = next(iter(page_views))
        self._page_buttons = self.buttons[: len(page_views)]
        self._section_buttons = dict(zip(labels, self.buttons[len(page_views) :], strict=True))
        for button in self._section_buttons.values():
            button.hide()  # Until an analysis shows that the section is relevant.
        self.show_value(self._default_view)

    def list_available_sections(self, context: SectionContext) -> list[Section[Any]]:
        return [
            section
            for section in self._section_buttons
            if section.is_relevant(context) and not section.resolve_unavailable_reason(context.analysis)
        ]

    def resolve_view(self, selected_view: Any, context: SectionContext, page_reason: str = "") -> Any:
        """Update the buttons, and return `selected_view` or, if it is unavailable, the first that is not.

        `page_reason` disables the page's own views. A section must then be available.
        """
        for button in self._page_buttons:
            button.setEnabled(not page_reason)
            button.setToolTip(format_tooltip(page_reason))
        for section, button in self._section_buttons.items():
            is_relevant = section.is_relevant(context)
            reason = section.resolve_unavailable_reason(context.analysis)
            button.setVisible(is_relevant)
            button.setEnabled(not reason)
            button.setToolTip(format_tooltip(reason))
            if section is selected_view and (reason or not is_relevant):
                selected_view = self._default_view
        if page_reason and selected_view not in self._section_buttons:
            selected_view = self.list_available_sections(context)[0]
        self.show_value(selected_view)
        return selected_view
