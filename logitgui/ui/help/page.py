"""Render one Markdown page of the manual, adding the spacing and anchors that Qt omits."""

import re
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QImage,
    QTextBlock,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
    QTextTable,
)

from logitgui.ui import theme
from logitgui.ui.theme import MARGIN, SPACING, SPACING_SMALL

_LEADING = 3


def build_anchor(heading: str) -> str:
    """Return the GitHub-style anchor name of `heading`."""
    return re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-")


def load_markdown(document: QTextDocument, path: Path, width: int, pixel_ratio: float) -> None:
    """Load the Markdown at `path` into `document`, scaling images to at most `width` pixels."""
    document.setLayoutEnabled(False)  # Otherwise each change below triggers a layout.
    document.setMarkdown(path.read_text(encoding="utf-8"))
    document.setDocumentMargin(MARGIN)
    for block in _iterate_blocks(document):
        _style_block(block)
        for cursor in _select_format_runs(block):
            if cursor.charFormat().isImageFormat():
                _scale_image(cursor, path.parent, width - 2 * MARGIN, pixel_ratio)
            elif cursor.charFormat().anchorHref():
                link = QTextCharFormat()
                link.setForeground(QColor(theme.get_current_theme().accent))
                cursor.mergeCharFormat(link)
    for frame in document.rootFrame().childFrames():
        if isinstance(frame, QTextTable):
            _style_table(frame)
    document.setLayoutEnabled(True)


def _iterate_blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    return map(document.findBlockByNumber, range(document.blockCount()))


def _select_format_runs(block: QTextBlock) -> list[QTextCursor]:
    """Return a cursor that selects each run of uniformly formatted text in `block`."""
    cursors = []
    for run in block.textFormats():
        cursor = QTextCursor(block)
        cursor.setPosition(block.position() + run.start)
        cursor.setPosition(block.position() + run.start + run.length, QTextCursor.MoveMode.KeepAnchor)
        cursors.append(cursor)
    return cursors


def _style_block(block: QTextBlock) -> None:
    cursor, text_format = QTextCursor(block), QTextBlockFormat()
    if block.blockFormat().headingLevel():
        text_format.setTopMargin(MARGIN + SPACING_SMALL)
        text_format.setBottomMargin(SPACING)
        name = QTextCharFormat()
        name.setAnchor(True)
        name.setAnchorNames([build_anchor(block.text())])
        cursor.movePosition(QTextCursor.MoveOperation.NextCharacter, QTextCursor.MoveMode.KeepAnchor)
        cursor.mergeCharFormat(name)
    elif block.blockFormat().hasProperty(QTextFormat.Property.BlockCodeLanguage):
        text_format.setBackground(QColor(theme.get_current_theme().panel))
        text_format.setNonBreakableLines(False)
    elif not cursor.currentTable():
        text_format.setLineHeight(_LEADING, QTextBlockFormat.LineHeightTypes.LineDistanceHeight.value)
    cursor.mergeBlockFormat(text_format)


def _scale_image(cursor: QTextCursor, directory: Path, max_width: int, pixel_ratio: float) -> None:
    """Scale the image at `cursor` smoothly. Qt's unsmoothed scaling garbles the text in screenshots."""
    text_format = cursor.charFormat().toImageFormat()
    image = QImage(str(directory / text_format.name()))
    if image.isNull():
        return
    text_format.setWidth(min(image.width(), max_width))
    scaled = image.scaledToWidth(
        round(text_format.width() * pixel_ratio), Qt.TransformationMode.SmoothTransformation
    )
    scaled.setDevicePixelRatio(pixel_ratio)
    cursor.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl(text_format.name()), scaled)
    cursor.setCharFormat(text_format)


def _style_table(table: QTextTable) -> None:
    text_format = table.format()
    text_format.setBorder(1)
    text_format.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
    text_format.setBorderCollapse(True)
    text_format.setBorderBrush(QColor(theme.get_current_theme().border))
    text_format.setCellPadding(SPACING_SMALL + 1)
    text_format.setTopMargin(SPACING)
    text_format.setBottomMargin(SPACING)
    table.setFormat(text_format)
