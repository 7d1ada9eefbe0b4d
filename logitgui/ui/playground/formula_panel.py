"""The "Show the maths" panel under the equation."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QSizePolicy, QWidget

from logitgui.analysis.playground.descent import GradientDescent
from logitgui.analysis.playground.loss_surface import LossSurface
from logitgui.analysis.playground.scene import Scene
from logitgui.analysis.playground.views import FormulaPage
from logitgui.report.playground.formulas import (
    Formulas,
    build_likelihood_table,
    build_point_formulas,
    build_step_formulas,
    describe_point,
    list_table_points,
)
from logitgui.ui.tasks import TaskChannel
from logitgui.ui.theme import SPACING_LARGE, SPACING_SMALL
from logitgui.ui.widgets.clipboard import copy_text
from logitgui.ui.widgets.controls import SegmentedControl
from logitgui.ui.widgets.factories import (
    TextLabel,
    create_column,
    create_flat_button,
    create_row,
    create_scroll_area,
    format_tooltip,
)
from logitgui.ui.widgets.formula_view import FormulaView
from logitgui.ui.widgets.tables import TableView
from logitgui.ui.workspace import Workspace

_HEIGHT_IN_LINES = 12.5


class FormulaPanel(QWidget):
    """Its height is fixed, so that the canvas does not move as the content changes."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._binding = workspace.playground
        self._step_channel = TaskChannel(workspace.scheduler, interrupt=False)
        self._descent: GradientDescent | None = None
        self._content_key: object = None
        self._point_index: int | None = None
        self._pages = SegmentedControl("Maths", {page: page.value for page in FormulaPage})
        self._pages.setToolTip(format_tooltip("The formulas, each point's likelihood, or one descent step."))
        self._pages.edited.connect(
            lambda page: self._binding.bind_child("views").edit_fields("Change maths page", formula_page=page)
        )
        self._caption = TextLabel(role="muted", wrap=False)
        self._caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._formula_view, self._table_view = FormulaView("Formulas"), TableView()
        self._table_view.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self._formula_area = create_scroll_area(create_column(self._formula_view))
        self._copy_button = create_flat_button("Copy", "Copy the formulas as text")
        self._copy_button.clicked.connect(
            lambda: copy_text(self, self._formula_view.format_text(), "the formulas")
        )
        header = create_row(self._pages, (self._caption, 1), self._copy_button, gap=SPACING_LARGE)
        self.setLayout(
            create_column(header, (self._formula_area, 1), (self._table_view, 1), gap=SPACING_SMALL)
        )

    def show_scene(self, scene: Scene | None, hovered_index: int | None) -> None:
        """Show the current page for `scene`. Without `hovered_index`, the last hovered point stays."""
        state, page = self._binding.state, self._binding.state.views.formula_page
        self.setFixedHeight(round(_HEIGHT_IN_LINES * self.fontMetrics().height()))
        self._pages.show_value(page)
        self._table_view.setVisible(page is FormulaPage.POINTS)
        for widget in (self._formula_area, self._copy_button):
            widget.setVisible(page is not FormulaPage.POINTS)
        if hovered_index is not None:
            self._point_index = hovered_index
        point_count = len(scene.solution.points) if scene and scene.curve else 0
        index = min(self._point_index or 0, point_count - 1) if point_count else None
        key = page, scene, state.learning, state.views.descent_step_count
        is_new, self._content_key = key != self._content_key, key
        if page is FormulaPage.STEP:
            if is_new:
                self._request_step(scene)
            return
        self._step_channel.cancel_tasks()
        caption = "Hover over a point to put its numbers in."
        if scene and index is not None:
            caption = describe_point(scene, index)
        if page is FormulaPage.FORMULAS:
            self._show_formulas((caption, build_point_formulas(scene, index)))
            return
        self._caption.setText("")
        if is_new:
            self._table_view.show_table(build_likelihood_table(scene))
        if scene and hovered_index is not None and hovered_index in (indices := list_table_points(scene)):
            with QSignalBlocker(self._table_view):
                self._table_view.grid.selectRow(indices.index(hovered_index))

    def _show_formulas(self, content: tuple[str, Formulas]) -> None:
        self._caption.setText(content[0])
        self._caption.setToolTip(format_tooltip(content[0]))
        self._formula_view.show_formulas(content[1])

    def _request_step(self, scene: Scene | None) -> None:
        if not (scene and scene.solution.curve):
            self._step_channel.cancel_tasks()
            self._show_formulas(("A step needs points of two classes.", {}))
            return
        solution, state = scene.solution, self._binding.state

        def compute_step() -> tuple[str, Formulas]:
            descent = self._descent
            if not (
                descent and descent.loss_surface.solution is solution and descent.settings == state.learning
            ):
                self._descent = descent = GradientDescent(LossSurface(solution), state.learning)
            return build_step_formulas(descent, state.views.descent_step_count)

        self._step_channel.submit_task(
            "Working", compute_step, self._show_formulas, lambda error: self._show_formulas((str(error), {}))
        )
