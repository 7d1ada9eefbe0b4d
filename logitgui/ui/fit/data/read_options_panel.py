"""A one-line summary of a file's read options, and a panel that edits them."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QWidget

from logitgui.data.dataset import (
    DECIMAL_MARKS,
    DEFAULT_READ_OPTIONS,
    NO_HEADER,
    SEPARATORS,
    DetectedReadOptions,
    FileFormat,
    ReadOptions,
)
from logitgui.ui.theme import SPACING, SPACING_LARGE
from logitgui.ui.widgets.controls import ComboBox, OptionLabels
from logitgui.ui.widgets.factories import TextLabel, create_button, create_column, create_row, wrap_layout

_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16, unmarked",
    "cp1252": "Windows 1252",
    "cp1250": "Windows Central European",
    "cp1251": "Windows Cyrillic",
    "cp1253": "Windows Greek",
    "cp1254": "Windows Turkish",
    "cp1255": "Windows Hebrew",
    "cp1256": "Windows Arabic",
    "cp1257": "Windows Baltic",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Chinese (GB)",
    "cp950": "Chinese (Big5)",
    "cp949": "Korean",
    "mac-roman": "Mac Western",
}
_SEPARATORS = {symbol: name.capitalize() for name, symbol in SEPARATORS.items()}
_DECIMALS = {symbol: f"{name.capitalize()} (1{symbol}5)" for name, symbol in DECIMAL_MARKS.items()}
_DATE_ORDERS = {True: "Day first", False: "Month first"}
_FIELD_LABELS = {
    "sheet": "Sheet",
    "encoding": "Encoding",
    "separator": "Separator",
    "decimal": "Decimal mark",
    "header_row": "Header row",
    "day_first": "Dates",
}
_HEADER_ROW_OPTION_COUNT = 30


def describe_read_options(detected: DetectedReadOptions) -> str:
    """Summarize `detected`, as in "Read as text: UTF-8, comma separator, decimal point, header in row 1." """
    symbol_names = {symbol: name for name, symbol in (*SEPARATORS.items(), *DECIMAL_MARKS.items())}
    parts = [
        detected.sheet and f"sheet {detected.sheet}",
        detected.encoding and _ENCODINGS.get(detected.encoding, detected.encoding),
        detected.separator and f"{symbol_names.get(detected.separator, detected.separator)} separator",
        detected.header_row is not None and f"decimal {symbol_names.get(detected.decimal or '.')}",
        detected.header_row == NO_HEADER and "no header",
        detected.header_row and f"header in row {detected.header_row}",
        detected.day_first is not None and _DATE_ORDERS[detected.day_first].lower(),
    ]
    details = ", ".join(part for part in parts if isinstance(part, str) and part)
    return f"Read as {detected.format}: {details}." if details else f"Read as {detected.format} data."


def _get_field_options(detected: DetectedReadOptions) -> dict[str, OptionLabels]:
    """Return the selectable values of each read option; empty where it does not apply to the format."""
    is_text = detected.format in (FileFormat.TEXT, FileFormat.PASTED)
    has_encoding = detected.format not in (FileFormat.PASTED, FileFormat.WORKBOOK, FileFormat.PARQUET)
    first_rows = detected.first_rows or ("",) * _HEADER_ROW_OPTION_COUNT
    rows = {number: f"Row {number}  {text}".strip() for number, text in enumerate(first_rows, 1)}
    return {
        "sheet": {sheet: sheet for sheet in detected.sheets},
        "encoding": _ENCODINGS if has_encoding else {},
        "separator": _SEPARATORS if is_text else {},
        "decimal": _DECIMALS,
        "header_row": {NO_HEADER: "None", **rows} if is_text or detected.sheets else {},
        "day_first": _DATE_ORDERS,
    }


class ReadOptionsPanel(QFrame):
    """Emits `edited` with new ReadOptions on each change. The reread table serves as the preview."""

    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._options = DEFAULT_READ_OPTIONS
        self._combo_boxes = {field: ComboBox(name) for field, name in _FIELD_LABELS.items()}
        self._containers: dict[str, QWidget] = {}
        for field, combo_box in self._combo_boxes.items():
            combo_box.edited.connect(partial(self._set_option, field))
            label = TextLabel(_FIELD_LABELS[field], "muted", wrap=False)
            self._containers[field] = wrap_layout(create_column(label, combo_box, gap=2))
        self._reset_button = create_button(
            "Reset", partial(self._emit_options, DEFAULT_READ_OPTIONS), "Forget every choice about reading."
        )
        containers = ((container, 1) for container in self._containers.values())
        reset_layout = create_column(None, self._reset_button, gap=0)
        self.setLayout(create_row(*containers, reset_layout, gap=SPACING_LARGE, margin=SPACING))

    def show_options(self, options: ReadOptions, detected: DetectedReadOptions) -> None:
        self._options = options
        self._reset_button.setEnabled(options != DEFAULT_READ_OPTIONS)
        for field, values in _get_field_options(detected).items():
            selected, detected_value = getattr(options, field), getattr(detected, field)
            custom_option = {} if selected is None or selected in values else {selected: str(selected)}
            is_detected = selected is None and detected_value is not None
            detected_label = (
                f"Row {detected_value}"
                if field == "header_row" and detected_value
                else values.get(detected_value, detected_value)
            )
            automatic = f"Auto: {detected_label}" if is_detected else "Automatic"
            self._combo_boxes[field].set_options({None: automatic, **custom_option, **values})
            self._combo_boxes[field].show_value(selected)
            self._containers[field].setVisible(bool(values))

    def _set_option(self, field: str, value: Any) -> None:
        # Another sheet is another table, to which the other options do not apply.
        base_options = DEFAULT_READ_OPTIONS if field == "sheet" else self._options
        self._emit_options(replace(base_options, **{field: value}))

    def _emit_options(self, options: ReadOptions) -> None:
        self._options = options
        self._reset_button.setEnabled(options != DEFAULT_READ_OPTIONS)
        self.edited.emit(options)
