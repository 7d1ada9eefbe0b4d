"""The dialog that edits the text of a lesson step."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from logitgui.project.lesson import LessonStep
from logitgui.ui.theme import MARGIN, SPACING, SPACING_LARGE
from logitgui.ui.widgets.controls import CheckBox
from logitgui.ui.widgets.factories import TextLabel, create_button, create_column, create_row, format_tooltip


class StepDialog(QDialog):
    def __init__(self, window: QWidget, title: str, lesson_title: str, step: LessonStep) -> None:
        super().__init__(window)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._step = step
        self._lesson_title, self._title = QLineEdit(lesson_title), QLineEdit(step.title)
        self._text = QPlainTextEdit(step.text, tabChangesFocus=True)
        self._question = QLineEdit(step.question, placeholderText="Optional")
        form = QFormLayout()
        form.setSpacing(SPACING)
        for name, field, tooltip in (
            ("Lesson title", self._lesson_title, "The title of the whole lesson, and of its report."),
            ("Step title", self._title, "A few words, shown in the strip."),
            ("Step text", self._text, "Plain text: what to look at, and what to try."),
            ("Question", self._question, "Adds a field for the answer, which is saved with the project."),
        ):
            field.setAccessibleName(name)
            field.setToolTip(format_tooltip(tooltip))
            form.addRow(name, field)
        self._hides_fit = CheckBox("Hide the best fit until it is revealed")
        self._hides_fit.setToolTip(format_tooltip("The Playground shows only the points and a trial curve."))
        self._hides_fit.show_value(step.hides_fit)
        form.addRow("", self._hides_fit)
        form.setRowVisible(self._hides_fit, step.states.playground is not None)
        location = " > ".join(filter(None, vars(step.location).values()))
        save_button = create_button("Save step", self.accept, role="primary")
        buttons = create_row(
            (TextLabel(f"This step shows {location}.", "muted"), 1),
            create_button("Cancel", self.reject),
            save_button,
        )
        self.setLayout(create_column((form, 1), buttons, gap=SPACING_LARGE, margin=MARGIN))
        save_button.setDefault(True)
        (self._title if lesson_title else self._lesson_title).setFocus()
        self.resize(640, 380)

    @property
    def lesson_title(self) -> str:
        return self._lesson_title.text().strip()

    def build_step(self) -> LessonStep:
        hides_fit = self._hides_fit.isChecked()
        return replace(
            self._step,
            title=self._title.text().strip(),
            text=self._text.toPlainText().strip(),
            question=self._question.text().strip(),
            hides_fit=hides_fit,
            is_revealed=self._step.is_revealed and hides_fit,
        )
