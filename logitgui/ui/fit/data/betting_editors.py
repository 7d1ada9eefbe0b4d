"""The panels that add or edit the market's fair log-odds and an Elo rating difference."""

import re
from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from logitgui.betting.ratings import INITIAL_RATING
from logitgui.core.formatting import format_lossless, quote_name
from logitgui.core.messages import InputError
from logitgui.core.number_parsing import parse_number
from logitgui.data.table import NumericColumn, Table
from logitgui.data.transforms.betting_steps import EloDifference, MarketLogOdds, detect_result_levels
from logitgui.data.transforms.steps import add_steps
from logitgui.ui.fit.analysis_controller import AnalysisController
from logitgui.ui.theme import SPACING_SMALL
from logitgui.ui.widgets.controls import ComboBox
from logitgui.ui.widgets.factories import (
    TextLabel,
    create_button,
    create_column,
    create_row,
    format_tooltip,
    set_role,
    wrap_layout,
)

_GRID_COLUMN_COUNT = 6
_MAX_RESULT_LEVELS = 50
_PRICE_SUFFIXES = (("H", "D", "A"), ("home", "draw", "away"), ("1", "X", "2"), ("home", "away"), ("H", "A"))


class _StepPanel[S: (MarketLogOdds, EloDifference)](QWidget):
    """A grid of captioned controls that creates one column."""

    column_saved = Signal(str)

    def __init__(self, controller: AnalysisController, default_name: str, hint: str) -> None:
        super().__init__()
        self._controller, self._default_name, self._hint = controller, default_name, hint
        self._columns: tuple[str, ...] = ()
        self._grid = QGridLayout()
        self._grid.setSpacing(SPACING_SMALL)
        for index in range(_GRID_COLUMN_COUNT):
            self._grid.setColumnStretch(index, 1)
        self._name = self._add_line_edit("Column name", "The name of the new column.")
        self._message = TextLabel(role="muted")
        save = create_button("Save column", self._save_column, "Compute it for every row.", "primary")
        cancel = create_button("Cancel", self.hide, "Close the editor without a change.")
        footer = create_row((self._message, 1), save, cancel, gap=SPACING_SMALL)
        self.setLayout(create_column(self._grid, footer, gap=SPACING_SMALL))
        controller.changed.connect(self._close_if_stale)
        self.hide()

    @property
    def _table(self) -> Table:
        dataset = self._controller.workspace.fit.state.dataset
        return dataset.table if dataset else Table(())

    def open_editor(self, step: S | None = None) -> None:
        """Edit `step`, or start a new column with suggested inputs."""
        self._columns, name = self._table.names, self._default_name
        while name in self._columns:
            name += "_"
        self._name.setText(step.column if step else name)
        self._name.setEnabled(step is None)
        self._show_step(step, [name for name in self._columns if not step or name != step.column])
        self._show_message(self._hint, "muted")
        self.show()
        (self.findChildren(ComboBox)[0] if step else self._name).setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.hide()
        else:
            super().keyPressEvent(event)

    def _show_step(self, step: S | None, columns: Sequence[str]) -> None:
        raise NotImplementedError

    def _build_step(self, name: str) -> S:
        raise NotImplementedError

    def _add_control[W: QWidget](self, control: W, tooltip: str) -> W:
        control.setToolTip(format_tooltip(tooltip))
        cell = wrap_layout(create_column(TextLabel(control.accessibleName(), "muted"), control, gap=0))
        self._grid.addWidget(cell, *divmod(self._grid.count(), _GRID_COLUMN_COUNT))
        return control

    def _add_line_edit(self, name: str, tooltip: str) -> QLineEdit:
        line_edit = QLineEdit()
        line_edit.setAcceptDrops(False)
        line_edit.setAccessibleName(name)
        line_edit.returnPressed.connect(self._save_column)
        return self._add_control(line_edit, tooltip)

    def _show_message(self, text: str, role: str) -> None:
        set_role(self._message, role)
        self._message.setText(text)

    def _close_if_stale(self) -> None:
        if self._table.names != self._columns:
            self.hide()

    def _save_column(self) -> None:
        if (dataset := self._controller.workspace.fit.state.dataset) is None:
            return
        name = self._name.text().strip() if self._name.isEnabled() else self._name.text()
        try:
            if self._name.isEnabled() and name in dataset.table:
                raise InputError(f"There is already a column named {quote_name(name)}. Choose another name.")
            self._controller.set_steps(f"Compute {name}", add_steps(dataset.steps, self._build_step(name)))
        except InputError as error:
            self._show_message(str(error), "problem")
        else:
            self.hide()
            self.column_saved.emit(name)


def _get_selection(box: ComboBox) -> str:
    """Return the text of `box`. Raise InputError if nothing is selected."""
    if box.currentIndex() < 0:
        raise InputError(f"Select a value for {quote_name(box.accessibleName())}.")
    return box.currentText()


def _suggest_prices(columns: Sequence[str]) -> tuple[str, ...]:
    """Return the first columns whose names differ only in a suffix such as H, D and A."""
    by_key = {name.casefold(): name for name in columns}
    for suffixes in _PRICE_SUFFIXES:
        for key in by_key:
            prefix = key.removesuffix(suffixes[0].casefold())
            names = tuple(by_key.get(prefix + suffix.casefold(), "") for suffix in suffixes)
            if prefix and all(names):
                return names
    return ()


class MarketLogOddsEditor(_StepPanel[MarketLogOdds]):
    def __init__(self, controller: AnalysisController) -> None:
        hint = "Give a price column for every outcome: decimal, American or fractional."
        super().__init__(controller, "market", hint)
        self._options: dict[str, str] = {}
        self._first = self._add_control(ComboBox("Outcome's price"), "The outcome whose log-odds you want.")
        self._others: list[ComboBox] = []

    def _show_step(self, step: MarketLogOdds | None, columns: Sequence[str]) -> None:
        first, *others = (step.prices if step else _suggest_prices(columns)) or ("",)
        self._first.set_options(columns)
        self._first.show_value(first)
        self._options = {"": "None"} | {name: name for name in columns}
        self._show_others(others)

    def _list_others(self) -> list[str]:
        return [box.currentText() for box in self._others if box.currentIndex() > 0]

    def _show_others(self, names: Sequence[str]) -> None:
        """Show `names`, and an empty box for one more outcome."""
        while len(self._others) <= len(names):
            box = ComboBox(f"Other price {len(self._others) + 1}")
            box.edited.connect(lambda _: self._show_others(self._list_others()))
            self._others.append(self._add_control(box, "The price of another outcome of the same market."))
        for index, box in enumerate(self._others):
            box.set_options(self._options)
            box.show_value(names[index] if index < len(names) else "")
            if cell := box.parentWidget():
                cell.setVisible(index <= len(names))

    def _build_step(self, name: str) -> MarketLogOdds:
        return MarketLogOdds(name, (_get_selection(self._first), *self._list_others()))


def _find_column(columns: Sequence[str], pattern: str) -> str:
    return next((name for name in columns if re.fullmatch(pattern, name, re.IGNORECASE)), "")


class EloEditor(_StepPanel[EloDifference]):
    def __init__(self, controller: AnalysisController) -> None:
        super().__init__(controller, "elo", "The home team's rating minus the away team's, before the match.")
        self._inputs = [
            self._add_control(ComboBox(name), tooltip)
            for name, tooltip in (
                ("Home team", "The first team or player."),
                ("Away team", "The second team or player."),
                ("Match time", "A date or a number. Only matches with an earlier time count."),
                ("Match result", "The column that says who won."),
            )
        ]
        k_factor = self._add_line_edit("K factor", "The most rating points that one match can transfer.")
        self._levels = [
            self._add_control(ComboBox(name), f"The level of the result that means: {name.lower()}.")
            for name in ("Home win", "Draw", "Away win")
        ]
        self._numbers = [
            k_factor,
            self._add_line_edit("Home advantage", "Rating points added to the home team in each update."),
            self._add_line_edit(
                "New team rating",
                f"For a team that joins later. The first teams start at {INITIAL_RATING:g}.",
            ),
        ]
        self._inputs[-1].edited.connect(self._show_levels)

    def _suggest_step(self, columns: Sequence[str]) -> EloDifference:
        table = self._table
        dates = (item.name for item in table.columns if isinstance(item, NumericColumn) and item.is_date)
        return EloDifference(
            "",
            _find_column(columns, r"home(.?team)?|(team|player).?[1a]"),
            _find_column(columns, r"(away|visitor)(.?team)?|(team|player).?[2b]"),
            next(dates, "") or _find_column(columns, "date|time|round|week|day"),
            _find_column(columns, "ftr|res|result") or self._controller.spec.state.outcome,
        )

    def _show_step(self, step: EloDifference | None, columns: Sequence[str]) -> None:
        shown = step or self._suggest_step(columns)
        for box, name in zip(self._inputs, shown.list_inputs(), strict=True):
            box.set_options(columns)
            box.show_value(name)
        numbers = shown.k_factor, shown.home_advantage, shown.new_team_rating
        for line_edit, value in zip(self._numbers, numbers, strict=True):
            line_edit.setText(format_lossless(value))
        self._show_levels(shown.result, (step.home_win, step.draw, step.away_win) if step else None)

    def _show_levels(self, result: str, selected: tuple[str, str, str] | None = None) -> None:
        levels: tuple[str, ...] = ()
        if dataset := self._controller.workspace.fit.state.dataset:
            # The step reads the column before its merges.
            table = dataset.unprepared_table if result in dataset.unprepared_table else dataset.table
            if result in table:
                levels = table[result].categorical.levels[:_MAX_RESULT_LEVELS]
                selected = selected or detect_result_levels(table[result].categorical)
        for box, level in zip(self._levels, selected or ("", "", ""), strict=True):
            no_draw = {"": "None"} if box is self._levels[1] else {}
            box.set_options(no_draw | {name: name for name in levels})
            box.show_value(level if level in levels else "")

    def _build_step(self, name: str) -> EloDifference:
        home, away, time, result = map(_get_selection, self._inputs)
        home_win, draw, away_win = map(_get_selection, self._levels)
        draw *= self._levels[1].currentIndex() > 0
        k_factor, advantage, rating = map(_parse_setting, self._numbers)
        return EloDifference(
            name, home, away, time, result, home_win, draw, away_win, k_factor, advantage, rating
        )


def _parse_setting(line_edit: QLineEdit) -> float:
    try:
        return parse_number(line_edit.text())
    except InputError as error:
        raise InputError(f"{line_edit.accessibleName()}: {error}") from None
