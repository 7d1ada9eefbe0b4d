"""Map the visible tab or page to a topic of the manual."""

from PySide6.QtWidgets import QWidget

from logitgui.ui.widgets.pages import Pages

# Keyed by tab or page name. A page without an entry uses the topic of its tab.
TOPICS = {
    "Odds": "bettor.md#odds",
    "Winnings": "bettor.md#winnings",
    "Grid": "bettor.md#grid",
    "Staking": "bettor.md#staking",
    "Back-test": "backtest.md",
    "Fit": "analyst.md",
    "Data": "files.md#the-data-page",
    "Model": "models.md",
    "Effects": "effects-and-checks.md#effects",
    "Performance": "performance-measures.md",
    "Checks": "effects-and-checks.md#checks",
    "Predict": "performance-measures.md#what-if",
    "Compare": "effects-and-checks.md#compare",
    "Playground": "teacher.md",
}


def get_current_topic(window: QWidget) -> str:
    tab_then_page = [pages.current_name for pages in window.findChildren(Pages) if pages.isVisible()]
    return next(TOPICS[name] for name in reversed(tab_then_page) if name in TOPICS)
