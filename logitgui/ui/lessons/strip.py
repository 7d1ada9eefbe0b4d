"""The strip above the tabs: the current step's text and question, navigation, and the Steps menu."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QMenu, QScrollArea, QWidget

from logitgui.project import lesson_edits
from logitgui.ui.lessons.controller import LessonController
from logitgui.ui.plots.axes import elide_middle
from logitgui.ui.theme import MARGIN, SPACING, SPACING_SMALL
from logitgui.ui.widgets.factories import (
    TextLabel,
    create_button,
    create_column,
    create_flat_button,
    create_row,
    escape_mnemonics,
    format_tooltip,
    wrap_layout,
)
from logitgui.ui.widgets.fields import Field

_MAX_TEXT_LINES = 5
_MAX_TITLE_LENGTH = 60


class _TextArea(QScrollArea):
    """Plain text that takes the height it needs, and scrolls beyond `_MAX_TEXT_LINES`."""

    def __init__(self, name: str, role: str = "") -> None:
        super().__init__()
        self.label = TextLabel(role=role)
        self.label.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setAccessibleName(name)
        self.setWidget(self.label)
        self.label.setAutoFillBackground(False)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def set_text(self, text: str) -> None:
        self.setVisible(bool(text))
        if text != self.label.text():
            self.label.setText(text)
            self.verticalScrollBar().setValue(0)
            self._fit_height()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.FontChange):  # Of the label.
            self._fit_height()
        return super().eventFilter(watched, event)

    def _fit_height(self) -> None:
        required_height = self.label.heightForWidth(self.width())
        max_height = _MAX_TEXT_LINES * (self.label.fontMetrics().lineSpacing() + 1)
        is_scrolling = required_height > max_height
        policies = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(
            policies.ScrollBarAlwaysOn if is_scrolling else policies.ScrollBarAlwaysOff
        )
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if is_scrolling else Qt.FocusPolicy.NoFocus)
        self.setFixedHeight(max(0, min(required_height, max_height)))


class LessonStrip(QFrame):
    """Visible only while the project has a lesson."""

    def __init__(self, controller: LessonController, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("lesson-strip")
        self._controller = controller
        self._title = TextLabel(role="headline")
        self._position = TextLabel(role="muted", wrap=False)
        self._text, self._question = _TextArea("Lesson text"), _TextArea("Lesson question", "heading")
        self._answer = Field("Your answer", str)
        self._answer.setPlaceholderText("Your answer")
        self._answer.setToolTip(format_tooltip("It is saved with the project, and printed in the report."))
        self._answer.edited.connect(self._set_answer)
        self._question_row = wrap_layout(create_row((self._question, 3), (self._answer, 2), gap=MARGIN))
        self._reveal_button = create_button(
            "Reveal the best fit", self._reveal_fit, "Show the solver's curve."
        )
        self._reset_button = create_button(
            "Reset step", controller.reset_step, "Restore this step as it was saved."
        )
        self._back_button = create_button(
            "Back", partial(controller.go_by_offset, -1), "The previous step (Page Up)."
        )
        self._back_button.setAccessibleName("Previous step")
        self._next_button = create_button(
            "Next", partial(controller.go_by_offset, 1), "The next step (Page Down).", "primary"
        )
        self._next_button.setAccessibleName("Next step")
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._populate_menu)
        menu_button = create_flat_button("Steps", "Go to, add or edit a step")
        menu_button.setMenu(self._menu)
        header = create_row(
            (self._title, 1),
            *(self._reset_button, self._reveal_button, self._position),
            *(self._back_button, self._next_button, menu_button),
        )
        layout = create_column(header, self._text, self._question_row, gap=SPACING_SMALL)
        layout.setContentsMargins(MARGIN, SPACING, MARGIN, SPACING)
        self.setLayout(layout)
        for key, offset in ((Qt.Key.Key_PageUp, -1), (Qt.Key.Key_PageDown, 1)):  # Inactive while hidden.
            QShortcut(QKeySequence(key), self).activated.connect(partial(controller.go_by_offset, offset))
        controller.document.changed.connect(self._update_widgets)
        self._update_widgets()

    def _update_widgets(self) -> None:
        project = self._controller.document.project
        if lesson := project.lesson:
            step, number = lesson.current_step, lesson.step_index + 1
            position = f"Step {number} of {len(lesson.steps)}"
            if position != self._position.text():
                self._answer.editingFinished.emit()  # The next keystrokes are another undo step.
            self._title.setText(elide_middle(step.title, 2 * _MAX_TITLE_LENGTH) or f"Step {number}")
            self._position.setText(position)
            self._position.setToolTip(format_tooltip(lesson.title))
            self._text.set_text(step.text)
            self._question.set_text(step.question)
            self._question_row.setVisible(bool(step.question))
            self._answer.show_value(step.answer)
            self._reveal_button.setVisible(project.is_fit_hidden)
            self._reset_button.setVisible(step.is_revealed or lesson_edits.is_step_modified(project))
            self._back_button.setEnabled(number > 1)
            self._next_button.setEnabled(number < len(lesson.steps))
        self.setVisible(lesson is not None)

    def _set_answer(self, answer: str) -> None:
        edit = partial(lesson_edits.edit_step, answer=answer)
        self._controller.apply_edit("Change answer", edit, self._answer.gesture)

    def _reveal_fit(self) -> None:
        self._controller.apply_edit("Reveal the best fit", partial(lesson_edits.edit_step, is_revealed=True))

    def _populate_menu(self) -> None:
        controller, menu = self._controller, self._menu
        lesson = controller.lesson
        menu.clear()
        for index, step in enumerate(lesson.steps):
            label = escape_mnemonics(f"{index + 1}. {elide_middle(step.title, _MAX_TITLE_LENGTH)}")
            action = menu.addAction(label, partial(controller.go_to_step, index))
            action.setCheckable(True)
            action.setChecked(index == lesson.step_index)
        menu.addSeparator()
        menu.addAction("&Add a step from this screen…", controller.prompt_add_step)
        menu.addAction("&Edit this step…", controller.prompt_edit_step)
        menu.addAction("&Update this step from this screen", controller.update_step_states)
        for label, offset in (("Move this step ea&rlier", -1), ("Move this step &later", 1)):
            move = partial(lesson_edits.move_step, offset=offset)
            action = menu.addAction(label, partial(controller.apply_edit, "Move step", move))
            action.setEnabled(0 <= lesson.step_index + offset < len(lesson.steps))
        menu.addAction(
            "&Delete this step", partial(controller.apply_edit, "Delete step", lesson_edits.delete_step)
        )
        menu.addSeparator()
        menu.addAction(
            "&Clear all answers", partial(controller.apply_edit, "Clear answers", lesson_edits.clear_answers)
        )
