"""The always-visible controls: class, tool, preset, features, degree and threshold."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QPushButton, QSizePolicy, QWidget

from logitgui.analysis.playground.point_set import MAX_CLASSES
from logitgui.analysis.playground.presets import Preset, generate_points, is_unmodified
from logitgui.analysis.playground.settings import BaselineSettings, PlaygroundModel
from logitgui.analysis.playground.views import PanelName
from logitgui.analysis.spec import MAX_DEGREE
from logitgui.core.formatting import format_percent
from logitgui.project.playground import PlaygroundState
from logitgui.ui import theme
from logitgui.ui.document import StateBinding
from logitgui.ui.playground.editing import PointEditor, Tool
from logitgui.ui.theme import SIDEBAR_WIDTH, SPACING, SPACING_SMALL
from logitgui.ui.widgets.controls import ComboBox, SegmentedControl, Slider
from logitgui.ui.widgets.factories import create_button, create_column, escape_mnemonics, format_tooltip
from logitgui.ui.widgets.form import Form

_PICKER_COLUMNS = 3


def regenerate_points(
    binding: StateBinding[PlaygroundState], label: str, gesture: object = None, **changes: object
) -> None:
    """Apply `changes` to the point generator's settings and replace the points, as an undoable edit."""
    state = binding.state
    config = replace(state.preset_settings, **changes)  # type: ignore[arg-type]
    current, generated = state.point_set, generate_points(config)
    class_names = current.class_names[: len(generated.class_names)]
    point_set = replace(
        generated,
        axes=current.axes,
        feature_count=current.feature_count,
        class_names=class_names if len(class_names) == len(generated.class_names) else generated.class_names,
    )
    binding.edit_fields(label, gesture, preset_settings=config, point_set=point_set)


def select_preset(binding: StateBinding[PlaygroundState], preset: Preset) -> None:
    """Replace the points with `preset` and reset the model, threshold and comparisons. Views stay open."""
    state = binding.state
    config = state.preset_settings.with_preset(preset)
    point_set = generate_points(config)
    # Keep the feature count unless the axes change: the sleep preset and imports have their own axes.
    presets = {preset, state.preset_settings.preset}
    if len(presets) == 1 or presets.isdisjoint((Preset.SLEEP, None)):
        point_set = replace(point_set, feature_count=state.point_set.feature_count)
    test_fraction = state.model.test_fraction if state.views.topic is PanelName.OVERFITTING else 0.0
    binding.edit_fields(
        "Choose preset",
        preset_settings=config,
        point_set=point_set,
        model=PlaygroundModel(test_fraction=test_fraction),
        threshold=PlaygroundState.threshold,
        baseline_classifiers=BaselineSettings(),
        manual_coefficients=(),
        views=replace(state.views, descent_step_count=0),
    )


class ClassPicker(QWidget):
    """A button for each class, with its colour and marker. The active one is filled."""

    def __init__(self, editor: PointEditor) -> None:
        super().__init__()
        self._editor = editor
        self._displayed_key: object = None
        self._buttons: list[QPushButton] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(SPACING_SMALL)
        group = QButtonGroup(self)
        for label in range(MAX_CLASSES):
            class_button = create_button("", partial(editor.select_class, label))
            class_button.setCheckable(True)
            group.addButton(class_button, label)
            class_button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            self._buttons.append(class_button)
            self._grid.addWidget(class_button, *divmod(label, _PICKER_COLUMNS))
        self._add_button = create_button(
            "+ Class", editor.add_class, "Add another class, up to five, fitted by softmax."
        )
        self._add_button.setAccessibleName("Add a class")
        self._remove_button = create_button(
            "− Class", editor.remove_class, "Remove the last class, with its points."
        )
        self._remove_button.setAccessibleName("Remove the last class")
        for action_button in (self._add_button, self._remove_button):
            action_button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.update_controls()

    def update_controls(self) -> None:
        names, current_theme = self._editor.point_set.class_names, theme.get_current_theme()
        self._buttons[self._editor.active_class].setChecked(True)
        if (names, current_theme) == self._displayed_key:
            return
        self._displayed_key = names, current_theme
        for label, class_button in enumerate(self._buttons):
            class_button.setVisible(label < len(names))
        for label, (class_button, name) in enumerate(zip(self._buttons, names, strict=False)):
            elided_name = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, SIDEBAR_WIDTH // 5)
            class_button.setText(f"{theme.get_marker_glyph(label)} {escape_mnemonics(elided_name)}")
            class_button.setAccessibleName(f"Class {name}")
            class_button.setToolTip(
                format_tooltip(f"New points are {name}. On the canvas, press {label + 1}.")
            )
            color = current_theme.class_colors[label]
            is_light = current_theme.get_color(label).lightnessF() > 0.4
            text_color = (theme.DARK if is_light else theme.LIGHT).surface
            class_button.setStyleSheet(
                f"QPushButton {{ color: {color}; font-weight: 600; padding: 6px 2px; }}"
                f"QPushButton:checked {{ color: {text_color}; background: {color}; border-color: {color}; }}"
                f"QPushButton:focus {{ border-color: {current_theme.ink}; }}"
            )
        self._grid.addWidget(self._add_button, *divmod(len(names), _PICKER_COLUMNS))
        self._grid.addWidget(self._remove_button, *divmod(min(len(names) + 1, MAX_CLASSES), _PICKER_COLUMNS))
        self._add_button.setVisible(len(names) < MAX_CLASSES)
        self._remove_button.setVisible(len(names) > 2)

    def changeEvent(self, event: QEvent) -> None:
        if self._displayed_key and event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange):
            self.update_controls()


class BasicControls(QWidget):
    def __init__(self, editor: PointEditor) -> None:
        super().__init__()
        self._editor = editor
        binding = editor.binding
        self._class_picker = ClassPicker(editor)
        self._tools = SegmentedControl("Tool", {tool: tool.value for tool in Tool})
        self._tools.edited.connect(editor.select_tool)
        preset_form = Form(binding)
        model_form = Form(binding.bind_child("model"))
        threshold_form = Form(binding)
        self._preset = preset_form.add_control(
            ComboBox("Preset", {preset: preset.value for preset in Preset}), "Ready-made points."
        )
        self._preset.setPlaceholderText("Your own points")
        # Unlike `edited`, this also fires when the same preset is reselected, which regenerates it.
        self._preset.activated.connect(lambda index: select_preset(binding, list(Preset)[index]))
        features_form = Form(binding.bind_child("point_set"))
        features_form.bind_field(
            "feature_count",
            SegmentedControl("Features", {1: "One", 2: "Two"}),
            "One feature shows the sigmoid, and two the boundary. The points keep both.",
        )
        model_form.bind_field(
            "degree",
            Slider("Degree", 1, MAX_DEGREE, formatter=lambda degree: f"{degree:>6}"),
            "Adds powers and products of the features, so that the boundary can bend.",
        )
        self._threshold = threshold_form.bind_field(
            "threshold",
            Slider(
                "Threshold", 0.01, 0.99, step_count=98, formatter=lambda fraction: format_percent(fraction, 0)
            ),
            "Of two classes, the second is predicted from this probability up. Of more, the likeliest wins.",
        )
        forms = preset_form, features_form, model_form, threshold_form
        self.setLayout(create_column(self._class_picker, self._tools, *forms, gap=SPACING))

    def update_controls(self) -> None:
        state = self._editor.binding.state
        self._class_picker.update_controls()
        self._tools.show_value(self._editor.tool)
        config = state.preset_settings
        self._preset.show_value(config.preset if is_unmodified(state.point_set, config) else None)
        self._threshold.setEnabled(len(state.point_set.classes) <= 2)
