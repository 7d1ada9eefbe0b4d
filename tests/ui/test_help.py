import re

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QColor, QImage
from PySide6.QtTest import QTest

from logitgui.core.paths import DOCS
from logitgui.ui.help import window as help_window
from logitgui.ui.help.page import build_anchor
from logitgui.ui.help.topics import TOPICS
from logitgui.ui.help.window import show_help
from tests.driver import LEFT

PADDING_TEXT = "Some words.\n\n" * 80


@pytest.fixture
def browser(app, tmp_path, monkeypatch):
    """The help window, open on a small manual."""
    image = QImage(2000, 400, QImage.Format.Format_RGB32)
    image.fill(QColor("#ff0000"))
    (tmp_path / "pictures").mkdir()
    image.save(str(tmp_path / "pictures" / "wide.png"))
    (tmp_path / "README.md").write_text(
        "# Start\n\n[Onward](more.md#whats-far-down)\n\n![Wide](pictures/wide.png)\n"
    )
    (tmp_path / "more.md").write_text(
        f"# More\n\n{PADDING_TEXT}## What's far down\n\nA needle.\n\n{PADDING_TEXT}"
    )
    monkeypatch.setattr(help_window, "DOCS", tmp_path)
    show_help(app.window, "README.md")
    app.wait_until_idle()
    return app.find_widget("Manual")


def get_top_line(browser):
    return browser.cursorForPosition(QPoint(40, 12)).block().text()


def test_a_link_scrolls_to_its_heading_and_back_returns(app, browser):
    position = browser.cursorRect(browser.document().find("Onw")).center()
    QTest.mouseClick(browser.viewport(), LEFT, pos=position)
    assert get_top_line(browser) == "What's far down"
    app.click_button("Back")
    assert get_top_line(browser) == "Start"
    assert not app.find_widget("Back").isEnabled()


def test_a_picture_is_shown_and_fits(browser):
    image = browser.viewport().grab().toImage()
    assert image.pixelColor(image.width() - 60, 150).name() == "#ff0000"
    assert browser.horizontalScrollBar().maximum() == 0


def test_find_searches_every_page(app, browser):
    search = app.find_widget("Find in the manual")
    app.type_text(search, "NEEDLE")
    QTest.keyClick(search, Qt.Key.Key_Return)
    assert browser.textCursor().selectedText() == "needle"
    app.type_text(search, "haystack")
    QTest.keyClick(search, Qt.Key.Key_Return)
    assert search.property("role") == "invalid"


def test_help_opens_the_manual_and_lists_every_menu_shortcut(app):
    app.trigger_menu("Help", "Manual")
    assert f"# {get_top_line(app.find_widget('Manual'))}\n" in (DOCS / "README.md").read_text(
        encoding="utf-8"
    )
    app.trigger_menu("Help", "Shortcuts")
    assert app.find_widget("Manual").path == DOCS / "shortcuts.md"
    listed = set(re.split(r",? ?\s", app.find_widget("Manual").toPlainText()))
    used = {keys.toString() for action in app.window.findChildren(QAction) for keys in action.shortcuts()}
    assert len(used) > 10
    assert used <= listed


def test_f1_opens_the_part_about_the_page_in_view(app):
    def get_f1_heading():
        app.press_keys("F1")
        browser = app.find_widget("Manual")
        heading = get_top_line(browser)
        browser.window().close()
        return heading

    app.open_page("Odds")
    assert get_f1_heading() == "Odds"
    app.open_page("Fit")
    assert get_f1_heading() == "The analyst's walk"
    app.trigger_menu("File", "Open sample", "Palmer penguins")
    app.open_page("Checks")
    assert get_f1_heading() == "Checks"
    assert {name for page in app.iterate_pages() for name in page.split(", ")} >= TOPICS.keys()


def assert_link_resolves(page, name, heading):
    target = (page.parent / name).resolve() if name else page
    assert target.is_file() and target.is_relative_to(DOCS), f"{name} is not in the manual"
    if heading:
        headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
        assert heading in map(build_anchor, headings)


def test_every_topic_is_in_the_manual():
    for topic in TOPICS.values():
        name, _, heading = topic.partition("#")
        assert_link_resolves(DOCS / "README.md", name, heading)


@pytest.mark.parametrize("page", sorted(DOCS.rglob("*.md")), ids=lambda page: page.name)
def test_every_link_and_picture_of_the_manual_works_offline(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for name, heading in re.findall(r"]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        assert_link_resolves(page, name, heading)
    assert not re.findall(r"\[[^]]*\.md]\(", prose), "a link should read as a title, not as a file's name"
