"""The controls that choose a back-test's time and price columns."""

from functools import partial

from PySide6.QtWidgets import QWidget

from logitgui.analysis.backtest.settings import BacktestSettings, PriceColumns
from logitgui.data.table import NumericColumn, Table
from logitgui.ui.document import StateBinding
from logitgui.ui.widgets.controls import ComboBox
from logitgui.ui.widgets.factories import create_column
from logitgui.ui.widgets.fields import create_number_field
from logitgui.ui.widgets.form import Form
from logitgui.ui.widgets.sidebar import CollapsibleSection

_PRICE_TOOLTIP = "The column of this outcome's decimal, American or fractional prices."


class _PriceColumnPicker(QWidget):
    """One combo box for each class, which edits the `PriceColumns` in `field` of the settings."""

    def __init__(self, binding: StateBinding[BacktestSettings], field: str, noun: str) -> None:
        super().__init__()
        self._binding, self._field, self._noun = binding, field, noun
        self._layout = create_column()
        self._form = Form(binding)
        self._layout.addWidget(self._form)
        self.setLayout(self._layout)
        self._boxes: dict[str, ComboBox] = {}
        self._columns: dict[str, str] = {}

    def show_columns(self, table: Table, classes: tuple[str, ...], columns: PriceColumns | None) -> None:
        if tuple(self._boxes) != classes:
            self._form.hide()
            self._form.deleteLater()
            self._form = Form(self._binding)
            self._boxes = {level: ComboBox(f"{self._noun} of {level}") for level in classes}
            for level, box in self._boxes.items():
                self._form.add_control(box, _PRICE_TOOLTIP).edited.connect(partial(self._set_column, level))
            self._layout.addWidget(self._form)
        self._columns = dict(columns or ())
        for level, box in self._boxes.items():
            box.set_options({None: "None"} | {name: name for name in table.names})
            box.show_value(self._columns.get(level))

    def _set_column(self, level: str, name: str | None) -> None:
        if name is None:  # A market needs every price, so this clears them all.
            self._columns = {}
        else:
            self._columns[level] = name
        changes = {self._field: tuple(self._columns.items())}
        self._binding.edit_fields(f"Change the {self._noun.lower()} columns", None, **changes)


class BacktestColumns(QWidget):
    def __init__(self, binding: StateBinding[BacktestSettings]) -> None:
        super().__init__()
        time_form, training_form = Form(binding), Form(binding)
        self._time = time_form.add_control(ComboBox("Time"), "The date or number that orders the events.")
        self._time.edited.connect(lambda name: binding.edit_fields("Change the time column", time=name))
        field = create_number_field("Training rows", minimum=1, maximum=1e9, integer=True)
        training_form.bind_field("min_training_rows", field, "The number of rows before the first bet.")
        self._prices = _PriceColumnPicker(binding, "prices", "Price")
        self._closing_prices = _PriceColumnPicker(binding, "closing_prices", "Close")
        closing_section = CollapsibleSection("Closing prices", self._closing_prices)
        self.setLayout(create_column(time_form, self._prices, training_form, closing_section, gap=6))

    def show_settings(self, table: Table, classes: tuple[str, ...], settings: BacktestSettings) -> None:
        """Show `settings`, in which the suggestions are resolved."""
        self._time.set_options([column.name for column in table.columns if isinstance(column, NumericColumn)])
        self._time.show_value(settings.time)
        self._prices.show_columns(table, classes, settings.prices)
        self._closing_prices.show_columns(table, classes, settings.closing_prices)
