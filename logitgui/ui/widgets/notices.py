"""Inline notices and errors, with a button for each suggested fix."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QWidget

from logitgui.core.formatting import format_count
from logitgui.core.messages import InputError, Notice, SuggestedFix
from logitgui.ui.theme import SPACING, SPACING_SMALL
from logitgui.ui.widgets.factories import (
    TextLabel,
    create_button,
    create_column,
    create_flat_button,
    create_row,
)

_ERROR = "error"
_MAX_COLLAPSED_NOTICES = 2
_MAX_BUTTON_WIDTH = 240


def create_error_notice(error: InputError) -> Notice:
    return Notice(_ERROR, str(error), error.fixes)


class NoticeList(QWidget):
    """A list of notices. A fix whose `settings` is callable is called; any other is emitted."""

    fix_selected = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.notices: tuple[Notice, ...] = ()
        self._is_expanded = False
        self._layout = create_column(gap=SPACING_SMALL)
        self.setLayout(self._layout)
        self._frames: list[QFrame] = []
        self.hide()

    def show_notices(self, notices: Sequence[Notice]) -> None:
        is_unchanged = list(map(_get_display_key, notices)) == list(map(_get_display_key, self.notices))
        self.notices = tuple(notices)  # Fixes are looked up on click, so they are always current.
        if not is_unchanged:
            self._rebuild_frames()

    def _rebuild_frames(self) -> None:
        for frame in self._frames:
            frame.hide()
            frame.deleteLater()
        count = len(self.notices if self._is_expanded else self.notices[:_MAX_COLLAPSED_NOTICES])
        self._frames = [self._create_frame(index, is_last=index == count - 1) for index in range(count)]
        for frame in self._frames:
            self._layout.addWidget(frame)
            frame.show()
        self.setVisible(bool(self.notices))

    def _create_frame(self, index: int, is_last: bool) -> QFrame:
        notice = self.notices[index]
        layout = create_row((TextLabel(notice.text), 1))
        layout.setContentsMargins(SPACING, SPACING_SMALL, SPACING_SMALL, SPACING_SMALL)
        for fix_index, fix in enumerate(notice.fixes):
            fix_button = create_button(fix.label, partial(self._apply_fix, index, fix_index), fix.label)
            fix_button.setMaximumWidth(_MAX_BUTTON_WIDTH)
            layout.addWidget(fix_button)
        if is_last and (hidden_count := len(self.notices) - _MAX_COLLAPSED_NOTICES) > 0:
            if self._is_expanded:
                expand_button = create_flat_button("Fewer", "Show fewer notices")
            else:
                name = f"Show {format_count(hidden_count, 'more notice')}"
                expand_button = create_flat_button(f"{hidden_count} more", name)
            expand_button.clicked.connect(self._toggle_expanded)
            layout.addWidget(expand_button)
        frame = QFrame()
        frame.setProperty("role", "error" if notice.kind == _ERROR else "notice")
        frame.setLayout(layout)
        return frame

    def _toggle_expanded(self) -> None:
        self._is_expanded = not self._is_expanded
        self._rebuild_frames()

    def _apply_fix(self, index: int, fix_index: int) -> None:
        fix: SuggestedFix = self.notices[index].fixes[fix_index]
        if callable(fix.settings):
            fix.settings()
        else:
            self.fix_selected.emit(fix)


def _get_display_key(notice: Notice) -> tuple[str, ...]:
    return notice.kind, notice.text, *(fix.label for fix in notice.fixes)
