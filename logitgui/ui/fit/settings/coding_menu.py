"""A menu that changes how one predictor is coded, as a shortcut for the Data page."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QMenu, QWidget

from logitgui.analysis.spec import ModelSpec
from logitgui.data.table import Column, NumericColumn
from logitgui.data.terms import TERM_KINDS
from logitgui.ui.fit.analysis_controller import AnalysisController
from logitgui.ui.widgets.factories import escape_mnemonics

_MAX_LISTED_LEVELS = 25


def create_coding_menu(controller: AnalysisController, column: Column, parent: QWidget) -> QMenu:
    menu, spec, name = QMenu(parent), controller.spec.state, column.name
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def add_option(label: str, new_spec: ModelSpec, is_current: bool) -> None:
        action = menu.addAction(
            escape_mnemonics(label), partial(controller.set_spec, f"Change how {name} is coded", new_spec)
        )
        action.setCheckable(True)
        action.setChecked(is_current)

    if isinstance(column, NumericColumn):
        current = replace(spec.get_coding(name), reference=None, level_order=())
        for encoder_class in TERM_KINDS:
            for label, coding in encoder_class.list_codings(column).items():
                add_option(label, replace(spec, codings=(*spec.codings, coding)), coding == current)
    menu.addSeparator()
    for variable in controller.analysis.design.variables if controller.analysis else ():
        if variable.name == name:
            for index, level in enumerate(variable.levels[:_MAX_LISTED_LEVELS]):
                add_option(
                    f"Reference: {column.get_level_label(level)}",
                    spec.with_coding(name, reference=level),
                    index == 0,
                )
            if variable.numeric and variable.has_reference:
                menu.addAction("Reference value…", partial(_prompt_reference_value, controller, name, parent))
    if menu.isEmpty():
        menu.addAction("Tick it to choose its reference level").setEnabled(False)
    return menu


def _prompt_reference_value(controller: AnalysisController, name: str, parent: QWidget) -> None:
    def set_reference(text: str) -> None:
        spec = controller.spec.state.with_coding(name, reference=text.strip() or None)
        controller.set_spec(f"Change the reference value of {name}", spec)

    dialog = QInputDialog(parent.window())
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle(f"Reference value of {name}")
    dialog.setLabelText("The value that the curve compares with. Leave it blank for the median.")
    dialog.setTextValue(controller.spec.state.get_coding(name).reference or "")
    dialog.textValueSelected.connect(set_reference)
    dialog.open()
