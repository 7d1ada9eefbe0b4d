from PySide6.QtWidgets import QLineEdit

from logitgui.ui.widgets.pages import Pages


def test_a_hidden_page_takes_no_part_in_the_layout_and_keeps_its_contents(qtbot):
    pages = Pages("Pages", {"Tall": lambda: QLineEdit("kept", minimumHeight=900), "Short": QLineEdit})
    qtbot.addWidget(pages)
    pages.show()
    for name in ("Tall", "Short", "Tall"):
        with qtbot.waitSignal(pages.page_shown):
            pages.show_page(name)
        qtbot.waitUntil(lambda name=name: (pages.minimumSizeHint().height() > 900) == (name == "Tall"))
        assert [page_name for page_name, page in pages.built_pages.items() if page.isVisible()] == [name]
    assert pages.get_page("Tall").text() == "kept"
