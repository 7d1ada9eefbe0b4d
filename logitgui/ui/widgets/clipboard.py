"""Copy text, a table or an image to the clipboard and report it in the status bar."""

from PySide6.QtCore import QMimeData, QStringListModel
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QWidget

from logitgui.report.content import TextTable
from logitgui.report.tables import format_tsv, render_clipboard_html
from logitgui.ui.widgets.dialogs import show_status


def _create_mime_data() -> QMimeData:
    """Have Qt allocate a QMimeData. One created in Python crashes at exit if it is still on the clipboard."""
    model = QStringListModel([""])
    content = model.mimeData([model.index(0)])
    content.clear()
    return content


def copy_text(widget: QWidget, text: str, description: str = "the text") -> None:
    QGuiApplication.clipboard().setText(text)
    show_status(widget, f"Copied {description}.")


def copy_table(widget: QWidget, table: TextTable) -> None:
    content, table = _create_mime_data(), table.without_plot_columns()
    content.setText(format_tsv(table))
    content.setHtml(render_clipboard_html(table))
    QGuiApplication.clipboard().setMimeData(content)
    show_status(widget, "Copied the table.")


def copy_image(widget: QWidget, image: QImage, png: bytes) -> None:
    """Copy `image`. Without the encoded `png`, Qt would encode it on the UI thread on every paste."""
    content = _create_mime_data()
    content.setImageData(image)
    content.setData("image/png", png)
    QGuiApplication.clipboard().setMimeData(content)
    show_status(widget, "Copied the picture.")
