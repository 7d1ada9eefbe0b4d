"""Load data into the Fit tab on a worker thread. A failed read leaves the project unchanged."""

import gc
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication

from logitgui.analysis.samples import SampleData
from logitgui.analysis.spec import ModelSpec
from logitgui.core.heap import trim_heap
from logitgui.core.messages import InputError
from logitgui.data.dataset import DEFAULT_READ_OPTIONS, AppendedFile, Dataset, ReadOptions
from logitgui.project.fit import FitState
from logitgui.ui.tasks import TaskChannel
from logitgui.ui.workspace import TabName, Workspace
lazy from logitgui.analysis.spec_reconciliation import reconcile_spec
lazy from logitgui.data.reading import append_files, read_file, read_pasted_cells, reload_dataset


@dataclass(frozen=True)
class FailedRead:
    error: InputError
    options: ReadOptions
    retry: Callable[[ReadOptions], None]
    is_new: bool  # False when rereading the open dataset.


def read_and_preload_modules[T](read: Callable[[], T]) -> T:
    """Import the analysis modules and return `read()`, so that the UI thread need not import them later."""
    initial_module_count = len(sys.modules)
    for module in (
        "data.reading",
        "analysis.spec_reconciliation",
        "report.coefficients",
        "report.sentences",
        "report.path",
    ):
        import_module(f"logitgui.{module}")
    result = read()  # A large file also imports pandas.
    if len(sys.modules) > initial_module_count:
        gc.freeze()  # Modules are never freed, so collections can skip them.
    return result


class DataLoader(QObject):
    loaded = Signal(object)  # The path of a user's file.
    failed = Signal(object)  # A FailedRead, shown at the top of the Fit tab.
    changed = Signal()  # When `is_busy` changes.
    open_requested = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._channel = TaskChannel(workspace.scheduler)
        self.is_busy = False
        self._reconciled_specs: tuple[ModelSpec, ModelSpec] | None = None

    def load_file(
        self, path: Path, options: ReadOptions = DEFAULT_READ_OPTIONS, *, appended: Sequence[Path] = ()
    ) -> None:
        """Open `path` as new data, followed by the rows of the files in `appended`."""

        def read_dataset() -> Dataset:  # Not a partial, which would resolve the lazy import on this thread.
            return append_files(read_file(path, options), appended)

        def on_success(dataset: Dataset) -> None:
            self._open_dataset(ModelSpec(weights=dataset.declared_weights), dataset)
            self.loaded.emit(path)

        self._read_in_background(
            path.name, read_dataset, on_success, options, partial(self.load_file, path, appended=appended)
        )

    def load_sample(self, sample: SampleData) -> None:
        on_success = partial(self._open_dataset, sample.spec)
        self._read_in_background(
            sample.title,
            sample.load_dataset,
            on_success,
            DEFAULT_READ_OPTIONS,
            lambda _: self.load_sample(sample),
        )

    def paste_data(self) -> None:
        """Open the cells on the clipboard, or the file that was copied there."""
        content = QGuiApplication.clipboard().mimeData()
        files = [url.toLocalFile() for url in content.urls() if url.isLocalFile()] if content else []
        if files:
            self.load_file(Path(files[0]), appended=[Path(file) for file in files[1:]])
        else:
            self._load_text(QGuiApplication.clipboard().text(), DEFAULT_READ_OPTIONS)

    def reload_data(self) -> None:
        if dataset := self._workspace.fit.state.dataset:
            self.reread_data(dataset.options, "Reload data")

    def reread_data(self, options: ReadOptions, label: str = "Change how the data is read") -> None:
        """Read the source of the open dataset again with `options`, keeping the model settings."""
        self._derive_dataset(label, lambda dataset: reload_dataset(dataset, options), options)

    def add_files(self, paths: Sequence[Path]) -> None:
        """Append the rows of `paths` to the open dataset."""
        self._derive_dataset("Add rows", lambda dataset: append_files(dataset, paths))

    def remove_appended_file(self, file: AppendedFile) -> None:
        def read_others(dataset: Dataset) -> Dataset:
            others = tuple(other for other in dataset.appended if other is not file)
            return reload_dataset(replace(dataset, appended=others), dataset.options)

        self._derive_dataset("Remove rows", read_others)

    def report_failure(self, error: InputError) -> None:
        """Show `error`, which left the open dataset unchanged, at the top of the Fit tab."""
        self.failed.emit(FailedRead(InputError(str(error)), DEFAULT_READ_OPTIONS, self.reread_data, False))

    def _derive_dataset(
        self, label: str, derive: Callable[[Dataset], Dataset], options: ReadOptions | None = None
    ) -> None:
        """Replace the open dataset by `derive` of it. A failure offers other `options`, if given."""
        previous = self._workspace.fit.state.dataset
        if previous is None:
            return

        def read_dataset() -> Dataset:
            try:
                dataset = derive(previous)
            except InputError as error:
                if options is None:
                    error.fixes = ()
                raise
            trim_heap()  # Otherwise each worker thread retains the space of the duplicate columns.
            return dataset

        def on_success(dataset: Dataset) -> None:
            if self._workspace.fit.state.dataset is previous:  # Otherwise undone during the read.
                self._workspace.document.lineage.record_reread(previous, dataset)
                self._replace_dataset(dataset, label)

        self._read_in_background(
            previous.name,
            read_dataset,
            on_success,
            options or previous.options,
            self.reread_data,
            is_new=False,
        )

    def cancel_read(self) -> None:
        self._channel.cancel_tasks()
        self._set_busy(False)

    def _load_text(self, text: str, options: ReadOptions) -> None:
        def read_dataset() -> Dataset:
            return read_pasted_cells(text, options)

        on_success = partial(self._open_dataset, ModelSpec())
        self._read_in_background(
            "the pasted cells", read_dataset, on_success, options, partial(self._load_text, text)
        )

    def _read_in_background(
        self,
        name: str,
        read: Callable[[], Dataset],
        on_loaded: Callable[[Dataset], None],
        options: ReadOptions,
        retry: Callable[[ReadOptions], None],
        *,
        is_new: bool = True,
    ) -> None:
        def on_success(dataset: Dataset) -> None:
            self._set_busy(False)
            on_loaded(dataset)

        def on_failure(error: InputError) -> None:
            self._set_busy(False)
            self.failed.emit(FailedRead(error, options, retry, is_new))

        self._workspace.show_tab(TabName.FIT)
        self._channel.submit_task(
            f"Reading {name}", partial(read_and_preload_modules, read), on_success, on_failure
        )
        self._set_busy(True)

    def _set_busy(self, busy: bool) -> None:
        self.is_busy = busy
        self.changed.emit()

    def _open_dataset(self, spec: ModelSpec, dataset: Dataset) -> None:
        self._reconciled_specs = None
        self._workspace.fit.set_state(f"Open {dataset.name}", FitState(dataset, spec))

    def _replace_dataset(self, dataset: Dataset, label: str) -> None:
        state = self._workspace.fit.state
        # A wrong separator drops every column. Keep the original spec for a read with the right one.
        original_spec = state.spec
        if self._reconciled_specs and self._reconciled_specs[1] is state.spec:
            original_spec = self._reconciled_specs[0]
        spec, dataset = reconcile_spec(original_spec, dataset)
        self._reconciled_specs = original_spec, spec
        self._workspace.fit.set_state(label, replace(state, dataset=dataset, spec=spec))
