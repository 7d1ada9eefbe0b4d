"""The Grid page: expected winnings for every pair of bets, or every probability and price."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from logitgui.betting.grid import GridLayout, Side, WinningsGrid
from logitgui.betting.parsing import parse_amount, parse_decimal_price, parse_stake
from logitgui.core.formatting import format_exact, format_input_percent
from logitgui.core.number_parsing import parse_probability
from logitgui.data.writing import write_table
from logitgui.project.winnings import GridState
from logitgui.report.betting.grid import (
    build_grid_summary,
    build_grid_table,
    build_grid_text_table,
    format_cell_calculation,
    format_grid_title,
    format_grid_tsv,
)
from logitgui.ui.document import StateBinding
from logitgui.ui.theme import SPACING, SPACING_SMALL
from logitgui.ui.widgets.background import run_in_background
from logitgui.ui.widgets.calculator import Calculator, create_probability_slider, create_stake_field
from logitgui.ui.widgets.clipboard import copy_table, copy_text
from logitgui.ui.widgets.controls import ComboBox, SegmentedControl
from logitgui.ui.widgets.factories import TextLabel, create_button, create_column, create_row, wrap_layout
from logitgui.ui.widgets.fields import create_probability_field
from logitgui.ui.widgets.form import Form
from logitgui.ui.widgets.saving import prompt_save_table
from logitgui.ui.winnings.field_group import FieldGroup
from logitgui.ui.winnings.heat_map import HeatMap
from logitgui.ui.workspace import Workspace

_MAX_RICH_COPY_CELLS = 5000  # Larger grids are copied as plain text only.
_ZOOM_TOOLTIP = "Or turn the wheel, or press + and −. Values appear once the cells have room for them."


class GridPage(Calculator):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._binding: StateBinding[GridState] = workspace.winnings.bind_child("grid")
        form = self.sidebar.add_widget(Form(self._binding))
        form.bind_field("layout", ComboBox("Grid", list(GridLayout)), "What the rows and columns are.")
        sides = SegmentedControl("Winnings of", {side: side for side in Side})
        form.bind_field("side", sides, "What one wins, the other loses.")
        self._inputs = {
            GridLayout.BETS: self._create_bet_inputs(),
            GridLayout.PRICES: self._create_price_inputs(),
        }
        self._heat_map = HeatMap()
        self._heat_map.selection_changed.connect(self._show_calculation)
        self._calculation = TextLabel(role="equation", tooltip="Click a cell, or move with the arrow keys.")
        copy = create_button("Copy values", self._copy_values)
        save = create_button("Save values…", self._prompt_save)
        self._exports = wrap_layout(create_row(copy, save, gap=SPACING_SMALL))
        zoom_in = create_button("Zoom in", partial(self._heat_map.zoom_by, 2), _ZOOM_TOOLTIP)
        zoom_out = create_button("Zoom out", partial(self._heat_map.zoom_by, 0.5), _ZOOM_TOOLTIP)
        self.results.body.addWidget(self._heat_map, 1)
        self.results.body.addLayout(create_row((self._calculation, 1), zoom_in, zoom_out, gap=SPACING_SMALL))
        self.sidebar.add_heading("Take the grid elsewhere")
        self.sidebar.add_widget(self._exports)

    def _create_range_inputs(
        self,
        field: str,
        name: str,
        parse: Callable[[str], float],
        formatter: Callable[[float], str],
        parse_step: Callable[[str], float] | None = None,
    ) -> QWidget:
        parts = {"From": parse, "To": parse, "Step": parse_step or parse}
        group = FieldGroup(self._binding.bind_child(field), name, parts, formatter)
        heading = TextLabel(name, "heading")
        heading.setContentsMargins(0, SPACING, 0, 0)
        return wrap_layout(create_column(heading, group, gap=SPACING_SMALL))

    def _create_bet_inputs(self) -> QWidget:
        form = Form(self._binding)
        tooltip = (
            "How often the player wins the dealer's bet. In the card game, one heart among ten cards wins."
        )
        form.bind_field("probability", create_probability_field("Player's chance"), tooltip)
        form.bind_field("probability", create_probability_slider(), labeled=False)
        dealer = self._create_range_inputs("dealer_bets", "Dealer's bet", parse_stake, format_exact)
        player = self._create_range_inputs("player_bets", "Player's bet", parse_stake, format_exact)
        return self.sidebar.add_widget(wrap_layout(create_column(form, dealer, player)))

    def _create_price_inputs(self) -> QWidget:
        form = Form(self._binding)
        form.bind_field("stake", create_stake_field(), "What the player bets in every cell.")
        probabilities = self._create_range_inputs(
            "probabilities", "Player's chance", parse_probability, format_input_percent
        )
        prices = self._create_range_inputs(
            "prices", "Decimal price", parse_decimal_price, format_exact, parse_step=parse_amount
        )
        return self.sidebar.add_widget(wrap_layout(create_column(form, probabilities, prices)))

    def get_inputs(self) -> GridState:
        return self._binding.state

    def refresh_view(self) -> None:
        for layout, inputs in self._inputs.items():
            inputs.setVisible(layout is self._binding.state.layout)
        self._grid: WinningsGrid = self._binding.state.build_grid()
        self.show_summary(build_grid_summary(self._grid))
        self._heat_map.show_grid(self._grid)
        self._show_calculation()

    def on_validity_changed(self) -> None:
        super().on_validity_changed()
        self._exports.setEnabled(not self.results.is_stale)

    def _show_calculation(self) -> None:
        self._calculation.setText(format_cell_calculation(self._grid, self._heat_map.selected))

    def _copy_values(self) -> None:
        if self._grid.winnings.size <= _MAX_RICH_COPY_CELLS:
            copy_table(self, build_grid_text_table(self._grid))
        else:
            task = partial(format_grid_tsv, self._grid)
            run_in_background(self, "Copying the grid", task, lambda text: copy_text(self, text, "the table"))

    def _prompt_save(self) -> None:
        grid, name = self._grid, format_grid_title(self._grid).replace("'s", "")
        prompt_save_table(
            self,
            self.workspace,
            "Save the grid",
            name,
            lambda path: write_table(build_grid_table(grid), path),
        )
