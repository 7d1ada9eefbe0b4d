"""The Fit tab's start screen: a drop target, and the samples."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QGridLayout, QPushButton, QWidget

from logitgui.analysis.samples import SAMPLES, SampleData
from logitgui.ui.fit.loading import DataLoader
from logitgui.ui.theme import MARGIN, SPACING, SPACING_LARGE
from logitgui.ui.widgets.factories import (
    TextLabel,
    create_button,
    create_column,
    create_row,
    create_scroll_area,
    wrap_layout,
)

_WIDTH = 820
_SAMPLES_PER_ROW = 2


class StartScreen(QWidget):
    def __init__(self, loader: DataLoader) -> None:
        super().__init__()
        samples = QGridLayout()
        samples.setSpacing(SPACING)
        for index, sample in enumerate(SAMPLES):
            samples.addWidget(_create_sample_button(sample, loader), *divmod(index, _SAMPLES_PER_ROW))
            samples.setColumnStretch(index % _SAMPLES_PER_ROW, 1)
        heading = TextLabel("Or start from a sample, with its model ready", "heading")
        sections = _create_drop_target(loader), create_column(heading, samples)
        content = wrap_layout(create_column(None, *sections, None, gap=2 * SPACING_LARGE))
        content.setMaximumWidth(_WIDTH)
        centered = create_row(None, (content, 100), None, margin=MARGIN)
        self.setLayout(create_column(create_scroll_area(centered)))
        QShortcut(QKeySequence.StandardKey.Paste, self, loader.paste_data)


def _create_drop_target(loader: DataLoader) -> QFrame:
    title = TextLabel("Drop a data file here", "figure")
    formats = TextLabel("CSV and other text, Excel, OpenDocument, SPSS, Stata, SAS or Parquet", "muted")
    for label in (title, formats):
        label.setAlignment(Qt.AlignmentFlag.AlignHCenter)
    open_button = create_button("Open a file…", loader.open_requested.emit, role="primary")
    paste_button = create_button(
        "Paste cells", loader.paste_data, "Copy cells in a spreadsheet first, with their column names."
    )
    target = QFrame()
    target.setProperty("role", "drop")
    buttons = create_row(None, open_button, paste_button, None)
    target.setLayout(create_column(create_column(title, formats), buttons, gap=MARGIN, margin=2 * MARGIN))
    return target


def _create_sample_button(sample: SampleData, loader: DataLoader) -> QPushButton:
    card = create_button("", partial(loader.load_sample, sample), sample.credit)
    card.setAccessibleName(sample.title)
    card.setAccessibleDescription(sample.description)
    lines = create_column(
        TextLabel(sample.title, "heading", wrap=False),
        TextLabel(sample.description, "muted", wrap=False),
        gap=0,
    )
    lines.setContentsMargins(SPACING_LARGE, SPACING, SPACING_LARGE, SPACING)
    card.setLayout(lines)
    card.setMinimumSize(lines.sizeHint())
    return card
