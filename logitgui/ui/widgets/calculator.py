"""Base classes and input fields shared by the calculators of the Odds and Winnings tabs."""

from collections.abc import Callable, Mapping
from functools import partial

from logitgui.betting.formats import PriceFormat, format_price
from logitgui.betting.parsing import parse_offer, parse_stake
from logitgui.betting.price import Price
from logitgui.betting.value import ProbabilityEstimate
from logitgui.core.formatting import format_exact, format_input_percent
from logitgui.core.number_parsing import parse_probability
from logitgui.report.betting.text import CalculatorSummary
from logitgui.ui.widgets.controls import Slider
from logitgui.ui.widgets.fields import Field
from logitgui.ui.widgets.pages import Pages
from logitgui.ui.widgets.tab import Tab
from logitgui.ui.workspace import TabName, Workspace

PRICE_TOOLTIP = "American, decimal or fractional, or a percentage: −110, 1.91, 10/11 or 52.4%."


class Calculator(Tab):
    """A calculator page with its own inputs."""

    _has_invalid_list = False

    def show_summary(self, summary: CalculatorSummary) -> None:
        self.results.show_headline(summary.headline)
        self.results.show_metrics(summary.metrics)
        self.results.show_notices(summary.notices)
        self.on_validity_changed()  # A field with invalid text may have become visible.

    def force_refresh(self) -> None:
        self.invalidate_view()
        self.update_from_project()

    def set_inputs_valid(self, is_valid: bool) -> bool:
        """Dim the results unless `is_valid`, and return it. For inputs that display their own error."""
        self._has_invalid_list = not is_valid
        self.on_validity_changed()
        return is_valid

    def has_invalid_field(self) -> bool:
        return self._has_invalid_list or super().has_invalid_field()


class CalculatorPages(Pages):
    """A tab of calculators. On receiving a probability, it shows the page named by `get_target_page`."""

    def __init__(
        self,
        workspace: Workspace,
        tab: TabName,
        pages: Mapping[str, Callable[[Workspace], Calculator]],
        get_target_page: Callable[[], str],
    ) -> None:
        super().__init__(f"{tab} pages", {name: partial(page, workspace) for name, page in pages.items()})
        self._tab = tab
        self._get_target_page = get_target_page
        workspace.probability_sent.connect(self._on_probability_sent)

    def _on_probability_sent(self, tab: str) -> None:
        if tab == self._tab:
            self.show_page(self._get_target_page())


def create_stake_field(name: str = "Stake") -> Field:
    return Field(name, parse_stake, format_exact)


def create_price_field(name: str) -> Field:
    """Create a price field whose value is the text itself, which preserves the format it was typed in."""

    def validate_text(text: str) -> str:
        parse_offer(text)
        return text.strip()

    return Field(name, validate_text)


def create_estimate_field(*, optional: bool = False) -> Field:
    """Create a probability field. Typing replaces a model's probability and its interval."""

    def parse_estimate(text: str) -> ProbabilityEstimate | None:
        return None if optional and not text.strip() else ProbabilityEstimate(parse_probability(text))

    def format_estimate(estimate: ProbabilityEstimate) -> str:
        """Keep the digits of a typed estimate, and round a received one for display."""
        if estimate.source:
            return format_price(Price.from_probability(estimate.value), PriceFormat.PROBABILITY)
        return format_input_percent(estimate.value)

    return Field("Your probability", parse_estimate, format_estimate)


def create_probability_slider() -> Slider:
    """Create a slider to put under a probability field, whose label serves both."""
    return Slider("Probability slider", 0.0, 1.0, step_count=200, formatter=None)
