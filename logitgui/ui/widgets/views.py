"""A container that shows one of several views, each built on first use because a plot takes a frame."""

from collections.abc import Callable
from typing import cast

from PySide6.QtWidgets import QWidget

from logitgui.ui.widgets.factories import create_column


class ViewStack(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._built_views: dict[object, QWidget] = {}
        self._layout = create_column()
        self.setLayout(self._layout)

    def get_view[View: QWidget](self, factory: Callable[[], View]) -> View:
        """Return the view created by `factory`, calling it on first use."""
        if factory not in self._built_views:
            self._built_views[factory] = view = factory()
            view.hide()
            self._layout.addWidget(view)
        return cast(View, self._built_views[factory])

    def show_only(self, visible_view: QWidget) -> None:
        for view in self._built_views.values():
            if view is not visible_view:
                view.hide()
        visible_view.show()
