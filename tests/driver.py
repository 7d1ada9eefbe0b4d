"""Drive the window as a user would: find widgets by name, and send real mouse and key events."""

import time

from PySide6.QtCore import QCoreApplication, QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QCheckBox,
    QComboBox,
    QDialog,
    QFileDialog,
    QLabel,
    QLineEdit,
    QMenu,
    QMessageBox,
    QScrollArea,
    QTabBar,
    QWidget,
)

from logitgui.project.fit import FitState
from logitgui.ui.fit.model.effect_table import EffectTableView
from logitgui.ui.widgets.metrics import MetricStrip
from logitgui.ui.widgets.notices import NoticeList
from logitgui.ui.widgets.pages import Pages
from logitgui.ui.widgets.results import ResultsView
from logitgui.ui.widgets.tables import TableView
from logitgui.ui.workspace import TabName

LEFT = Qt.MouseButton.LeftButton
NO_BUTTON = Qt.MouseButton.NoButton
NO_MODIFIERS = Qt.KeyboardModifier.NoModifier
_IDLE_ITERATION_COUNT = 5  # Building and showing a tab and its page take several event-loop iterations.


def strip_mnemonics(label):
    return label.replace("&&", "\0").replace("&", "").replace("\0", "&")


def send_wheel_event(widget, pixel, notch_count):
    position, delta, phase = QPointF(pixel), QPoint(0, 120 * notch_count), Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(position, position, QPoint(), delta, NO_BUTTON, NO_MODIFIERS, phase, False)
    QApplication.sendEvent(widget, event)


class Driver:
    """Drives a window. Each action waits for the tasks it starts and increments `action_count`."""

    def __init__(self, window):
        self.window = window
        self.workspace = window.workspace
        self.action_count = 0
        window.show()
        self._activate_window()
        self.wait_until_idle()

    @property
    def project(self):
        return self.workspace.document.project

    @property
    def is_stale(self):
        """Whether the visible results are dimmed."""
        return self.find_widgets(ResultsView)[0].is_stale

    def open_dataset(self, dataset, *args, **kwargs):
        """Show the Fit tab with the state `FitState(dataset, *args, **kwargs)`."""
        self.workspace.fit.set_state("Open", FitState(dataset, *args, **kwargs))
        self.open_page("Fit")

    def wait_until(self, condition, timeout=30, iteration_count=1):
        """Process events until `condition()` holds in `iteration_count` consecutive iterations."""
        deadline, true_count = time.monotonic() + timeout, 0
        while true_count < iteration_count:
            assert time.monotonic() < deadline, f"{condition.__qualname__} timed out after {timeout} s"
            QApplication.processEvents()
            QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            true_count = true_count + 1 if condition() else 0
            if not true_count:
                time.sleep(0.002)  # Releases the GIL to the workers.

    def wait_until_idle(self, timeout=120):
        self.wait_until(lambda: not self.workspace.scheduler.running, timeout, _IDLE_ITERATION_COUNT)

    def close_window(self):
        for dialog in self.find_widgets(QDialog):
            dialog.reject()
        self.workspace.document.history.setClean()
        self.window.close()
        self.window.deleteLater()

    def _activate_window(self):
        self.window.activateWindow()
        QTest.qWaitForWindowActive(self.window)

    def _finish_action(self):
        self.action_count += 1
        self.wait_until_idle()

    def _open_coefficients_view(self, name):
        """Leave the Model page's first view if `name` refers to the coefficient table."""
        if name.removeprefix("Copy ").startswith("Coefficients") and self.find_widgets(EffectTableView):
            self.click_button("View: Coefficients")

    # Queries

    def find_widgets(self, widget_type=QWidget):
        return [widget for widget in self.window.findChildren(widget_type) if widget.isVisible()]

    def find_widget(self, name, widget_type=QWidget):
        """Return the visible widget with accessible or object name `name`, scrolled into view."""
        if not isinstance(name, str):
            return name
        self._open_coefficients_view(name)
        widgets = self.find_widgets(widget_type)
        matches = [widget for widget in widgets if name in (widget.accessibleName(), widget.objectName())]
        assert matches, f"no {name!r} among {sorted({widget.accessibleName() for widget in widgets})}"
        for area in self.find_widgets(QScrollArea):
            if area.isAncestorOf(matches[0]):
                area.ensureWidgetVisible(matches[0])
        return matches[0]

    def get_text(self):
        """Return the text of every visible label, one per line."""
        return "\n".join(label.text() for label in self.find_widgets(QLabel))

    def get_notices(self):
        """Return the notices of every visible notice list, including collapsed ones, as {kind: text}."""
        lists = self.find_widgets(NoticeList)
        return {notice.kind: notice.text for notice_list in lists for notice in notice_list.notices}

    def get_metrics(self):
        return {
            metric.label: metric.text for strip in self.find_widgets(MetricStrip) for metric in strip.metrics
        }

    def get_annotations(self):
        """Return the annotation of each visible metric, without its parentheses."""
        metrics = (metric for strip in self.find_widgets(MetricStrip) for metric in strip.metrics)
        return {metric.label: metric.annotation.strip("()") for metric in metrics if metric.annotation}

    def get_table(self, title):
        """Return the table whose title starts with `title`, as {first cell: {heading: text}}."""
        self._open_coefficients_view(title)
        tables = [view.table for view in self.find_widgets(TableView)]
        matches = [table for table in tables if table.title.startswith(title)]
        assert matches, f"no {title!r} among {[table.title for table in tables]}"
        headings = [heading.text for heading in matches[0].headings]
        return {str(row[0]): dict(zip(headings, map(str, row), strict=True)) for row in matches[0].rows}

    def save_screenshot(self, path):
        self.window.grab().save(str(path))

    # Actions

    def open_page(self, name):
        """Click a tab or a page."""
        bars = [
            (bar, index)
            for bar in self.find_widgets(QTabBar)
            for index in range(bar.count())
            if bar.tabText(index) == name
        ]
        assert bars, f"no tab or page named {name!r}"
        bar, index = bars[0]
        QTest.mouseClick(bar, LEFT, pos=bar.tabRect(index).center())
        self._finish_action()

    def iterate_pages(self):
        """Go to each page of each tab, and yield its name."""
        for tab in TabName:
            self.open_page(tab)
            pages = [candidate for candidate in self.find_widgets(Pages) if candidate is not self.window.tabs]
            names = [pages[0].bar.tabText(index) for index in range(pages[0].bar.count())] if pages else [tab]
            for name in names:
                self.open_page(name)
                yield f"{tab}, {name}"

    def click_button(self, name):
        button = self.find_widget(name, QAbstractButton)
        assert button.isEnabled(), f"{name!r} is disabled"
        position = (
            QPoint(8, button.height() // 2) if isinstance(button, QCheckBox) else button.rect().center()
        )
        QTest.mouseClick(button, LEFT, pos=position)
        self._finish_action()

    def type_text(self, name, text):
        """Replace the contents of the field `name` with `text`, key by key."""
        field = self.find_widget(name, QLineEdit)
        QTest.mouseClick(field, LEFT)
        field.setFocus()
        QTest.keySequence(field, QKeySequence.StandardKey.SelectAll)
        if not text:
            QTest.keyClick(field, Qt.Key.Key_Backspace)
        for character in text:  # QTest.keyClicks takes only ASCII.
            QApplication.sendEvent(field, QKeyEvent(QEvent.Type.KeyPress, 0, NO_MODIFIERS, character))
        self._finish_action()

    def select_option(self, name, label):
        combo_box = self.find_widget(name, QComboBox)
        index = combo_box.findText(label)
        assert index >= 0, f"no {label!r} among {list(map(combo_box.itemText, range(combo_box.count())))}"
        QTest.mouseClick(combo_box, LEFT)
        combo_box.view().setCurrentIndex(combo_box.model().index(index, 0))
        QTest.keyClick(combo_box.view(), Qt.Key.Key_Return)
        combo_box.hidePopup()
        self._activate_window()
        self._finish_action()

    def press_keys(self, keys):
        self._activate_window()
        QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(keys))
        self._finish_action()

    def trigger_menu(self, *labels):
        """Trigger a menu bar action by its path: trigger_menu("File", "Save")."""
        parent_menu = self.window.menuBar()
        for label in labels:
            if isinstance(parent_menu, QMenu):
                parent_menu.aboutToShow.emit()
            actions = {strip_mnemonics(action.text()): action for action in parent_menu.actions()}
            assert label in actions, f"no {label!r} among {list(actions)}"
            assert actions[label].isEnabled(), f"{label!r} is disabled"
            menus = self.window.findChildren(QMenu)
            parent_menu = next((menu for menu in menus if menu.menuAction() is actions[label]), None)
        actions[labels[-1]].trigger()
        self._finish_action()

    def select_menu_item(self, name, label):
        """Click `label` in the menu of the button `name`."""
        menu = self.find_widget(name, QAbstractButton).menu()
        (action,) = (action for action in menu.actions() if strip_mnemonics(action.text()) == label)
        menu.popup(self.window.mapToGlobal(QPoint()))  # A click on the button would block in `exec`.
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
        self._activate_window()
        self._finish_action()

    def select_file(self, path):
        """Answer the open file dialog. It counts as part of the action that opened it."""
        (dialog,) = self.find_widgets(QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        QTest.keyClick(dialog.findChild(QLineEdit, "fileNameEdit"), Qt.Key.Key_Return)
        self.wait_until_idle()

    def answer_dialog(self, label):
        """Press a button of the open message box, and return its message."""
        (box,) = self.find_widgets(QMessageBox)
        message = box.text()
        QTest.mouseClick({strip_mnemonics(button.text()): button for button in box.buttons()}[label], LEFT)
        self._finish_action()
        return message

    def drop_file(self, *paths):
        content = QMimeData()
        content.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        position = QPointF(600, 300)
        for event_type in (QDragEnterEvent, QDropEvent):
            QApplication.sendEvent(
                self.window, event_type(position, Qt.DropAction.CopyAction, content, LEFT, NO_MODIFIERS)
            )
        self._finish_action()

    def map_to_pixel(self, plot, x, y):
        """Return the viewport pixel at which `plot` shows the position (x, y)."""
        plot = self.find_widget(plot)
        return plot.mapFromScene(plot.view_box.mapViewToScene(QPointF(x, y)))

    def hover_plot(self, plot, x, y):
        viewport, position = self.find_widget(plot).viewport(), QPointF(self.map_to_pixel(plot, x, y))
        move = QMouseEvent(
            QEvent.Type.MouseMove,
            position,
            viewport.mapToGlobal(position),
            NO_BUTTON,
            NO_BUTTON,
            NO_MODIFIERS,
        )
        QApplication.sendEvent(viewport, move)

    def click_plot(self, plot, x, y, button=LEFT, modifiers=NO_MODIFIERS):
        viewport, position = self.find_widget(plot).viewport(), self.map_to_pixel(plot, x, y)
        self.hover_plot(plot, x, y)
        QTest.mouseClick(viewport, button, modifiers, position)
        self._finish_action()

    def drag_plot(self, plot, start, end, step_count=6, on_move=None, button=LEFT):
        """Drag from `start` to `end` in plot positions, calling `on_move` after each move."""
        viewport = self.find_widget(plot).viewport()
        first, last = self.map_to_pixel(plot, *start), self.map_to_pixel(plot, *end)
        self.hover_plot(plot, *start)
        QTest.mousePress(viewport, button, pos=first)
        for step in range(1, step_count + 1):
            QTest.mouseMove(viewport, first + (last - first) * (step / step_count))
            self.wait_until_idle()
            if on_move:
                on_move()
        QTest.mouseRelease(viewport, button, pos=last)
        self._finish_action()
