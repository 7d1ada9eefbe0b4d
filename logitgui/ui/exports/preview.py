"""A dialog that shows an export's text, with Copy and Save buttons."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from logitgui.report.exports.export import Export
from logitgui.ui.theme import MARGIN, SPACING_LARGE
from logitgui.ui.widgets.clipboard import copy_text
from logitgui.ui.widgets.factories import TextLabel, create_button, create_column, create_row


class ExportPreviewDialog(QDialog):
    """The dialog is accepted when the user presses Save."""

    def __init__(self, window: QWidget, title: str, export: Export) -> None:
        super().__init__(window)
        self._window, self._export = window, export
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        text = QPlainTextEdit(export.text, readOnly=True, tabChangesFocus=True)
        text.setAccessibleName(title)
        text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        save_button = create_button("Save…", self.accept, role="primary")
        copy_tooltip = "It needs its data file, so save it instead." if export.data else ""
        copy_button = create_button("Copy", self._copy_and_close, copy_tooltip)
        copy_button.setEnabled(export.data is None)
        buttons = create_row(None, create_button("Close", self.reject), copy_button, save_button)
        note = TextLabel(export.note)
        self.setLayout(create_column(note, (text, 1), buttons, gap=SPACING_LARGE, margin=MARGIN))
        save_button.setDefault(True)
        self.resize(860, 560 if export.text.count("\n") > 2 else 280)

    def _copy_and_close(self) -> None:
        copy_text(self._window, self._export.text.rstrip("\n"))
        self.reject()
