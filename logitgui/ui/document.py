"""The open project and its undo history. All edits go through `Document`."""

from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, cast

from PySide6.QtCore import QObject, QSignalBlocker, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from logitgui.project.lineage import DataLineage
from logitgui.project.memory import estimate_retained_bytes
from logitgui.project.project import Project

MAX_UNDO_STEPS = 1000
MAX_UNDO_BYTES = 500_000_000  # For tables and points that only the history references, less its largest step.


@dataclass(eq=False)
class _Step:
    label: str
    before: Project
    after: Project
    gesture: object
    retained_bytes: int


class Document(QObject):
    changed = Signal()
    resetting = Signal()
    clean_changed = Signal(bool)  # The history's own signal also fires while the window is being destroyed.

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.project = Project()
        self.history = QUndoStack(self)
        self.history.setUndoLimit(MAX_UNDO_STEPS)
        self.history.cleanChanged.connect(self.clean_changed)
        self.lineage = DataLineage()
        self._steps: list[_Step] = []  # One for each command of `history`.
        self._latest_step: _Step | None = None  # The undo step that a gesture can extend.

    @property
    def current_gesture(self) -> object:
        """The gesture of the edit that produced `project`, or None."""
        return self._latest_step.gesture if self._latest_step else None

    def apply_edit(self, label: str, project: Project, gesture: object = None) -> None:
        """Make `project` current as an undoable edit. Consecutive edits with the same `gesture` merge."""
        if project == self.project:
            return
        latest = self._latest_step
        # Qt's mergeWith is avoided: PySide never frees a merged command, so each move would leak a project.
        if gesture is not None and latest and latest.gesture is gesture and not self.history.isClean():
            latest.after = project
            self._set_state(project, latest)
            return
        step = _Step(label, self.project, project, gesture, estimate_retained_bytes(self.project, project))
        del self._steps[self.history.index() :]
        self._evict_steps(step.retained_bytes)
        self._steps = [*self._steps, step][-MAX_UNDO_STEPS:]
        self.history.push(_EditCommand(self, step))

    def reset_project(self, project: Project) -> None:
        """Make `project` current and clear the undo history."""
        self.resetting.emit()
        self.history.clear()
        self._steps = []
        self._set_state(project)

    def _evict_steps(self, new_bytes: int) -> None:
        """Drop the oldest steps to make room for one that retains `new_bytes`. Its push must follow."""
        sizes = [*(step.retained_bytes for step in self._steps), new_bytes]
        evicted_count = 0
        # The largest step is exempt, so that replacing a table of any size can be undone.
        while sum(sizes[evicted_count:]) - max(sizes[evicted_count:]) > MAX_UNDO_BYTES:
            evicted_count += 1
        if not evicted_count:
            return
        del self._steps[:evicted_count]
        clean_index = self.history.cleanIndex() - evicted_count
        # QUndoStack cannot remove its oldest commands, so it is rebuilt. The push updates the menu.
        with QSignalBlocker(self.history):
            self.history.clear()
            if clean_index != 0:
                self.history.resetClean()
            for index, step in enumerate(self._steps, start=1):
                self.history.push(_EditCommand(self, step, is_applied=True))
                if index == clean_index:
                    self.history.setClean()

    def _set_state(self, project: Project, step: _Step | None = None) -> None:
        self.project, self._latest_step = project, step
        self.changed.emit()


class _EditCommand(QUndoCommand):
    def __init__(self, document: Document, step: _Step, *, is_applied: bool = False) -> None:
        super().__init__(step.label.replace("&", "&&"))  # The label is shown in a menu.
        self._document = document
        self._step = step
        self._is_applied = is_applied  # QUndoStack.push calls redo.

    def redo(self) -> None:
        if not self._is_applied:
            self._is_applied = True
            self._document._set_state(self._step.after, self._step)

    def undo(self) -> None:
        self._is_applied = False
        self._document._set_state(self._step.before)


def _replace_nested(root: Any, path: tuple[str, ...], value: Any) -> Any:
    if not path:
        return value
    return replace(root, **{path[0]: _replace_nested(getattr(root, path[0]), path[1:], value)})


class StateBinding[S]:
    """Read and write access to the part of the project at an attribute path."""

    def __init__(self, document: Document, *path: str) -> None:
        self.document = document
        self._path = path

    @property
    def state(self) -> S:
        return cast(S, reduce(getattr, self._path, self.document.project))

    def bind_child(self, field: str) -> StateBinding[Any]:
        return StateBinding(self.document, *self._path, field)

    def set_state(self, label: str, state: S, gesture: object = None) -> None:
        """Replace the bound state as an undoable edit named `label`."""
        self.document.apply_edit(label, _replace_nested(self.document.project, self._path, state), gesture)

    def edit_fields(self, label: str, gesture: object = None, /, **changes: object) -> None:
        """Replace the fields in `changes` as an undoable edit named `label`."""
        self.set_state(label, replace(cast(Any, self.state), **changes), gesture)
