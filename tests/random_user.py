"""A seeded random user that clicks, types and drags on visible controls."""

import random
from functools import partial

from PySide6.QtCore import QEvent, QPoint, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QGraphicsView,
    QHeaderView,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QSlider,
    QTabBar,
)

from tests.driver import LEFT, NO_MODIFIERS, send_wheel_event, strip_mnemonics

TEXTS = [
    "",
    "0",
    "1",
    "2",
    "5",
    "12",
    "100",
    "-1",
    "0.5",
    "0,25",
    "99.9%",
    "1e-9",
    "1e300",
    "-1e308",
    "+150",
    "7/2",
    "<b>&",
]
KEYS = ["Left", "Right", "Up", "Down", "Space", "End", "Return", "Del", "Q", "Shift+Down", "Ctrl+A", "Ctrl+C"]


class RandomUser:
    """`log` lists the actions taken, so that a failure can be reproduced manually."""

    def __init__(self, app, seed, output_directory, data_file):
        self.app = app
        self.random = random.Random(seed)
        self.output_directory = output_directory
        self.data_file = data_file
        self.log = []
        self._handlers = {
            QAbstractButton: self._click_button,
            QLineEdit: self._type_text,
            QPlainTextEdit: self._type_text,
            QComboBox: self._select_option,
            QSlider: self._drag_mouse,
            QTabBar: self._open_page,
            QAbstractItemView: self._send_view_input,
            QGraphicsView: self._send_view_input,
        }
        self._popup_closer = QTimer(app.window, interval=20)  # A menu blocks until it is closed.
        self._popup_closer.timeout.connect(self._close_popup)
        self._popup_closer.start()
        self._timeout_timer = QTimer(app.window, interval=2500)  # Hundreds of terms can take minutes to test.
        self._timeout_timer.timeout.connect(app.workspace.scheduler.cancel_visible_tasks)

    def plan_next_action(self):
        """Inspect the window now, and return a callable that performs one random action."""
        self._timeout_timer.start()
        if dialogs := self.app.find_widgets(QDialog):
            return partial(self._answer_dialog, dialogs[-1])
        if self.random.random() < 0.08:
            return partial(self._use_menu, self.app.window.menuBar())
        return self._plan_control_action()

    def run_actions(self, action_count):
        for _ in range(action_count):
            self.plan_next_action()()
            if self.random.random() < 0.3:  # Sometimes act again while work is still running.
                QApplication.processEvents()
            else:
                self.app.wait_until_idle()
        self.app.wait_until_idle()

    def _close_popup(self):
        if popup := QApplication.activePopupWidget():
            popup.close()

    def _plan_control_action(self):
        usable = [widget for widget in self.app.find_widgets() if widget.isEnabled()]
        controls = [
            (widget, handler)
            for kind, handler in self._handlers.items()
            for widget in usable
            if isinstance(widget, kind)
        ]
        weights = [3 if isinstance(widget, QGraphicsView | QTabBar) else 1 for widget, _ in controls]
        ((control, handler),) = self.random.choices(controls, weights)
        self.log.append(
            f"{self.app.window.tabs.current_name}: {type(control).__name__} {control.accessibleName()!r}"
        )
        return partial(handler, control)

    def _pick_position(self, widget):
        return QPoint(
            self.random.randrange(max(1, widget.width())), self.random.randrange(max(1, widget.height()))
        )

    def _use_menu(self, parent_menu):
        if isinstance(parent_menu, QMenu):
            parent_menu.aboutToShow.emit()
        excluded = "", "Quit"
        actions = [
            action
            for action in parent_menu.actions()
            if action.isEnabled() and strip_mnemonics(action.text()) not in excluded
        ]
        if not actions:
            return
        action = self.random.choice(actions)
        self.log.append(f"menu {strip_mnemonics(action.text())!r}")
        submenus = [menu for menu in self.app.window.findChildren(QMenu) if menu.menuAction() is action]
        self._use_menu(submenus[0]) if submenus else action.trigger()

    def _click_button(self, button):
        if menu := getattr(button, "menu", lambda: None)():
            self._use_menu(menu)
        else:
            QTest.mouseClick(button, LEFT, pos=QPoint(min(8, button.width() // 2), button.height() // 2))

    def _type_text(self, field):
        text = self.random.choice(TEXTS)
        self.log[-1] += f" {text!r}"
        field.setFocus()
        QTest.keySequence(field, QKeySequence.StandardKey.SelectAll)
        QTest.keyClick(field, Qt.Key.Key_Backspace)
        for character in text:
            QApplication.sendEvent(field, QKeyEvent(QEvent.Type.KeyPress, 0, NO_MODIFIERS, character))
        QTest.keyClick(field, self.random.choice([Qt.Key.Key_Return, Qt.Key.Key_Escape]))

    def _select_option(self, box):
        key = self.random.choice([Qt.Key.Key_Up, Qt.Key.Key_Down])
        for _ in range(self.random.randint(1, 4)):
            QTest.keyClick(box, key)
        self.log[-1] += f" {box.currentText()!r}"

    def _open_page(self, bar):
        QTest.mouseClick(bar, LEFT, pos=bar.tabRect(self.random.randrange(bar.count())).center())

    def _drag_mouse(self, widget, button=LEFT):
        QTest.mousePress(widget, button, pos=self._pick_position(widget))
        for _ in range(3):
            QTest.mouseMove(widget, position := self._pick_position(widget))
            QApplication.processEvents()
        QTest.mouseRelease(widget, button, pos=position)

    def _send_view_input(self, view):
        viewport = view.viewport()
        gesture = self.random.choice(["click", "click", "right", "drag", "wheel", "key"])
        position = self._pick_position(viewport)
        self.log[-1] += f" {gesture} {position.toTuple()}"
        if gesture == "drag":
            self._drag_mouse(viewport)
        elif gesture == "key":
            key_target = view.parent() if isinstance(view, QHeaderView) else view  # A header takes no focus.
            QTest.keySequence(key_target, QKeySequence(keys := self.random.choice(KEYS)))
            self.log[-1] += f" {keys}"
        elif gesture == "wheel":
            send_wheel_event(viewport, position, self.random.choice([-2, 2]))
        else:
            button = LEFT if gesture == "click" else Qt.MouseButton.RightButton
            QTest.mouseClick(viewport, button, pos=position)

    def _answer_dialog(self, dialog):
        self.log.append(f"dialog {dialog.windowTitle()!r}")
        buttons = [
            widget
            for widget in dialog.findChildren(QAbstractButton)
            if widget.isVisible() and widget.isEnabled()
        ]
        if isinstance(dialog, QFileDialog):
            is_saving = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
            name = dialog.findChild(QLineEdit, "fileNameEdit")
            name.setText(
                str(self.output_directory / f"saved{len(self.log)}" if is_saving else self.data_file)
            )
            QTest.keyClick(name, Qt.Key.Key_Return)
        elif buttons and self.random.random() < 0.7:
            self._click_button(self.random.choice(buttons))
        else:
            dialog.reject()
