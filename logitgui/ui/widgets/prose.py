"""A scrollable, selectable view of plain-text paragraphs."""

from collections.abc import Sequence

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from logitgui.ui.theme import SPACING_SMALL
from logitgui.ui.widgets.clipboard import copy_text
from logitgui.ui.widgets.factories import TextLabel, create_column, create_flat_button, create_row


class ParagraphView(QWidget):
    def __init__(self, title: str) -> None:
        super().__init__()
        self._text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self._text.setAcceptDrops(False)
        self._text.setAccessibleName(title)
        self._text.setProperty("role", "prose")
        copy_button = create_flat_button("Copy", f"Copy {title}")
        copy_button.clicked.connect(self._copy_text)
        heading = create_row((TextLabel(title, "heading"), 1), copy_button)
        self.setLayout(create_column(heading, (self._text, 1), gap=SPACING_SMALL))

    def show_paragraphs(self, paragraphs: Sequence[str]) -> None:
        self._text.setPlainText("\n\n".join(paragraphs))

    def _copy_text(self) -> None:
        copy_text(self, self._text.toPlainText())
