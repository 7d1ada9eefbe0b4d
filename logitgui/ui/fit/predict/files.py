"""Choose the rows to score, and save them with their predictions."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from logitgui.analysis.scored import ScoredTable
from logitgui.core.messages import InputError, SuggestedFix
from logitgui.data.dataset import DATA_SUFFIXES, Dataset, ReadOptions
from logitgui.project.predict import PredictState
from logitgui.ui.document import StateBinding
from logitgui.ui.tasks import TaskChannel
from logitgui.ui.theme import SPACING_SMALL
from logitgui.ui.widgets.dialogs import prompt_open_path
from logitgui.ui.widgets.factories import create_button, create_row
from logitgui.ui.widgets.saving import prompt_save_table
from logitgui.ui.workspace import Workspace
lazy from logitgui.data.reading import read_prediction_file


class ScoringButtons(QWidget):
    read_failed = Signal(object)  # An InputError.

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._fit = workspace, workspace.fit
        self._binding: StateBinding[PredictState] = workspace.fit.bind_child("predict")
        self._read_channel = TaskChannel(workspace.scheduler)
        self._scored: ScoredTable | None = None
        open_button = create_button(
            "Score another file…", self._prompt_open, "Its columns are matched by name."
        )
        self._loaded_data_button = create_button("Score the loaded data", partial(self._set_cases, None))
        self._save_button = create_button(
            "Save scored rows…", self._prompt_save, "Every row and column, as CSV or xlsx."
        )
        self.setLayout(
            create_row(self._loaded_data_button, open_button, self._save_button, gap=SPACING_SMALL)
        )

    def set_scored_table(self, scored: ScoredTable | None) -> None:
        """Set the table that Save writes. None disables the button."""
        self._scored = scored
        self._save_button.setEnabled(scored is not None)
        self._loaded_data_button.setVisible(self._binding.state.cases is not None)

    def bind_read_fixes(
        self, path: str | Path | None, fixes: Sequence[SuggestedFix]
    ) -> tuple[SuggestedFix, ...]:
        """Rebind the ReadOptions in `fixes` to reread `path`. Without a `path`, return `fixes` unchanged."""
        return tuple(
            replace(fix, settings=partial(self._read_cases, Path(path), fix.settings))
            if path and isinstance(fix.settings, ReadOptions)
            else fix
            for fix in fixes
        )

    def _prompt_open(self) -> None:
        prompt_open_path(self, "Choose the rows to score", {"Data files": DATA_SUFFIXES}, self._read_cases)

    def _read_cases(self, path: Path, options: ReadOptions | None = None) -> None:
        training = self._fit.state.dataset
        assert training is not None

        def read_dataset() -> Dataset:
            return read_prediction_file(path, training, options)

        def on_success(cases: Dataset) -> None:
            if self._fit.state.dataset is training:
                self._set_cases(cases)

        def on_failure(error: InputError) -> None:
            self.read_failed.emit(InputError(str(error), *self.bind_read_fixes(path, error.fixes)))

        self._read_channel.submit_task(f"Reading {path.name}", read_dataset, on_success, on_failure)

    def _set_cases(self, cases: Dataset | None) -> None:
        self._binding.edit_fields("Change the rows to score", cases=cases)

    def _prompt_save(self) -> None:
        if scored := self._scored:
            name = f"{Path(scored.cases.name).stem} scored"
            write = partial(scored.save_table, threshold=self._fit.state.performance.threshold)
            prompt_save_table(self, self._workspace, "Save scored rows", name, write)
