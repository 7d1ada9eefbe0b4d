"""The equation, in a box that grows to a few lines and then scrolls."""

from math import ceil

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea

from logitgui.analysis.playground.point_set import PointSet
from logitgui.data.polynomial import count_monomials
from logitgui.ui.theme import SPACING
from logitgui.ui.widgets.factories import TextLabel

_TERMS_PER_LINE = 8
_MAX_LINES = 4
_BORDER = 1  # As in the style sheet.


class EquationBox(QScrollArea):
    """Shrinks only on new settings or a new width, so that changing digits do not resize the canvas."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("equation-box")
        self.setAccessibleName("Scrolling equation")
        self.label = TextLabel(role="equation", tooltip="The model in the axes' own units.")
        self.label.setAccessibleName("Equation")
        self.label.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.label.setIndent(0)
        self.setWidget(self.label)
        self.setWidgetResizable(True)
        # With the padding outside what scrolls, a long equation is cut between lines and not through one.
        self.setViewportMargins(0, SPACING - _BORDER, 0, SPACING - _BORDER)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.verticalScrollBar().rangeChanged.connect(self._on_range_changed)
        self._settings: object = None
        self._size_key: object = None
        self._line_count = self._min_lines = self._max_lines = 1

    def reserve_lines(self, point_set: PointSet, degree: int) -> None:
        """Set the line limits for `point_set` and `degree`, whose equation may not be computed yet."""
        self._settings = point_set.class_names, point_set.axes, point_set.feature_count, degree
        self._max_lines = _MAX_LINES if len(point_set.class_names) > 2 else _MAX_LINES - 1
        lines_per_class = ceil(count_monomials(point_set.feature_count, degree) / _TERMS_PER_LINE)
        self._min_lines = (len(point_set.class_names) - 1) * lines_per_class

    def fit_text(self) -> None:
        if (size_key := (self._settings, self.width())) != self._size_key:
            self._size_key, self._line_count = size_key, self._min_lines
        line_height = self.fontMetrics().lineSpacing()
        if self._line_count < self._max_lines:
            available_width = self.width() - 2 * _BORDER - self.verticalScrollBar().sizeHint().width()
            required_lines = round(self.label.heightForWidth(available_width) / line_height)
            self._line_count = max(self._line_count, required_lines)
        self.setFixedHeight(min(self._line_count, self._max_lines) * line_height + 2 * SPACING)
        self.verticalScrollBar().setSingleStep(line_height)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange and self._size_key:
            self.fit_text()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._size_key != (self._settings, self.width()):
            self.fit_text()

    def _on_range_changed(self, _: int, maximum: int) -> None:
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if maximum else Qt.FocusPolicy.NoFocus)
